/* Results arranged for a report: experiments hold blocks, one per workload, and a block holds a
 * datum for each series. Start with `{.arena = arena}`. */
#ifndef KS_CHARTS_ARRANGEMENT_H
#define KS_CHARTS_ARRANGEMENT_H

#include "core/analysis/machine/survey.h"
#include "core/analysis/results/notes.h"
#include "core/present/charts/data.h"

struct ks_experiment {
    const char *name;
    struct ks_block **blocks;
    size_t block_count;
    size_t blocks_before; /* those of the earlier experiments */
    struct ks_map by_workload;

    struct ks_chart **charts;
    size_t chart_count;
    size_t omitted_chart_count;
};

struct ks_report {
    struct ks_arena *arena;
    struct ks_table **tables;
    size_t table_count;
    struct ks_series_set set;
    struct ks_notes notes; /* set by the caller */

    struct ks_experiment **experiments;
    size_t experiment_count;
    struct ks_block **blocks; /* of all experiments, in their order */
    size_t block_count;
    struct ks_surveys surveys;
    struct ks_experiment rooflines; /* which has only charts, and no name */
    struct ks_chart **charts;       /* those of the experiments, and then the rooflines */
    size_t chart_count;
    size_t omitted_chart_count;
    const char **backends;
    size_t backend_count;
    struct ks_map by_backend;
};

/* Arranges the rows of `report->tables`. A damaged cell is refused. */
enum ks_status ks_report_arrange(struct ks_report *report, struct ks_message *error);

/* The backend's position in the report's list, to which it is added if it is new. */
size_t ks_report_backend(struct ks_report *report, const char *name);

#endif
