/* From the key `backend` to devices. */
#ifndef KS_PLAN_TARGETS_H
#define KS_PLAN_TARGETS_H

#include "core/sweep/plan/choices.h"

struct ks_targets {
    struct ks_chosen_target {
        struct ks_target *target;
        bool is_named; /* and not only found by `all` */
    } * items;         /* each once */
    size_t count;
};

/* The scope's `notes` are told, once, which devices `all` passes over. */
enum ks_status ks_targets_choose(const struct ks_scope *scope, struct ks_targets *targets);

/* Finds the device that `value` names. If there is none, `target` is left alone and the value gets
 * an objection. The scope needs no `ini` and no layers. */
enum ks_status ks_target_named(const struct ks_scope *scope, struct ks_value *value,
                               struct ks_target **target);

/* Returns a message that says that no backend has this name, with a hint. */
const char *ks_unknown_backend(struct ks_supervisor *supervisor, const char *name);

#endif
