/* From the key `backend` to devices. */
#ifndef KS_PLAN_TARGETS_H
#define KS_PLAN_TARGETS_H

#include "core/measure/supervisor/supervisor.h"
#include "core/sweep/plan/choices.h"

struct ks_targets {
    struct ks_chosen_target {
        struct ks_target *target;
        bool is_named; /* and not only found by `all` */
    } * items;         /* each once */
    size_t count;
};

/* `notes` is told, once, which devices `all` passes over; it may be NULL. */
struct ks_target_finder {
    struct ks_supervisor *supervisor;
    FILE *notes;
    double timeout;
    struct ks_targets all;
    bool knows_all;
};

enum ks_status ks_targets_choose(struct ks_target_finder *finder, const struct ks_scope *scope,
                                 struct ks_targets *targets, struct ks_message *error);

/* Finds the device that `value` names. If there is none, `target` is left alone and the value gets
 * an objection. */
enum ks_status ks_target_named(struct ks_target_finder *finder, struct ks_value *value,
                               struct ks_target **target, struct ks_message *error);

/* Returns a message that says that no backend has this name, with a hint. */
const char *ks_unknown_backend(struct ks_supervisor *supervisor, const char *name);

#endif
