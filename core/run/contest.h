/* The statistics of `best_of`: who leads a rematch, by how much, and whether that is luck. */
#ifndef KS_RUN_CONTEST_H
#define KS_RUN_CONTEST_H

#include <stdbool.h>
#include <stddef.h>

/* Of two equal contenders, one wins every heat once in 32 contests. */
enum { KS_HEATS = 6 };

/* Heat h of all contenders ran back to back, so their times are compared in pairs. */
struct ks_contender {
    size_t case_index;
    double seconds[KS_HEATS];
    unsigned warnings; /* of any heat */
};

double ks_contender_seconds(const struct ks_contender *contender);

/* The median over the heats of how much longer `other` took than `leader`: 0.1 for 10%. */
double ks_contest_margin(const struct ks_contender *leader, const struct ks_contender *other);

/* A lead counts if it is beyond `precision` and held in every heat. */
bool ks_contest_is_tie(const struct ks_contender *leader, const struct ks_contender *other,
                       double precision);

/* Sorts the fastest first, by each one's times relative to the others' in the same heat. */
void ks_contest_rank(struct ks_contender *contenders, size_t count);

#endif
