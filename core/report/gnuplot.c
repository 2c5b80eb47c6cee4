/* Runs gnuplot on the script, and turns what it writes into SVG for a page. */
#include <errno.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/report/html.h"
#include "core/report/plot.h"

/* gnuplot's standard streams are files in memory, so neither side can wait for the other. */
enum { STREAM_COUNT = 3 };

struct drawing {
    struct ks_plot plot;
    FILE *streams[STREAM_COUNT];
    struct ks_chart **charts;
    size_t chart_count;
};

static enum ks_status open_streams(struct drawing *drawing, struct ks_message *error)
{
    for (size_t index = 0; index < STREAM_COUNT; index++) {
        const int descriptor = memfd_create("gnuplot", MFD_CLOEXEC);

        drawing->streams[index] = descriptor >= 0 ? fdopen(descriptor, "w+") : NULL;
        if (drawing->streams[index] == NULL) {
            return ks_fail(error, "cannot make a file for gnuplot: %s", strerror(errno));
        }
    }
    return KS_OK;
}

static enum ks_status explain_failure(FILE *complaints, struct ks_message *error)
{
    struct ks_message line;

    ks_say(error, KS_FAILED, "gnuplot failed");
    rewind(complaints);
    while (fgets(line.text, sizeof line.text, complaints) != NULL) {
        if (*ks_trim(line.text) != '\0') {
            ks_say(error, KS_FAILED, "gnuplot failed: %.900s", ks_trim(line.text));
        }
    }
    return KS_FAILED;
}

static enum ks_status run_gnuplot(FILE *const *streams, struct ks_message *error)
{
    /* The user's ~/.gnuplot would change the charts. */
    char *const arguments[] = {"gnuplot", "--default-settings", NULL};
    posix_spawn_file_actions_t actions;
    pid_t child = 0;
    int status = 0;

    posix_spawn_file_actions_init(&actions);
    for (int index = 0; index < STREAM_COUNT; index++) {
        posix_spawn_file_actions_adddup2(&actions, fileno(streams[index]), index);
    }

    const int failure = posix_spawnp(&child, arguments[0], &actions, NULL, arguments, environ);

    posix_spawn_file_actions_destroy(&actions);
    if (failure != 0) {
        return failure == ENOENT ? ks_fail(error, "gnuplot is not installed (Debian: gnuplot-nox)")
                                 : ks_fail(error, "cannot start gnuplot: %s", strerror(failure));
    }
    if (waitpid(child, &status, 0) < 0 || status != 0) {
        return explain_failure(streams[STDERR_FILENO], error);
    }
    return KS_OK;
}

/* ---- Its output ---------------------------------------------------------------------------- */

/* Copies a line with the real texts in place of their stand-ins, and without gnuplot's own titles and descriptions,
 * which a browser would show as tooltips. */
static void copy_line(const struct ks_plot *plot, const char *line, FILE *svg)
{
    const char *title =
        strstr(line, "<desc>") != NULL ? strstr(line, "<desc>") : strstr(line, "<title>");

    for (line += strspn(line, "\t\n"); *line != '\0' && line != title;) {
        char *end = NULL;
        const size_t number = *line == '@' ? strtoul(line + 1, &end, 10) : 0;

        if (end != NULL && *end == '@' && number < plot->text_count) {
            ks_html_text(svg, plot->texts[number]);
            line = end + 1;
        } else {
            fputc(*line++, svg);
        }
    }
}

/* The next document of gnuplot's output, or NULL. */
static const char *read_svg(const struct ks_plot *plot, struct ks_hints hints, FILE *output)
{
    char *line = NULL;
    size_t capacity = 0;
    char *text = NULL;
    size_t bytes = 0;
    FILE *svg = open_memstream(&text, &bytes);
    bool has_begun = false;
    bool has_ended = false;

    if (svg == NULL) {
        return NULL;
    }
    while (!has_ended && getline(&line, &capacity, output) > 0) {
        has_begun = has_begun || strstr(line, "<svg") != NULL;
        has_ended = strstr(line, "</svg>") != NULL;
        if (has_ended) {
            ks_hints_write(hints, svg);
        }
        if (has_begun) {
            copy_line(plot, line, svg);
        }
    }

    const char *copy = fclose(svg) == 0 && has_begun && has_ended
                           ? ks_arena_copy(plot->report->arena, text)
                           : NULL;

    free(line);
    free(text);
    return copy;
}

static enum ks_status draw(struct drawing *drawing, struct ks_message *error)
{
    const char **pictures = KS_NEW(drawing->plot.report->arena, const char *, drawing->chart_count);
    struct ks_hints *hints =
        KS_NEW(drawing->plot.report->arena, struct ks_hints, drawing->chart_count);

    KS_TRY(open_streams(drawing, error));
    drawing->plot.script = drawing->streams[STDIN_FILENO];
    for (size_t index = 0; index < drawing->chart_count; index++) {
        ks_plot_chart(&drawing->plot, drawing->charts[index]);
        hints[index] = drawing->plot.hints;
    }
    if (fflush(drawing->plot.script) != 0 ||
        lseek(fileno(drawing->plot.script), 0, SEEK_SET) != 0) {
        return ks_fail(error, "cannot write the script for gnuplot: %s", strerror(errno));
    }

    KS_TRY(run_gnuplot(drawing->streams, error));
    rewind(drawing->streams[STDOUT_FILENO]);
    for (size_t index = 0; index < drawing->chart_count; index++) {
        pictures[index] = read_svg(&drawing->plot, hints[index], drawing->streams[STDOUT_FILENO]);
        if (pictures[index] == NULL) {
            return explain_failure(drawing->streams[STDERR_FILENO], error);
        }
    }

    for (size_t index = 0; index < drawing->chart_count; index++) {
        drawing->charts[index]->svg = pictures[index];
    }
    return KS_OK;
}

enum ks_status ks_report_draw(struct ks_report *report, struct ks_message *error)
{
    struct drawing drawing = {.plot = {.report = report}};

    for (size_t index = 0; index <= report->experiment_count; index++) {
        const struct ks_experiment *experiment =
            index < report->experiment_count ? report->experiments[index] : &report->rooflines;

        for (size_t chart = 0; chart < experiment->chart_count; chart++) {
            *KS_APPEND(report->arena, drawing.charts, drawing.chart_count) =
                experiment->charts[chart];
        }
    }

    const enum ks_status status = drawing.chart_count > 0 ? draw(&drawing, error) : KS_OK;

    for (size_t index = 0; index < STREAM_COUNT && drawing.streams[index] != NULL; index++) {
        fclose(drawing.streams[index]);
    }
    return status;
}
