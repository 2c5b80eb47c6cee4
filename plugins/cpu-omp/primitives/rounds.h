/* One pass over memory for a kernel whose output depends on all that comes before it.
 *
 * In each round the members take neighbouring blocks that fit their own caches. Each reports on
 * its block, waits for the others, and finishes the block with what their reports say. */
#ifndef KS_CPU_OMP_ROUNDS_H
#define KS_CPU_OMP_ROUNDS_H

#include "plugins/cpu-omp/primitives/primitives.h"

struct rounds {
    const struct rounds_state *state;
    struct member member;
    uint64_t elements;
    uint64_t count;
};

static inline struct rounds rounds_plan(const struct ks_kernel *kernel, struct member member)
{
    const struct rounds_state *state = kernel->state;
    const uint64_t longest = state->longest_block * (uint64_t)member.count;

    return (struct rounds){state, member, kernel->elements, (kernel->elements - 1) / longest + 1};
}

/* This member's block: empty past the last round, and otherwise starting at a multiple of GROUP. */
static inline struct range rounds_block(const struct rounds *rounds, uint64_t round)
{
    const uint64_t longest = rounds->state->longest_block * (uint64_t)rounds->member.count;
    const uint64_t begin = smaller(round * longest, rounds->elements);
    const struct range share =
        team_share(rounds->member, smaller(longest, rounds->elements - begin), GROUP);

    return (struct range){begin + share.begin, begin + share.end};
}

/* Publishes `own`, waits, and returns the reports of all members. Rounds alternate between two
 * sets, so that a fast member cannot overwrite what a slow one still reads. */
static inline const struct report *rounds_exchange(const struct rounds *rounds, uint64_t round,
                                                   const struct report *own)
{
    struct report *reports = rounds->state->reports + round % 2 * (uint64_t)rounds->member.count;

    reports[rounds->member.index] = *own;
    team_barrier(rounds->member);
    return reports;
}

#endif
