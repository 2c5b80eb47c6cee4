/* A comparison for the terminal. */
#include "core/present/document/comparison_summary.h"
#include "core/util/grid.h"

enum { MOST_PER_VERDICT = 15, MOST_DECLINED = 3, MOST_SIDES = 40 };

static void print_lines(const struct ks_lines *lines, FILE *stream)
{
    for (size_t index = 0; index < lines->count; index++) {
        fprintf(stream, "%s\n", lines->items[index]);
    }
}

static void print_sides(const struct ks_summary *summary, FILE *stream)
{
    struct ks_grid grid = {.arena = summary->comparison->arena};

    ks_grid_add(&grid, KS_LEFT, summary->comparison->key);
    ks_grid_add(&grid, KS_LEFT, "against");
    ks_grid_add(&grid, KS_RIGHT, "speedup");
    ks_grid_add(&grid, KS_LEFT, "cases");
    for (size_t index = 0; index < summary->side_count && index < MOST_SIDES; index++) {
        const struct ks_side *side = &summary->sides[index];

        ks_grid_end_row(&grid);
        ks_grid_add(&grid, KS_LEFT, side->label);
        ks_grid_add(&grid, KS_LEFT, side->against);
        ks_grid_add(&grid, KS_RIGHT, side->speedup);
        ks_grid_add(&grid, KS_LEFT, side->counts);
    }
    ks_grid_print(&grid, "", stream);
    if (summary->side_count > MOST_SIDES) {
        fprintf(stream, "and %zu more\n", summary->side_count - MOST_SIDES);
    }
    fputc('\n', stream);
}

static void add_change(struct ks_grid *grid, const struct ks_pair_words *words)
{
    ks_grid_end_row(grid);
    ks_grid_add(grid, KS_LEFT, words->verdict);
    ks_grid_add(grid, KS_RIGHT, words->speedup);
    ks_grid_add(grid, KS_RIGHT, words->before.text);
    ks_grid_add(grid, KS_RIGHT, words->after.text);
    ks_grid_add(grid, KS_RIGHT, words->rates);
    ks_grid_add(grid, KS_LEFT, words->experiment);
    ks_grid_add(grid, KS_LEFT, words->case_text);
}

/* Returns the number of changes that did not fit. */
static size_t print_changes(const struct ks_summary *summary, FILE *stream)
{
    const struct ks_comparison *comparison = summary->comparison;
    struct ks_grid grid = {.arena = comparison->arena};
    size_t shown[KS_VERDICT_COUNT] = {0};
    size_t hidden = 0;
    unsigned warnings = 0;

    ks_grid_add(&grid, KS_LEFT, "verdict");
    ks_grid_add(&grid, KS_RIGHT, "speedup");
    ks_grid_add(&grid, KS_RIGHT, summary->before_heading);
    ks_grid_add(&grid, KS_RIGHT, summary->after_heading);
    ks_grid_add(&grid, KS_RIGHT, "rate");
    ks_grid_add(&grid, KS_LEFT, "experiment");
    ks_grid_add(&grid, KS_LEFT, "case");
    for (size_t index = 0; index < summary->change_count; index++) {
        const struct ks_pair *pair = summary->pairs[index];
        const bool is_declined = pair->verdict == KS_VERDICT_MISSING && !comparison->is_gate;

        if (shown[pair->verdict]++ < (is_declined ? MOST_DECLINED : MOST_PER_VERDICT)) {
            const struct ks_pair_words words = ks_spell_pair(comparison, pair);

            add_change(&grid, &words);
            warnings |= words.warnings;
        } else {
            hidden++;
        }
    }
    ks_grid_print(&grid, "", stream);
    ks_warnings_explain(warnings, "", stream);
    fputc('\n', stream);
    return hidden;
}

void ks_comparison_print(const struct ks_comparison *comparison, FILE *stream)
{
    const struct ks_summary summary = ks_summarise(comparison);

    print_lines(&summary.notes, stream);
    if (summary.notes.count > 0) {
        fputc('\n', stream);
    }

    const size_t hidden = summary.change_count > 0 ? print_changes(&summary, stream) : 0;

    if (summary.side_count > 0) {
        print_sides(&summary, stream);
    }
    if (hidden > 0) {
        fprintf(stream, "%zu more not shown: -o FILE.csv writes every pair.\n", hidden);
    }
    print_lines(&summary.advice, stream);
    fprintf(stream, "%s: %s\n", summary.conclusion, summary.totals);
}
