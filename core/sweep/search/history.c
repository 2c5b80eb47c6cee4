#include "core/sweep/search/history.h"

#include <string.h>

struct ks_history ks_history_start(struct ks_arena *arena, size_t count)
{
    struct ks_history history = {
        .order = KS_NEW(arena, size_t, count),
        .places = KS_NEW(arena, size_t, count),
        .untried_count = count,
        .outcomes = KS_NEW(arena, struct ks_outcome, count),
    };

    for (size_t configuration = 0; configuration < count; configuration++) {
        history.order[configuration] = configuration;
        history.places[configuration] = configuration;
    }
    return history;
}

static void mark_tried(struct ks_history *history, size_t configuration)
{
    const size_t place = history->places[configuration];
    const size_t last = --history->untried_count;

    history->order[place] = history->order[last];
    history->places[history->order[place]] = place;
    history->order[last] = configuration;
    history->places[configuration] = last;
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

void ks_history_tell(struct ks_history *history, struct ks_outcome outcome)
{
    size_t place = history->leader_count;

    if (ks_history_is_untried(history, outcome.configuration)) {
        mark_tried(history, outcome.configuration);
    }
    drop_pending(history, outcome.configuration);

    while (place > 0 && history->outcomes[history->leaders[place - 1]].time > outcome.time) {
        place--;
    }
    if (place < KS_MOST_LEADERS) {
        history->leader_count += history->leader_count < KS_MOST_LEADERS;
        memmove(history->leaders + place + 1, history->leaders + place,
                (history->leader_count - 1 - place) * sizeof *history->leaders);
        history->leaders[place] = history->outcome_count;
    }
    history->outcomes[history->outcome_count++] = outcome;
}

/* Of outcomes with equal times, the earlier one leads. */
static bool is_leader(const struct ks_history *history, size_t index)
{
    const size_t last = history->leaders[history->leader_count - 1];
    const double time = history->outcomes[index].time;
    const double last_time = history->outcomes[last].time;

    return time < last_time || (time == last_time && index <= last);
}

size_t ks_history_sample(const struct ks_history *history, struct ks_outcome *sample, size_t most)
{
    const size_t leaders_and_latest = KS_MOST_LEADERS + (most - KS_MOST_LEADERS) / 4;
    size_t count = 0;

    for (; count < history->leader_count; count++) {
        sample[count] = history->outcomes[history->leaders[count]];
    }
    for (size_t left = history->outcome_count; left > 0 && count < most;) {
        const size_t stride = left / (most - count);

        left -= count < leaders_and_latest || stride == 0 ? 1 : stride;
        if (!is_leader(history, left)) {
            sample[count++] = history->outcomes[left];
        }
    }
    return count;
}
