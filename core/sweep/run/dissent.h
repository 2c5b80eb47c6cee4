/* With no reference, a result that differs from the default configuration's may be the right
 * one. */
#ifndef KS_RUN_DISSENT_H
#define KS_RUN_DISSENT_H

#include "core/measure/protocol.h"

/* The distinct results of that kind, for one problem on one device. */
struct ks_dissenters {
    struct ks_dissenter {
        const char *configuration; /* that gave it first */
        struct ks_dissent dissent;
    } * items;
    size_t count;
};

/* Adds to the message of such a result whether another configuration has given it too. */
void ks_weigh_dissent(struct ks_arena *arena, struct ks_dissenters *known,
                      const struct ks_problem *problem, struct ks_result *result);

#endif
