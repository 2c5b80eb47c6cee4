/* The findings of `runner check` on one screen, as JSON, and with the tools' reports. */
#include "core/sweep/check/findings.h"

#include <inttypes.h>

#include "core/sweep/check/source_lines.h"
#include "core/sweep/run/command_line.h"
#include "core/util/grid.h"
#include "core/util/json.h"

enum verdict { OK, FAULT, NOT_CHECKED };

static const char *const verdict_names[] = {"ok", "fault", "not checked"};

static enum verdict verdict_of(const struct ks_coverage *coverage)
{
    return coverage->failed > 0 ? FAULT : coverage->passed > 0 ? OK : NOT_CHECKED;
}

static const char *name_of(enum ks_check check)
{
    static const char *const names[] = {"shapes", "values", "threads"};

    return check < KS_UNDER_TOOL ? names[check] : ks_tools[check - KS_UNDER_TOOL].check;
}

static const char *method_of(enum ks_check check)
{
    static const char *const methods[] = {"small, odd and unequal extents",
                                          "patterns, signs, and large and tiny values",
                                          "1, 2, 3 and 8 threads"};

    return check < KS_UNDER_TOOL ? methods[check] : ks_tools[check - KS_UNDER_TOOL].title;
}

static const char *reason_of(const struct ks_coverage *coverage)
{
    return coverage->reason.text[0] == '\0' && verdict_of(coverage) == NOT_CHECKED
               ? "there was no time; give a larger --budget"
               : coverage->reason.text;
}

/* ---- The screen ---------------------------------------------------------------------------- */

static const char *describe(struct ks_arena *arena, enum ks_check check,
                            const struct ks_coverage *coverage)
{
    const char *text = method_of(check);

    if (verdict_of(coverage) != OK) {
        return verdict_of(coverage) == FAULT ? text : reason_of(coverage);
    }
    text = ks_join(arena, text, ": ", ks_count_of(arena, coverage->passed, "case"));
    if (coverage->left_out > 0) {
        text = ks_arena_format(arena, "%s, %" PRIu64 " left out", text, coverage->left_out);
        text = check >= KS_UNDER_TOOL
                   ? ks_arena_format(arena, "%s (%s)", text, coverage->reason.text)
                   : text;
    }
    if (coverage->unreached > 0) {
        text = ks_arena_format(arena, "%s, %" PRIu64 " past the budget", text, coverage->unreached);
    }
    return coverage->caution.text[0] != '\0' ? ks_join(arena, text, "; ", coverage->caution.text)
                                             : text;
}

/* Returns how many checks were not made. */
static size_t print_backend(const struct ks_findings *findings,
                            const struct ks_backend_findings *backend, FILE *stream)
{
    struct ks_arena *arena = findings->arena;
    struct ks_grid grid = {.arena = arena};
    size_t missing = 0;

    fputs(ks_sanitized(arena, "%s on %s", findings->workload->name, backend->title), stream);
    if (backend->configurations == 0) {
        fprintf(stream, ": not checked: %s\n", reason_of(backend->checks));
        return 1;
    }
    fprintf(stream, ": %s", ks_count_of(arena, backend->configurations, "configuration"));
    fprintf(stream, backend->unreached > 0 ? ", and %zu past the budget\n" : "\n",
            backend->unreached);
    for (enum ks_check check = 0; check < KS_CHECK_COUNT; check++) {
        const struct ks_coverage *coverage = &backend->checks[check];

        if (ks_check_applies(check, backend->language)) {
            ks_grid_add(&grid, KS_LEFT, name_of(check));
            ks_grid_add(&grid, KS_LEFT, verdict_names[verdict_of(coverage)]);
            ks_grid_add(&grid, KS_LEFT, describe(arena, check, coverage));
            ks_grid_end_row(&grid);
            missing += verdict_of(coverage) == NOT_CHECKED;
        }
    }
    ks_grid_print(&grid, "  ", stream);
    return missing;
}

/* `blur.c:12: out of bounds in x, at 1x1 on cpu-omp`. */
static const char *headline_of(struct ks_arena *arena, const struct ks_finding *finding)
{
    const struct ks_fault *fault = &finding->fault;
    const size_t others = finding->configurations - 1;

    return ks_sanitized(
        arena, "%s%s: %s%s%s, at %s %s%s on %s%s", ks_short_path(fault->place.file),
        fault->place.line > 0 ? ks_arena_format(arena, ":%u", fault->place.line) : "", fault->kind,
        fault->buffer[0] != '\0' ? " in " : "", fault->buffer,
        fault->shape.rank > 1 ? "shape" : "elements =", ks_format_shape(&fault->shape).text,
        fault->threads > 0
            ? ks_join(arena, " with", " ", ks_count_of(arena, fault->threads, "thread"))
            : "",
        finding->subject.variant->target->title,
        others > 0
            ? ks_join(arena, ", and in", " ", ks_count_of(arena, others, "other configuration"))
            : "");
}

static void print_fault(struct ks_arena *arena, const struct ks_finding *finding, FILE *stream)
{
    const struct ks_fault *fault = &finding->fault;
    const char *line = ks_source_line(arena, &fault->place);

    fprintf(stream, "\n%s\n", headline_of(arena, finding));
    if (*line != '\0') {
        fprintf(stream, "%s\n", ks_sanitized(arena, "%6u | %.120s", fault->place.line, line));
    }
    fprintf(stream, "  %s\n", fault->message.text);
    if (fault->condition.text[0] != '\0') {
        fprintf(stream,
                "  If the kernel is meant only for the shapes that passed, add to [kernel]: where "
                "= %s\n",
                fault->condition.text);
    }
    fprintf(stream, "  %s\n", finding->command);
}

void ks_findings_print(const struct ks_findings *findings, FILE *stream)
{
    struct ks_arena *arena = findings->arena;
    size_t missing = 0;

    for (size_t index = 0; index < findings->backend_count; index++) {
        missing += print_backend(findings, &findings->backends[index], stream);
    }
    for (size_t index = 0; index < findings->fault_count; index++) {
        print_fault(arena, findings->faults[index], stream);
    }
    fprintf(stream, "\n%s",
            findings->fault_count > 0 ? ks_count_of(arena, findings->fault_count, "fault")
                                      : "Nothing found");
    fprintf(stream, missing > 0 ? ", and %zu not checked." : ".", missing);
    if (findings->report_path != NULL) {
        fputs(ks_sanitized(arena, " The full reports are in %s", findings->report_path), stream);
    }
    fputc('\n', stream);
}

void ks_findings_print_reports(const struct ks_findings *findings, FILE *stream)
{
    for (size_t index = 0; index < findings->fault_count; index++) {
        const struct ks_finding *finding = findings->faults[index];

        if (finding->fault.report[0] != '\0') {
            fprintf(stream, "%s\n%s\n\n%s\n\n", headline_of(findings->arena, finding),
                    finding->command, finding->fault.report);
        }
    }
}

/* ---- JSON ---------------------------------------------------------------------------------- */

/* What is not known is null. */
static void set_text(struct ks_arena *arena, json_t *object, const char *key, const char *text)
{
    ks_json_set(object, key,
                text != NULL && *text != '\0' ? json_string(ks_json_text(arena, text))
                                              : json_null());
}

static void set_count(json_t *object, const char *key, uint64_t count)
{
    ks_json_set(object, key, json_integer((json_int_t)count));
}

static json_t *check_as_json(struct ks_arena *arena, const struct ks_backend_findings *backend,
                             enum ks_check check)
{
    const struct ks_coverage *coverage = &backend->checks[check];
    json_t *object = json_object();

    set_text(arena, object, "backend", backend->title);
    set_text(arena, object, "check", name_of(check));
    set_text(arena, object, "method", method_of(check));
    set_text(arena, object, "verdict", verdict_names[verdict_of(coverage)]);
    set_count(object, "configurations", backend->configurations);
    set_count(object, "passed", coverage->passed);
    set_count(object, "left_out", coverage->left_out);
    set_count(object, "past_budget", coverage->unreached);
    set_text(arena, object, "reason", reason_of(coverage));
    set_text(arena, object, "caution", coverage->caution.text);
    return object;
}

static json_t *fault_as_json(struct ks_arena *arena, const struct ks_finding *finding)
{
    const struct ks_fault *fault = &finding->fault;
    const struct ks_problem *problem = &finding->subject.point->problem;
    json_t *object = json_object();
    json_t *tunables = json_object();

    set_text(arena, object, "backend", finding->subject.variant->target->title);
    set_text(arena, object, "check", name_of(finding->check));
    set_text(arena, object, "kind", fault->kind);
    set_text(arena, object, "file", fault->place.file);
    ks_json_set(object, "line",
                fault->place.line > 0 ? json_integer(fault->place.line) : json_null());
    set_text(arena, object, "buffer", fault->buffer);
    set_text(arena, object, "message", fault->message.text);
    set_text(arena, object, "dtype", ks_dtype_describe(problem->dtype).name);
    set_text(arena, object, "shape", ks_format_shape(&fault->shape).text);
    ks_json_set(object, "threads", fault->threads > 0 ? json_integer(fault->threads) : json_null());
    for (size_t index = 0; index < problem->workload->parameter_count; index++) {
        if (problem->parameters[index].text != NULL) {
            set_text(arena, tunables, problem->workload->parameters[index].name,
                     problem->parameters[index].text);
        }
    }
    ks_json_set(object, "tunables", tunables);
    set_count(object, "configurations", finding->configurations);
    set_text(arena, object, "where", fault->condition.text);
    set_text(arena, object, "command", finding->command);
    return object;
}

void ks_findings_print_json(const struct ks_findings *findings, FILE *stream)
{
    struct ks_arena *arena = findings->arena;
    json_t *whole = json_object();
    json_t *checks = json_array();
    json_t *faults = json_array();

    for (size_t index = 0; index < findings->backend_count * KS_CHECK_COUNT; index++) {
        const struct ks_backend_findings *backend = &findings->backends[index / KS_CHECK_COUNT];

        if (ks_check_applies(index % KS_CHECK_COUNT, backend->language)) {
            ks_json_append(checks, check_as_json(arena, backend, index % KS_CHECK_COUNT));
        }
    }
    for (size_t index = 0; index < findings->fault_count; index++) {
        ks_json_append(faults, fault_as_json(arena, findings->faults[index]));
    }
    set_text(arena, whole, "kernel", findings->workload->sources->path);
    ks_json_set(whole, "checks", checks);
    ks_json_set(whole, "faults", faults);
    set_text(arena, whole, "reports", findings->report_path);
    json_dumpf(whole, stream, JSON_INDENT(2));
    fputc('\n', stream);
    json_decref(whole);
}
