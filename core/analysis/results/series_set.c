/* Sorts the rows of result files into series. */
#include <math.h>
#include <strings.h>

#include "core/analysis/results/series.h"
#include "core/analysis/results/tags.h"

/* One copy of each text, which outlives the table. Equal texts have equal addresses. */
static const char *shared(struct ks_series_set *set, const char *text)
{
    return ks_map_key(ks_map_slot(set->arena, &set->texts, text));
}

/* Most rows repeat the settings of the row above, and then share its cell. */
static const struct ks_settings *settings_of(struct ks_series_set *set, const struct ks_row *row)
{
    const char *cell = ks_row_text(row, KS_COLUMN_SETTINGS);

    if (cell != set->last_cell) {
        set->last_cell = cell;
        set->last_settings = KS_MAP_ITEM(set->arena, &set->settings, cell, struct ks_settings);
    }
    if (set->last_settings->measuring == NULL) {
        *set->last_settings = ks_settings_parse(set->arena, cell);
        set->last_settings->measuring = shared(set, set->last_settings->measuring);
        set->last_settings->source = shared(set, set->last_settings->source);
    }
    return set->last_settings;
}

/* ---- Collecting ---------------------------------------------------------------------------- */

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

/* An `ok` row must have its round and its time. Its rate of copy may be empty, but not damaged. */
static enum ks_status check_row(const struct ks_row *row, struct ks_message *error)
{
    struct ks_label digits;
    uint32_t round = 0;
    double time = 0;

    KS_TRY(ks_row_round(row, &round, error));
    KS_TRY(ks_row_number(row, KS_COLUMN_MEDIAN_US, &time, error));
    if (!(time > 0)) {
        return ks_row_fail(row, KS_COLUMN_MEDIAN_US, "is no time above 0, but the status is ok",
                           error);
    }
    return ks_row_digits(row, KS_COLUMN_COPY_GB_PER_S, &digits, error);
}

enum ks_status ks_series_collect(struct ks_series_set *set, const struct ks_table *table,
                                 struct ks_message *error)
{
    struct ks_arena scratch;
    enum ks_status status = KS_OK;

    KS_TRY(ks_table_require(table, KS_COLUMN_MEDIAN_US, error));

    ks_arena_init(&scratch);
    for (size_t index = 0; index < table->row_count && status == KS_OK; index++) {
        const struct ks_row *row = &table->rows[index];
        struct ks_series *series = series_of(set, row, &scratch);

        *KS_APPEND(set->arena, series->rows, series->row_count) = row;
        status = row->outcome == KS_OUTCOME_OK ? check_row(row, error) : KS_OK;
    }
    ks_arena_free(&scratch);
    return status;
}

/* ---- Which rows count ---------------------------------------------------------------------- */

/* The row that started last. If rows started at the same time, or a date cannot be read, it is the
 * one that was given last. */
static const struct ks_row *find_latest(struct ks_series *series)
{
    const struct ks_row *latest = series->rows[0];
    struct ks_label spellings[2];

    for (size_t index = 0; index < series->row_count; index++) {
        const char *started = ks_row_started(series->rows[index], &spellings[0]);

        series->is_undated |= !ks_is_instant(started);
        if (series->is_undated || strcmp(started, ks_row_started(latest, &spellings[1])) >= 0) {
            latest = series->rows[index];
        }
    }
    return latest;
}

static const char *build_of(const struct ks_row *row)
{
    return ks_row_text(row, KS_COLUMN_BACKEND_BUILD);
}

/* Rows that name no build, as an earlier release wrote them, count with the only known one. */
static void keep_latest_version(struct ks_series_set *set, struct ks_series *series)
{
    const struct ks_row *latest = find_latest(series);
    const char *source = settings_of(set, latest)->source;
    const char *known = "";
    bool has_several_builds = false;
    size_t kept = 0;

    for (size_t index = 0; index < series->row_count; index++) {
        const char *build = build_of(series->rows[index]);

        if (settings_of(set, series->rows[index])->source == source && *build != '\0') {
            has_several_builds |= *known != '\0' && strcasecmp(known, build) != 0;
            known = build;
        }
    }
    for (size_t index = 0; index < series->row_count; index++) {
        const struct ks_row *row = series->rows[index];

        if (settings_of(set, row)->source != source) {
            series->has_other_source = true;
        } else if (!has_several_builds || strcasecmp(build_of(row), build_of(latest)) == 0) {
            series->rows[kept++] = row;
        }
    }
    series->superseded_count = series->row_count - kept;
    series->row_count = kept;
}

/* ---- What those rows say ------------------------------------------------------------------- */

/* What a series takes from its first row that counts. */
static void describe(struct ks_series_set *set, struct ks_series *series)
{
    const struct ks_row *row = series->rows[0];
    const char *case_text = ks_row_text(row, KS_COLUMN_CASE);

    series->experiment = shared(set, ks_row_text(row, KS_COLUMN_EXPERIMENT));
    series->case_text = series->identity + strlen(series->experiment) + 1;
    if (strcmp(series->case_text, case_text) != 0) {
        series->case_text = ks_arena_copy(set->arena, case_text);
    }
    series->terms = ks_terms_parse(set->arena, case_text);
    series->on[KS_ON_TOOLCHAIN] = shared(set, ks_row_text(row, KS_COLUMN_TOOLCHAIN));
    series->on[KS_ON_MACHINE] = shared(set, ks_row_text(row, KS_COLUMN_MACHINE));
    series->on[KS_ON_SETTINGS] = series->best_of = series->build = "";
    series->source = settings_of(set, row)->source;
    series->reason = shared(set, ks_row_text(row, KS_COLUMN_MESSAGE));
    series->row = row;
}

/* Settings that differ between two shards are not noted here, since two shards with one case get a
 * warning of their own. */
static void take_settings(struct ks_series *series, const struct ks_row *row,
                          const struct ks_settings *settings)
{
    const bool are_shards = *ks_row_text(series->row, KS_COLUMN_SHARD) != '\0' &&
                            *ks_row_text(row, KS_COLUMN_SHARD) != '\0';

    if (*series->on[KS_ON_SETTINGS] == '\0') {
        series->on[KS_ON_SETTINGS] = settings->measuring;
    } else if (*settings->measuring != '\0' && !are_shards &&
               strcasecmp(series->on[KS_ON_SETTINGS], settings->measuring) != 0) {
        series->other_settings = settings->measuring;
    }
    if (*settings->best_of != '\0') {
        series->best_of = settings->best_of;
    }
    if (settings->defaults.count > 0) {
        series->defaults = settings->defaults;
    }
}

static void take_row(struct ks_series_set *set, struct ks_series *series, const struct ks_row *row)
{
    const bool has_failed = series->outcome > KS_OUTCOME_SKIPPED;
    struct ks_observation observation = ks_observe(row);
    struct ks_label spelling;

    take_settings(series, row, settings_of(set, row));
    if (*series->build == '\0') {
        series->build = shared(set, build_of(row));
    }
    series->search_seconds = fmin(series->search_seconds, observation.figures[KS_FIGURE_SEARCH_S]);
    if (row->outcome != KS_OUTCOME_SKIPPED && !has_failed) {
        series->outcome = row->outcome;
        series->reason =
            row->outcome == KS_OUTCOME_OK ? "" : shared(set, ks_row_text(row, KS_COLUMN_MESSAGE));
    }
    if (row->outcome != KS_OUTCOME_OK) {
        return;
    }
    observation.row = row;
    if (series->count == 0) {
        series->row = row;
        ks_series_read_work(series, &observation);
    }
    observation.started = ks_arena_copy(set->arena, ks_row_started(row, &spelling));
    series->observations[series->count++] = observation;
}

/* Where files were merged, a round holds several runs. Their start keeps each run's rows paired. */
static int by_round(const void *left, const void *right)
{
    const struct ks_observation *first = left;
    const struct ks_observation *second = right;
    const int order = strcmp(first->started, second->started);

    if (first->round != second->round) {
        return first->round < second->round ? -1 : 1;
    }
    return order != 0 ? order
                      : (first->microseconds > second->microseconds) -
                            (first->microseconds < second->microseconds);
}

static void finish_series(struct ks_series_set *set, struct ks_series *series,
                          struct ks_arena *scratch)
{
    char *start = KS_NEW(scratch, char, 1);

    if (series->row_count > 1) {
        ks_drop_duplicates(series->rows, &series->row_count);
        keep_latest_version(set, series);
    }
    describe(set, series);
    series->tags = shared(set, ks_tags_of(scratch, series->rows, series->row_count));
    series->observations = KS_NEW(set->arena, struct ks_observation, series->row_count);
    for (size_t index = 0; index < series->row_count; index++) {
        take_row(set, series, series->rows[index]);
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
