/* Holds the hosts of one file against each other, or its devices. */
#include <strings.h>

#include "core/analysis/compare/comparison.h"

struct member {
    const struct ks_series *series;
    const char *label;
    struct host *host; /* NULL when devices are compared */
    bool is_named;     /* by --baseline */
};

/* One case, wherever it ran. */
struct group {
    struct member *members;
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

    if (colon != NULL && colon[1 + strspn(colon + 1, KS_DIGITS)] == '\0') {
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

static struct member member_of(struct cluster *cluster, const struct ks_series *series)
{
    struct ks_arena *arena = cluster->arena;
    const char *name = series->on[cluster->is_by_device ? KS_ON_DEVICE : KS_ON_HOST];
    struct member member = {series, .label = series->place};

    if (cluster->is_by_device) {
        member.label = ks_arena_format(arena, "%s (%s:%s)", *name != '\0' ? name : "unnamed",
                                       series->on[KS_ON_HOST],
                                       ks_row_text(series->row, KS_COLUMN_DEVICE_INDEX));
    } else {
        member.host =
            KS_MAP_ITEM(arena, &cluster->by_host, ks_lower_copy(arena, name), struct host);
    }
    if (member.host != NULL && member.host->name == NULL) {
        member.host->name = name;
        if (*ks_row_text(series->row, KS_COLUMN_SHARD) == '\0') {
            *KS_APPEND(arena, cluster->hosts, cluster->host_count) = member.host;
        }
    }
    member.is_named =
        cluster->baseline != NULL && (strcasecmp(cluster->baseline, name) == 0 ||
                                      strcasecmp(cluster->baseline, member.label) == 0);
    return member;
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
        const struct member member = member_of(cluster, series);
        const char *identity =
            cluster->is_by_device ? identity_on_any_device(arena, series) : series->identity;
        struct group *group =
            KS_FIND_OR_APPEND(arena, &by_identity, identity, cluster->groups, cluster->group_count);

        *KS_APPEND(arena, group->members, group->count) = member;
        has_baseline |= member.is_named;

        if (ks_map_add(arena, &seen, member.label)) {
            ks_append(labels.text, sizeof labels.text, "%s%s", index > 0 ? ", " : "", member.label);
        }
    }

    return has_baseline ? KS_OK
                        : ks_fail(error, "no row has the %s '%.100s'; there are: %.800s",
                                  cluster->comparison->key, cluster->baseline, labels.text);
}

/* ---- Pairs --------------------------------------------------------------------------------- */

static int by_median(const void *left, const void *right)
{
    const struct member *first = *(const struct member *const *)left;
    const struct member *second = *(const struct member *const *)right;

    if (first->series->median != second->series->median) {
        return first->series->median < second->series->median ? -1 : 1;
    }
    return strcmp(first->label, second->label);
}

/* Returns the median of the members that the baseline names, or of all members. With an even
 * number it takes the faster of the middle two, so that the slower of two hosts shows as slow. */
static const struct member *reference_of(const struct cluster *cluster, const struct group *group)
{
    const struct member **timed = KS_NEW(cluster->arena, const struct member *, group->count);
    const struct member *named = NULL;
    size_t count = 0;

    for (size_t index = 0; index < group->count; index++) {
        const struct member *member = &group->members[index];

        named = member->is_named ? member : named;
        if (member->series->count > 0 && (member->is_named || cluster->baseline == NULL)) {
            timed[count++] = member;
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
        present += group->members[index].host->last_group != group;
        group->members[index].host->last_group = group;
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
    const struct member *reference = reference_of(cluster, group);
    const char *median = cluster->is_by_device ? "the median device" : "the median host";

    if (reference == NULL || group->count == 1) {
        cluster->comparison->unpaired_count += group->count;
    }
    if (reference == NULL) {
        return;
    }

    const char *label = cluster->baseline != NULL ? reference->label : median;

    for (size_t index = 0; index < group->count && group->count > 1; index++) {
        const struct member *member = &group->members[index];

        if (member != reference || cluster->baseline == NULL) {
            ks_comparison_add(cluster->comparison, reference->series, label, member->series,
                              member->label);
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
