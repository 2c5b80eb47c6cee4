/* Pairs series that have the same identity: across two files, or across the hosts of one. */
#include <strings.h>

#include "core/compare/comparison.h"

static const char *host_of(const struct ks_series *series)
{
    return series->on[KS_ON_HOST];
}

/* ---- Two files ----------------------------------------------------------------------------- */

struct files {
    struct ks_comparison *comparison;
    const struct ks_series_set *before;
    const struct ks_series_set *after;
    const char *before_path;
    const char *after_path;
};

/* The first series from `series` on whose host `others` lack. */
static const struct ks_series *next_stranger(const struct ks_series *series,
                                             const struct ks_series_set *others)
{
    while (series != NULL && ks_series_find(others, series->identity, host_of(series)) != NULL) {
        series = series->other_host;
    }
    return series;
}

/* A host is held against itself. Those that only one file has are then paired off, since a
 * scheduler gives a job whichever node is free. */
static void match_case(const struct files *files, const struct ks_series *before,
                       const struct ks_series *after)
{
    if (before != NULL && after != NULL && before->other_host == NULL &&
        after->other_host == NULL) {
        ks_comparison_add(files->comparison, before, files->before_path, after, files->after_path);
        return;
    }

    for (const struct ks_series *series = before; series != NULL; series = series->other_host) {
        const struct ks_series *same =
            ks_series_find(files->after, before->identity, host_of(series));

        if (same != NULL) {
            ks_comparison_add(files->comparison, series, files->before_path, same,
                              files->after_path);
        }
    }

    before = next_stranger(before, files->after);
    after = next_stranger(after, files->before);
    while (before != NULL || after != NULL) {
        ks_comparison_add(files->comparison, before, files->before_path, after, files->after_path);
        before = before != NULL ? next_stranger(before->other_host, files->after) : NULL;
        after = after != NULL ? next_stranger(after->other_host, files->before) : NULL;
    }
}

enum ks_status ks_match_files(struct ks_comparison *comparison, const struct ks_series_set *before,
                              const char *before_path, const struct ks_series_set *after,
                              const char *after_path, struct ks_message *error)
{
    const struct files files = {comparison, before, after, before_path, after_path};
    size_t common = 0;

    comparison->is_gate = true;
    for (size_t index = 0; index < before->count; index++) {
        const struct ks_series *series = before->series[index];

        if (series->is_first_host) {
            const struct ks_series *partner = ks_map_get(&after->by_identity, series->identity);

            match_case(&files, series, partner);
            common += partner != NULL;
        }
    }
    for (size_t index = 0; index < after->count; index++) {
        const struct ks_series *series = after->series[index];

        if (series->is_first_host && ks_map_get(&before->by_identity, series->identity) == NULL) {
            match_case(&files, NULL, series);
        }
    }

    if (common == 0) {
        return ks_fail(error,
                       "%s and %s have no case in common. The first begins with [%s] %s, and the "
                       "second with [%s] %s",
                       before_path, after_path, before->series[0]->experiment,
                       before->series[0]->case_text, after->series[0]->experiment,
                       after->series[0]->case_text);
    }
    return KS_OK;
}

/* ---- Hosts --------------------------------------------------------------------------------- */

struct cluster {
    struct ks_comparison *comparison;
    const struct ks_series_set *set;
    const char *baseline;
    const char **hosts; /* those that ran the whole plan, not a shard */
    size_t host_count;
    const struct ks_series **timed; /* room for one case's series */
};

static int by_median(const void *left, const void *right)
{
    const struct ks_series *first = *(const struct ks_series *const *)left;
    const struct ks_series *second = *(const struct ks_series *const *)right;

    if (first->median != second->median) {
        return first->median < second->median ? -1 : 1;
    }
    return strcmp(host_of(first), host_of(second));
}

/* Of an even number of hosts, the faster of the middle two, so that of two the slow one shows. */
static const struct ks_series *median_host(const struct cluster *cluster,
                                           const struct ks_series *series)
{
    size_t count = 0;

    for (; series != NULL; series = series->other_host) {
        if (series->count > 0) {
            cluster->timed[count++] = series;
        }
    }
    qsort(cluster->timed, count, sizeof *cluster->timed, by_median);
    return count > 0 ? cluster->timed[(count - 1) / 2] : NULL;
}

static void match_hosts_of_case(const struct cluster *cluster, const struct ks_series *first)
{
    const struct ks_series *reference =
        cluster->baseline != NULL ? ks_series_find(cluster->set, first->identity, cluster->baseline)
                                  : median_host(cluster, first);
    const char *label = cluster->baseline != NULL ? cluster->baseline : "the median host";
    size_t count = 0;

    for (const struct ks_series *series = first; series != NULL; series = series->other_host) {
        if (reference == NULL || first->other_host == NULL) {
            cluster->comparison->unpaired_count++;
        } else if (series != reference || cluster->baseline == NULL) {
            ks_comparison_add(cluster->comparison, reference, label, series, host_of(series));
        }
        count++;
    }

    /* A node whose device has gone has no rows for it at all. */
    if (reference == NULL || (cluster->baseline == NULL && 2 * count <= cluster->host_count)) {
        return;
    }
    for (size_t index = 0; index < cluster->host_count; index++) {
        if (ks_series_find(cluster->set, first->identity, cluster->hosts[index]) == NULL) {
            ks_comparison_add(cluster->comparison, reference, label, NULL, cluster->hosts[index]);
        }
    }
}

static enum ks_status list_hosts(struct cluster *cluster, struct ks_message *error)
{
    struct ks_arena *arena = cluster->comparison->arena;
    struct ks_message names = {""};
    struct ks_map seen = {0};
    bool has_baseline = cluster->baseline == NULL;

    for (size_t index = 0; index < cluster->set->count; index++) {
        struct ks_series *series = cluster->set->series[index];
        void **slot = ks_map_slot(arena, &seen, host_of(series));

        if (*slot != NULL) {
            continue;
        }
        *slot = series;
        ks_append(names.text, sizeof names.text, "%s%s", index > 0 ? ", " : "", host_of(series));
        has_baseline = has_baseline || strcasecmp(host_of(series), cluster->baseline) == 0;
        if (*ks_row_text(series->row, KS_COLUMN_SHARD) == '\0') {
            *KS_APPEND(arena, cluster->hosts, cluster->host_count) = host_of(series);
        }
    }

    if (!has_baseline) {
        return ks_fail(error, "no row has the host '%.100s'; there are: %.800s", cluster->baseline,
                       names.text);
    }
    cluster->timed = KS_NEW(arena, const struct ks_series *, seen.count);
    return KS_OK;
}

enum ks_status ks_match_hosts(struct ks_comparison *comparison, const struct ks_series_set *set,
                              const char *baseline, struct ks_message *error)
{
    struct cluster cluster = {.comparison = comparison, .set = set, .baseline = baseline};
    const struct ks_table *table = set->series[0]->row->table;

    comparison->key = ks_columns[KS_COLUMN_HOST].name;
    comparison->is_gate = true;
    KS_TRY(ks_table_require(table, KS_COLUMN_HOST, error));
    KS_TRY(list_hosts(&cluster, error));

    for (size_t index = 0; index < set->count; index++) {
        if (set->series[index]->is_first_host) {
            match_hosts_of_case(&cluster, set->series[index]);
        }
    }
    if (comparison->unpaired_count == set->count) {
        return ks_fail(error, "%s: nothing to compare: no case ran on %s", table->path,
                       baseline != NULL ? "both that host and another" : "more than one host");
    }
    return KS_OK;
}
