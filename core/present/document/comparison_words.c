#include "core/present/document/comparison_words.h"

#include <math.h>

enum { LONGEST_FAILURE = 100 };

struct ks_conclusion_words ks_spell_conclusion(const struct ks_comparison *comparison)
{
    static const struct ks_conclusion_words conclusions[] = {
        [KS_COMPARED] = {"Compared", "compared", KS_TITLE},
        [KS_NO_REGRESSION] = {"No regression", "no_regression", KS_TITLE},
        [KS_INCONCLUSIVE] = {"Inconclusive", "inconclusive", KS_WARNED_TITLE},
        [KS_REGRESSION] = {"Regression", "regression", KS_BAD_TITLE},
    };

    return conclusions[ks_conclusion_of(comparison)];
}

const char *ks_spell_counts(struct ks_arena *arena, const struct ks_totals *totals)
{
    const char *list = NULL;

    for (enum ks_verdict verdict = 0; verdict < KS_VERDICT_COUNT; verdict++) {
        const size_t count =
            totals->counts[verdict] - (verdict == KS_VERDICT_SAME ? totals->untimed : 0);

        if (count > 0) {
            list = ks_join(arena, list, ", ",
                           ks_arena_format(arena, "%zu %s", count, ks_verdict_names[verdict]));
        }
    }
    if (totals->untimed > 0) {
        list = ks_join(arena, list, ", ",
                       ks_arena_format(arena, "%zu ok on neither side", totals->untimed));
    }
    return list != NULL ? list : "";
}

const char *ks_spell_speedup(struct ks_arena *arena, double speedup)
{
    if (isnan(speedup)) {
        return "";
    }
    return speedup >= 0.1 ? ks_arena_format(arena, "%.2fx", speedup)
                          : ks_arena_format(arena, "%sx", ks_format_number(speedup, 2).text);
}

const char *ks_spell_totals(const struct ks_comparison *comparison)
{
    struct ks_arena *arena = comparison->arena;
    const struct ks_totals *all = &comparison->all;
    const char *mean = ks_arena_format(arena, "; geometric mean speedup %s over %s",
                                       ks_spell_speedup(arena, ks_totals_speedup(all)),
                                       ks_count_of(arena, all->timed, "pair"));

    return ks_arena_format(arena, "%s%s (threshold %s%%).", ks_spell_counts(arena, all),
                           all->timed > 0 ? mean : "",
                           ks_format_number(100 * comparison->threshold, 6).text);
}

static enum ks_unit unit_of(const struct ks_series *series, const struct ks_series *other)
{
    const struct ks_series *timed = series != NULL && series->count > 0 ? series : other;

    return timed != NULL ? ks_series_unit(timed) : KS_GB_PER_S;
}

/* Both sides share a unit, which is GB/s if only one side counts flops. */
const char *ks_spell_rates(struct ks_arena *arena, const struct ks_pair *pair)
{
    const enum ks_unit first = unit_of(pair->before, pair->after);
    const enum ks_unit unit = first == unit_of(pair->after, pair->before) ? first : KS_GB_PER_S;
    const struct ks_label before = ks_format_number(ks_series_rate(pair->before, unit), 3);
    const struct ks_label after = ks_format_number(ks_series_rate(pair->after, unit), 3);

    if (*before.text == '\0' && *after.text == '\0') {
        return "";
    }
    return ks_arena_format(arena, "%s%s%s %s", before.text,
                           *before.text != '\0' && *after.text != '\0' ? " -> " : "", after.text,
                           ks_unit_names[unit]);
}

/* The ends are rounded outwards, so that an interval that holds 1 is printed as holding it. */
const char *ks_spell_interval(struct ks_arena *arena, struct ks_interval interval)
{
    const double low = floor(interval.low * 100) / 100;

    if (isnan(low)) {
        return "";
    }
    return isinf(interval.high)
               ? ks_arena_format(arena, "%.2f or more", low)
               : ks_arena_format(arena, "%.2f to %.2f", low, ceil(interval.high * 100) / 100);
}

const char *ks_spell_failure(struct ks_arena *arena, const struct ks_pair *pair)
{
    const bool is_new_at_fault = pair->after != NULL && pair->after->outcome != KS_OUTCOME_OK;
    const struct ks_series *series = is_new_at_fault ? pair->after : pair->before;

    if (series == NULL || series->outcome == KS_OUTCOME_OK) {
        return "";
    }
    return ks_arena_format(arena, "%s%s%s%s%s", is_new_at_fault ? "" : "was ",
                           ks_outcome_names[series->outcome],
                           series->count > 0 ? " in some rounds" : "",
                           *series->reason != '\0' ? ": " : "", series->reason);
}

const char *ks_spell_case(const struct ks_comparison *comparison, const struct ks_pair *pair)
{
    struct ks_arena *arena = comparison->arena;
    const struct ks_series *series = ks_pair_subject(pair);
    const char *text = series->case_text;
    const char *failure = ks_spell_failure(arena, pair);
    const char *key = comparison->key;
    const bool is_by_machine = ks_comparison_is_by(comparison, KS_COLUMN_HOST) ||
                               ks_comparison_is_by(comparison, KS_COLUMN_DEVICE);
    size_t length = strnlen(failure, LONGEST_FAILURE);

    if (key != NULL && !is_by_machine && ks_terms_find(series->terms, key) == NULL) {
        text = ks_arena_format(arena, "%s %s=%s", text, key, ks_series_value(series, key));
    }
    if (is_by_machine || series->shares_index || !series->is_first_host ||
        series->other_host != NULL) {
        text = ks_arena_format(arena, "%s on %s", text,
                               is_by_machine ? pair->after_label : series->place);
    }

    while ((failure[length] & 0xc0) == 0x80) { /* inside a UTF-8 character */
        length++;
    }
    return length == 0 ? text
                       : ks_arena_format(arena, "%s (%.*s%s)", text, (int)length, failure,
                                         failure[length] != '\0' ? "..." : "");
}
