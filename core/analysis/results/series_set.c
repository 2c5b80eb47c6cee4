/* Sorts the rows of result files into series. */
#include <math.h>
#include <strings.h>

#include "core/analysis/results/duplicates.h"
#include "core/analysis/results/series.h"

/* One copy of each text, which outlives the table. Equal texts have equal addresses. */
static const char *shared(struct ks_series_set *set, const char *text)
{
    return ks_map_key(ks_map_slot(set->arena, &set->texts, text));
}

static const struct ks_settings *read_settings(struct ks_series_set *set, const char *cell)
{
    struct ks_settings *settings =
        KS_MAP_ITEM(set->arena, &set->settings, cell, struct ks_settings);

    if (settings->measuring == NULL) {
        *settings = ks_settings_parse(set->arena, cell);
        settings->source = shared(set, settings->source);
    }
    return settings;
}

/* ---- Collecting ---------------------------------------------------------------------------- */

/* Until the set is finished, a series has an observation for each of its `row_count` rows, whatever
 * their outcomes, in the order of the files. */

static struct ks_series *new_series(struct ks_series_set *set, const struct ks_row *row,
                                    struct ks_series *first, const char *identity)
{
    struct ks_series *series = KS_NEW(set->arena, struct ks_series, 1);

    *series = (struct ks_series){
        .identity = identity,
        .on = {[KS_ON_HOST] = shared(set, ks_row_text(row, KS_COLUMN_HOST)), [KS_ON_DEVICE] = ""},
        .other_host = first != NULL ? first->other_host : NULL,
        .is_first_host = first == NULL,
        .outcome = KS_OUTCOME_SKIPPED,
        .bytes = NAN,
        .flops = NAN,
        .delays = NAN,
        .search_seconds = NAN,
    };
    if (first != NULL) {
        first->other_host = series;
    }
    *KS_APPEND(set->arena, set->series, set->count) = series;
    return series;
}

/* A row that names no device belongs with the first one of its host. */
static struct ks_series *series_of(struct ks_series_set *set, const struct ks_row *row,
                                   struct ks_arena *scratch)
{
    const char *host = ks_row_text(row, KS_COLUMN_HOST);
    const char *device = ks_row_text(row, KS_COLUMN_DEVICE);
    char *key = ks_identity(scratch, ks_row_text(row, KS_COLUMN_EXPERIMENT),
                            ks_row_text(row, KS_COLUMN_CASE));
    void **slot = ks_map_slot(set->arena, &set->by_identity, key);
    const char *identity = ks_map_key(slot);
    struct ks_series *first = *slot;

    if (first != NULL && strcasecmp(first->on[KS_ON_HOST], host) != 0) {
        slot = ks_map_slot(set->arena, &set->by_host, ks_identity(scratch, identity, host));
    }

    struct ks_series *neighbour = *slot;
    const bool is_other_device = neighbour != NULL && *neighbour->on[KS_ON_DEVICE] != '\0' &&
                                 *device != '\0' &&
                                 strcasecmp(neighbour->on[KS_ON_DEVICE], device) != 0;

    if (is_other_device) {
        slot = ks_map_slot(set->arena, &set->by_host,
                           ks_identity(scratch, ks_identity(scratch, identity, host), device));
    }

    struct ks_series *series = *slot =
        *slot != NULL ? *slot : new_series(set, row, first, identity);

    if (is_other_device) {
        series->shares_index = neighbour->shares_index = true;
    }
    if (*series->on[KS_ON_DEVICE] == '\0') {
        series->on[KS_ON_DEVICE] = shared(set, device);
    }
    ks_arena_rewind(scratch, key);
    return series;
}

/* Says why an `ok` row's observation lacks its round, its time or the rate of copy. Only the last
 * may be empty. */
static enum ks_status explain_gap(const struct ks_row *row, struct ks_message *error)
{
    uint32_t round = 0;
    double value = 0;

    KS_TRY(ks_row_round(row, &round, error));
    KS_TRY(ks_row_number(row, KS_COLUMN_MEDIAN_US, &value, error));
    if (!(value > 0)) {
        return ks_row_fail(row, KS_COLUMN_MEDIAN_US, "is no time above 0, but the status is ok",
                           error);
    }
    return ks_row_number(row, KS_COLUMN_COPY_GB_PER_S, &value, error);
}

/* Most rows repeat the settings of the row above, and then share its cell. */
static enum ks_status add_row(struct ks_series_set *set, const struct ks_row *row,
                              struct ks_observation *above, struct ks_arena *scratch,
                              struct ks_message *error)
{
    struct ks_series *series = series_of(set, row, scratch);
    struct ks_observation seen = ks_observe(row);
    struct ks_label spelling;
    const char *cell = ks_row_text(row, KS_COLUMN_SETTINGS);
    const bool is_as_above =
        above->row != NULL && ks_row_text(above->row, KS_COLUMN_SETTINGS) == cell;
    const bool is_whole =
        seen.round > 0 && seen.microseconds > 0 && !isnan(seen.figures[KS_FIGURE_COPY_GB_PER_S]);

    seen.row = row;
    seen.settings = is_as_above ? above->settings : read_settings(set, cell);
    seen.started = ks_arena_copy(set->arena, ks_row_started(row, &spelling));
    *KS_APPEND(set->arena, series->observations, series->row_count) = *above = seen;
    return row->outcome != KS_OUTCOME_OK || is_whole ? KS_OK : explain_gap(row, error);
}

enum ks_status ks_series_collect(struct ks_series_set *set, const struct ks_table *table,
                                 struct ks_message *error)
{
    struct ks_arena scratch;
    struct ks_observation above = {0};
    enum ks_status status = KS_OK;

    KS_TRY(ks_table_require(table, KS_COLUMN_MEDIAN_US, error));

    ks_arena_init(&scratch);
    for (size_t index = 0; index < table->row_count && status == KS_OK; index++) {
        status = add_row(set, &table->rows[index], &above, &scratch, error);
    }
    ks_arena_free(&scratch);
    return status;
}

/* ---- Which rows count ---------------------------------------------------------------------- */

static void drop_duplicates(struct ks_series *series, struct ks_arena *scratch)
{
    const struct ks_row **rows = KS_NEW(scratch, const struct ks_row *, series->row_count);
    size_t kept = 0;

    for (size_t index = 0; index < series->row_count; index++) {
        rows[index] = series->observations[index].row;
    }
    ks_drop_duplicates(rows, series->row_count);
    for (size_t index = 0; index < series->row_count; index++) {
        if (rows[index] != NULL) {
            series->observations[kept++] = series->observations[index];
        }
    }
    series->row_count = kept;
}

/* The row that started last. If rows started at the same time, or a date cannot be read, it is the
 * one that was given last. */
static struct ks_observation find_latest(struct ks_series *series)
{
    const struct ks_observation *latest = series->observations;

    for (size_t index = 0; index < series->row_count; index++) {
        const struct ks_observation *other = &series->observations[index];

        series->is_undated |= !ks_is_instant(other->started);
        latest =
            series->is_undated || strcmp(other->started, latest->started) >= 0 ? other : latest;
    }
    return *latest;
}

static const char *build_of(const struct ks_observation *observation)
{
    return ks_row_text(observation->row, KS_COLUMN_BACKEND_BUILD);
}

static bool has_several_builds(const struct ks_series *series, const char *source)
{
    const char *known = "";

    for (size_t index = 0; index < series->row_count; index++) {
        const char *build = build_of(&series->observations[index]);

        if (series->observations[index].settings->source == source && *build != '\0') {
            if (*known != '\0' && strcasecmp(known, build) != 0) {
                return true;
            }
            known = build;
        }
    }
    return false;
}

/* Rows that name no build, as an earlier release wrote them, count with the only known one. */
static void keep_latest_version(struct ks_series *series)
{
    const struct ks_observation latest = find_latest(series);
    const bool is_any_build = !has_several_builds(series, latest.settings->source);
    size_t kept = 0;

    for (size_t index = 0; index < series->row_count; index++) {
        const struct ks_observation *other = &series->observations[index];

        if (other->settings->source != latest.settings->source) {
            series->has_other_source = true;
        } else if (is_any_build || strcasecmp(build_of(other), build_of(&latest)) == 0) {
            series->observations[kept++] = *other;
        }
    }
    series->superseded_count = series->row_count - kept;
    series->row_count = kept;
}

/* ---- What those rows say ------------------------------------------------------------------- */

/* What a series takes from its first row that counts. */
static void describe(struct ks_series_set *set, struct ks_series *series,
                     const struct ks_observation *observation)
{
    const struct ks_row *row = observation->row;
    const char *case_text = ks_row_text(row, KS_COLUMN_CASE);

    series->experiment = shared(set, ks_row_text(row, KS_COLUMN_EXPERIMENT));
    series->case_text = series->identity + strlen(series->experiment) + 1;
    if (strcmp(series->case_text, case_text) != 0) {
        series->case_text = ks_arena_copy(set->arena, case_text);
    }
    series->terms = ks_terms_parse(set->arena, case_text);
    series->on[KS_ON_TOOLCHAIN] = shared(set, ks_row_text(row, KS_COLUMN_TOOLCHAIN));
    series->on[KS_ON_MACHINE] = shared(set, ks_row_text(row, KS_COLUMN_MACHINE));
    series->on[KS_ON_SETTINGS] = observation->settings->measuring;
    series->source = observation->settings->source;
    series->best_of = series->build = "";
    series->reason = shared(set, ks_row_text(row, KS_COLUMN_MESSAGE));
    series->row = row;
}

/* Settings that differ between two shards are not noted here, since two shards with one case get a
 * warning of their own. */
static void take_settings(struct ks_series *series, const struct ks_observation *observation)
{
    const char *settings = observation->settings->measuring;
    const bool are_shards = *ks_row_text(series->row, KS_COLUMN_SHARD) != '\0' &&
                            *ks_row_text(observation->row, KS_COLUMN_SHARD) != '\0';

    if (*series->on[KS_ON_SETTINGS] == '\0') {
        series->on[KS_ON_SETTINGS] = settings;
    } else if (*settings != '\0' && !are_shards &&
               strcasecmp(series->on[KS_ON_SETTINGS], settings) != 0) {
        series->other_settings = settings;
    }
}

static void take_row(struct ks_series_set *set, struct ks_series *series,
                     const struct ks_observation *observation)
{
    const struct ks_row *row = observation->row;
    const bool has_failed = series->outcome > KS_OUTCOME_SKIPPED;

    take_settings(series, observation);
    if (*observation->settings->best_of != '\0') {
        series->best_of = observation->settings->best_of;
    }
    if (*series->build == '\0') {
        series->build = shared(set, build_of(observation));
    }
    series->search_seconds = fmin(series->search_seconds, observation->figures[KS_FIGURE_SEARCH_S]);
    if (row->outcome != KS_OUTCOME_SKIPPED && !has_failed) {
        series->outcome = row->outcome;
        series->reason =
            row->outcome == KS_OUTCOME_OK ? "" : shared(set, ks_row_text(row, KS_COLUMN_MESSAGE));
    }
    if (row->outcome != KS_OUTCOME_OK) {
        return;
    }
    if (series->count == 0) {
        series->row = row;
        ks_series_read_work(series, observation);
    }
    series->is_self_verified |= strcasecmp(ks_row_text(row, KS_COLUMN_VERIFIED), "self") == 0;
    series->observations[series->count++] = *observation;
}

static const char *distinct_tags(struct ks_series_set *set, const struct ks_series *series,
                                 struct ks_arena *scratch)
{
    struct ks_map seen = {0};
    size_t room = 1;

    for (size_t index = 0; index < series->row_count; index++) {
        room += strlen(ks_row_text(series->observations[index].row, KS_COLUMN_TAGS)) + 1;
    }

    char *tags = KS_NEW(scratch, char, room);
    char *end = tags;

    for (size_t index = 0; index < series->row_count; index++) {
        const char *rest = ks_row_text(series->observations[index].row, KS_COLUMN_TAGS);

        while (*rest != '\0') {
            const size_t length = ks_tag_length(rest);
            void **slot = ks_map_slot(scratch, &seen, ks_arena_copy_span(scratch, rest, length));

            if (*slot == NULL) {
                *slot = end = mempcpy(end > tags ? stpcpy(end, " ") : end, rest, length);
            }
            rest += length + (rest[length] == ' ');
        }
    }
    return shared(set, tags);
}

static int order_of(double first, double second)
{
    return (first > second) - (first < second);
}

/* Where files were merged, a round holds several runs. Their start keeps each run's rows paired. */
static int by_round(const void *left, const void *right)
{
    const struct ks_observation *first = left;
    const struct ks_observation *second = right;
    int order = order_of(first->round, second->round);

    order = order != 0 ? order : strcmp(first->started, second->started);
    return order != 0 ? order : order_of(first->microseconds, second->microseconds);
}

static void finish_series(struct ks_series_set *set, struct ks_series *series,
                          struct ks_arena *scratch)
{
    char *start = KS_NEW(scratch, char, 1);

    if (series->row_count > 1) {
        drop_duplicates(series, scratch);
        keep_latest_version(series);
    }
    describe(set, series, series->observations);
    series->tags = distinct_tags(set, series, scratch);
    for (size_t index = 0; index < series->row_count; index++) {
        take_row(set, series, &series->observations[index]);
    }
    qsort(series->observations, series->count, sizeof *series->observations, by_round);
    ks_series_sum_up(series);
    ks_arena_rewind(scratch, start);
}

/* ---- Places -------------------------------------------------------------------------------- */

/* The devices that have been seen under one host, backend and device index. */
struct address {
    const char *device;
    bool has_several;
};

static struct address *address_of(struct ks_arena *arena, struct ks_map *addresses,
                                  const struct ks_series *series)
{
    char *key = ks_lower(ks_arena_format(arena, "%s\n%s\n%s", series->on[KS_ON_HOST],
                                         ks_series_value(series, "backend"),
                                         ks_row_text(series->row, KS_COLUMN_DEVICE_INDEX)));

    return KS_MAP_ITEM(arena, addresses, key, struct address);
}

static void name_places(struct ks_series_set *set, struct ks_arena *scratch)
{
    struct address **addresses = KS_NEW(scratch, struct address *, set->count);
    struct ks_map by_name = {0};

    for (size_t index = 0; index < set->count; index++) {
        const char *device = set->series[index]->on[KS_ON_DEVICE];
        struct address *address = addresses[index] =
            address_of(scratch, &by_name, set->series[index]);

        if (*device != '\0') {
            address->has_several |=
                set->series[index]->shares_index ||
                (address->device != NULL && strcasecmp(address->device, device) != 0);
            address->device = device;
        }
    }
    for (size_t index = 0; index < set->count; index++) {
        struct ks_series *series = set->series[index];

        series->place = series->on[KS_ON_HOST];
        series->shares_index = addresses[index]->has_several && *series->on[KS_ON_DEVICE] != '\0';
        if (series->shares_index) {
            series->place =
                ks_arena_format(set->arena, "%s (%s)", series->place, series->on[KS_ON_DEVICE]);
        }
        if (!series->is_first_host) {
            *ks_map_slot(set->arena, &set->by_place,
                         ks_identity(scratch, series->identity, series->place)) = series;
        }
    }
}

void ks_series_finish(struct ks_series_set *set)
{
    struct ks_arena scratch;

    ks_arena_init(&scratch);
    for (size_t index = 0; index < set->count; index++) {
        finish_series(set, set->series[index], &scratch);
    }
    name_places(set, &scratch);
    ks_arena_free(&scratch);
}

const struct ks_series *ks_series_find(const struct ks_series_set *set, const char *identity,
                                       const char *place)
{
    const struct ks_series *series = ks_map_get(&set->by_identity, identity);

    if (series == NULL || strcasecmp(series->place, place) == 0) {
        return series;
    }

    char *key = ks_identity(set->arena, identity, place);

    series = ks_map_get(&set->by_place, key);
    ks_arena_rewind(set->arena, key);
    return series;
}
