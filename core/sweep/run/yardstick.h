/* `copy_gb_per_s`: the same backend's copy at the same size, options and cache mode. Each is
 * measured once a round, when a case first needs it, or again if it was disturbed. Start a round with `{.arena = arena}`. */
#ifndef KS_RUN_YARDSTICK_H
#define KS_RUN_YARDSTICK_H

#include "core/sweep/plan/plan.h"

struct ks_yardsticks {
    struct ks_arena *arena;
    struct ks_map known;
};

struct ks_yardstick {
    double rate;
    const char *trouble; /* why there is no rate: `was disturbed` */
    int tries_left;      /* above 0 if it is to be measured */
    size_t rung;         /* how much work a peak has been found to need */
};

/* The yardstick for a case's device, settings and options, and for whatever else `kind` names. */
struct ks_yardstick *ks_yardstick_find(struct ks_yardsticks *yardsticks,
                                       const struct ks_case *subject, const char *kind);

/* Takes the rate in a column of a result, if it can be trusted. */
void ks_yardstick_take(struct ks_arena *arena, const struct ks_result *result,
                       enum ks_column column, struct ks_yardstick *yardstick);

/* The rate of copy for a case that was ok. If there is none it is NAN, and the result's message
 * says why. */
enum ks_status ks_yardstick_rate(struct ks_yardsticks *yardsticks, struct ks_supervisor *supervisor,
                                 const struct ks_case *subject, struct ks_result *result,
                                 double *gb_per_s, struct ks_message *error);

#endif
