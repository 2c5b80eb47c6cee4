#include "core/analysis/best/ranking.h"

#include <math.h>

#include "core/analysis/compare/significance.h"
#include "core/util/statistics.h"

const char *const ks_standing_names[KS_STANDING_COUNT] = {
    [KS_FASTEST] = "fastest",
    [KS_TIE] = "tie",
    [KS_UNSURE] = "unsure",
    [KS_SLOWER] = "slower",
};

/* These are multiples of the winner's time. A candidate that is plainly slower in every round needs
 * no test. */
static const double TIE = 1.05;
static const double PLAINLY_SLOWER = 1.25;
static const double PLAINLY_SLOWER_IF_DISTURBED = 3;

static const double ERROR_RATE = 0.05;

/* The rounds that some series have in common, in rising order. */
struct rounds {
    uint32_t *numbers;
    size_t count;
};

static uint32_t last_round(const struct ks_series *series)
{
    return series->observations[series->count - 1].round;
}

static int by_round(const void *round, const void *observation)
{
    const uint32_t wanted = *(const uint32_t *)round;
    const uint32_t found = ((const struct ks_observation *)observation)->round;

    return (wanted > found) - (wanted < found);
}

/* The logarithm of the series' time in that round, or NAN. Merged files may give a round several
 * times. */
static double log_time(const struct ks_series *series, uint32_t round)
{
    const struct ks_observation *end = series->observations + series->count;
    const struct ks_observation *one =
        bsearch(&round, series->observations, series->count, sizeof *one, by_round);
    double sum = 0;
    double count = 0;

    while (one != NULL && one > series->observations && one[-1].round == round) {
        one--;
    }
    for (; one != NULL && one < end && one->round == round; one++) {
        sum += log(one->microseconds);
        count++;
    }
    return count > 0 ? sum / count : NAN;
}

/* The first round chose the finalists, and so flatters them. That round is left out if enough
 * rounds remain. */
static struct rounds common_rounds(struct ks_arena *arena, const struct ks_candidate *candidates,
                                   size_t count)
{
    const struct ks_series *first = candidates->series;
    struct rounds rounds = {KS_NEW(arena, uint32_t, first->count), 0};

    for (size_t index = 0; index < first->count; index++) {
        const uint32_t round = first->observations[index].round;
        bool is_common = rounds.count == 0 || rounds.numbers[rounds.count - 1] != round;

        for (size_t other = 1; other < count && is_common; other++) {
            is_common = !isnan(log_time(candidates[other].series, round));
        }
        rounds.numbers[rounds.count] = round;
        rounds.count += is_common;
    }
    if (rounds.count > KS_LEAST_ROUNDS && rounds.numbers[0] == 1) {
        memmove(rounds.numbers, rounds.numbers + 1, --rounds.count * sizeof *rounds.numbers);
    }
    return rounds;
}

/* Sets each `ratio` to a time from which the machine's speed in each round is taken out. */
static void score_finalists(struct ks_arena *scratch, struct ks_candidate *candidates, size_t count)
{
    const struct rounds rounds = common_rounds(scratch, candidates, count);
    double *levels = KS_NEW(scratch, double, rounds.count);
    double *values = KS_NEW(scratch, double, count + rounds.count);

    for (size_t round = 0; round < rounds.count; round++) {
        for (size_t index = 0; index < count; index++) {
            values[index] = log_time(candidates[index].series, rounds.numbers[round]);
        }
        levels[round] = ks_median(values, count);
    }
    for (struct ks_candidate *candidate = candidates; candidate < candidates + count; candidate++) {
        for (size_t round = 0; round < rounds.count; round++) {
            values[round] = log_time(candidate->series, rounds.numbers[round]) - levels[round];
        }
        candidate->ratio =
            rounds.count > 0 ? exp(ks_median(values, rounds.count)) : candidate->series->median;
    }
}

/* `lags` are logarithms of the candidate's time over the winner's, in rising order. */
static enum ks_standing standing_of(const struct ks_candidate *candidate, double *lags,
                                    size_t count)
{
    const bool is_disturbed = (candidate->series->warnings & KS_DISTURBED) != 0;
    const bool is_testable = count >= KS_LEAST_ROUNDS;

    if (lags[0] >
        log(is_disturbed && !is_testable ? PLAINLY_SLOWER_IF_DISTURBED : PLAINLY_SLOWER)) {
        return KS_SLOWER;
    }
    if (!is_testable) {
        return KS_UNSURE;
    }

    const struct ks_test test = ks_test_paired(lags, count);
    const double error = sqrt(test.variance * test.weight);
    const double room = log(TIE) - fabs(test.shift);

    if (candidate->ratio > TIE) {
        return test.shift > 0 && ks_student_tail(test.shift / error, test.freedom) < ERROR_RATE
                   ? KS_SLOWER
                   : KS_UNSURE;
    }
    return room > 0 && ks_student_tail(room / error, test.freedom) / 2 < ERROR_RATE ? KS_TIE
                                                                                    : KS_UNSURE;
}

static void judge(struct ks_arena *scratch, const struct ks_candidate *winner,
                  struct ks_candidate *candidate)
{
    const struct rounds rounds =
        common_rounds(scratch, (struct ks_candidate[]){*candidate, *winner}, 2);
    const size_t count = rounds.count > 0 ? rounds.count : 1;
    double *lags = KS_NEW(scratch, double, count);

    lags[0] = log(candidate->series->median / winner->series->median);
    for (size_t index = 0; index < rounds.count; index++) {
        const uint32_t round = rounds.numbers[index];

        lags[index] = log_time(candidate->series, round) - log_time(winner->series, round);
    }
    ks_sort_numbers(lags, count);
    candidate->ratio = candidate->is_finalist ? candidate->ratio / winner->ratio
                                              : exp((lags[(count - 1) / 2] + lags[count / 2]) / 2);
    candidate->standing = standing_of(candidate, lags, count);
    ks_arena_rewind(scratch, rounds.numbers);
}

static int by_ratio(const struct ks_candidate *first, double first_ratio,
                    const struct ks_candidate *second, double second_ratio)
{
    if (first_ratio != second_ratio) {
        return first_ratio < second_ratio ? -1 : 1;
    }
    return strcmp(first->series->identity, second->series->identity);
}

static int by_score(const void *left, const void *right)
{
    const struct ks_candidate *first = left;
    const struct ks_candidate *second = right;

    if (first->is_finalist != second->is_finalist) {
        return first->is_finalist ? -1 : 1;
    }
    return by_ratio(first, first->ratio, second, second->ratio);
}

/* A candidate that was no finalist may have had a better first round than the winner, so the order
 * is by distance from 1. */
static int by_nearness(const void *left, const void *right)
{
    const struct ks_candidate *first = left;
    const struct ks_candidate *second = right;

    return by_ratio(first, fabs(log(first->ratio)), second, fabs(log(second->ratio)));
}

/* The finalists are the candidates that reach round `last` or the round before, since a sweep that
 * was stopped may have left the last round to only some of them. */
static void rank(struct ks_candidate *candidates, size_t count, uint32_t last)
{
    struct ks_arena scratch;
    size_t finalists = 0;

    for (struct ks_candidate *candidate = candidates; candidate < candidates + count; candidate++) {
        *candidate = (struct ks_candidate){candidate->series, candidate->index, 1, KS_FASTEST,
                                           last_round(candidate->series) >= last - 1};
        finalists += candidate->is_finalist;
    }
    qsort(candidates, count, sizeof *candidates, by_score);

    ks_arena_init(&scratch);
    score_finalists(&scratch, candidates, finalists);
    qsort(candidates, finalists, sizeof *candidates, by_score);
    for (size_t index = 1; index < count; index++) {
        judge(&scratch, candidates, &candidates[index]);
    }
    ks_arena_free(&scratch);

    candidates->ratio = 1;
    qsort(candidates + 1, count - 1, sizeof *candidates, by_nearness);
}

/* Finals always include the leader. If a candidate leads by every measure and was not in the
 * finals, then they were held before it was tried, or in another file. */
static const struct ks_candidate *leader_left_out(const struct ks_candidate *candidates,
                                                  size_t count)
{
    const struct ks_candidate *at_first = candidates;
    const struct ks_candidate *overall = candidates;

    for (const struct ks_candidate *candidate = candidates; candidate < candidates + count;
         candidate++) {
        if (candidate->series->observations->microseconds <
            at_first->series->observations->microseconds) {
            at_first = candidate;
        }
        overall = candidate->series->median < overall->series->median ? candidate : overall;
    }
    return at_first == overall && !overall->is_finalist && overall->ratio < 1 ? overall : NULL;
}

struct ks_candidate *ks_rank_candidates(struct ks_arena *arena,
                                        const struct ks_series *const *series, size_t count)
{
    struct ks_candidate *candidates = KS_NEW(arena, struct ks_candidate, count);
    uint32_t last = 0;

    for (size_t index = 0; index < count; index++) {
        candidates[index] = (struct ks_candidate){series[index], .index = index};
        last = last_round(series[index]) > last ? last_round(series[index]) : last;
    }
    rank(candidates, count, last);

    const struct ks_candidate *leader = leader_left_out(candidates, count);

    if (leader != NULL) {
        rank(candidates, count, last_round(leader->series));
    }
    return candidates;
}
