/* A crew is the threads that sort some of the items together. This header declares a crew's steps.
 *
 * All members call a step, and get the same answer. They may arrive at different times, so until a
 * step's first barrier each member writes only to its own workspace and its own share of the
 * outputs. */
#ifndef KS_CPU_OMP_CREW_H
#define KS_CPU_OMP_CREW_H

#include "plugins/cpu-omp/primitives/sort/sort.h"

/* If each thread has at least this many buckets, the threads finish at nearly the same time. */
#define BUCKETS_PER_THREAD 16

/* The `side` of items that are still in the kernel's inputs. */
#define INPUTS (-1)

/* The team, or one thread as a team of its own. */
struct crew {
    const struct ks_kernel *kernel;
    const struct radix_state *state;
    struct member member;
    struct workspace *workspaces; /* by member.index */
    struct workspace *own;
};

/* Items that belong in `range` of the output, and whose keys agree before `word`. */
struct part {
    struct range range;
    int side;
    unsigned word;
};

static inline struct range own_share(const struct crew *crew, struct part part)
{
    const struct range share = team_share(crew->member, range_length(part.range), GROUP);

    return (struct range){part.range.begin + share.begin, part.range.begin + share.end};
}

/* Returns the items of `range`. Items that are still in the inputs are encoded into the thread's
 * `cached` array. */
static inline const void *fetch(const struct crew *crew, int side, struct range range)
{
    if (side != INPUTS) {
        return crew->state->sides[side] + range.begin * crew->state->type->bytes;
    }
    crew->state->codec->encode(crew->kernel, range, crew->own->cached);
    return crew->own->cached;
}

static inline void write_items(const struct crew *crew, struct range range, const void *items)
{
    crew->state->codec->decode(crew->kernel, range, items, crew->own->spare);
}

/* Up to `most` items of `range`, from `index` on. */
static inline struct range piece_at(uint64_t index, uint64_t most, struct range range)
{
    return (struct range){index, smaller(index + most, range.end)};
}

/* ---- partition.c --------------------------------------------------------------------------- */

/* A partition of `count` items among `threads` has at most 2 to the power of this many buckets. */
unsigned bucket_bits(const struct radix_state *state, uint64_t count, int threads);

/* Moves a part, whose keys are not all equal, into buckets on another side, and returns how many
 * there are. Bucket b lies from edges[b] to edges[b + 1]. */
uint64_t partition(const struct crew *crew, struct part *part, uint64_t *edges);

/* ---- shortcuts.c: each writes a part to the outputs, or returns false ---------------------- */

/* The calling thread alone writes `share` of the part, if that share and the item after it
 * ascend. */
bool write_share_in_order(const struct crew *crew, struct part part, struct range share);

/* Writes the part if it is already sorted, or sorted in reverse. */
bool write_monotonic(const struct crew *crew, struct part part);

/* Writes the part if it has few different keys, and no values. */
bool write_tallied(const struct crew *crew, struct part part);

#endif
