/* A comparison for the terminal. */
#include <math.h>
#include <strings.h>

#include "core/compare/comparison.h"
#include "core/util/grid.h"

enum { MOST_PER_VERDICT = 15, MOST_DECLINED = 3, MOST_SIDES = 40, LONGEST_REMARK = 100 };

/* Sums over some pairs. */
struct tally {
    const char *before_label;
    const char *after_label;
    size_t counts[KS_VERDICT_COUNT];
    size_t untimed; /* those of `same` that are ok on neither side */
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

/* `12.3 -> 15.1 GFLOP/s`. Both sides have one unit, so flops on one side alone give GB/s. */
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

static void print_sides(const struct ks_comparison *comparison, FILE *stream)
{
    struct ks_grid grid = {.arena = comparison->arena};
    size_t count = 0;
    struct tally **sides = tally_sides(comparison, &count);

    if (count == 0) {
        return;
    }
    qsort(sides, count, sizeof *sides, by_worst_side);

    ks_grid_add(&grid, KS_LEFT, comparison->key);
    ks_grid_add(&grid, KS_LEFT, "against");
    ks_grid_add(&grid, KS_RIGHT, "speedup");
    ks_grid_add(&grid, KS_LEFT, "cases");
    for (size_t index = 0; index < count && index < MOST_SIDES; index++) {
        ks_grid_end_row(&grid);
        ks_grid_add(&grid, KS_LEFT, sides[index]->after_label);
        ks_grid_add(&grid, KS_LEFT, sides[index]->before_label);
        ks_grid_add(&grid, KS_RIGHT, spell_speedup(grid.arena, mean_speedup(sides[index])));
        ks_grid_add(&grid, KS_LEFT, spell_counts(sides[index]).text);
    }
    ks_grid_print(&grid, "", stream);
    if (count > MOST_SIDES) {
        fprintf(stream, "and %zu more\n", count - MOST_SIDES);
    }
    fputc('\n', stream);
}

/* ---- The changes --------------------------------------------------------------------------- */

/* By verdict; within one, the slowest first, but the fastest first among the `faster`. */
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

/* The case, with what its text leaves out: a default that --by compares, a host among several. */
static const char *spell_case(const struct ks_comparison *comparison, const struct ks_pair *pair)
{
    struct ks_arena *arena = comparison->arena;
    const struct ks_series *series = pair->after != NULL ? pair->after : pair->before;
    const char *text = series->case_text;
    const char *remark = ks_pair_remark(arena, pair);
    const char *key = comparison->key;
    const bool is_by_host = key != NULL && ks_column_named(key) == KS_COLUMN_HOST;
    size_t length = strnlen(remark, LONGEST_REMARK);

    if (key != NULL && !is_by_host && ks_case_value(arena, text, key) == NULL) {
        text = ks_arena_format(arena, "%s %s=%s", text, key, ks_series_value(arena, series, key));
    }
    if (is_by_host || !series->is_first_host || series->other_host != NULL) {
        text = ks_arena_format(arena, "%s on %s", text,
                               is_by_host ? pair->after_label : series->on[KS_ON_HOST]);
    }

    while ((remark[length] & 0xc0) == 0x80) { /* inside a UTF-8 character */
        length++;
    }
    return length == 0 ? text
                       : ks_arena_format(arena, "%s (%.*s%s)", text, (int)length, remark,
                                         remark[length] != '\0' ? "..." : "");
}

static void add_change(struct ks_grid *grid, const struct ks_comparison *comparison,
                       const struct ks_pair *pair)
{
    ks_grid_end_row(grid);
    ks_grid_add(grid, KS_LEFT, ks_verdict_names[pair->verdict]);
    ks_grid_add(grid, KS_RIGHT, spell_speedup(grid->arena, pair->speedup));
    ks_grid_add(grid, KS_RIGHT, spell_time(pair->before).text);
    ks_grid_add(grid, KS_RIGHT, spell_time(pair->after).text);
    ks_grid_add(grid, KS_RIGHT, spell_rates(grid->arena, pair));
    ks_grid_add(grid, KS_LEFT, (pair->after != NULL ? pair->after : pair->before)->experiment);
    ks_grid_add(grid, KS_LEFT, spell_case(comparison, pair));
}

/* Returns the number that did not fit. */
static size_t print_changes(const struct ks_comparison *comparison, FILE *stream)
{
    struct ks_grid grid = {.arena = comparison->arena};
    const struct ks_pair **changes =
        KS_NEW(grid.arena, const struct ks_pair *, comparison->pair_count);
    size_t shown[KS_VERDICT_COUNT] = {0};
    size_t count = 0;
    size_t hidden = 0;
    unsigned warnings = 0;

    for (size_t index = 0; index < comparison->pair_count; index++) {
        if (comparison->pairs[index].verdict != KS_VERDICT_SAME) {
            changes[count++] = &comparison->pairs[index];
        }
    }
    if (count == 0) {
        return 0;
    }
    qsort(changes, count, sizeof *changes, by_worst_change);

    ks_grid_add(&grid, KS_LEFT, "verdict");
    ks_grid_add(&grid, KS_RIGHT, "speedup");
    ks_grid_add(&grid, KS_RIGHT, comparison->key != NULL ? "baseline" : "old");
    ks_grid_add(&grid, KS_RIGHT, comparison->key != NULL ? "this" : "new");
    ks_grid_add(&grid, KS_RIGHT, "rate");
    ks_grid_add(&grid, KS_LEFT, "experiment");
    ks_grid_add(&grid, KS_LEFT, "case");
    for (size_t index = 0; index < count; index++) {
        const enum ks_verdict verdict = changes[index]->verdict;
        const bool is_declined = verdict == KS_VERDICT_MISSING && !comparison->is_gate;

        if (shown[verdict]++ < (is_declined ? MOST_DECLINED : MOST_PER_VERDICT)) {
            add_change(&grid, comparison, changes[index]);
            warnings |= warnings_of(changes[index]->before) | warnings_of(changes[index]->after);
        } else {
            hidden++;
        }
    }
    ks_grid_print(&grid, "", stream);
    ks_warnings_explain(warnings, "", stream);
    fputc('\n', stream);
    return hidden;
}

/* ---- The verdict --------------------------------------------------------------------------- */

static void print_advice(const struct ks_comparison *comparison, FILE *stream)
{
    size_t too_few = 0;

    for (size_t index = 0; index < comparison->pair_count; index++) {
        const struct ks_pair *pair = &comparison->pairs[index];

        if (pair->verdict == KS_VERDICT_UNSURE) {
            too_few += isnan(pair->test.p_value) ? 1 : 0;
        }
    }

    const size_t too_noisy = comparison->counts[KS_VERDICT_UNSURE] - too_few;

    if (too_few > 0) {
        fprintf(stream,
                "%zu unsure: with fewer than %d rounds on a side, only a factor of two is a "
                "verdict. Measure again with --set rounds=10.\n",
                too_few, KS_LEAST_ROUNDS);
    }
    if (too_noisy > 0) {
        fprintf(stream,
                "%zu unsure: beyond the threshold, but within the noise between rounds. More "
                "rounds or fewer cases would decide.\n",
                too_noisy);
    }
    if (comparison->unpaired_count > 0) {
        fprintf(stream, "%zu left out: no partner differs in %s alone.\n",
                comparison->unpaired_count, comparison->key);
    }
}

/* With --by, a baseline stands in many pairs, and `seen` has it counted once. */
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

static void print_warnings(const struct ks_comparison *comparison, FILE *stream)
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
            fprintf(stream, "%s: %s.\n", names[index], ks_warnings_summary(&tallies[index]).text);
        }
    }
}

static void print_verdict(const struct ks_comparison *comparison, FILE *stream)
{
    struct tally all = {0};
    const char *verdict = ks_regression_count(comparison) > 0 ? "Regression" : "No regression";

    for (size_t index = 0; index < comparison->pair_count; index++) {
        count_pair(&all, &comparison->pairs[index]);
    }

    fprintf(stream, "%s: %s", comparison->is_gate ? verdict : "Compared", spell_counts(&all).text);
    if (all.timed > 0) {
        fprintf(stream, "; geometric mean speedup %s over %zu %s",
                spell_speedup(comparison->arena, mean_speedup(&all)), all.timed,
                all.timed == 1 ? "pair" : "pairs");
    }
    fprintf(stream, " (threshold %s%%).\n", ks_format_number(100 * comparison->threshold, 6).text);
}

void ks_comparison_print(const struct ks_comparison *comparison, FILE *stream)
{
    ks_print_circumstances(comparison, stream);

    const size_t hidden = print_changes(comparison, stream);

    if (comparison->key != NULL) {
        print_sides(comparison, stream);
    }
    if (hidden > 0) {
        fprintf(stream, "%zu more not shown: -o FILE writes every pair.\n", hidden);
    }
    print_advice(comparison, stream);
    print_warnings(comparison, stream);
    print_verdict(comparison, stream);
}
