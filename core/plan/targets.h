/* From the key `backend` to devices. */
#ifndef KS_PLAN_TARGETS_H
#define KS_PLAN_TARGETS_H

#include "core/plan/choices.h"
#include "core/supervisor/supervisor.h"

struct ks_targets {
    struct ks_target **items; /* each once */
    size_t count;
    struct ks_target **named; /* those that are not there through `all` alone */
    size_t named_count;
};

/* `notes` hears, once, of what `all` passes over; it may be NULL. */
struct ks_target_search {
    struct ks_supervisor *supervisor;
    FILE *notes;
    double timeout;
    struct ks_targets all;
    bool knows_all;
};

enum ks_status ks_targets_choose(struct ks_target_search *search, const struct ks_scope *scope,
                                 struct ks_targets *targets, struct ks_message *error);

/* The device that one value names. If there is none, `target` is left alone and the value has an objection. */
enum ks_status ks_target_named(struct ks_target_search *search, struct ks_value *value,
                               struct ks_target **target, struct ks_message *error);

/* Why no backend has this name. */
const char *ks_unknown_backend(struct ks_supervisor *supervisor, const char *name);

#endif
