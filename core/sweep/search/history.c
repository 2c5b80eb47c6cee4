#include "core/sweep/search/history.h"

#include <string.h>

struct ks_history ks_history_start(struct ks_arena *arena, size_t count)
{
    struct ks_history history = {
        .order = KS_NEW(arena, size_t, count),
        .positions = KS_NEW(arena, size_t, count),
        .untried_count = count,
        .trials = KS_NEW(arena, struct ks_trial, count),
    };

    for (size_t configuration = 0; configuration < count; configuration++) {
        history.order[configuration] = configuration;
        history.positions[configuration] = configuration;
    }
    return history;
}

static void mark_tried(struct ks_history *history, size_t configuration)
{
    const size_t position = history->positions[configuration];
    const size_t last = --history->untried_count;

    history->order[position] = history->order[last];
    history->positions[history->order[position]] = position;
    history->order[last] = configuration;
    history->positions[configuration] = last;
}

static void drop_pending(struct ks_history *history, size_t configuration)
{
    size_t kept = 0;

    for (size_t index = 0; index < history->pending_count; index++) {
        if (history->pending[index] != configuration) {
            history->pending[kept++] = history->pending[index];
        }
    }
    history->pending_count = kept;
}

void ks_history_give(struct ks_history *history, size_t configuration)
{
    mark_tried(history, configuration);
    if (history->pending_count == KS_MOST_PENDING) {
        drop_pending(history, history->pending[0]);
    }
    history->pending[history->pending_count++] = configuration;
}

void ks_history_tell(struct ks_history *history, struct ks_trial trial)
{
    size_t position = history->leader_count;

    if (ks_history_is_untried(history, trial.configuration)) {
        mark_tried(history, trial.configuration);
    }
    drop_pending(history, trial.configuration);

    while (position > 0 && history->trials[history->leaders[position - 1]].time > trial.time) {
        position--;
    }
    if (position < KS_MOST_LEADERS) {
        history->leader_count += history->leader_count < KS_MOST_LEADERS;
        memmove(history->leaders + position + 1, history->leaders + position,
                (history->leader_count - 1 - position) * sizeof *history->leaders);
        history->leaders[position] = history->trial_count;
    }
    history->trials[history->trial_count++] = trial;
}

/* Of trials with equal times, the earlier one leads. */
static bool is_leader(const struct ks_history *history, size_t index)
{
    const size_t last = history->leaders[history->leader_count - 1];
    const double time = history->trials[index].time;
    const double last_time = history->trials[last].time;

    return time < last_time || (time == last_time && index <= last);
}

size_t ks_history_sample(const struct ks_history *history, struct ks_trial *sample, size_t most)
{
    const size_t leaders_and_latest = KS_MOST_LEADERS + (most - KS_MOST_LEADERS) / 4;
    size_t count = 0;

    for (; count < history->leader_count; count++) {
        sample[count] = history->trials[history->leaders[count]];
    }
    for (size_t left = history->trial_count; left > 0 && count < most;) {
        const size_t stride = left / (most - count);

        left -= count < leaders_and_latest || stride == 0 ? 1 : stride;
        if (!is_leader(history, left)) {
            sample[count++] = history->trials[left];
        }
    }
    return count;
}
