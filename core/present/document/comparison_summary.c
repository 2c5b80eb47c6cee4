#include "core/present/document/comparison_summary.h"

#include <math.h>
#include <sys/param.h>

enum { LONGEST_REMARK = 100, ROUNDS_OF_A_GATE = 10 };

/* Sums over some pairs. */
struct tally {
    const char *before_label;
    const char *after_label;
    size_t counts[KS_VERDICT_COUNT];
    size_t untimed; /* pairs of `same` that are ok on neither side */
    size_t timed;
    double log_speedup;
};

static void count_pair(struct tally *tally, const struct ks_pair *pair)
{
    if (!isnan(pair->speedup)) {
        tally->timed++;
        tally->log_speedup += log(pair->speedup);
    } else if (pair->verdict == KS_VERDICT_SAME) {
        tally->untimed++;
        return;
    }
    tally->counts[pair->verdict]++;
}

static double mean_speedup(const struct tally *tally)
{
    return tally->timed > 0 ? exp(tally->log_speedup / (double)tally->timed) : NAN;
}

/* `2 slower, 98 same` */
static struct ks_message spell_counts(const struct tally *tally)
{
    struct ks_message list = {""};

    for (enum ks_verdict verdict = 0; verdict < KS_VERDICT_COUNT; verdict++) {
        if (tally->counts[verdict] > 0) {
            ks_append(list.text, sizeof list.text, "%s%zu %s", *list.text != '\0' ? ", " : "",
                      tally->counts[verdict], ks_verdict_names[verdict]);
        }
    }
    if (tally->untimed > 0) {
        ks_append(list.text, sizeof list.text, "%s%zu ok on neither side",
                  *list.text != '\0' ? ", " : "", tally->untimed);
    }
    return list;
}

static const char *spell_speedup(struct ks_arena *arena, double speedup)
{
    if (isnan(speedup)) {
        return "";
    }
    return speedup >= 0.1 ? ks_arena_format(arena, "%.2fx", speedup)
                          : ks_arena_format(arena, "%sx", ks_format_number(speedup, 2).text);
}

static unsigned warnings_of(const struct ks_series *series)
{
    return series != NULL ? series->warnings : 0;
}

static struct ks_label spell_time(const struct ks_series *series)
{
    return series != NULL && series->count > 0
               ? ks_warnings_mark(series->warnings, ks_format_seconds(series->median / 1e6).text)
               : (struct ks_label){""};
}

static enum ks_unit unit_of(const struct ks_series *series, const struct ks_series *other)
{
    const struct ks_series *timed = series != NULL && series->count > 0 ? series : other;

    return timed != NULL ? ks_series_unit(timed) : KS_GB_PER_S;
}

/* `12.3 -> 15.1 GFLOP/s`. Both sides share a unit, which is GB/s if only one side counts flops. */
static const char *spell_rates(struct ks_arena *arena, const struct ks_pair *pair)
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

/* ---- The values of --by -------------------------------------------------------------------- */

static int by_worst_side(const void *left, const void *right)
{
    const struct tally *first = *(const struct tally *const *)left;
    const struct tally *second = *(const struct tally *const *)right;
    const size_t first_lost = first->counts[KS_VERDICT_BROKEN] + first->counts[KS_VERDICT_MISSING];
    const size_t second_lost =
        second->counts[KS_VERDICT_BROKEN] + second->counts[KS_VERDICT_MISSING];
    const double first_mean = first->timed > 0 ? mean_speedup(first) : 1;
    const double second_mean = second->timed > 0 ? mean_speedup(second) : 1;

    if (first_lost != second_lost) {
        return first_lost > second_lost ? -1 : 1;
    }
    if (first_mean != second_mean) {
        return first_mean < second_mean ? -1 : 1;
    }
    return strcmp(first->after_label, second->after_label);
}

static struct tally **tally_sides(const struct ks_comparison *comparison, size_t *count)
{
    struct ks_arena *arena = comparison->arena;
    struct ks_map by_labels = {0};
    struct tally **sides = NULL;

    for (size_t index = 0; index < comparison->pair_count; index++) {
        const struct ks_pair *pair = &comparison->pairs[index];
        void **slot =
            ks_map_slot(arena, &by_labels,
                        ks_arena_format(arena, "%s\n%s", pair->before_label, pair->after_label));

        if (*slot == NULL) {
            struct tally *side = KS_NEW(arena, struct tally, 1);

            *side = (struct tally){.before_label = pair->before_label,
                                   .after_label = pair->after_label};
            *slot = *KS_APPEND(arena, sides, *count) = side;
        }
        count_pair(*slot, pair);
    }
    return sides;
}

static void list_sides(struct ks_summary *summary)
{
    struct ks_arena *arena = summary->comparison->arena;
    size_t count = 0;
    struct tally **tallies = tally_sides(summary->comparison, &count);

    if (count == 0) {
        return;
    }
    qsort(tallies, count, sizeof *tallies, by_worst_side);
    for (size_t index = 0; index < count; index++) {
        *KS_APPEND(arena, summary->sides, summary->side_count) = (struct ks_side){
            .label = tallies[index]->after_label,
            .against = tallies[index]->before_label,
            .speedup = spell_speedup(arena, mean_speedup(tallies[index])),
            .counts = ks_arena_copy(arena, spell_counts(tallies[index]).text),
        };
    }
}

/* ---- The changes --------------------------------------------------------------------------- */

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

/* Spells the case, and adds what its text leaves out: a default value that --by compares, or the
 * host if there are several. */
static const char *spell_case(const struct ks_comparison *comparison, const struct ks_pair *pair)
{
    struct ks_arena *arena = comparison->arena;
    const struct ks_series *series = ks_pair_subject(pair);
    const char *text = series->case_text;
    const char *remark = ks_pair_remark(arena, pair);
    const char *key = comparison->key;
    const bool is_by_place = ks_comparison_is_by(comparison, KS_COLUMN_HOST) ||
                             ks_comparison_is_by(comparison, KS_COLUMN_DEVICE);
    size_t length = strnlen(remark, LONGEST_REMARK);

    if (key != NULL && !is_by_place && ks_terms_find(ks_terms_parse(arena, text), key) == NULL) {
        text = ks_arena_format(arena, "%s %s=%s", text, key, ks_series_value(series, key));
    }
    if (is_by_place || series->shares_index || !series->is_first_host ||
        series->other_host != NULL) {
        text = ks_arena_format(arena, "%s on %s", text,
                               is_by_place ? pair->after_label : series->place);
    }

    while ((remark[length] & 0xc0) == 0x80) { /* inside a UTF-8 character */
        length++;
    }
    return length == 0 ? text
                       : ks_arena_format(arena, "%s (%.*s%s)", text, (int)length, remark,
                                         remark[length] != '\0' ? "..." : "");
}

struct ks_pair_words ks_spell_pair(const struct ks_comparison *comparison,
                                   const struct ks_pair *pair)
{
    return (struct ks_pair_words){
        .verdict = ks_verdict_names[pair->verdict],
        .speedup = spell_speedup(comparison->arena, pair->speedup),
        .before = spell_time(pair->before),
        .after = spell_time(pair->after),
        .rates = spell_rates(comparison->arena, pair),
        .experiment = ks_pair_subject(pair)->experiment,
        .case_text = spell_case(comparison, pair),
        .warnings = warnings_of(pair->before) | warnings_of(pair->after),
    };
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

/* ---- The verdict --------------------------------------------------------------------------- */

static void advise(const struct ks_comparison *comparison, struct ks_lines *advice)
{
    struct ks_arena *arena = advice->arena;
    size_t too_few = 0;
    size_t too_noisy = 0;
    size_t rounds = ROUNDS_OF_A_GATE;

    for (size_t index = 0; index < comparison->pair_count; index++) {
        const struct ks_pair *pair = &comparison->pairs[index];

        if (pair->verdict == KS_VERDICT_UNSURE) {
            const size_t had = MIN(pair->before->count, pair->after->count);

            too_few += had < KS_LEAST_ROUNDS;
            too_noisy += had >= KS_LEAST_ROUNDS;
            rounds = MAX(rounds, 2 * had);
        }
    }

    if (too_few > 0) {
        ks_lines_add(
            advice,
            ks_arena_format(
                arena,
                "%zu unsure: with fewer than %d rounds on a side, only a change of 2x or more can "
                "be confirmed. Measure both sides again with --set rounds=%zu.",
                too_few, KS_LEAST_ROUNDS, rounds));
    }
    if (too_noisy > 0) {
        ks_lines_add(
            advice,
            ks_arena_format(
                arena,
                "%zu unsure: beyond the threshold, but within the noise between rounds. Measure "
                "both sides again with --set rounds=%zu, or with fewer cases.",
                too_noisy, rounds));
    }
    if (comparison->unpaired_count > 0) {
        ks_lines_add(advice, ks_arena_format(
                                 arena, "%zu left out: no other case differs from them only in %s.",
                                 comparison->unpaired_count, comparison->key));
    }
}

/* With --by, a baseline stands in many pairs, and `seen` makes it count only once. */
static void count_warnings(struct ks_arena *arena, struct ks_map *seen,
                           const struct ks_series *series, struct ks_warning_tally *tally)
{
    if (warnings_of(series) == 0) {
        return;
    }

    void **slot = ks_map_slot(arena, seen, ks_arena_format(arena, "%p", (const void *)series));

    if (*slot == NULL) {
        *slot = seen;
        ks_series_count_warnings(series, tally);
    }
}

static void advise_on_warnings(const struct ks_comparison *comparison, struct ks_lines *advice)
{
    enum { OLD, NEW, ONE_FILE };
    static const char *const names[] = {"Old rows", "New rows", "Rows"};
    const bool is_one_file = comparison->key != NULL;
    struct ks_warning_tally tallies[KS_COUNT(names)] = {{0}};
    struct ks_map seen = {0};

    for (size_t index = 0; index < comparison->pair_count; index++) {
        const struct ks_pair *pair = &comparison->pairs[index];

        count_warnings(comparison->arena, &seen, pair->before,
                       &tallies[is_one_file ? ONE_FILE : OLD]);
        count_warnings(comparison->arena, &seen, pair->after,
                       &tallies[is_one_file ? ONE_FILE : NEW]);
    }
    for (size_t index = 0; index < KS_COUNT(names); index++) {
        if (tallies[index].warned > 0) {
            ks_lines_add(advice, ks_arena_format(advice->arena, "%s: %s.", names[index],
                                                 ks_warnings_summary(&tallies[index]).text));
        }
    }
}

static const char *spell_totals(const struct ks_comparison *comparison, const struct tally *all)
{
    struct ks_arena *arena = comparison->arena;
    const char *mean = all->timed == 0
                           ? ""
                           : ks_arena_format(arena, "; geometric mean speedup %s over %zu %s",
                                             spell_speedup(arena, mean_speedup(all)), all->timed,
                                             all->timed == 1 ? "pair" : "pairs");

    return ks_arena_format(arena, "%s%s (threshold %s%%).", spell_counts(all).text, mean,
                           ks_format_number(100 * comparison->threshold, 6).text);
}

struct ks_summary ks_summarise(const struct ks_comparison *comparison)
{
    static const struct {
        const char *text;
        const char *key;
    } conclusions[] = {
        [KS_COMPARED] = {"Compared", "compared"},
        [KS_NO_REGRESSION] = {"No regression", "no_regression"},
        [KS_INCONCLUSIVE] = {"Inconclusive", "inconclusive"},
        [KS_REGRESSION] = {"Regression", "regression"},
    };
    struct tally all = {0};
    struct ks_summary summary = {
        .comparison = comparison,
        .conclusion = conclusions[ks_conclusion_of(comparison)].text,
        .conclusion_key = conclusions[ks_conclusion_of(comparison)].key,
        .notes = ks_circumstances_of(comparison),
        .advice = {.arena = comparison->arena},
        .before_heading = comparison->key != NULL ? "baseline" : "old",
        .after_heading = comparison->key != NULL ? "this" : "new",
        .pairs = KS_NEW(comparison->arena, const struct ks_pair *, comparison->pair_count),
        .change_count = comparison->pair_count - comparison->counts[KS_VERDICT_SAME],
    };

    for (size_t index = 0; index < comparison->pair_count; index++) {
        summary.pairs[index] = &comparison->pairs[index];
        count_pair(&all, &comparison->pairs[index]);
    }
    qsort(summary.pairs, comparison->pair_count, sizeof *summary.pairs, by_worst_change);
    summary.totals = spell_totals(comparison, &all);
    summary.mean_speedup = mean_speedup(&all);

    if (comparison->key != NULL) {
        list_sides(&summary);
    }
    advise(comparison, &summary.advice);
    advise_on_warnings(comparison, &summary.advice);
    return summary;
}
