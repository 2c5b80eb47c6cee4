/* What a search has given out and what it has been told. Every change takes a short, bounded
 * time. */
#ifndef KS_SEARCH_HISTORY_H
#define KS_SEARCH_HISTORY_H

#include <stdbool.h>

#include "core/util/arena.h"

enum {
    KS_MOST_LEADERS = 96,
    KS_MOST_PENDING = 32 /* older ones are never given again, but are otherwise forgotten */
};

struct ks_trial {
    size_t configuration;
    double time; /* INFINITY if it failed */
};

struct ks_history {
    /* All configurations, with the untried ones first, and where each is in that order. */
    size_t *order;
    size_t *positions;
    size_t untried_count;

    size_t pending[KS_MOST_PENDING]; /* given but not told, oldest first */
    size_t pending_count;

    struct ks_trial *trials; /* in the order told */
    size_t trial_count;
    size_t leaders[KS_MOST_LEADERS]; /* indices of the fastest trials, fastest first */
    size_t leader_count;
};

/* The arena owns its arrays. */
struct ks_history ks_history_start(struct ks_arena *arena, size_t count);

static inline bool ks_history_is_untried(const struct ks_history *history, size_t configuration)
{
    return history->positions[configuration] < history->untried_count;
}

void ks_history_give(struct ks_history *history, size_t configuration);
void ks_history_tell(struct ks_history *history, struct ks_trial trial);

/* Copies at most `most` trials, and returns their count. `most` must exceed KS_MOST_LEADERS. The
 * fastest comes first. If not all fit, the copy holds the leaders, the latest others, and an evenly
 * spaced subset of the rest. */
size_t ks_history_sample(const struct ks_history *history, struct ks_trial *sample, size_t most);

#endif
