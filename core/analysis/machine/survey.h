/* What the rows of a result file say about each device itself. Such rows are recognised by their
 * workloads. Those for the levels of memory must also come from a section of `runner machine`. */
#ifndef KS_MACHINE_SURVEY_H
#define KS_MACHINE_SURVEY_H

#include "core/analysis/machine/hierarchy.h"
#include "core/analysis/results/series.h"

/* A backend's options that hold a case to one thread, and to NUMA nodes. */
#define KS_THREADS_OPTION     "threads"
#define KS_CPU_NODE_OPTION    "cpu_node"
#define KS_MEMORY_NODE_OPTION "memory_node"

/* The sections of `runner machine` that measure the levels. The first two are in machine.ini. */
#define KS_LATENCY_SECTION     "latency"
#define KS_BANDWIDTH_SECTION   "bandwidth"
#define KS_ONE_CORE_SECTION    "one core"
#define KS_NUMA_SECTION_PREFIX "numa "

struct ks_survey_case {
    const struct ks_series *series;
    uint64_t bytes;
    const char *cpu_node; /* or NULL */
    const char *memory_node;
};

struct ks_survey_cases {
    struct ks_survey_case *items;
    size_t count;
};

/* One backend's device on one host. It has only series that are ok, with hot caches. */
struct ks_survey {
    const char *backend;
    const struct ks_series *first;
    struct ks_hierarchy levels;

    struct ks_survey_cases probes[KS_PROBE_COUNT]; /* by size */
    struct ks_survey_cases between_nodes[KS_PROBE_COUNT];
    struct ks_survey_cases peaks;
    struct ks_survey_cases transfers;
    struct ks_survey_cases launches;
};

struct ks_surveys {
    struct ks_survey **items;
    size_t count;
    struct ks_map by_device;
};

/* The set must be finished, and its tables must still exist. A device with no such rows gets no
 * survey. */
struct ks_surveys ks_surveys_of(const struct ks_series_set *set);

/* The survey of the device that a series ran on, or NULL. */
const struct ks_survey *ks_survey_for(struct ks_arena *arena, const struct ks_surveys *surveys,
                                      const struct ks_series *series);

/* The series that shows a level best, or NULL. */
const struct ks_series *ks_survey_level(const struct ks_survey *survey, size_t level,
                                        enum ks_probe probe);

/* A sentence on how the latencies contradict the size that is reported for a cache, or NULL. */
const char *ks_survey_note(struct ks_arena *arena, const struct ks_survey *survey, size_t level);

/* Prints what the device can do, on part of a screen. */
void ks_card_print(struct ks_arena *arena, const struct ks_survey *survey, FILE *stream);

#endif
