#include "core/present/document/report_tables.h"

#include <math.h>
#include <strings.h>
#include <sys/param.h>

#include "core/present/charts/plot.h"

/* A sweep can fail in thousands of ways, which must not bury the charts. */
enum { MOST_OPEN_PROBLEMS = 20, MOST_PROBLEMS = 100, MOST_CASES_OF_A_PROBLEM = 30 };

enum { MOST_MACHINES = 100 };

static const char *tell_left_out(const struct ks_page *page, size_t count, const char *noun)
{
    return ks_arena_format(page->arena, "%zu more %s%s left out of this page. Every row is in %s.",
                           count, noun, count == 1 ? " is" : "s are", page->files);
}

void ks_page_add_left_out(const struct ks_page *page, size_t count, const char *noun)
{
    if (count > 0) {
        ks_document_add(page->document, KS_CAUTION, "%s", tell_left_out(page, count, noun));
    }
}

static struct ks_cell backend_cell(const struct ks_page *page, size_t backend)
{
    return (struct ks_cell){"backend", .text = page->report->backends[backend],
                            .colour = ks_backend_colour(backend)};
}

static struct ks_cell status_cell(enum ks_outcome outcome)
{
    return (struct ks_cell){"status", .text = ks_outcome_names[outcome],
                            .tone = outcome > KS_OUTCOME_SKIPPED ? KS_BAD : KS_PLAIN};
}

static size_t backend_of(const struct ks_page *page, const struct ks_row *row,
                         struct ks_terms terms)
{
    const char *name = ks_terms_find(terms, "backend");

    return ks_report_backend(page->report,
                             name != NULL ? name : ks_row_text(row, KS_COLUMN_BACKEND));
}

/* ---- Machines ------------------------------------------------------------------------------ */

/* Machines are listed from the rows, since a series keeps only its first toolchain. */
static void add_machine(const struct ks_page *page, struct ks_map *seen, const struct ks_row *row)
{
    static const enum ks_column columns[] = {
        KS_COLUMN_HOST,      KS_COLUMN_BACKEND, KS_COLUMN_DEVICE,        KS_COLUMN_DEVICE_INDEX,
        KS_COLUMN_TOOLCHAIN, KS_COLUMN_MACHINE, KS_COLUMN_RUNNER_VERSION};
    struct ks_message key = {""};

    for (size_t index = 0; index < KS_COUNT(columns); index++) {
        ks_append(key.text, sizeof key.text, "%s\n", ks_row_text(row, columns[index]));
    }
    if (!ks_map_add(page->arena, seen, key.text) || seen->count > MOST_MACHINES) {
        return;
    }

    const struct ks_terms terms = ks_terms_parse(page->arena, ks_row_text(row, KS_COLUMN_CASE));
    const struct ks_cell cells[] = {
        {"host", .text = ks_row_text(row, KS_COLUMN_HOST)},
        backend_cell(page, backend_of(page, row, terms)),
        {"device", KS_CELL_PROSE, .text = ks_row_text(row, KS_COLUMN_DEVICE)},
        {"machine", KS_CELL_PROSE, .text = ks_row_text(row, KS_COLUMN_MACHINE)},
        {"toolchain", KS_CELL_PROSE, .text = ks_row_text(row, KS_COLUMN_TOOLCHAIN)},
        {"runner", .text = ks_row_text(row, KS_COLUMN_RUNNER_VERSION)},
    };

    ks_document_row(page->document, cells, KS_COUNT(cells));
}

void ks_page_add_machines(const struct ks_page *page)
{
    const struct ks_report *report = page->report;
    struct ks_map seen = {0};

    ks_document_add(page->document, KS_HEADING, "Machines");
    for (size_t index = 0; index < report->table_count; index++) {
        for (size_t row = 0; row < report->tables[index]->row_count; row++) {
            add_machine(page, &seen, &report->tables[index]->rows[row]);
        }
    }
    ks_document_end_table(page->document);
    ks_page_add_left_out(page, seen.count - MIN(seen.count, MOST_MACHINES), "machine");
}

/* ---- Problems ------------------------------------------------------------------------------ */

/* The series that one backend failed or skipped for one reason. */
struct problem {
    const struct ks_series **series;
    size_t count;
};

static void add_problem(const struct ks_page *page, const struct problem *problem)
{
    const struct ks_series *first = problem->series[0];
    const char *lines[MOST_CASES_OF_A_PROBLEM + 2] = {NULL};
    const size_t count = problem->count;

    for (size_t index = 0; index < count && index < MOST_CASES_OF_A_PROBLEM; index++) {
        const struct ks_series *series = problem->series[index];

        lines[index] =
            ks_arena_format(page->arena, "%s: %s on %s%s", series->experiment, series->case_text,
                            series->place, series->count > 0 ? ", in some rounds" : "");
    }
    if (count > MOST_CASES_OF_A_PROBLEM) {
        lines[MOST_CASES_OF_A_PROBLEM] =
            tell_left_out(page, count - MOST_CASES_OF_A_PROBLEM, "case");
    }

    const struct ks_cell cells[] = {
        status_cell(first->outcome),
        backend_cell(page, backend_of(page, first->row, first->terms)),
        {"reason", KS_CELL_PROSE, .text = first->reason},
        {"cases", KS_CELL_PROSE,
         .text = count > 1 ? ks_count_of(page->arena, count, "case") : lines[0],
         .details = count > 1 ? lines : NULL},
    };

    ks_document_row(page->document, cells, KS_COUNT(cells));
}

void ks_page_add_problems(const struct ks_page *page)
{
    const struct ks_series_set *set = &page->report->set;
    struct ks_document *document = page->document;
    struct ks_map by_cause = {0};
    struct problem **problems = NULL;
    size_t count = 0;

    for (enum ks_outcome outcome = KS_OUTCOME_COUNT - 1; outcome > KS_OUTCOME_OK; outcome--) {
        for (size_t index = 0; index < set->count; index++) {
            const struct ks_series *series = set->series[index];

            if (series->outcome == outcome) {
                const char *cause =
                    ks_arena_format(page->arena, "%d %zu %s", outcome,
                                    backend_of(page, series->row, series->terms), series->reason);
                struct problem *problem =
                    KS_FIND_OR_APPEND(page->arena, &by_cause, cause, problems, count);

                *KS_APPEND(page->arena, problem->series, problem->count) = series;
            }
        }
    }
    if (count == 0) {
        return;
    }

    ks_document_add(document, KS_HEADING, "Failed or skipped");
    for (size_t index = 0; index < count && index < MOST_PROBLEMS; index++) {
        if (index == MOST_OPEN_PROBLEMS) {
            ks_document_end_table(document);
            ks_document_open(document, KS_FOLD);
            ks_document_add(document, KS_LABEL, "%zu more", count - index);
        }
        add_problem(page, problems[index]);
    }
    ks_document_end_table(document);
    ks_page_add_left_out(page, count - MIN(count, MOST_PROBLEMS), "reason");
    if (count > MOST_OPEN_PROBLEMS) {
        ks_document_close(document, KS_FOLD);
    }
}

/* ---- Cases --------------------------------------------------------------------------------- */

/* The columns that a table has only where some case gives them a meaning. */
struct extras {
    bool has_hosts;
    bool has_ranks;
    bool has_flops;
    bool has_latency;
    bool has_roof;
    bool has_checks; /* some case was not verified exactly */
    bool has_warnings;
    bool has_tags;
};

static struct extras choose_extras(struct ks_data data)
{
    struct extras extras = {.has_ranks = data.items[0]->rank > 0};

    for (size_t index = 0; index < data.count; index++) {
        const struct ks_series *series = data.items[index]->series;
        const char *verified = ks_row_text(series->row, KS_COLUMN_VERIFIED);

        extras.has_hosts |= strcmp(series->place, data.items[0]->series->place) != 0;
        extras.has_flops |= series->flops > 0;
        extras.has_latency |= ks_series_unit(series) == KS_NANOSECONDS;
        extras.has_roof |= isfinite(ks_series_roof(series).share);
        extras.has_tags |= *series->tags != '\0';
        extras.has_warnings |= series->warnings != 0;
        extras.has_checks |=
            (series->warnings & KS_SELF) != 0 || strcasecmp(verified, "tolerance") == 0;
    }
    return extras;
}

static void add_figures(const struct ks_page *page, const struct ks_datum *datum,
                        struct extras extras)
{
    const struct ks_series *series = datum->series;
    const struct ks_roof roof = ks_series_roof(series);
    const double gb_per_s = ks_series_rate(series, KS_GB_PER_S);
    const char *spread = ks_arena_format(page->arena, "%+.1f%% to %+.1f%%",
                                         100 * (datum->time.low / datum->time.middle - 1),
                                         100 * (datum->time.high / datum->time.middle - 1));
    const char *verified =
        (series->warnings & KS_SELF) != 0 ? "self" : ks_row_text(series->row, KS_COLUMN_VERIFIED);
    const struct {
        const char *heading;
        bool is_shown;
        double number; /* unless there is a text */
        const char *text;
    } figures[] = {
        {"time", true, .text = ks_spell_time(page->arena, datum->time.middle)},
        {"spread", true, .text = spread},
        {"latency, ns", extras.has_latency, .number = ks_series_rate(series, KS_NANOSECONDS)},
        {"GFLOP/s", extras.has_flops, .number = ks_series_rate(series, KS_GFLOP_PER_S)},
        {"GB/s", true, .number = gb_per_s},
        {"% of copy", true, .number = round(100 * gb_per_s / series->copy_rate * 10) / 10},
        {"% of roof", extras.has_roof, .number = round(1000 * roof.share) / 10},
        {"bound by", extras.has_roof,
         .text = isfinite(roof.share) ? ks_bound_name(roof.is_arithmetic) : ""},
        {"Melem/s", true, .number = datum->melem_per_s},
        {"launches", true, .number = datum->launches},
        {"rounds", true, .number = (double)series->count},
        {"verified", extras.has_checks, .text = verified},
        {"max error", extras.has_checks, .number = datum->max_error},
    };

    for (size_t index = 0; index < KS_COUNT(figures); index++) {
        struct ks_cell cell = {figures[index].heading, KS_CELL_NUMBER,
                               .is_absent = !figures[index].is_shown};

        if (series->outcome == KS_OUTCOME_OK && !cell.is_absent) {
            cell.text = figures[index].text != NULL
                            ? figures[index].text
                            : ks_spell_number(page->arena, figures[index].number);
        }
        ks_document_cells(page->document, &cell, 1);
    }
}

static void add_case(const struct ks_page *page, const struct ks_datum *datum, struct extras extras)
{
    const struct ks_block *block = datum->block;
    const struct ks_series *series = datum->series;
    const struct ks_label warnings = ks_warnings_text(series->warnings);
    const struct ks_cell before[] = {
        backend_cell(page, datum->backend),
        {"rank", KS_CELL_NUMBER, .is_absent = !extras.has_ranks,
         .text = datum->rank > 0 ? ks_spell_number(page->arena, (double)datum->rank) : ""},
    };
    const struct ks_cell after[] = {
        status_cell(series->outcome),
        {"warnings", .is_absent = !extras.has_warnings, .text = warnings.text, .tone = KS_WARNED},
        {"tags", .is_absent = !extras.has_tags, .text = series->tags},
        {"message", KS_CELL_PROSE,
         .text = series->outcome == KS_OUTCOME_OK ? ks_row_text(series->row, KS_COLUMN_MESSAGE)
                                                  : series->reason},
    };

    for (size_t key = extras.has_hosts ? KS_BY_HOST : KS_BY_DTYPE; key < block->dimension_count;
         key++) {
        ks_document_cells(page->document,
                          &(struct ks_cell){block->keys[key], .text = datum->values[key]}, 1);
    }
    ks_document_cells(page->document, before, KS_COUNT(before));
    add_figures(page, datum, extras);
    ks_document_row(page->document, after, KS_COUNT(after));
}

/* The order in which cases are kept when a table is cut short. */
enum urgency { FAILURE, WINNER, MEASURED, SKIPPED, URGENCY_COUNT };

static enum urgency urgency_of(const struct ks_datum *datum)
{
    if (datum->series->outcome == KS_OUTCOME_OK) {
        return datum->rank == 1 ? WINNER : MEASURED;
    }
    return datum->series->outcome == KS_OUTCOME_SKIPPED ? SKIPPED : FAILURE;
}

void ks_page_add_cases(const struct ks_page *page, const struct ks_block *block)
{
    const struct ks_data data = block->data;
    const struct extras extras = choose_extras(data);
    size_t left = MIN(data.count, page->most_rows);

    ks_page_add_left_out(page, data.count - left, "case");
    for (enum urgency urgency = 0; urgency < URGENCY_COUNT; urgency++) {
        for (size_t index = 0; index < data.count && left > 0; index++) {
            if (data.count <= page->most_rows || urgency_of(data.items[index]) == urgency) {
                add_case(page, data.items[index], extras);
                left--;
            }
        }
    }
    ks_document_end_table(page->document);
}
