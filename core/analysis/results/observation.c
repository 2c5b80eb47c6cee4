#include "core/analysis/results/observation.h"

#include <math.h>

const enum ks_column ks_figure_columns[KS_FIGURE_COUNT] = {
    [KS_FIGURE_GB_PER_S] = KS_COLUMN_GB_PER_S,
    [KS_FIGURE_GFLOP_PER_S] = KS_COLUMN_GFLOP_PER_S,
    [KS_FIGURE_LATENCY_NS] = KS_COLUMN_LATENCY_NS,
    [KS_FIGURE_PCT_OF_COPY] = KS_COLUMN_PCT_OF_COPY,
    [KS_FIGURE_PCT_OF_ROOF] = KS_COLUMN_PCT_OF_ROOF,
    [KS_FIGURE_SEARCH_S] = KS_COLUMN_SEARCH_S,
    [KS_FIGURE_COPY_GB_PER_S] = KS_COLUMN_COPY_GB_PER_S,
    [KS_FIGURE_PEAK_GFLOP_PER_S] = KS_COLUMN_PEAK_GFLOP_PER_S,
};

#define OF_ROOF " of the roof's "

struct ks_label ks_cores_text(struct ks_cores cores)
{
    struct ks_label label = {""};

    if (cores.used > 0) {
        snprintf(label.text, sizeof label.text, "used %d core%s" OF_ROOF "%d", cores.used,
                 cores.used == 1 ? "" : "s", cores.of_roof);
    }
    return label;
}

static struct ks_cores cores_in(const char *message)
{
    const char *used = strstr(message, "it used ");
    const char *of_roof = used != NULL ? strstr(used, OF_ROOF) : NULL;

    return of_roof == NULL
               ? (struct ks_cores){0, 0}
               : (struct ks_cores){(uint16_t)strtoul(used + strlen("it used "), NULL, 10),
                                   (uint16_t)strtoul(of_roof + strlen(OF_ROOF), NULL, 10)};
}

/* A file of 0.2 says `self` only in the column `verified`. */
static unsigned warnings_of(const struct ks_row *row)
{
    return ks_warnings_parse(ks_row_text(row, KS_COLUMN_WARNINGS)) |
           (ks_warnings_parse(ks_row_text(row, KS_COLUMN_VERIFIED)) & KS_SELF);
}

struct ks_observation ks_observe(const struct ks_row *row)
{
    struct ks_observation observation = {
        .microseconds = ks_row_figure(row, KS_COLUMN_MEDIAN_US),
        .warnings = row->outcome == KS_OUTCOME_OK ? warnings_of(row) : 0,
        .outcome = row->outcome,
        .cores = cores_in(ks_row_text(row, KS_COLUMN_MESSAGE)),
    };

    (void)ks_row_round(row, &observation.round, NULL);
    for (size_t figure = 0; figure < KS_FIGURE_COUNT; figure++) {
        const double value = ks_row_figure(row, ks_figure_columns[figure]);

        observation.figures[figure] = figure < KS_FIGURE_SEARCH_S || value > 0 ? value : NAN;
    }
    return observation;
}

char *ks_identity(struct ks_arena *arena, const char *experiment, const char *case_text)
{
    obstack_grow(&arena->stack, experiment, (int)strlen(experiment));
    obstack_1grow(&arena->stack, '\n');
    obstack_grow0(&arena->stack, case_text, (int)strlen(case_text));
    return ks_lower(obstack_finish(&arena->stack));
}
