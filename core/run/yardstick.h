/* `copy_gb_per_s`: the same backend's copy at the same size, options and cache mode. Each is
 * measured once a round, when a case first needs it, or again if it was disturbed. Start a round with `{.arena = arena}`. */
#ifndef KS_RUN_YARDSTICK_H
#define KS_RUN_YARDSTICK_H

#include "core/plan/plan.h"

struct ks_yardsticks {
    struct ks_arena *arena;
    struct ks_map known;
};

/* The yardstick of a case that was ok. Without one it is NAN, and the result's message says why. */
enum ks_status ks_yardstick_rate(struct ks_yardsticks *yardsticks, struct ks_supervisor *supervisor,
                                 const struct ks_case *subject, struct ks_result *result,
                                 double *gb_per_s, struct ks_message *error);

#endif
