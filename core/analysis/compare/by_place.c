/* Holds the hosts of one file against each other, or its devices. */
#include <strings.h>

#include "core/analysis/compare/comparison.h"

struct entrant {
    const struct ks_series *series;
    const char *label;
    bool is_named; /* by --baseline */
};

/* One case, wherever it ran. */
struct race {
    struct entrant *entrants;
    size_t count;
};

struct host {
    const char *name;
    const struct race *last_race; /* the latest race in which the host has been seen */
};

struct cluster {
    struct ks_comparison *comparison;
    struct ks_arena *arena;
    bool is_by_device;
    const char *baseline;
    struct race **races;
    size_t race_count;
    struct host **hosts; /* the hosts that ran the whole plan, not a shard; none for devices */
    size_t host_count;
    struct ks_map by_host;
};

/* ---- Races --------------------------------------------------------------------------------- */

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

static struct entrant entrant_of(const struct cluster *cluster, const struct ks_series *series)
{
    const char *name = series->on[cluster->is_by_device ? KS_ON_DEVICE : KS_ON_HOST];
    const char *label = series->place;

    if (cluster->is_by_device) {
        label = ks_arena_format(cluster->arena, "%s (%s:%s)", *name != '\0' ? name : "unnamed",
                                series->on[KS_ON_HOST],
                                ks_row_text(series->row, KS_COLUMN_DEVICE_INDEX));
    }
    return (struct entrant){series, label,
                            cluster->baseline != NULL &&
                                (strcasecmp(cluster->baseline, name) == 0 ||
                                 strcasecmp(cluster->baseline, label) == 0)};
}

static void enrol_host(struct cluster *cluster, const struct ks_series *series)
{
    const char *name = series->on[KS_ON_HOST];
    void **slot = ks_map_slot(cluster->arena, &cluster->by_host,
                              ks_lower(ks_arena_copy(cluster->arena, name)));

    if (*slot == NULL) {
        struct host *host = *slot = KS_NEW(cluster->arena, struct host, 1);

        host->name = name;
        if (*ks_row_text(series->row, KS_COLUMN_SHARD) == '\0') {
            *KS_APPEND(cluster->arena, cluster->hosts, cluster->host_count) = host;
        }
    }
}

static enum ks_status enrol(struct cluster *cluster, const struct ks_series_set *set,
                            struct ks_message *error)
{
    struct ks_arena *arena = cluster->arena;
    struct ks_message labels = {""};
    struct ks_map by_identity = {0};
    struct ks_map seen = {0};
    bool has_baseline = cluster->baseline == NULL;

    for (size_t index = 0; index < set->count; index++) {
        const struct ks_series *series = set->series[index];
        const struct entrant entrant = entrant_of(cluster, series);
        void **slot = ks_map_slot(arena, &by_identity,
                                  cluster->is_by_device ? identity_on_any_device(arena, series)
                                                        : series->identity);
        struct race *race = *slot;

        if (race == NULL) {
            *slot = race = KS_NEW(arena, struct race, 1);
            *KS_APPEND(arena, cluster->races, cluster->race_count) = race;
        }
        *KS_APPEND(arena, race->entrants, race->count) = entrant;
        has_baseline |= entrant.is_named;

        slot = ks_map_slot(arena, &seen, entrant.label);
        if (*slot == NULL) {
            *slot = race;
            ks_append(labels.text, sizeof labels.text, "%s%s", index > 0 ? ", " : "",
                      entrant.label);
        }
        if (!cluster->is_by_device) {
            enrol_host(cluster, series);
        }
    }

    return has_baseline ? KS_OK
                        : ks_fail(error, "no row has the %s '%.100s'; there are: %.800s",
                                  cluster->comparison->key, cluster->baseline, labels.text);
}

/* ---- Pairs --------------------------------------------------------------------------------- */

static int by_median(const void *left, const void *right)
{
    const struct entrant *first = *(const struct entrant *const *)left;
    const struct entrant *second = *(const struct entrant *const *)right;

    if (first->series->median != second->series->median) {
        return first->series->median < second->series->median ? -1 : 1;
    }
    return strcmp(first->label, second->label);
}

/* Returns the median of the entrants that the baseline names, or of all entrants. With an even
 * number it takes the faster of the middle two, so that the slower of two hosts shows as slow. */
static const struct entrant *reference_of(const struct cluster *cluster, const struct race *race)
{
    const struct entrant **timed = KS_NEW(cluster->arena, const struct entrant *, race->count);
    const struct entrant *named = NULL;
    size_t count = 0;

    for (size_t index = 0; index < race->count; index++) {
        const struct entrant *entrant = &race->entrants[index];

        named = entrant->is_named ? entrant : named;
        if (entrant->series->count > 0 && (entrant->is_named || cluster->baseline == NULL)) {
            timed[count++] = entrant;
        }
    }
    qsort(timed, count, sizeof *timed, by_median);
    return count > 0 ? timed[(count - 1) / 2] : named;
}

/* A node whose device has gone has no rows for that device at all, so its pairs are added here. */
static void add_absent_hosts(struct cluster *cluster, const struct race *race,
                             const struct ks_series *reference, const char *label)
{
    size_t present = 0;

    for (size_t index = 0; index < race->count; index++) {
        char *name = ks_arena_copy(cluster->arena, race->entrants[index].series->on[KS_ON_HOST]);
        struct host *host = ks_map_get(&cluster->by_host, ks_lower(name));

        present += host->last_race != race;
        host->last_race = race;
        ks_arena_rewind(cluster->arena, name);
    }
    if (cluster->baseline == NULL && 2 * present <= cluster->host_count) {
        return;
    }
    for (size_t index = 0; index < cluster->host_count; index++) {
        if (cluster->hosts[index]->last_race != race) {
            ks_comparison_add(cluster->comparison, reference, label, NULL,
                              cluster->hosts[index]->name);
        }
    }
}

static void match_race(struct cluster *cluster, const struct race *race)
{
    const struct entrant *reference = reference_of(cluster, race);
    const char *median = cluster->is_by_device ? "the median device" : "the median host";

    if (reference == NULL || race->count == 1) {
        cluster->comparison->unpaired_count += race->count;
    }
    if (reference == NULL) {
        return;
    }

    const char *label = cluster->baseline != NULL ? reference->label : median;

    for (size_t index = 0; index < race->count && race->count > 1; index++) {
        const struct entrant *entrant = &race->entrants[index];

        if (entrant != reference || cluster->baseline == NULL) {
            ks_comparison_add(cluster->comparison, reference->series, label, entrant->series,
                              entrant->label);
        }
    }
    if (cluster->host_count > 0) {
        add_absent_hosts(cluster, race, reference->series, label);
    }
}

static enum ks_status match_places(struct ks_comparison *comparison,
                                   const struct ks_series_set *set, enum ks_column column,
                                   const char *baseline, struct ks_message *error)
{
    const struct ks_table *table = set->series[0]->row->table;
    struct cluster cluster = {
        .comparison = comparison,
        .arena = comparison->arena,
        .is_by_device = column == KS_COLUMN_DEVICE,
        .baseline = baseline,
    };

    comparison->key = ks_columns[column].name;
    comparison->is_gate = true;
    KS_TRY(ks_table_require(table, column, error));
    KS_TRY(enrol(&cluster, set, error));

    for (size_t index = 0; index < cluster.race_count; index++) {
        match_race(&cluster, cluster.races[index]);
    }
    if (comparison->unpaired_count == set->count) {
        return ks_fail(error, "%s: nothing to compare: no case ran on %s %s%s", table->path,
                       baseline != NULL ? "both that" : "more than one", comparison->key,
                       baseline != NULL ? " and another" : "");
    }
    return KS_OK;
}

enum ks_status ks_match_hosts(struct ks_comparison *comparison, const struct ks_series_set *set,
                              const char *baseline, struct ks_message *error)
{
    return match_places(comparison, set, KS_COLUMN_HOST, baseline, error);
}

enum ks_status ks_match_devices(struct ks_comparison *comparison, const struct ks_series_set *set,
                                const char *baseline, struct ks_message *error)
{
    return match_places(comparison, set, KS_COLUMN_DEVICE, baseline, error);
}
