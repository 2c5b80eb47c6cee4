#include "core/analysis/machine/survey.h"

#include <math.h>
#include <strings.h>

#include "workloads/machine.h"

/* The latency of the next level should be at least LEAST_STEP times a cache's own. A cache's edge
 * is blurred, so the step is doubted only if it lies FAR times or more from the reported size. */
static const double LEAST_STEP = 1.3;
static const double FAR = 4;

static const char *device_key(struct ks_arena *arena, const struct ks_series *series)
{
    return ks_lower(
        ks_arena_format(arena, "%s\n%s", series->place, ks_series_value(series, "backend")));
}

/* The value of an option, under any backend's name, or NULL if it is at its default. */
static const char *option_of(const struct ks_series *series, const char *name)
{
    for (size_t index = 0; index < series->terms.count; index++) {
        const struct ks_term *term = &series->terms.items[index];

        if (ks_term_is_option(term) && strcasecmp(strrchr(term->key, '.') + 1, name) == 0) {
            return term->value;
        }
    }
    return NULL;
}

/* A user's own `chase` or `reduce` may have any size and options, so it does not stand for a
 * level. */
static bool is_probe_section(const char *name)
{
    return strcmp(name, KS_LATENCY_SECTION) == 0 || strcmp(name, KS_BANDWIDTH_SECTION) == 0 ||
           strcmp(name, KS_ONE_CORE_SECTION) == 0 ||
           strncmp(name, KS_NUMA_SECTION_PREFIX, strlen(KS_NUMA_SECTION_PREFIX)) == 0;
}

/* Where the survey keeps such a series, or NULL if it says nothing of the machine. */
static struct ks_survey_cases *list_for(struct ks_survey *survey, const struct ks_survey_case *one)
{
    const struct ks_series *series = one->series;
    const char *workload = ks_series_value(series, "workload");
    const char *threads = option_of(series, KS_THREADS_OPTION);
    const bool has_nodes = one->cpu_node != NULL && one->memory_node != NULL;
    struct ks_survey_cases *probes = has_nodes ? survey->between_nodes : survey->probes;

    if (!has_nodes && (one->cpu_node != NULL || one->memory_node != NULL)) {
        return NULL;
    }
    if (is_probe_section(series->experiment) && strcasecmp(workload, "chase") == 0) {
        return &probes[KS_LATENCY];
    }
    if (is_probe_section(series->experiment) && strcasecmp(workload, "reduce") == 0 &&
        ks_terms_find(series->terms, ks_bandwidth_parameter) != NULL) {
        return &probes[threads != NULL && strcmp(threads, "1") == 0 ? KS_ONE_CORE : KS_ALL_CORES];
    }
    return strcasecmp(workload, KS_PEAK_WORKLOAD) == 0 ? &survey->peaks
           : strcasecmp(workload, "transfer") == 0     ? &survey->transfers
           : strcasecmp(workload, "launch") == 0       ? &survey->launches
                                                       : NULL;
}

/* Of two cases of one size, the faster comes last. */
static int by_size(const void *left, const void *right)
{
    const struct ks_survey_case *first = left;
    const struct ks_survey_case *second = right;
    const double first_rate = ks_series_rate(first->series, KS_GB_PER_S);
    const double second_rate = ks_series_rate(second->series, KS_GB_PER_S);

    if (first->bytes != second->bytes) {
        return first->bytes < second->bytes ? -1 : 1;
    }
    return (first_rate > second_rate) - (first_rate < second_rate);
}

static void add_series(struct ks_arena *arena, struct ks_surveys *surveys,
                       const struct ks_series *series)
{
    struct ks_survey none = {0};
    const double bytes = ks_row_figure(series->row, KS_COLUMN_SIZE_BYTES);

    if (!(bytes > 0 && bytes < 0x1p63)) {
        return;
    }

    const struct ks_survey_case one = {series, (uint64_t)bytes,
                                       option_of(series, KS_CPU_NODE_OPTION),
                                       option_of(series, KS_MEMORY_NODE_OPTION)};
    if (list_for(&none, &one) == NULL) {
        return;
    }

    struct ks_survey *survey = KS_FIND_OR_APPEND(
        arena, &surveys->by_device, device_key(arena, series), surveys->items, surveys->count);

    if (survey->first == NULL) {
        survey->backend = ks_series_value(series, "backend");
        survey->first = series;
        survey->levels = ks_hierarchy_of(arena, series->on[KS_ON_MACHINE]);
    }

    struct ks_survey_cases *cases = list_for(survey, &one);

    *KS_APPEND(arena, cases->items, cases->count) = one;
}

struct ks_surveys ks_surveys_of(const struct ks_series_set *set)
{
    struct ks_surveys surveys = {0};

    for (size_t index = 0; index < set->count; index++) {
        const struct ks_series *series = set->series[index];

        if (series->outcome == KS_OUTCOME_OK && *series->source == '\0' &&
            ks_terms_find(series->terms, "cache") == NULL) {
            add_series(set->arena, &surveys, series);
        }
    }
    for (size_t index = 0; index < surveys.count; index++) {
        for (size_t probe = 0; probe < KS_PROBE_COUNT; probe++) {
            const struct ks_survey_cases *cases = &surveys.items[index]->probes[probe];

            if (cases->count > 0) {
                qsort(cases->items, cases->count, sizeof *cases->items, by_size);
            }
        }
    }
    return surveys;
}

const struct ks_survey *ks_survey_for(struct ks_arena *arena, const struct ks_surveys *surveys,
                                      const struct ks_series *series)
{
    return ks_map_get(&surveys->by_device, device_key(arena, series));
}

const struct ks_series *ks_survey_level(const struct ks_survey *survey, size_t level,
                                        enum ks_probe probe)
{
    const struct ks_memory_level *sizes = &survey->levels.items[level];
    const struct ks_survey_cases *cases = &survey->probes[probe];
    const bool is_memory = level + 1 == survey->levels.count;
    const struct ks_series *largest = NULL;

    for (const struct ks_survey_case *one = cases->items; one < cases->items + cases->count;
         one++) {
        if (one->bytes >= sizes->least_bytes[probe] &&
            (is_memory || one->bytes <= sizes->best_bytes[probe])) {
            largest = one->series;
        }
    }
    return largest;
}

/* The edge is where the latency passes the geometric mean of this level's and the next one's. */
const char *ks_survey_note(struct ks_arena *arena, const struct ks_survey *survey, size_t level)
{
    const struct ks_memory_level *cache = &survey->levels.items[level];
    const struct ks_survey_cases *steps = &survey->probes[KS_LATENCY];
    const double inside =
        ks_series_rate(ks_survey_level(survey, level, KS_LATENCY), KS_NANOSECONDS);
    const double beyond =
        ks_series_rate(ks_survey_level(survey, level + 1, KS_LATENCY), KS_NANOSECONDS);
    const struct ks_label reported = ks_format_bytes(cache->bytes);
    uint64_t last_inside = 0;
    uint64_t first_beyond = 0;

    if (isnan(inside) || isnan(beyond)) {
        return NULL;
    }
    if (beyond < LEAST_STEP * inside) {
        return ks_arena_format(arena,
                               "%s is reported as %s, but the latency shows no step from it to %s.",
                               cache->name, reported.text, cache[1].name);
    }

    for (size_t index = 0; index + 1 < steps->count; index++) {
        if (ks_series_rate(steps->items[index].series, KS_NANOSECONDS) < sqrt(inside * beyond)) {
            last_inside = steps->items[index].bytes;
            first_beyond = steps->items[index + 1].bytes;
        }
    }

    const double share = (double)last_inside / (double)cache->bytes;

    /* Where the sizes are far apart, the step may be anywhere between two of them. */
    return (share > 1 / FAR || first_beyond >= cache->bytes) && share < FAR
               ? NULL
               : ks_arena_format(arena, "%s is reported as %s, but the latency steps up after %s.",
                                 cache->name, reported.text, ks_format_bytes(last_inside).text);
}
