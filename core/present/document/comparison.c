/* A comparison in words, the parts of its document, and their order for each kind of reader. */
#include "core/present/document/comparison.h"

#include <math.h>
#include <sys/param.h>

#include "core/present/charts/speedups.h"

/* ---- Words ------------------------------------------------------------------------------------- */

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

/* `2 slower, 98 same` */
static const char *spell_counts(struct ks_arena *arena, const struct ks_totals *totals)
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

/* `1.25x`, or "". */
static const char *spell_speedup(struct ks_arena *arena, double speedup)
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
                                       spell_speedup(arena, ks_totals_speedup(all)),
                                       ks_count_of(arena, all->timed, "pair"));

    return ks_arena_format(arena, "%s%s (threshold %s%%).", spell_counts(arena, all),
                           all->timed > 0 ? mean : "",
                           ks_format_number(100 * comparison->threshold, 6).text);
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

/* `0.78 to 0.83`. The ends are rounded outwards, so that an interval that holds 1 is printed as
 * holding it. */
static const char *spell_interval(struct ks_arena *arena, struct ks_interval interval)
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

/* The case and any failure, with what its text leaves out: a default value that --by compares, or
 * the host if there are several. */
static const char *spell_case(const struct ks_comparison *comparison, const struct ks_pair *pair)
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

/* ---- The parts ----------------------------------------------------------------------------- */

struct builder {
    const struct ks_comparison *comparison;
    struct ks_arena *arena;
    struct ks_document document;
    const struct ks_pair **pairs; /* worst first */
    size_t change_count;          /* this many at the start are not `same` */
    size_t longest_text;          /* in bytes */
    const char *axis;             /* above the pairs' drawings, if they have any */
    unsigned warnings;            /* of the times shown */
};

static struct builder start(const struct ks_comparison *comparison,
                            const struct ks_renderer *renderer, FILE *stream)
{
    return (struct builder){
        .comparison = comparison,
        .arena = comparison->arena,
        .document =
            ks_document_start(renderer, KS_COMPARISON_GENERATOR,
                              ks_spell_conclusion(comparison).text, comparison->arena, stream),
        .pairs = ks_pairs_worst_first(comparison),
        .change_count = comparison->pair_count - comparison->all.counts[KS_VERDICT_SAME],
        .longest_text = SIZE_MAX,
    };
}

static const char *cut(const struct builder *builder, const char *text)
{
    size_t length = MIN(strlen(text), builder->longest_text);

    while (length > 0 && (text[length] & 0xc0) == 0x80) { /* inside a UTF-8 character */
        length--;
    }
    return text[length] == '\0' ? text
                                : ks_arena_format(builder->arena, "%.*s...", (int)length, text);
}

static void add_verdict(struct builder *builder)
{
    ks_document_open(&builder->document, KS_NOTE);
    ks_document_add(&builder->document, KS_STRONG,
                    "%s:", ks_spell_conclusion(builder->comparison).text);
    ks_document_add(&builder->document, KS_PLAIN, " %s", ks_spell_totals(builder->comparison));
    ks_document_close(&builder->document, KS_NOTE);
}

static void add_left_out(struct builder *builder, size_t count, const char *ending)
{
    if (count > 0) {
        ks_document_add(&builder->document, KS_NOTE, "%zu more not shown%s.", count, ending);
    }
}

static const char where_to_look[] = ": -o FILE.csv writes every pair";

static void add_notes(struct builder *builder, struct ks_notes notes)
{
    size_t shown = 0;

    for (; shown < notes.count && ks_document_has_room(&builder->document); shown++) {
        ks_document_add(&builder->document, KS_NOTE, "%s", cut(builder, notes.lines[shown]));
    }
    add_left_out(builder, notes.count - shown, "");
}

/* Each value of --by against its baseline; nothing between two files. Returns the number that did not fit. */
static size_t add_sides(struct builder *builder, size_t most)
{
    size_t count = 0;
    size_t shown = 0;
    struct ks_totals **sides =
        builder->comparison->key != NULL ? ks_totals_by_side(builder->comparison, &count) : NULL;

    for (; shown < count && shown < most; shown++) {
        const struct ks_totals *side = sides[shown];
        const struct ks_cell cells[] = {
            {cut(builder, builder->comparison->key), .text = cut(builder, side->last->after_label)},
            {"against", .text = cut(builder, side->last->before_label)},
            {"speedup", KS_CELL_NUMBER,
             .text = spell_speedup(builder->arena, ks_totals_speedup(side))},
            {"cases", .text = spell_counts(builder->arena, side)},
        };

        if (!ks_document_row(&builder->document, cells, KS_COUNT(cells))) {
            break;
        }
    }
    ks_document_end_table(&builder->document);
    return count - shown;
}

static struct ks_label spell_time(const struct ks_series *series)
{
    return series != NULL && series->count > 0
               ? ks_warnings_mark(series->warnings, ks_format_seconds(series->median / 1e6).text)
               : (struct ks_label){""};
}

/* Returns whether the row had room. Without `interval`, the table has no column for it. */
static bool add_pair(struct builder *builder, const struct ks_pair *pair,
                     const struct ks_interval *interval, const char *drawing)
{
    static const enum ks_element tones[KS_VERDICT_COUNT] = {
        [KS_VERDICT_BROKEN] = KS_BAD,  [KS_VERDICT_MISSING] = KS_BAD,
        [KS_VERDICT_SLOWER] = KS_BAD,  [KS_VERDICT_UNSURE] = KS_WARNED,
        [KS_VERDICT_FASTER] = KS_GOOD, [KS_VERDICT_NEW] = KS_QUIET,
        [KS_VERDICT_SAME] = KS_QUIET};
    struct ks_arena *arena = builder->arena;
    const enum ks_element tone = tones[pair->verdict];
    const bool is_one_file = builder->comparison->key != NULL;
    const struct ks_label before = spell_time(pair->before);
    const struct ks_label after = spell_time(pair->after);
    const struct ks_cell cells[] = {
        {"verdict", .text = ks_verdict_names[pair->verdict], .tone = tone},
        {"speedup", KS_CELL_NUMBER, .text = spell_speedup(arena, pair->speedup), .tone = tone},
        {"95% interval", KS_CELL_NUMBER, .is_absent = interval == NULL,
         .text = interval != NULL ? spell_interval(arena, *interval) : NULL},
        {is_one_file ? "baseline" : "old", KS_CELL_NUMBER, .text = before.text},
        {is_one_file ? "this" : "new", KS_CELL_NUMBER, .text = after.text},
        {"rate", KS_CELL_NUMBER, .text = spell_rates(arena, pair)},
        {"experiment", KS_CELL_PROSE, .text = cut(builder, ks_pair_subject(pair)->experiment)},
        {"case", KS_CELL_PROSE, .text = cut(builder, spell_case(builder->comparison, pair)),
         .tone = KS_QUIET},
        {builder->axis, KS_CELL_DRAWING, .text = drawing, .tone = tone},
    };

    if (!ks_document_row(&builder->document, cells, KS_COUNT(cells))) {
        return false;
    }
    builder->warnings |= (pair->before != NULL ? pair->before->warnings : 0) |
                         (pair->after != NULL ? pair->after->warnings : 0);
    return true;
}

/* ---- For a terminal ------------------------------------------------------------------------ */

enum { MOST_PER_VERDICT = 15, MOST_DECLINED = 3, MOST_SIDES = 40 };

/* Returns the number of changes that did not fit. */
static size_t add_worst_changes(struct builder *builder)
{
    size_t counts[KS_VERDICT_COUNT] = {0};
    size_t hidden = 0;

    for (size_t index = 0; index < builder->change_count; index++) {
        const struct ks_pair *pair = builder->pairs[index];
        const bool is_declined =
            pair->verdict == KS_VERDICT_MISSING && !builder->comparison->is_gate;

        if (counts[pair->verdict]++ < (is_declined ? MOST_DECLINED : MOST_PER_VERDICT)) {
            add_pair(builder, pair, NULL, NULL);
        } else {
            hidden++;
        }
    }
    ks_document_end_table(&builder->document);
    ks_document_legend(&builder->document, builder->warnings);
    ks_document_open(&builder->document, KS_GAP);
    return hidden;
}

/* The verdict comes last, where it stays on the screen. */
void ks_comparison_print(const struct ks_comparison *comparison, FILE *stream)
{
    struct builder builder = start(comparison, &ks_text_renderer, stream);
    const struct ks_notes notes = ks_comparison_notes(comparison);

    add_notes(&builder, notes);
    if (notes.count > 0) {
        ks_document_open(&builder.document, KS_GAP);
    }

    const size_t hidden = builder.change_count > 0 ? add_worst_changes(&builder) : 0;

    if (comparison->key != NULL) {
        const size_t hidden_sides = add_sides(&builder, MOST_SIDES);

        if (hidden_sides > 0) {
            ks_document_add(&builder.document, KS_NOTE, "and %zu more", hidden_sides);
        }
        ks_document_open(&builder.document, KS_GAP);
    }
    add_left_out(&builder, hidden, where_to_look);
    add_notes(&builder, ks_comparison_advice(comparison));
    add_verdict(&builder);
    ks_document_close(&builder.document, KS_WHOLE);
}

/* ---- For a pull request -------------------------------------------------------------------- */

/* GitHub refuses a comment of more than 65,536 characters. A part takes no further line once the
 * text has reached that part's END_OF limit, which leaves room for the longest line and the closing
 * lines. */
enum { LONGEST_TEXT = 400, END_OF_NOTES = 12000, END_OF_SIDES = 24000, END_OF_PAIRS = 56000 };

static void add_pairs(struct builder *builder, size_t index, size_t end)
{
    for (; index < end; index++) {
        const struct ks_interval interval = ks_pair_interval(builder->pairs[index]);

        if (!add_pair(builder, builder->pairs[index], &interval, NULL)) {
            break;
        }
    }
    ks_document_end_table(&builder->document);
    add_left_out(builder, end - index, "");
}

void ks_comparison_write_comment(const struct ks_comparison *comparison, FILE *stream)
{
    struct builder builder = start(comparison, &ks_markdown_renderer, stream);
    struct ks_document *document = &builder.document;

    builder.longest_text = LONGEST_TEXT;
    document->room = END_OF_NOTES;
    add_verdict(&builder);
    add_notes(&builder, ks_comparison_advice(comparison));
    add_notes(&builder, ks_comparison_notes(comparison));

    document->room = END_OF_SIDES;
    add_left_out(&builder, add_sides(&builder, SIZE_MAX), "");

    document->room = END_OF_PAIRS;
    add_pairs(&builder, 0, builder.change_count);
    if (builder.change_count < comparison->pair_count) {
        ks_document_open(document, KS_FOLD);
        ks_document_add(document, KS_LABEL, "%zu unchanged",
                        comparison->pair_count - builder.change_count);
        add_pairs(&builder, builder.change_count, comparison->pair_count);
        ks_document_close(document, KS_FOLD);
    }
    ks_document_legend(document, builder.warnings);
    ks_document_close(document, KS_WHOLE);
}

/* ---- For a browser ------------------------------------------------------------------------- */

enum { MOST_DRAWN = 1000 };

static void add_drawn_pairs(struct builder *builder)
{
    const struct ks_comparison *comparison = builder->comparison;
    const size_t count = MIN(comparison->pair_count, MOST_DRAWN);
    struct ks_interval *intervals = KS_NEW(builder->arena, struct ks_interval, count);

    for (size_t index = 0; index < count; index++) {
        intervals[index] = ks_pair_interval(builder->pairs[index]);
    }

    const struct ks_speedup_axis axis =
        ks_speedup_axis_for(comparison->threshold, builder->pairs, intervals, count);

    builder->axis = ks_draw_speedup_axis(builder->arena, &axis);
    for (size_t index = 0; index < count; index++) {
        const struct ks_pair *pair = builder->pairs[index];

        add_pair(builder, pair, &intervals[index],
                 ks_draw_speedup(builder->arena, &axis, pair->speedup, intervals[index]));
    }
    ks_document_end_table(&builder->document);
    add_left_out(builder, comparison->pair_count - count, where_to_look);
}

void ks_comparison_write_page(const struct ks_comparison *comparison, FILE *stream)
{
    const struct ks_conclusion_words conclusion = ks_spell_conclusion(comparison);
    struct builder builder = start(comparison, &ks_html_renderer, stream);
    struct ks_document *document = &builder.document;

    ks_document_add(document, conclusion.title, "%s", conclusion.text);
    ks_document_open(document, KS_NOTE);
    ks_document_add(document, KS_STRONG, "%s", ks_spell_totals(comparison));
    ks_document_close(document, KS_NOTE);
    if (comparison->key == NULL) {
        ks_document_add(document, KS_NOTE, "%s",
                        ks_sanitized(builder.arena, "From %s to %s.",
                                     comparison->pairs[0].before_label,
                                     comparison->pairs[0].after_label));
    }
    add_notes(&builder, ks_comparison_advice(comparison));
    add_notes(&builder, ks_comparison_notes(comparison));
    add_sides(&builder, SIZE_MAX);

    ks_document_add(document, KS_HEADING, "Speedups, worst first");
    ks_document_add(document, KS_ASIDE,
                    "Left of 1x is slower, and the band is the threshold. A line is an interval, "
                    "which takes three rounds a side; a dotted one runs off the chart.");
    add_drawn_pairs(&builder);
    ks_document_legend(document, builder.warnings);
    ks_document_close(document, KS_WHOLE);
}
