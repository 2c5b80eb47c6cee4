/* Holds the hosts of one file against each other, or its devices. */
#include <strings.h>

#include "core/analysis/compare/comparison.h"

struct candidate {
    const struct ks_series *series;
    const char *label;
    bool is_named; /* by --baseline */
};

/* One case, wherever it ran. */
struct group {
    struct candidate *candidates;
    size_t count;
};

struct host {
    const char *name;
    const struct group *last_group; /* the latest group in which the host has been seen */
};

struct cluster {
    struct ks_comparison *comparison;
    struct ks_arena *arena;
    bool is_by_device;
    const char *baseline;
    struct group **groups;
    size_t group_count;
    struct host **hosts; /* the hosts that ran the whole plan, not a shard; none for devices */
    size_t host_count;
    struct ks_map by_host;
};

/* ---- Groups -------------------------------------------------------------------------------- */

const char *ks_backend_of(struct ks_arena *arena, const struct ks_series *series)
{
    const char *backend = ks_terms_find(series->terms, "backend");
    const char *colon = backend != NULL ? strrchr(backend, ':') : NULL;

    if (colon != NULL && colon[1 + strspn(colon + 1, "0123456789")] == '\0') {
        return ks_arena_copy_span(arena, backend, (size_t)(colon - backend));
    }
    return backend != NULL ? backend : "?";
}

/* The series' identity, without the device index of its backend. */
static const char *identity_on_any_device(struct ks_arena *arena, const struct ks_series *series)
{
    return ks_lower(
        ks_arena_format(arena, "%s\n%s\n%s", series->experiment, ks_backend_of(arena, series),
                        ks_terms_text(arena, series->terms, (const char *[]){"backend"}, 1)));
}

static struct candidate candidate_of(const struct cluster *cluster, const struct ks_series *series)
{
    const char *name = series->on[cluster->is_by_device ? KS_ON_DEVICE : KS_ON_HOST];
    const char *label = series->place;

    if (cluster->is_by_device) {
        label = ks_arena_format(cluster->arena, "%s (%s:%s)", *name != '\0' ? name : "unnamed",
                                series->on[KS_ON_HOST],
                                ks_row_text(series->row, KS_COLUMN_DEVICE_INDEX));
    }
    return (struct candidate){series, label,
                              cluster->baseline != NULL &&
                                  (strcasecmp(cluster->baseline, name) == 0 ||
                                   strcasecmp(cluster->baseline, label) == 0)};
}

static void add_host(struct cluster *cluster, const struct ks_series *series)
{
    const char *name = series->on[KS_ON_HOST];
    const char *key = ks_lower(ks_arena_copy(cluster->arena, name));
    struct host *host = KS_MAP_ITEM(cluster->arena, &cluster->by_host, key, struct host);

    if (host->name == NULL) {
        host->name = name;
        if (*ks_row_text(series->row, KS_COLUMN_SHARD) == '\0') {
            *KS_APPEND(cluster->arena, cluster->hosts, cluster->host_count) = host;
        }
    }
}

static enum ks_status gather(struct cluster *cluster, const struct ks_series_set *set,
                             struct ks_message *error)
{
    struct ks_arena *arena = cluster->arena;
    struct ks_message labels = {""};
    struct ks_map by_identity = {0};
    struct ks_map seen = {0};
    bool has_baseline = cluster->baseline == NULL;

    for (size_t index = 0; index < set->count; index++) {
        const struct ks_series *series = set->series[index];
        const struct candidate candidate = candidate_of(cluster, series);
        const char *identity =
            cluster->is_by_device ? identity_on_any_device(arena, series) : series->identity;
        struct group *group =
            KS_FIND_OR_APPEND(arena, &by_identity, identity, cluster->groups, cluster->group_count);

        *KS_APPEND(arena, group->candidates, group->count) = candidate;
        has_baseline |= candidate.is_named;

        if (ks_map_add(arena, &seen, candidate.label)) {
            ks_append(labels.text, sizeof labels.text, "%s%s", index > 0 ? ", " : "",
                      candidate.label);
        }
        if (!cluster->is_by_device) {
            add_host(cluster, series);
        }
    }

    return has_baseline ? KS_OK
                        : ks_fail(error, "no row has the %s '%.100s'; there are: %.800s",
                                  cluster->comparison->key, cluster->baseline, labels.text);
}

/* ---- Pairs --------------------------------------------------------------------------------- */

static int by_median(const void *left, const void *right)
{
    const struct candidate *first = *(const struct candidate *const *)left;
    const struct candidate *second = *(const struct candidate *const *)right;

    if (first->series->median != second->series->median) {
        return first->series->median < second->series->median ? -1 : 1;
    }
    return strcmp(first->label, second->label);
}

/* Returns the median of the candidates that the baseline names, or of all candidates. With an even
 * number it takes the faster of the middle two, so that the slower of two hosts shows as slow. */
static const struct candidate *reference_of(const struct cluster *cluster,
                                            const struct group *group)
{
    const struct candidate **timed = KS_NEW(cluster->arena, const struct candidate *, group->count);
    const struct candidate *named = NULL;
    size_t count = 0;

    for (size_t index = 0; index < group->count; index++) {
        const struct candidate *candidate = &group->candidates[index];

        named = candidate->is_named ? candidate : named;
        if (candidate->series->count > 0 && (candidate->is_named || cluster->baseline == NULL)) {
            timed[count++] = candidate;
        }
    }
    qsort(timed, count, sizeof *timed, by_median);
    return count > 0 ? timed[(count - 1) / 2] : named;
}

/* A node whose device has gone has no rows for that device at all, so its pairs are added here. */
static void add_absent_hosts(struct cluster *cluster, const struct group *group,
                             const struct ks_series *reference, const char *label)
{
    size_t present = 0;

    for (size_t index = 0; index < group->count; index++) {
        char *name = ks_arena_copy(cluster->arena, group->candidates[index].series->on[KS_ON_HOST]);
        struct host *host = ks_map_get(&cluster->by_host, ks_lower(name));

        present += host->last_group != group;
        host->last_group = group;
        ks_arena_rewind(cluster->arena, name);
    }
    if (cluster->baseline == NULL && 2 * present <= cluster->host_count) {
        return;
    }
    for (size_t index = 0; index < cluster->host_count; index++) {
        if (cluster->hosts[index]->last_group != group) {
            ks_comparison_add(cluster->comparison, reference, label, NULL,
                              cluster->hosts[index]->name);
        }
    }
}

static void match_group(struct cluster *cluster, const struct group *group)
{
    const struct candidate *reference = reference_of(cluster, group);
    const char *median = cluster->is_by_device ? "the median device" : "the median host";

    if (reference == NULL || group->count == 1) {
        cluster->comparison->unpaired_count += group->count;
    }
    if (reference == NULL) {
        return;
    }

    const char *label = cluster->baseline != NULL ? reference->label : median;

    for (size_t index = 0; index < group->count && group->count > 1; index++) {
        const struct candidate *candidate = &group->candidates[index];

        if (candidate != reference || cluster->baseline == NULL) {
            ks_comparison_add(cluster->comparison, reference->series, label, candidate->series,
                              candidate->label);
        }
    }
    if (cluster->host_count > 0) {
        add_absent_hosts(cluster, group, reference->series, label);
    }
}

enum ks_status ks_match_machines(struct ks_comparison *comparison, const struct ks_series_set *set,
                                 const char *baseline, struct ks_message *error)
{
    const struct ks_table *table = set->series[0]->row->table;
    const enum ks_column column = ks_column_named(comparison->key);
    struct cluster cluster = {
        .comparison = comparison,
        .arena = comparison->arena,
        .is_by_device = column == KS_COLUMN_DEVICE,
        .baseline = baseline,
    };

    comparison->is_gate = true;
    KS_TRY(ks_table_require(table, column, error));
    KS_TRY(gather(&cluster, set, error));

    for (size_t index = 0; index < cluster.group_count; index++) {
        match_group(&cluster, cluster.groups[index]);
    }
    if (comparison->unpaired_count == set->count) {
        return ks_fail(error, "%s: nothing to compare: no case ran on %s %s%s", table->path,
                       baseline != NULL ? "both that" : "more than one", comparison->key,
                       baseline != NULL ? " and another" : "");
    }
    return KS_OK;
}
