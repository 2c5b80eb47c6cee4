/* Google Benchmark's JSON, as github-action-benchmark and Bencher read it. Those tools know neither
 * repetitions nor errors: each entry is one point on a dashboard, and a failure would be a time of
 * 0. So a case has one entry, and failures have a list of their own. */
#include <math.h>

#include "core/analysis/results/layout.h"
#include "core/present/document/report.h"
#include "core/util/json.h"

enum { DIGITS = 12 };

/* Digits that JSON cannot spell the same way, such as `007`, stay text, except in the fixed
 * columns. */
static json_t *value_of(const struct ks_layout_cell *cell, bool is_fixed)
{
    json_t *number = cell->is_number ? json_loads(cell->text, JSON_DECODE_ANY, NULL) : NULL;

    if (number == NULL && cell->is_number && is_fixed) {
        number = json_real(strtod(cell->text, NULL));
    }
    return number != NULL ? number : json_string(cell->text);
}

/* A column that has the name of one of Google's fields gets `column_` before it. */
static enum ks_status add_columns(json_t *entry, struct ks_layout *layout, const struct ks_row *row,
                                  struct ks_message *error)
{
    for (size_t index = 0; index < ks_layout_width(layout); index++) {
        const char *name = ks_layout_name(layout, index);
        struct ks_layout_cell cell;

        KS_TRY(ks_layout_cell(layout, row, index, &cell, error));
        if (*cell.text != '\0') {
            ks_json_set(entry,
                        json_object_get(entry, name) != NULL
                            ? ks_arena_format(layout->arena, "column_%s", name)
                            : name,
                        value_of(&cell, ks_layout_column(layout, index) != KS_COLUMN_COUNT));
        }
    }
    return KS_OK;
}

/* A dashboard follows a name over time, so the name has the host only if the case ran on several hosts
 * or devices. */
static json_t *name_of(const struct ks_series *series)
{
    const bool is_alone = series->is_first_host && series->other_host == NULL;

    return json_sprintf("%s/%s%s%s", series->experiment, series->case_text, is_alone ? "" : "/",
                        is_alone ? "" : series->place);
}

static const struct ks_row *middle_row(const struct ks_series *series)
{
    const struct ks_observation *middle = series->observations;

    for (size_t index = 1; index < series->count; index++) {
        const struct ks_observation *other = &series->observations[index];

        if (fabs(other->microseconds - series->median) <
            fabs(middle->microseconds - series->median)) {
            middle = other;
        }
    }
    return middle->row;
}

static enum ks_status fill_benchmark(json_t *entry, struct ks_layout *layout,
                                     const struct ks_series *series, struct ks_message *error)
{
    const struct ks_row *row = middle_row(series);
    const double rate = 1e9 * ks_series_rate(series, KS_GB_PER_S);
    json_t *times = json_array();
    double repeats = NAN;

    ks_json_set(entry, "run_name", name_of(series));
    ks_json_set(entry, "run_type", json_string("iteration"));
    ks_json_set(entry, "threads", json_integer(1));
    ks_json_set(entry, "real_time", json_real(series->median));
    ks_json_set(entry, "cpu_time", json_real(series->median));
    ks_json_set(entry, "time_unit", json_string("us"));
    if (isfinite(rate)) {
        ks_json_set(entry, "bytes_per_second", json_real(rate));
    }
    for (size_t index = 0; index < series->count; index++) {
        ks_json_append(times, json_real(series->observations[index].microseconds));
    }
    ks_json_set(entry, "round_times", times);

    KS_TRY(ks_row_number(row, KS_COLUMN_REPEATS, &repeats, error));
    ks_json_set(entry, "iterations", json_integer((json_int_t)fmin(fmax(repeats, 1), 0x1p62)));
    return add_columns(entry, layout, row, error);
}

/* Writes an entry at a time, since a file may have 400,000 entries. */
static enum ks_status write_list(const struct ks_series_set *set, bool of_ok_cases,
                                 struct ks_layout *layout, FILE *stream, struct ks_message *error)
{
    const char *separator = "\n";
    enum ks_status status = KS_OK;

    for (size_t index = 0; index < set->count && status == KS_OK; index++) {
        const struct ks_series *series = set->series[index];

        if ((series->outcome == KS_OUTCOME_OK) != of_ok_cases) {
            continue;
        }

        json_t *entry = json_object();

        ks_json_set(entry, "name", name_of(series));
        if (of_ok_cases) {
            status = fill_benchmark(entry, layout, series, error);
        } else {
            ks_json_set(entry, "status", json_string(ks_outcome_names[series->outcome]));
            ks_json_set(entry, "message", json_string(series->reason));
            ks_json_set(entry, "host", json_string(series->on[KS_ON_HOST]));
        }

        /* json_dumpf would call the stream once for each token. */
        char *text = json_dumps(entry, JSON_REAL_PRECISION(DIGITS));

        if (text == NULL) {
            ks_out_of_memory();
        }
        fprintf(stream, "%s%s", separator, text);
        separator = ",\n";
        free(text);
        json_decref(entry);
    }
    return status;
}

enum ks_status ks_report_write_json(struct ks_report *report, FILE *stream,
                                    struct ks_message *error)
{
    const struct ks_series *first = report->set.series[0];
    struct ks_layout layout = {.arena = report->arena};
    struct ks_label started;

    /* Bencher insists on `caches`, which stays empty: the column `machine` has each host's
     * caches. */
    json_t *context = json_pack("{ss ss ss s[]}", "executable", KS_REPORT_GENERATOR, "date",
                                ks_row_started(first->row, &started), "host_name",
                                first->on[KS_ON_HOST], "caches");

    for (size_t index = 0; index < report->table_count; index++) {
        ks_layout_add_table(&layout, report->tables[index]);
    }
    ks_json_set(context, "warnings", ks_json_strings(report->notes.lines, report->notes.count));
    fputs("{\"context\": ", stream);
    json_dumpf(context, stream, 0);
    json_decref(context);

    fputs(",\n\"benchmarks\": [", stream);
    KS_TRY(write_list(&report->set, true, &layout, stream, error));
    fputs("],\n\"not_measured\": [", stream);
    KS_TRY(write_list(&report->set, false, &layout, stream, error));
    fputs("]}\n", stream);
    return KS_OK;
}
