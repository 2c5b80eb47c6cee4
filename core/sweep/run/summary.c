#include "core/sweep/run/summary.h"

#include <math.h>

#include "core/analysis/best/formats.h"
#include "core/util/grid.h"
#include "workloads/recipe.h"

enum { MOST_LINES = 200 };

/* Percentages within this ratio count as equal, because a row's are rounded. */
static const double SAME_PERCENT = 1.001;

/* The columns of one target. Its n-th variant of a point is on that point's n-th line. */
struct lane {
    const struct ks_target *target;
    bool has_options;
    size_t next; /* case */
};

struct table {
    struct ks_grid grid;
    const struct ks_rows *rows;
    const struct ks_study *study;
    struct lane *lanes;
    size_t lane_count;
    enum ks_unit unit;
    bool has_copy;
    bool is_bound_by[2]; /* whether some case is bound by memory [0], or by arithmetic [1] */

    /* These cover the lines that have been added so far. */
    size_t ok_count;
    size_t few_cores_count;
    struct ks_cores cores; /* of the case that used the fewest */
    unsigned warnings;
    bool lacks_copy;
};

const char *ks_extent_label(struct ks_arena *arena, const struct ks_point *point)
{
    if (strcmp(point->study->extents.entry->key, "size") == 0) {
        return ks_arena_copy(arena, ks_format_bytes(point->size_bytes).text);
    }
    return point->extent->text;
}

static bool is_shown(const struct ks_study *study, size_t parameter)
{
    const struct ks_choices *choices = &study->parameters[parameter];

    return choices->count > 1 || strcmp(choices->items[0].text,
                                        study->workload->parameters[parameter].default_value) != 0;
}

/* The cells that say which point a line is about; with no point, their headings. */
static void add_point(struct table *table, const struct ks_point *point)
{
    const struct ks_study *study = table->study;
    struct ks_grid *grid = &table->grid;

    ks_grid_add(grid, KS_LEFT, point ? ks_dtype_describe(point->problem.dtype).name : "dtype");
    ks_grid_add(grid, KS_RIGHT,
                point ? ks_extent_label(grid->arena, point) : study->extents.entry->key);
    if (study->caches.count > 1 || strcmp(study->caches.items[0].text, "hot") != 0) {
        ks_grid_add(grid, KS_LEFT, point == NULL ? "cache" : point->is_cold ? "cold" : "hot");
    }
    for (size_t index = 0; index < study->workload->parameter_count; index++) {
        if (is_shown(study, index)) {
            ks_grid_add(grid, KS_LEFT,
                        point ? point->problem.parameters[index].text
                              : study->workload->parameters[index].name);
        }
    }
}

/* Returns NULL if there is none. */
static const char *swept_options(struct ks_arena *arena, const struct ks_variant *variant)
{
    const char *text = NULL;

    for (size_t index = 0; index < variant->option_count; index++) {
        const struct ks_variant_option *option = &variant->options[index];

        if (option->varies) {
            text = ks_join(arena, text, " ", ks_join(arena, option->name, "=", option->value));
        }
    }
    return text;
}

struct cells {
    const char *options;
    const char *time;
    const char *rate;
    const char *of_copy;
    const char *of_roof;
};

/* If all cases are bound by memory, the share of the roof equals that of copy, and gets no
 * column. */
static void add_lane(struct table *table, const struct lane *lane, struct cells cells)
{
    struct ks_grid *grid = &table->grid;

    ks_grid_add(grid, KS_LEFT, "|");
    if (lane->has_options) {
        ks_grid_add(grid, KS_LEFT, cells.options);
    }
    ks_grid_add(grid, KS_RIGHT, cells.time);
    ks_grid_add(grid, KS_RIGHT, cells.rate);
    if (table->has_copy) {
        ks_grid_add(grid, KS_RIGHT, cells.of_copy);
    }
    if (table->is_bound_by[true]) {
        ks_grid_add(grid, KS_RIGHT, cells.of_roof);
    }
}

static struct ks_series series_of(const struct table *table, size_t case_index)
{
    return ks_rows_series(table->rows, case_index, 1, table->study->measuring.rounds);
}

static bool is_bound_by_arithmetic(const struct ks_series *series)
{
    return ks_series_median(series, KS_FIGURE_PCT_OF_ROOF) >
           SAME_PERCENT * ks_series_median(series, KS_FIGURE_PCT_OF_COPY);
}

static bool is_like_copy(const struct ks_point *point)
{
    struct ks_recipe recipe;

    if (point->study->workload->sources != NULL) {
        return true;
    }
    ks_recipe_plan(&recipe, &point->problem);
    return !recipe.is_unlike_copy;
}

static void add_result(struct table *table, const struct lane *lane, size_t index)
{
    static const enum ks_figure rates[KS_UNIT_COUNT] = {[KS_GB_PER_S] = KS_FIGURE_GB_PER_S,
                                                        [KS_GFLOP_PER_S] = KS_FIGURE_GFLOP_PER_S,
                                                        [KS_NANOSECONDS] = KS_FIGURE_LATENCY_NS};
    struct ks_arena *arena = table->grid.arena;
    const struct ks_case *subject = &table->rows->plan->cases[index];
    const struct ks_series series = series_of(table, index);
    const double rate = ks_series_median(&series, rates[table->unit]);
    const double of_copy = ks_series_median(&series, KS_FIGURE_PCT_OF_COPY);
    const double of_roof = ks_series_median(&series, KS_FIGURE_PCT_OF_ROOF);
    const char *options = swept_options(arena, subject->variant);

    if (series.outcome != KS_OUTCOME_OK) {
        add_lane(table, lane,
                 (struct cells){.options = options, .time = ks_outcome_names[series.outcome]});
        return;
    }

    const struct ks_label time = ks_format_seconds(series.median / 1e6);

    table->ok_count++;
    if (series.cores.used > 0 &&
        (table->few_cores_count++ == 0 || series.cores.used < table->cores.used)) {
        table->cores = series.cores;
    }
    table->warnings |= series.warnings;
    table->lacks_copy |= isnan(of_copy) && is_like_copy(subject->point) &&
                         !isnan(ks_series_median(&series, KS_FIGURE_GB_PER_S));
    add_lane(table, lane,
             (struct cells){
                 options,
                 ks_warnings_mark(series.warnings, time.text).text,
                 isnan(rate) ? NULL : ks_arena_format(arena, rate < 1 ? "%.3f" : "%.1f", rate),
                 isnan(of_copy) ? NULL : ks_arena_format(arena, "%.0f%%", of_copy),
                 isnan(of_roof) ? NULL
                                : ks_arena_format(arena, "%.0f%% %10s", of_roof,
                                                  ks_bound_name(is_bound_by_arithmetic(&series))),
             });
}

/* Whether two points would look the same in the table. Languages with their own tunables have
 * separate points, which may differ in nothing that is shown. */
static bool read_alike(const struct ks_point *first, const struct ks_point *second)
{
    bool are_alike = first->extent == second->extent && first->is_cold == second->is_cold &&
                     first->problem.dtype == second->problem.dtype &&
                     first->problem.language != second->problem.language;

    for (size_t index = 0; are_alike && index < first->study->workload->parameter_count; index++) {
        are_alike = !is_shown(first->study, index) ||
                    first->problem.parameters[index].text == second->problem.parameters[index].text;
    }
    return first == second || are_alike;
}

/* Adds the lines of the point whose first case is `first`, and returns the first of the next. */
static size_t add_lines(struct table *table, size_t first, size_t end, size_t *line_count)
{
    const struct ks_case *cases = table->rows->plan->cases;
    const struct ks_point *point = cases[first].point;
    size_t last = first;

    while (last < end && read_alike(point, cases[last].point)) {
        last++;
    }
    for (size_t lane = 0; lane < table->lane_count; lane++) {
        table->lanes[lane].next = first;
    }

    for (size_t left = last - first; left > 0; ++*line_count) {
        add_point(table, point);
        for (struct lane *lane = table->lanes; lane < table->lanes + table->lane_count; lane++) {
            while (lane->next < last && cases[lane->next].variant->target != lane->target) {
                lane->next++;
            }
            if (lane->next < last) {
                add_result(table, lane, lane->next++);
                left--;
            } else {
                add_lane(table, lane, (struct cells){0});
            }
        }
        ks_grid_end_row(&table->grid);
    }
    return last;
}

static void add_heading(struct table *table)
{
    const struct ks_variants *variants = &table->study->variants;
    struct ks_arena *arena = table->grid.arena;

    add_point(table, NULL);
    for (size_t index = 0; index < variants->count; index++) {
        const struct ks_variant *variant = &variants->items[index];

        if (index == 0 || variant->target != variant[-1].target) {
            struct lane *lane = KS_APPEND(arena, table->lanes, table->lane_count);

            *lane = (struct lane){variant->target, swept_options(arena, variant) != NULL, 0};
            add_lane(table, lane,
                     (struct cells){NULL, variant->target->title, ks_unit_names[table->unit],
                                    "of copy", "of roof, bound by"});
        }
    }
    ks_grid_end_row(&table->grid);
}

/* Chooses the unit, and the columns for copy and the roof. */
static void choose_columns(struct table *table, size_t first, size_t end)
{
    const struct ks_workload *workload = table->study->workload;
    const bool prefers_flops = ks_prefers_flops(workload->name, workload->sources == NULL);

    for (size_t index = first; index < end; index++) {
        const struct ks_series series = series_of(table, index);

        table->has_copy = table->has_copy || is_like_copy(table->rows->plan->cases[index].point);
        if (series.outcome != KS_OUTCOME_OK) {
            continue;
        }
        if (ks_series_median(&series, KS_FIGURE_LATENCY_NS) > 0) {
            table->unit = KS_NANOSECONDS;
        } else if (prefers_flops && ks_series_median(&series, KS_FIGURE_GFLOP_PER_S) > 0) {
            table->unit = KS_GFLOP_PER_S;
        }
        table->is_bound_by[is_bound_by_arithmetic(&series)] |=
            ks_series_median(&series, KS_FIGURE_PCT_OF_ROOF) > 0;
    }
}

static void print_study(const struct ks_rows *rows, size_t first, size_t end)
{
    struct table table = {
        .grid = {.arena = rows->arena},
        .rows = rows,
        .study = rows->plan->cases[first].point->study,
    };
    size_t line_count = 0;

    choose_columns(&table, first, end);
    add_heading(&table);
    while (first < end && line_count < MOST_LINES) {
        first = add_lines(&table, first, end, &line_count);
    }

    ks_print_title(rows->arena, table.study->experiment, table.study->workload->name, stdout);
    ks_grid_print(&table.grid, "  ", stdout);
    if (first < end) {
        printf("  ... and %zu more cases in the CSV\n", end - first);
    }
    ks_warnings_explain(table.warnings, "  ", stdout);
    if (table.is_bound_by[false] && !table.is_bound_by[true]) {
        printf(
            "  memory limits all these cases, so 'of copy' shows how near they are to the roof\n");
    }
    if (table.few_cores_count == table.ok_count && table.ok_count > 0) {
        printf("  the kernel %s\n", ks_cores_text(table.cores).text);
    } else if (table.few_cores_count > 0) {
        printf("  in %zu of these cases, the kernel %s\n", table.few_cores_count,
               ks_cores_text(table.cores).text);
    }
    if (table.lacks_copy) {
        printf(
            "  'of copy' is empty where copy was disturbed, oversubscribed, skipped or failed\n");
    }
    putchar('\n');
}

void ks_summary_print_totals(const struct ks_rows *rows)
{
    const struct ks_studies *studies = &rows->plan->studies;
    const struct ks_tally *tally = &rows->tally;
    struct ks_message unreferenced = {""};

    for (const struct ks_study *study = studies->items; study < studies->items + studies->count;
         study++) {
        if (study->workload->sources != NULL && !study->workload->sources->has_reference) {
            ks_note(&unreferenced, "%s has no [reference]", study->workload->name);
        }
    }
    if (unreferenced.text[0] != '\0') {
        printf("%s: verified = self proves only agreement with the default configuration\n",
               unreferenced.text);
    }
    ks_tally_print_reasons(tally, "skipped");
    fputs(ks_count_of(rows->arena, tally->total, "row"), stdout);
    ks_print_outcomes(tally->counts, KS_OUTCOME_OK, stdout);
    printf("%s%s\n", tally->warnings.warned > 0 ? "; " : "",
           ks_warnings_summary(&tally->warnings).text);
}

static struct ks_contests contests_of(struct ks_arena *arena, struct ks_contests all,
                                      const struct ks_study *study)
{
    struct ks_contests own = {0};

    for (size_t index = 0; index < all.count && study->best_of.count > 0; index++) {
        if (strcasecmp(all.items[index]->experiment, study->experiment) == 0 &&
            strcasecmp(all.items[index]->workload, study->workload->name) == 0) {
            *KS_APPEND(arena, own.items, own.count) = all.items[index];
        }
    }
    return own;
}

void ks_summary_print(const struct ks_rows *rows, struct ks_contests contests)
{
    const struct ks_plan *plan = rows->plan;

    for (size_t first = 0, end = 0; first < plan->case_count; first = end) {
        const struct ks_study *study = plan->cases[first].point->study;
        const struct ks_contests own = contests_of(rows->arena, contests, study);

        while (end < plan->case_count && plan->cases[end].point->study == study) {
            end++;
        }
        ks_best_print_table(rows->arena, own, stdout);
        if (own.count == 0 && !study->measuring.budget.is_set) {
            print_study(rows, first, end);
        }
    }
    ks_summary_print_totals(rows);
}
