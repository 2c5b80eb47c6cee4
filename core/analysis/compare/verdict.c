/* From a pair's rounds to its verdict. */
#include <math.h>

#include "core/analysis/compare/comparison.h"
#include "core/util/statistics.h"

const char *const ks_verdict_names[KS_VERDICT_COUNT] = {
    [KS_VERDICT_BROKEN] = "broken", [KS_VERDICT_MISSING] = "missing",
    [KS_VERDICT_SLOWER] = "slower", [KS_VERDICT_UNSURE] = "unsure",
    [KS_VERDICT_FASTER] = "faster", [KS_VERDICT_NEW] = "new",
    [KS_VERDICT_SAME] = "same",
};

/* The chance of any false `slower` or `faster` in a comparison, half of it in each direction. */
static const double error_rate = 0.05;

/* A change of this factor needs no statistics. */
static const double plain_factor = 2;

/* This slack for rounding keeps exactly 5% from being beyond 5%, and lets exactly twice count as
 * twice. */
static const double rounding = 1e-9;

/* An interval that reaches beyond this factor is reported as open at that end. */
static const double endless_factor = 1e6;

void ks_comparison_add(struct ks_comparison *comparison, const struct ks_series *before,
                       const char *before_label, const struct ks_series *after,
                       const char *after_label)
{
    *KS_APPEND(comparison->arena, comparison->pairs, comparison->pair_count) = (struct ks_pair){
        .before = before,
        .after = after,
        .before_label = before_label,
        .after_label = after_label,
        .speedup = NAN,
        .test = {.p_value = NAN},
    };
}

/* ---- Measuring a change -------------------------------------------------------------------- */

static double *logarithms(struct ks_arena *scratch, const struct ks_series *series)
{
    double *values = KS_NEW(scratch, double, series->count);

    for (size_t index = 0; index < series->count; index++) {
        values[index] = log(series->observations[index].microseconds);
    }
    return values;
}

/* Stores log(after / before) for each round that both sides have, and returns their number. */
static size_t differences_by_round(const struct ks_pair *pair, double *differences)
{
    const struct ks_observation *before = pair->before->observations;
    const struct ks_observation *after = pair->after->observations;
    const struct ks_observation *const before_end = before + pair->before->count;
    const struct ks_observation *const after_end = after + pair->after->count;
    size_t count = 0;

    while (before < before_end && after < after_end) {
        if (before->round < after->round) {
            before++;
        } else if (after->round < before->round) {
            after++;
        } else {
            differences[count++] = log(after->microseconds / before->microseconds);
            before++;
            after++;
        }
    }
    return count;
}

static bool is_testable(const struct ks_pair *pair)
{
    return pair->before->count >= KS_LEAST_ROUNDS && pair->after->count >= KS_LEAST_ROUNDS;
}

static void measure(struct ks_pair *pair, bool is_by_round, struct ks_arena *scratch)
{
    double *differences = KS_NEW(scratch, double, pair->before->count);
    const size_t shared = is_by_round ? differences_by_round(pair, differences) : 0;

    pair->speedup = pair->before->median / pair->after->median;
    if (shared >= KS_LEAST_ROUNDS) {
        pair->speedup = exp(-ks_median(differences, shared));
        pair->test = ks_test_paired(differences, shared);
    } else if (is_testable(pair)) {
        pair->test = ks_test_unpaired(logarithms(scratch, pair->before), pair->before->count,
                                      logarithms(scratch, pair->after), pair->after->count);
    }
    ks_arena_rewind(scratch, differences);
}

/* How many times as long the fastest round of `slow` took as the slowest of `fast`. */
static double gap_between(const struct ks_series *fast, const struct ks_series *slow)
{
    double longest = 0;
    double shortest = INFINITY;

    for (size_t index = 0; index < fast->count; index++) {
        longest = fmax(longest, fast->observations[index].microseconds);
    }
    for (size_t index = 0; index < slow->count; index++) {
        shortest = fmin(shortest, slow->observations[index].microseconds);
    }
    return shortest / longest;
}

/* ---- Verdicts ------------------------------------------------------------------------------ */

static enum ks_verdict verdict_on_times(const struct ks_pair *pair, double threshold)
{
    const bool is_slower = pair->speedup < 1;
    const double factor = is_slower ? 1 / pair->speedup : pair->speedup;
    const double gap =
        is_slower ? gap_between(pair->before, pair->after) : gap_between(pair->after, pair->before);
    bool is_sure = false;

    if (factor <= 1 + threshold + rounding) {
        return KS_VERDICT_SAME;
    }

    if (is_testable(pair)) {
        /* More rounds never take away a verdict that any one of them would have given. */
        is_sure = gap >= plain_factor - rounding ||
                  (pair->test.p_value < error_rate && (pair->test.shift > 0) == is_slower);
    } else {
        is_sure = factor >= plain_factor - rounding && gap > 1 + threshold;
    }

    if (!is_sure) {
        return KS_VERDICT_UNSURE;
    }
    return is_slower ? KS_VERDICT_SLOWER : KS_VERDICT_FASTER;
}

static bool has_times(const struct ks_pair *pair)
{
    return pair->before != NULL && pair->after != NULL && pair->before->count > 0 &&
           pair->after->count > 0;
}

static enum ks_verdict verdict_on(const struct ks_pair *pair,
                                  const struct ks_comparison *comparison)
{
    const struct ks_series *before = pair->before;
    const struct ks_series *after = pair->after;

    if (before == NULL || after == NULL) {
        return before == NULL ? KS_VERDICT_NEW : KS_VERDICT_MISSING;
    }
    if (before->count == 0) {
        return after->count > 0 ? KS_VERDICT_NEW : KS_VERDICT_SAME;
    }

    /* Outside a gate, a backend that declines a case has broken nothing. */
    if (after->outcome == KS_OUTCOME_SKIPPED && !comparison->is_gate) {
        return KS_VERDICT_MISSING;
    }
    if (after->count == 0 ||
        (before->outcome == KS_OUTCOME_OK && after->outcome != KS_OUTCOME_OK)) {
        return KS_VERDICT_BROKEN;
    }
    return verdict_on_times(pair, comparison->threshold);
}

enum ks_status ks_comparison_judge(struct ks_comparison *comparison, struct ks_message *error)
{
    struct ks_test **tests = KS_NEW(comparison->arena, struct ks_test *, comparison->pair_count);
    size_t test_count = 0;
    struct ks_arena scratch;

    ks_arena_init(&scratch);
    for (size_t index = 0; index < comparison->pair_count; index++) {
        struct ks_pair *pair = &comparison->pairs[index];

        if (has_times(pair)) {
            measure(pair, comparison->is_by_round, &scratch);
        }
        if (has_times(pair) && is_testable(pair)) {
            tests[test_count++] = &pair->test;
        }
    }
    ks_arena_free(&scratch);
    ks_tests_judge(tests, test_count);

    for (size_t index = 0; index < comparison->pair_count; index++) {
        struct ks_pair *pair = &comparison->pairs[index];

        pair->verdict = verdict_on(pair, comparison);
        ks_totals_add(&comparison->all, pair);
    }
    if (comparison->all.timed == 0 && ks_regression_count(comparison) == 0) {
        return ks_fail(error, "nothing to compare: no case is ok on both sides");
    }
    return KS_OK;
}

size_t ks_regression_count(const struct ks_comparison *comparison)
{
    const size_t *counts = comparison->all.counts;

    return counts[KS_VERDICT_BROKEN] + counts[KS_VERDICT_MISSING] + counts[KS_VERDICT_SLOWER];
}

enum ks_conclusion ks_conclusion_of(const struct ks_comparison *comparison)
{
    if (!comparison->is_gate) {
        return KS_COMPARED;
    }
    if (ks_regression_count(comparison) > 0) {
        return KS_REGRESSION;
    }
    return comparison->all.counts[KS_VERDICT_UNSURE] > 0 ? KS_INCONCLUSIVE : KS_NO_REGRESSION;
}

struct ks_interval ks_pair_interval(const struct ks_pair *pair)
{
    if (isnan(pair->test.p_value)) {
        return (struct ks_interval){NAN, NAN};
    }

    /* The test is about trimmed means, and the speedup about medians, which may lie further out. */
    const double margin = ks_test_margin(&pair->test, error_rate);
    double low = fmin(exp(-pair->test.shift - margin), pair->speedup);
    double high = fmax(exp(-pair->test.shift + margin), pair->speedup);

    /* Holm's later steps, or a factor of two, can rule out a side that the margin leaves open. */
    low = pair->verdict == KS_VERDICT_FASTER ? fmax(low, 1) : low;
    high = pair->verdict == KS_VERDICT_SLOWER ? fmin(high, 1) : high;
    return (struct ks_interval){low < 1 / endless_factor ? 0 : low,
                                high > endless_factor ? INFINITY : high};
}
