#include "core/analysis/results/series.h"

#include <math.h>
#include <strings.h>

#include "core/analysis/results/places.h"
#include "core/analysis/results/rates.h"
#include "core/analysis/results/repeats.h"
#include "core/util/statistics.h"

const enum ks_column ks_condition_columns[KS_ON_COUNT] = {
    [KS_ON_HOST] = KS_COLUMN_HOST,           [KS_ON_DEVICE] = KS_COLUMN_DEVICE,
    [KS_ON_TOOLCHAIN] = KS_COLUMN_TOOLCHAIN, [KS_ON_MACHINE] = KS_COLUMN_MACHINE,
    [KS_ON_SETTINGS] = KS_COLUMN_SETTINGS,
};

/* A row that waits for the set to be finished. */
struct ks_member {
    const struct ks_row *row;
    const struct ks_settings *settings;
};

/* One copy of each text, which outlives the table. */
static const char *shared(struct ks_series_set *set, const char *text)
{
    void **slot = ks_map_slot(set->arena, &set->texts, text);

    if (*slot == NULL) {
        *slot = ks_arena_copy(set->arena, text);
    }
    return *slot;
}

static const struct ks_settings *settings_of(struct ks_series_set *set, const struct ks_row *row)
{
    const char *cell = ks_row_text(row, KS_COLUMN_SETTINGS);
    void **slot = ks_map_slot(set->arena, &set->settings, cell);

    if (*slot == NULL) {
        struct ks_settings *settings = *slot = KS_NEW(set->arena, struct ks_settings, 1);

        *settings = ks_settings_parse(set->arena, cell);
        settings->source = shared(set, settings->source);
    }
    return *slot;
}

/* Two texts as one key in lower case, on top of `scratch`. */
static char *join(struct ks_arena *scratch, const char *first, const char *second)
{
    obstack_grow(&scratch->stack, first, (int)strlen(first));
    obstack_1grow(&scratch->stack, '\n');
    obstack_grow0(&scratch->stack, second, (int)strlen(second));
    return ks_lower(obstack_finish(&scratch->stack));
}

static struct ks_series *new_series(struct ks_series_set *set, const struct ks_row *row,
                                    struct ks_series *first, const char *identity)
{
    struct ks_series *series = KS_NEW(set->arena, struct ks_series, 1);

    *series = (struct ks_series){
        .identity = first != NULL ? first->identity : ks_arena_copy(set->arena, identity),
        .on = {[KS_ON_HOST] = shared(set, ks_row_text(row, KS_COLUMN_HOST)), [KS_ON_DEVICE] = ""},
        .other_host = first != NULL ? first->other_host : NULL,
        .is_first_host = first == NULL,
        .outcome = KS_OUTCOME_SKIPPED,
        .median = NAN,
        .copy_rate = NAN,
        .bytes = NAN,
        .flops = NAN,
        .delays = NAN,
        .peak_rate = NAN,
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
    char *identity =
        join(scratch, ks_row_text(row, KS_COLUMN_EXPERIMENT), ks_row_text(row, KS_COLUMN_CASE));
    void **slot = ks_map_slot(set->arena, &set->by_identity, identity);
    struct ks_series *first = *slot;

    if (first != NULL && strcasecmp(first->on[KS_ON_HOST], host) != 0) {
        slot = ks_map_slot(set->arena, &set->by_host, join(scratch, identity, host));
    }

    struct ks_series *neighbour = *slot;
    const bool is_other_device = neighbour != NULL && *neighbour->on[KS_ON_DEVICE] != '\0' &&
                                 *device != '\0' &&
                                 strcasecmp(neighbour->on[KS_ON_DEVICE], device) != 0;

    if (is_other_device) {
        slot = ks_map_slot(set->arena, &set->by_host,
                           join(scratch, join(scratch, identity, host), device));
    }

    struct ks_series *series = *slot =
        *slot != NULL ? *slot : new_series(set, row, first, identity);

    if (is_other_device) {
        series->shares_index = neighbour->shares_index = true;
    }
    if (*series->on[KS_ON_DEVICE] == '\0') {
        series->on[KS_ON_DEVICE] = shared(set, device);
    }
    ks_arena_rewind(scratch, identity);
    return series;
}

static enum ks_status observe(const struct ks_row *row, struct ks_observation *observation,
                              struct ks_message *error)
{
    KS_TRY(ks_row_round(row, &observation->round, error));
    KS_TRY(ks_row_number(row, KS_COLUMN_MEDIAN_US, &observation->microseconds, error));
    if (!(observation->microseconds > 0)) {
        return ks_row_fail(row, KS_COLUMN_MEDIAN_US, "is no time above 0, but the status is ok",
                           error);
    }
    observation->peak_rate = ks_row_amount(row, KS_COLUMN_PEAK_GFLOP_PER_S);
    return ks_row_number(row, KS_COLUMN_COPY_GB_PER_S, &observation->copy_rate, error);
}

/* What a series takes from its first row that counts. */
static void describe(struct ks_series_set *set, struct ks_series *series,
                     const struct ks_member *member)
{
    const struct ks_row *row = member->row;
    const char *case_text = ks_row_text(row, KS_COLUMN_CASE);

    series->experiment = shared(set, ks_row_text(row, KS_COLUMN_EXPERIMENT));
    series->case_text = series->identity + strlen(series->experiment) + 1;
    if (strcmp(series->case_text, case_text) != 0) {
        series->case_text = ks_arena_copy(set->arena, case_text);
    }
    series->terms = ks_terms_parse(set->arena, case_text);
    series->on[KS_ON_TOOLCHAIN] = shared(set, ks_row_text(row, KS_COLUMN_TOOLCHAIN));
    series->on[KS_ON_MACHINE] = shared(set, ks_row_text(row, KS_COLUMN_MACHINE));
    series->on[KS_ON_SETTINGS] = member->settings->measuring;
    series->source = member->settings->source;
    series->best_of = series->build = series->tags = series->last_started = "";
    series->reason = shared(set, ks_row_text(row, KS_COLUMN_MESSAGE));
    series->row = row;
}

/* Settings that differ between two shards are not noted here, since two shards with one case get a
 * warning of their own. */
static void note_settings(struct ks_series *series, const struct ks_member *member)
{
    const char *settings = member->settings->measuring;
    const bool are_shards = *ks_row_text(series->row, KS_COLUMN_SHARD) != '\0' &&
                            *ks_row_text(member->row, KS_COLUMN_SHARD) != '\0';

    if (*series->on[KS_ON_SETTINGS] == '\0') {
        series->on[KS_ON_SETTINGS] = settings;
    } else if (*settings != '\0' && !are_shards &&
               strcasecmp(series->on[KS_ON_SETTINGS], settings) != 0) {
        series->other_settings = settings;
    }
}

static void add_row(struct ks_series_set *set, struct ks_series *series,
                    const struct ks_member *member)
{
    const struct ks_row *row = member->row;
    const bool has_failed = series->outcome > KS_OUTCOME_SKIPPED;
    struct ks_label spelling;
    struct ks_message ignored;
    const char *started = ks_arena_copy(set->arena, ks_row_started(row, &spelling));

    if (series->row_count++ == 0) {
        describe(set, series, member);
    }
    note_settings(series, member);
    if (*member->settings->best_of != '\0') {
        series->best_of = member->settings->best_of;
    }
    if (*series->build == '\0') {
        series->build = shared(set, ks_row_text(row, KS_COLUMN_BACKEND_BUILD));
    }
    series->search_seconds = fmin(series->search_seconds, ks_row_amount(row, KS_COLUMN_SEARCH_S));
    if (strcmp(started, series->last_started) > 0) {
        series->last_started = started;
    }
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
        ks_series_read_work(series, row);
    }
    series->is_self_verified |= strcasecmp(ks_row_text(row, KS_COLUMN_VERIFIED), "self") == 0;

    struct ks_observation *observation = KS_APPEND(set->arena, series->observations, series->count);

    observation->row = row;
    observation->started = started;
    observation->warnings = ks_row_warnings(row);
    series->warnings |= observation->warnings;
    (void)observe(row, observation, &ignored); /* ks_series_collect has checked the row */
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

static double median_yardstick(const struct ks_series *series, bool is_peak, double *room)
{
    size_t count = 0;

    for (size_t index = 0; index < series->count; index++) {
        const struct ks_observation *observation = &series->observations[index];

        room[count] = is_peak ? observation->peak_rate : observation->copy_rate;
        count += room[count] > 0;
    }
    return count > 0 ? ks_median(room, count) : NAN;
}

static void settle(struct ks_series *series, struct ks_arena *scratch)
{
    double *times = KS_NEW(scratch, double, series->count);

    qsort(series->observations, series->count, sizeof *series->observations, by_round);
    for (size_t index = 0; index < series->count; index++) {
        times[index] = series->observations[index].microseconds;
    }
    series->median = ks_median(times, series->count);
    series->copy_rate = median_yardstick(series, false, times);
    series->peak_rate = median_yardstick(series, true, times);
}

static void drop_repeats(struct ks_series *series, struct ks_arena *scratch)
{
    const struct ks_row **rows = KS_NEW(scratch, const struct ks_row *, series->member_count);
    size_t kept = 0;

    for (size_t index = 0; index < series->member_count; index++) {
        rows[index] = series->members[index].row;
    }
    ks_drop_repeats(rows, series->member_count);
    for (size_t index = 0; index < series->member_count; index++) {
        if (rows[index] != NULL) {
            series->members[kept++] = series->members[index];
        }
    }
    series->member_count = kept;
}

static bool lacks_a_date(const struct ks_series *series)
{
    for (size_t index = 0; index < series->member_count; index++) {
        struct ks_label spelling;

        if (*ks_row_instant(series->members[index].row, &spelling) == '\0') {
            return true;
        }
    }
    return false;
}

/* The row that started last. If rows started at the same time, or a date cannot be read, it is the
 * one that was given last. */
static struct ks_member latest_member(const struct ks_series *series)
{
    struct ks_member latest = series->members[0];

    for (size_t index = 1; index < series->member_count; index++) {
        struct ks_label spellings[2];

        if (series->is_undated || strcmp(ks_row_instant(series->members[index].row, &spellings[0]),
                                         ks_row_instant(latest.row, &spellings[1])) >= 0) {
            latest = series->members[index];
        }
    }
    return latest;
}

static bool has_several_builds(const struct ks_series *series, const char *source)
{
    const char *known = "";

    for (size_t index = 0; index < series->member_count; index++) {
        const char *build = ks_row_text(series->members[index].row, KS_COLUMN_BACKEND_BUILD);

        if (series->members[index].settings->source == source && *build != '\0') {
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
    const struct ks_member latest = latest_member(series);
    const char *build = ks_row_text(latest.row, KS_COLUMN_BACKEND_BUILD);
    const bool is_any_build = !has_several_builds(series, latest.settings->source);
    size_t kept = 0;

    for (size_t index = 0; index < series->member_count; index++) {
        const struct ks_member member = series->members[index];

        if (member.settings->source != latest.settings->source) {
            series->has_other_source = true;
        } else if (is_any_build ||
                   strcasecmp(ks_row_text(member.row, KS_COLUMN_BACKEND_BUILD), build) == 0) {
            series->members[kept++] = member;
        }
    }
    series->superseded_count = series->member_count - kept;
    series->member_count = kept;
}

static const char *distinct_tags(struct ks_series_set *set, const struct ks_series *series,
                                 struct ks_arena *scratch)
{
    struct ks_map seen = {0};
    size_t room = 1;

    for (size_t index = 0; index < series->member_count; index++) {
        room += strlen(ks_row_text(series->members[index].row, KS_COLUMN_TAGS)) + 1;
    }

    char *tags = KS_NEW(scratch, char, room);
    char *end = tags;

    for (size_t index = 0; index < series->member_count; index++) {
        const char *rest = ks_row_text(series->members[index].row, KS_COLUMN_TAGS);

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

static void finish_series(struct ks_series_set *set, struct ks_series *series,
                          struct ks_arena *scratch)
{
    char *start = KS_NEW(scratch, char, 1);

    if (series->member_count > 1) {
        drop_repeats(series, scratch);
        series->is_undated = lacks_a_date(series);
        keep_latest_version(series);
    }
    for (size_t index = 0; index < series->member_count; index++) {
        add_row(set, series, &series->members[index]);
    }
    series->tags = distinct_tags(set, series, scratch);
    if (series->count > 0) {
        settle(series, scratch);
    }
    ks_arena_rewind(scratch, start);
}

void ks_series_finish(struct ks_series_set *set)
{
    struct ks_arena scratch;

    ks_arena_init(&scratch);
    for (size_t index = 0; index < set->count; index++) {
        finish_series(set, set->series[index], &scratch);
    }
    ks_name_places(set, &scratch);
    ks_arena_free(&scratch);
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
        struct ks_observation observation;

        *KS_APPEND(set->arena, series->members, series->member_count) =
            (struct ks_member){row, settings_of(set, row)};
        status = row->outcome == KS_OUTCOME_OK ? observe(row, &observation, error) : KS_OK;
    }
    ks_arena_free(&scratch);
    return status;
}

void ks_series_count_warnings(const struct ks_series *series, struct ks_warning_tally *tally)
{
    for (size_t index = 0; index < series->count; index++) {
        ks_warnings_count(tally, series->observations[index].warnings);
    }
}

const char *ks_series_value(const struct ks_series *series, const char *key)
{
    const char *value = ks_terms_find(series->terms, key);

    return value != NULL ? value : ks_row_cell(series->row, ks_table_find(series->row->table, key));
}
