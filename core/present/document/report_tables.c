/* The page's tables. */
#include <math.h>
#include <strings.h>

#include "core/present/charts/frame.h"
#include "core/present/document/page.h"
#include "core/util/xml.h"

/* A sweep can fail in thousands of ways, which must not bury the charts. */
enum { MOST_OPEN_PROBLEMS = 20, MOST_PROBLEMS = 100, MOST_CASES_OF_A_PROBLEM = 30 };

enum { MOST_MACHINES = 100 };

const char *ks_name_files(const struct ks_report *report)
{
    const char *first = basename(report->tables[0]->path);

    return report->table_count == 1 ? first
                                    : ks_arena_format(report->arena, "%s and %zu other %s", first,
                                                      report->table_count - 1,
                                                      report->table_count == 2 ? "file" : "files");
}

void ks_write_left_out(const struct ks_report *report, size_t count, const char *noun, FILE *page)
{
    if (count > 0) {
        fprintf(page, "<p class=\"caveat\">%zu more %s%s left out of this page. ", count, noun,
                count == 1 ? " is" : "s are");
        ks_xml(page, "Every row is in %s.</p>\n", ks_name_files(report));
    }
}

static void start_table(FILE *page)
{
    fputs("<div class=\"scroll\"><table>\n<tr>", page);
}

static void end_table(FILE *page)
{
    fputs("</table></div>\n", page);
}

static void write_backend(const struct ks_report *report, size_t backend, FILE *page)
{
    ks_xml(page, "<td><span class=\"swatch\" style=\"background: %s\"></span>%s</td>",
           ks_backend_colour(backend), report->backends[backend]);
}

static void write_outcome(enum ks_outcome outcome, FILE *page)
{
    fprintf(page, "<td%s>%s</td>", outcome > KS_OUTCOME_SKIPPED ? " class=\"failed\"" : "",
            ks_outcome_names[outcome]);
}

static size_t backend_of(struct ks_report *report, const struct ks_row *row)
{
    const char *name =
        ks_terms_find(ks_terms_parse(report->arena, ks_row_text(row, KS_COLUMN_CASE)), "backend");

    return ks_report_backend(report, name != NULL ? name : ks_row_text(row, KS_COLUMN_BACKEND));
}

/* ---- Machines ------------------------------------------------------------------------------ */

/* Machines are listed from the rows, since a series keeps only its first toolchain. */
static void write_machine(struct ks_report *report, struct ks_map *seen, const struct ks_row *row,
                          FILE *page)
{
    static const enum ks_column columns[] = {
        KS_COLUMN_HOST,      KS_COLUMN_BACKEND, KS_COLUMN_DEVICE,        KS_COLUMN_DEVICE_INDEX,
        KS_COLUMN_TOOLCHAIN, KS_COLUMN_MACHINE, KS_COLUMN_RUNNER_VERSION};
    struct ks_message key = {""};

    for (size_t index = 0; index < KS_COUNT(columns); index++) {
        ks_append(key.text, sizeof key.text, "%s\n", ks_row_text(row, columns[index]));
    }

    void **slot = ks_map_slot(report->arena, seen, key.text);

    if (*slot != NULL) {
        return;
    }
    *slot = seen;
    if (seen->count > MOST_MACHINES) {
        return;
    }

    ks_xml(page, "<tr><td>%s</td>", ks_row_text(row, KS_COLUMN_HOST));
    write_backend(report, backend_of(report, row), page);
    ks_xml(page, "<td class=\"prose\">%s</td><td class=\"prose\">%s</td>",
           ks_row_text(row, KS_COLUMN_DEVICE), ks_row_text(row, KS_COLUMN_MACHINE));
    ks_xml(page, "<td class=\"prose\">%s</td><td>%s</td></tr>\n",
           ks_row_text(row, KS_COLUMN_TOOLCHAIN), ks_row_text(row, KS_COLUMN_RUNNER_VERSION));
}

void ks_write_machines(struct ks_report *report, FILE *page)
{
    struct ks_map seen = {0};

    fputs("<h2>Machines</h2>\n", page);
    start_table(page);
    fputs("<th>host</th><th>backend</th><th>device</th><th>machine</th>"
          "<th>toolchain</th><th>runner</th></tr>\n",
          page);
    for (size_t index = 0; index < report->table_count; index++) {
        for (size_t row = 0; row < report->tables[index]->row_count; row++) {
            write_machine(report, &seen, &report->tables[index]->rows[row], page);
        }
    }
    end_table(page);
    if (seen.count > MOST_MACHINES) {
        ks_write_left_out(report, seen.count - MOST_MACHINES, "machine", page);
    }
}

/* ---- Problems ------------------------------------------------------------------------------ */

/* The series that one backend failed or skipped for one reason. */
struct problem {
    size_t backend;
    const struct ks_series **series;
    size_t count;
};

static void write_problem(const struct ks_report *report, const struct problem *problem, FILE *page)
{
    fputs("<tr>", page);
    write_outcome(problem->series[0]->outcome, page);
    write_backend(report, problem->backend, page);
    ks_xml(page, "<td class=\"prose\">%s</td><td class=\"prose\">", problem->series[0]->reason);

    if (problem->count > 1) {
        fprintf(page, "<details><summary>%zu cases</summary>", problem->count);
    }
    for (size_t index = 0; index < problem->count && index < MOST_CASES_OF_A_PROBLEM; index++) {
        const struct ks_series *series = problem->series[index];

        ks_xml(page, "<div>%s: %s on %s%s</div>", series->experiment, series->case_text,
               series->place, series->count > 0 ? ", in some rounds" : "");
    }
    if (problem->count > MOST_CASES_OF_A_PROBLEM) {
        ks_write_left_out(report, problem->count - MOST_CASES_OF_A_PROBLEM, "case", page);
    }
    fprintf(page, "%s</td></tr>\n", problem->count > 1 ? "</details>" : "");
}

static struct problem **gather_problems(struct ks_report *report, size_t *count)
{
    struct ks_arena *arena = report->arena;
    struct ks_map by_cause = {0};
    struct problem **problems = NULL;

    for (size_t index = 0; index < report->set.count; index++) {
        const struct ks_series *series = report->set.series[index];

        if (series->outcome == KS_OUTCOME_OK) {
            continue;
        }

        const size_t backend = backend_of(report, series->row);
        void **slot = ks_map_slot(
            arena, &by_cause,
            ks_arena_format(arena, "%d %zu %s", series->outcome, backend, series->reason));
        struct problem *problem = *slot;

        if (problem == NULL) {
            *slot = problem = KS_NEW(arena, struct problem, 1);
            problem->backend = backend;
            *KS_APPEND(arena, problems, *count) = problem;
        }
        *KS_APPEND(arena, problem->series, problem->count) = series;
    }
    return problems;
}

static void start_problems(FILE *page)
{
    start_table(page);
    fputs("<th>status</th><th>backend</th><th>reason</th><th>cases</th></tr>\n", page);
}

void ks_write_problems(struct ks_report *report, FILE *page)
{
    size_t count = 0;
    size_t written = 0;
    struct problem **problems = gather_problems(report, &count);

    if (count == 0) {
        return;
    }

    fputs("<h2>Failed or skipped</h2>\n", page);
    start_problems(page);
    for (enum ks_outcome outcome = KS_OUTCOME_COUNT - 1; outcome > KS_OUTCOME_OK; outcome--) {
        for (size_t index = 0; index < count && written < MOST_PROBLEMS; index++) {
            if (problems[index]->series[0]->outcome != outcome) {
                continue;
            }
            if (written++ == MOST_OPEN_PROBLEMS) {
                end_table(page);
                fprintf(page, "<details><summary>%zu more</summary>\n", count - MOST_OPEN_PROBLEMS);
                start_problems(page);
            }
            write_problem(report, problems[index], page);
        }
    }
    end_table(page);
    ks_write_left_out(report, count - written, "reason", page);
    fputs(count > MOST_OPEN_PROBLEMS ? "</details>\n" : "", page);
}

/* ---- Points -------------------------------------------------------------------------------- */

static void write_number(double value, FILE *page)
{
    fprintf(page, "<td class=\"number\">%s</td>", ks_format_number(value, 3).text);
}

/* The columns that a table has only where some datum gives them a meaning. */
struct extras {
    bool has_flops;
    bool has_latency;
    bool has_roof;
    bool has_checks; /* some datum was not verified exactly */
    bool has_warnings;
    bool has_tags;
};

static struct extras choose_extras(const struct ks_data *data)
{
    struct extras extras = {0};

    for (size_t index = 0; index < data->count; index++) {
        const struct ks_series *series = data->items[index]->series;
        const char *verified = ks_row_text(series->row, KS_COLUMN_VERIFIED);

        extras.has_flops |= series->flops > 0;
        extras.has_latency |= ks_series_unit(series) == KS_NANOSECONDS;
        extras.has_roof |= isfinite(ks_series_roof(series).share);
        extras.has_tags |= *series->tags != '\0';
        extras.has_warnings |= series->warnings != 0;
        extras.has_checks |= series->is_self_verified || strcasecmp(verified, "tolerance") == 0;
    }
    return extras;
}

/* Returns the number of columns that it has named. */
static size_t write_figure_names(struct extras extras, FILE *page)
{
    const struct {
        const char *name;
        bool is_shown;
    } figures[] = {
        {"time", true},
        {"spread", true},
        {"latency, ns", extras.has_latency},
        {"GFLOP/s", extras.has_flops},
        {"GB/s", true},
        {"% of copy", true},
        {"% of roof", extras.has_roof},
        {"bound by", extras.has_roof},
        {"Melem/s", true},
        {"launches", true},
        {"rounds", true},
        {"verified", extras.has_checks},
        {"max error", extras.has_checks},
    };
    size_t count = 0;

    for (size_t index = 0; index < KS_COUNT(figures); index++) {
        if (figures[index].is_shown) {
            ks_xml(page, "<th class=\"number\">%s</th>", figures[index].name);
            count++;
        }
    }
    return count;
}

static void write_figures(const struct ks_datum *datum, struct extras extras, FILE *page)
{
    const struct ks_series *series = datum->series;

    fprintf(page, "<td class=\"number\">%s</td><td class=\"number\">%+.1f%% to %+.1f%%</td>",
            ks_format_seconds(datum->microseconds / 1e6).text,
            100 * (datum->low_microseconds / datum->microseconds - 1),
            100 * (datum->high_microseconds / datum->microseconds - 1));
    if (extras.has_latency) {
        write_number(ks_series_rate(series, KS_NANOSECONDS), page);
    }
    if (extras.has_flops) {
        write_number(ks_series_rate(series, KS_GFLOP_PER_S), page);
    }
    write_number(datum->gb_per_s, page);
    write_number(round(100 * datum->gb_per_s / series->copy_rate * 10) / 10, page);
    if (extras.has_roof) {
        const struct ks_roof roof = ks_series_roof(series);

        write_number(round(1000 * roof.share) / 10, page);
        fprintf(page, "<td class=\"number\">%s</td>",
                isfinite(roof.share) ? ks_bound_name(roof.is_arithmetic) : "");
    }
    write_number(datum->melem_per_s, page);
    write_number(datum->launches, page);
    write_number((double)series->count, page);
    if (extras.has_checks) {
        ks_xml(page, "<td class=\"number\">%s</td>",
               series->is_self_verified ? "self" : ks_row_text(series->row, KS_COLUMN_VERIFIED));
        write_number(datum->max_error, page);
    }
}

static bool has_several_hosts(const struct ks_data *data)
{
    for (size_t index = 1; index < data->count; index++) {
        if (strcmp(data->items[index]->values[KS_BY_HOST], data->items[0]->values[KS_BY_HOST]) !=
            0) {
            return true;
        }
    }
    return false;
}

/* The order in which data are kept when a table is cut short. */
enum urgency { FAILURE, WINNER, MEASURED, SKIPPED, URGENCY_COUNT };

static enum urgency urgency_of(const struct ks_datum *datum)
{
    if (datum->series->outcome == KS_OUTCOME_OK) {
        return datum->rank == 1 ? WINNER : MEASURED;
    }
    return datum->series->outcome == KS_OUTCOME_SKIPPED ? SKIPPED : FAILURE;
}

static struct ks_data choose_data(struct ks_arena *arena, struct ks_data data, size_t most)
{
    struct ks_data chosen = {0};

    if (data.count <= most) {
        return data;
    }
    for (enum urgency urgency = 0; urgency < URGENCY_COUNT; urgency++) {
        for (size_t index = 0; index < data.count && chosen.count < most; index++) {
            if (urgency_of(data.items[index]) == urgency) {
                *KS_APPEND(arena, chosen.items, chosen.count) = data.items[index];
            }
        }
    }
    return chosen;
}

void ks_write_data(const struct ks_report *report, const struct ks_block *block, size_t most,
                   FILE *page)
{
    const struct ks_data shown = choose_data(report->arena, block->data, most);
    const struct extras extras = choose_extras(&block->data);
    const size_t first = has_several_hosts(&block->data) ? KS_BY_HOST : KS_BY_DTYPE;
    const bool is_ranked = block->data.items[0]->rank > 0;

    ks_write_left_out(report, block->data.count - shown.count, "case", page);
    start_table(page);
    for (size_t dimension = first; dimension < block->dimension_count; dimension++) {
        ks_xml(page, "<th>%s</th>", block->keys[dimension]);
    }
    fprintf(page, "<th>backend</th>%s", is_ranked ? "<th class=\"number\">rank</th>" : "");

    const size_t figure_count = write_figure_names(extras, page);

    fprintf(page, "<th>status</th>%s%s<th>message</th></tr>\n",
            extras.has_warnings ? "<th>warnings</th>" : "", extras.has_tags ? "<th>tags</th>" : "");

    for (size_t index = 0; index < shown.count; index++) {
        const struct ks_datum *datum = shown.items[index];
        const struct ks_series *series = datum->series;

        fputs("<tr>", page);
        for (size_t dimension = first; dimension < block->dimension_count; dimension++) {
            ks_xml(page, "<td>%s</td>", datum->values[dimension]);
        }
        write_backend(report, datum->backend, page);
        if (is_ranked) {
            write_number(datum->rank > 0 ? (double)datum->rank : NAN, page);
        }
        if (series->outcome == KS_OUTCOME_OK) {
            write_figures(datum, extras, page);
        } else {
            fprintf(page, "<td colspan=\"%zu\"></td>", figure_count);
        }
        write_outcome(series->outcome, page);
        if (extras.has_warnings) {
            ks_xml(page, "<td class=\"warned\">%s</td>", ks_warnings_text(series->warnings).text);
        }
        if (extras.has_tags) {
            ks_xml(page, "<td>%s</td>", series->tags);
        }
        ks_xml(page, "<td class=\"prose\">%s</td></tr>\n",
               series->outcome == KS_OUTCOME_OK ? ks_row_text(series->row, KS_COLUMN_MESSAGE)
                                                : series->reason);
    }
    end_table(page);
}
