/* Sums over judged pairs, and their order. */
#include <math.h>

#include "core/analysis/compare/comparison.h"

void ks_totals_add(struct ks_totals *totals, const struct ks_pair *pair)
{
    totals->last = pair;
    totals->counts[pair->verdict]++;
    totals->untimed += isnan(pair->speedup) && pair->verdict == KS_VERDICT_SAME;
    if (!isnan(pair->speedup)) {
        totals->timed++;
        totals->log_speedup += log(pair->speedup);
    }
}

double ks_totals_speedup(const struct ks_totals *totals)
{
    return totals->timed > 0 ? exp(totals->log_speedup / (double)totals->timed) : NAN;
}

static int by_worst_side(const void *left, const void *right)
{
    const struct ks_totals *first = *(const struct ks_totals *const *)left;
    const struct ks_totals *second = *(const struct ks_totals *const *)right;
    const size_t first_lost = first->counts[KS_VERDICT_BROKEN] + first->counts[KS_VERDICT_MISSING];
    const size_t second_lost =
        second->counts[KS_VERDICT_BROKEN] + second->counts[KS_VERDICT_MISSING];
    const double first_mean = first->timed > 0 ? ks_totals_speedup(first) : 1;
    const double second_mean = second->timed > 0 ? ks_totals_speedup(second) : 1;

    if (first_lost != second_lost) {
        return first_lost > second_lost ? -1 : 1;
    }
    if (first_mean != second_mean) {
        return first_mean < second_mean ? -1 : 1;
    }
    return strcmp(first->last->after_label, second->last->after_label);
}

struct ks_totals **ks_totals_by_side(const struct ks_comparison *comparison, size_t *count)
{
    struct ks_arena *arena = comparison->arena;
    struct ks_map by_labels = {0};
    struct ks_totals **sides = NULL;

    *count = 0;
    for (size_t index = 0; index < comparison->pair_count; index++) {
        const struct ks_pair *pair = &comparison->pairs[index];
        const char *labels = ks_join(arena, pair->before_label, "\n", pair->after_label);

        ks_totals_add(KS_FIND_OR_APPEND(arena, &by_labels, labels, sides, *count), pair);
    }
    if (*count > 0) {
        qsort(sides, *count, sizeof *sides, by_worst_side);
    }
    return sides;
}

/* Sorts by verdict, and within a verdict the slowest first; among the `faster`, the fastest come
 * first. */
static int by_worst_change(const void *left, const void *right)
{
    const struct ks_pair *first = *(const struct ks_pair *const *)left;
    const struct ks_pair *second = *(const struct ks_pair *const *)right;
    const double first_speedup = isnan(first->speedup) ? 0 : first->speedup;
    const double second_speedup = isnan(second->speedup) ? 0 : second->speedup;

    if (first->verdict != second->verdict) {
        return first->verdict < second->verdict ? -1 : 1;
    }
    if (first_speedup != second_speedup) {
        return (first_speedup < second_speedup) != (first->verdict == KS_VERDICT_FASTER) ? -1 : 1;
    }
    return (first > second) - (first < second);
}

const struct ks_pair **ks_pairs_worst_first(const struct ks_comparison *comparison)
{
    const struct ks_pair **pairs =
        KS_NEW(comparison->arena, const struct ks_pair *, comparison->pair_count);

    for (size_t index = 0; index < comparison->pair_count; index++) {
        pairs[index] = &comparison->pairs[index];
    }
    qsort(pairs, comparison->pair_count, sizeof *pairs, by_worst_change);
    return pairs;
}
