/* Passes a result file through every command that reads one, without starting gnuplot. What `merge`
 * writes must read back as the same rows, and no file may be a regression against itself. */
#include <sys/mman.h>

#include "core/analysis/best/formats.h"
#include "core/analysis/results/merge.h"
#include "core/analysis/results/notes.h"
#include "core/analysis/results/reader.h"
#include "core/present/charts/plot.h"
#include "core/present/document/comparison.h"
#include "core/present/document/report.h"
#include "tests/fuzz/fuzz.h"

static void try_merge(struct ks_arena *arena, struct ks_table *table, enum ks_csv_style style,
                      FILE *sink)
{
    struct ks_merge merge = {.layout = {.arena = arena}};
    struct ks_merge both = merge;
    struct ks_table *tables[2] = {table, NULL};
    struct ks_message error;

    if (ks_merge_tables(&merge, tables, 1, &error) != KS_OK ||
        ks_layout_check_width(&merge.layout, &error) != KS_OK) {
        return;
    }
    ks_results_warn(arena, tables, 1, NULL, sink);

    struct ks_output output = {.path = "merged", .descriptor = memfd_create("merged", 0)};
    struct ks_csv_writer writer = {.output = &output, .style = style};
    FILE *stream = fdopen(output.descriptor, "r");

    EXPECT(stream != NULL && ks_merge_write(&merge, &writer, &error) == KS_OK);
    rewind(stream);
    EXPECT(ks_table_read_stream(arena, stream, "merged", sink, &tables[1], &error) == KS_OK);
    fclose(stream);

    EXPECT(tables[1]->row_count == merge.row_count);
    EXPECT(ks_merge_tables(&both, tables, 2, &error) == KS_OK);
    EXPECT(both.row_count == merge.row_count);
}

static void try_compare(struct ks_arena *arena, const struct ks_series_set *set, const char *key,
                        FILE *sink)
{
    struct ks_comparison comparison = {.arena = arena, .threshold = 0.05};
    struct ks_message error;
    const enum ks_status matched = key == NULL
                                       ? ks_match_files(&comparison, set, "old", set, "new", &error)
                                       : ks_match_by(&comparison, set, key, NULL, &error);

    if (matched == KS_OK && ks_comparison_judge(&comparison, &error) == KS_OK) {
        EXPECT(key != NULL || ks_regression_count(&comparison) == 0);
        ks_comparison_print(&comparison, sink);
        ks_comparison_write_comment(&comparison, sink);
        ks_comparison_write_json(&comparison, sink);
        ks_comparison_write_page(&comparison, sink);
    }
}

static void try_report(struct ks_report *report, FILE *sink)
{
    struct ks_plot plot = {report, report->arena, .script = sink, .hints = sink};
    struct ks_message error;

    ks_report_plan_charts(report);
    for (size_t index = 0; index < report->chart_count; index++) {
        ks_plot_chart(&plot, report->charts[index]);
    }
    ks_report_write_page(report, NULL, sink);
    EXPECT(ks_report_write_digest(report, sink, &error) == KS_OK);
    EXPECT(ks_report_write_json(report, sink, &error) == KS_OK ||
           strstr(error.text, "fuzz.csv") != NULL);
}

static void try_table(struct ks_arena *arena, struct ks_table *table, FILE *sink)
{
    static const char *const keys[] = {NULL, "host", "backend", "mode", "cpu-omp.threads"};
    struct ks_report report = {.arena = arena, .tables = &table, .table_count = 1};
    struct ks_message error;

    try_merge(arena, table, table->row_count % 2 == 0 ? KS_CSV_PLAIN : KS_CSV_SEMICOLON, sink);
    if (ks_report_arrange(&report, &error) != KS_OK || report.set.count == 0) {
        return;
    }
    report.notes = ks_results_warn(arena, &table, 1, &report.set, sink);
    try_report(&report, sink);
    ks_best_print_table(arena, ks_contests_find(&report.set), sink);
    for (size_t index = 0; index < KS_COUNT(keys); index++) {
        try_compare(arena, &report.set, keys[index], sink);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    FILE *stream = fmemopen((void *)data, bytes, "r");
    FILE *sink = fopen("/dev/null", "we");
    struct ks_message error = {""};
    struct ks_table *table = NULL;
    struct ks_arena arena;

    EXPECT(stream != NULL && sink != NULL);
    ks_arena_init(&arena);
    if (ks_table_read_stream(&arena, stream, "fuzz.csv", sink, &table, &error) == KS_OK) {
        EXPECT(table->whole_bytes <= bytes);
        try_table(&arena, table, sink);
    } else {
        EXPECT(strstr(error.text, "fuzz.csv") != NULL);
    }

    ks_arena_free(&arena);
    fclose(sink);
    fclose(stream);
    return 0;
}
