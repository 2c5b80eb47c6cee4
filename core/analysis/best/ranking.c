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

/* These are multiples of the winner's time. A rival that is plainly slower in every round needs no
 * test. */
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
static struct rounds common_rounds(struct ks_arena *arena, const struct ks_place *places,
                                   size_t count)
{
    const struct ks_series *first = places->series;
    struct rounds rounds = {KS_NEW(arena, uint32_t, first->count), 0};

    for (size_t index = 0; index < first->count; index++) {
        const uint32_t round = first->observations[index].round;
        bool is_common = rounds.count == 0 || rounds.numbers[rounds.count - 1] != round;

        for (size_t other = 1; other < count && is_common; other++) {
            is_common = !isnan(log_time(places[other].series, round));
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
static void score_contenders(struct ks_arena *scratch, struct ks_place *places, size_t count)
{
    const struct rounds rounds = common_rounds(scratch, places, count);
    double *levels = KS_NEW(scratch, double, rounds.count);
    double *values = KS_NEW(scratch, double, count + rounds.count);

    for (size_t round = 0; round < rounds.count; round++) {
        for (size_t index = 0; index < count; index++) {
            values[index] = log_time(places[index].series, rounds.numbers[round]);
        }
        levels[round] = ks_median(values, count);
    }
    for (struct ks_place *place = places; place < places + count; place++) {
        for (size_t round = 0; round < rounds.count; round++) {
            values[round] = log_time(place->series, rounds.numbers[round]) - levels[round];
        }
        place->ratio =
            rounds.count > 0 ? exp(ks_median(values, rounds.count)) : place->series->median;
    }
}

/* `lags` are logarithms of the rival's time over the winner's, in rising order. */
static enum ks_standing standing_of(const struct ks_place *place, double *lags, size_t count)
{
    const bool is_disturbed = (place->series->warnings & KS_DISTURBED) != 0;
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

    if (place->ratio > TIE) {
        return test.shift > 0 && ks_student_tail(test.shift / error, test.freedom) < ERROR_RATE
                   ? KS_SLOWER
                   : KS_UNSURE;
    }
    return room > 0 && ks_student_tail(room / error, test.freedom) / 2 < ERROR_RATE ? KS_TIE
                                                                                    : KS_UNSURE;
}

static void judge(struct ks_arena *scratch, const struct ks_place *winner, struct ks_place *place)
{
    const struct rounds rounds = common_rounds(scratch, (struct ks_place[]){*place, *winner}, 2);
    const size_t count = rounds.count > 0 ? rounds.count : 1;
    double *lags = KS_NEW(scratch, double, count);

    lags[0] = log(place->series->median / winner->series->median);
    for (size_t index = 0; index < rounds.count; index++) {
        const uint32_t round = rounds.numbers[index];

        lags[index] = log_time(place->series, round) - log_time(winner->series, round);
    }
    ks_sort_numbers(lags, count);
    place->ratio = place->is_contender ? place->ratio / winner->ratio
                                       : exp((lags[(count - 1) / 2] + lags[count / 2]) / 2);
    place->standing = standing_of(place, lags, count);
    ks_arena_rewind(scratch, rounds.numbers);
}

static int by_ratio(const struct ks_place *first, double first_ratio, const struct ks_place *second,
                    double second_ratio)
{
    if (first_ratio != second_ratio) {
        return first_ratio < second_ratio ? -1 : 1;
    }
    return strcmp(first->series->identity, second->series->identity);
}

static int by_score(const void *left, const void *right)
{
    const struct ks_place *first = left;
    const struct ks_place *second = right;

    if (first->is_contender != second->is_contender) {
        return first->is_contender ? -1 : 1;
    }
    return by_ratio(first, first->ratio, second, second->ratio);
}

/* A rival that was no finalist may have had a better first round than the winner, so the order is
 * by distance from 1. */
static int by_nearness(const void *left, const void *right)
{
    const struct ks_place *first = left;
    const struct ks_place *second = right;

    return by_ratio(first, fabs(log(first->ratio)), second, fabs(log(second->ratio)));
}

/* The contenders are the rivals that reach round `last` or the round before, since a sweep that was
 * stopped may have left the last round to only some of them. */
static void rank(struct ks_place *places, size_t count, uint32_t last)
{
    struct ks_arena scratch;
    size_t contenders = 0;

    for (struct ks_place *place = places; place < places + count; place++) {
        *place = (struct ks_place){place->series, place->rival, 1, KS_FASTEST,
                                   last_round(place->series) >= last - 1};
        contenders += place->is_contender;
    }
    qsort(places, count, sizeof *places, by_score);

    ks_arena_init(&scratch);
    score_contenders(&scratch, places, contenders);
    qsort(places, contenders, sizeof *places, by_score);
    for (size_t index = 1; index < count; index++) {
        judge(&scratch, places, &places[index]);
    }
    ks_arena_free(&scratch);

    places->ratio = 1;
    qsort(places + 1, count - 1, sizeof *places, by_nearness);
}

/* Finals always include the leader. If a rival leads by every measure and was not in the finals,
 * then they were held before it was tried, or in another file. */
static const struct ks_place *leader_left_out(const struct ks_place *places, size_t count)
{
    const struct ks_place *at_first = places;
    const struct ks_place *overall = places;

    for (const struct ks_place *place = places; place < places + count; place++) {
        if (place->series->observations->microseconds <
            at_first->series->observations->microseconds) {
            at_first = place;
        }
        overall = place->series->median < overall->series->median ? place : overall;
    }
    return at_first == overall && !overall->is_contender && overall->ratio < 1 ? overall : NULL;
}

struct ks_place *ks_rank_rivals(struct ks_arena *arena, const struct ks_series *const *rivals,
                                size_t count)
{
    struct ks_place *places = KS_NEW(arena, struct ks_place, count);
    uint32_t last = 0;

    for (size_t index = 0; index < count; index++) {
        places[index] = (struct ks_place){rivals[index], .rival = index};
        last = last_round(rivals[index]) > last ? last_round(rivals[index]) : last;
    }
    rank(places, count, last);

    const struct ks_place *leader = leader_left_out(places, count);

    if (leader != NULL) {
        rank(places, count, last_round(leader->series));
    }
    return places;
}
