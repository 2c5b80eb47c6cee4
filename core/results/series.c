#include "core/results/series.h"

#include <math.h>
#include <strings.h>

#include "core/util/statistics.h"

const enum ks_column ks_circumstance_columns[KS_ON_COUNT] = {
    [KS_ON_HOST] = KS_COLUMN_HOST,           [KS_ON_DEVICE] = KS_COLUMN_DEVICE,
    [KS_ON_TOOLCHAIN] = KS_COLUMN_TOOLCHAIN, [KS_ON_MACHINE] = KS_COLUMN_MACHINE,
    [KS_ON_SETTINGS] = KS_COLUMN_SETTINGS,
};

const char *const ks_unit_names[KS_UNIT_COUNT] = {
    [KS_GB_PER_S] = "GB/s",
    [KS_GFLOP_PER_S] = "GFLOP/s",
    [KS_NANOSECONDS] = "ns",
};

/* Bytes or flops in a microsecond, at a rate of 1 in either unit. */
static const double work_per_microsecond = 1e3;

/* The parts of a `settings` cell. */
struct settings {
    const char *cell;
    const char *measuring;
    const char *best_of;
    const char *source;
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

static struct settings read_settings(struct ks_series_set *set, const struct ks_row *row,
                                     struct ks_arena *scratch)
{
    const char *cell = ks_row_text(row, KS_COLUMN_SETTINGS);
    char *measuring = KS_NEW(scratch, char, strlen(cell) + 1);
    const char *best_of = ks_case_value(scratch, cell, "best_of");
    const char *source = ks_case_value(scratch, cell, "source");
    char *end = measuring;
    struct ks_term term;

    for (const char *rest = cell; ks_term_next(&rest, &term);) {
        if (!ks_term_has_key(&term, "best_of") && !ks_term_has_key(&term, "source")) {
            end = mempcpy(end > measuring ? stpcpy(end, " ") : end, term.text, term.length);
        }
    }

    const struct settings settings = {
        .cell = cell,
        .measuring = shared(set, measuring),
        .best_of = shared(set, best_of != NULL ? best_of : ""),
        .source = shared(set, source != NULL ? source : ""),
    };

    ks_arena_rewind(scratch, measuring);
    return settings;
}

static struct ks_series *new_series(struct ks_series_set *set, const struct ks_row *row,
                                    const struct settings *settings, const struct ks_series *first,
                                    const char *identity)
{
    struct ks_series *series = KS_NEW(set->arena, struct ks_series, 1);
    const char *case_text = ks_row_text(row, KS_COLUMN_CASE);

    series->identity = first != NULL ? first->identity : ks_arena_copy(set->arena, identity);
    series->experiment = shared(set, ks_row_text(row, KS_COLUMN_EXPERIMENT));
    series->case_text = series->identity + strlen(series->experiment) + 1;
    if (strcmp(series->case_text, case_text) != 0) {
        series->case_text = ks_arena_copy(set->arena, case_text);
    }
    for (size_t index = 0; index < KS_ON_COUNT; index++) {
        series->on[index] = index == KS_ON_SETTINGS
                                ? settings->measuring
                                : shared(set, ks_row_text(row, ks_circumstance_columns[index]));
    }
    series->place = series->on[KS_ON_HOST];
    series->build = shared(set, ks_row_text(row, KS_COLUMN_BACKEND_BUILD));
    series->tags = shared(set, ks_row_text(row, KS_COLUMN_TAGS));
    series->best_of = settings->best_of;
    series->source = settings->source;
    series->last_started = "";

    series->outcome = KS_OUTCOME_SKIPPED;
    series->reason = shared(set, ks_row_text(row, KS_COLUMN_MESSAGE));
    series->is_first_host = first == NULL;
    series->median = NAN;
    series->copy_rate = NAN;
    series->bytes = NAN;
    series->flops = NAN;
    series->delays = NAN;
    series->peak_rate = NAN;
    series->search_seconds = NAN;
    series->row = row;
    return series;
}

/* Two texts as one key in lower case, on top of `scratch`. */
static char *join(struct ks_arena *scratch, const char *first, const char *second)
{
    obstack_grow(&scratch->stack, first, (int)strlen(first));
    obstack_1grow(&scratch->stack, '\n');
    obstack_grow0(&scratch->stack, second, (int)strlen(second));
    return ks_lower(obstack_finish(&scratch->stack));
}

/* The version of `listed` that has the row's source. */
static struct ks_series *version_of(struct ks_series_set *set, struct ks_series *listed,
                                    const struct ks_row *row, const struct settings *settings,
                                    struct ks_arena *scratch)
{
    if (listed->source == settings->source) {
        return listed;
    }

    char *place = join(scratch, listed->identity, listed->on[KS_ON_HOST]);
    void **slot = ks_map_slot(set->arena, &set->by_source, join(scratch, place, settings->source));

    if (*slot == NULL) {
        struct ks_series *version = new_series(set, row, settings, listed, listed->identity);

        version->other_source = listed->other_source;
        *slot = listed->other_source = version;
    }
    ks_arena_rewind(scratch, place);
    return *slot;
}

static struct ks_series *series_of(struct ks_series_set *set, const struct ks_row *row,
                                   const struct settings *settings, struct ks_arena *scratch)
{
    const char *host = ks_row_text(row, KS_COLUMN_HOST);
    char *identity =
        join(scratch, ks_row_text(row, KS_COLUMN_EXPERIMENT), ks_row_text(row, KS_COLUMN_CASE));
    void **slot = ks_map_slot(set->arena, &set->by_identity, identity);
    struct ks_series *first = *slot;

    if (first != NULL && strcasecmp(first->on[KS_ON_HOST], host) != 0) {
        slot = ks_map_slot(set->arena, &set->by_host, join(scratch, identity, host));
    }
    if (*slot == NULL) {
        struct ks_series *series = new_series(set, row, settings, first, identity);

        *slot = *KS_APPEND(set->arena, set->series, set->count) = series;
        if (first != NULL) {
            series->other_host = first->other_host;
            first->other_host = series;
        }
    }
    ks_arena_rewind(scratch, identity);
    return version_of(set, *slot, row, settings, scratch);
}

/* NAN unless the cell is a number above 0. No verdict rests on a rate, so nothing is refused. */
static double amount_in(const struct ks_row *row, enum ks_column column)
{
    struct ks_message ignored;
    double value = NAN;

    return ks_row_number(row, column, &value, &ignored) == KS_OK && value > 0 ? value : NAN;
}

static void read_work(struct ks_series *series, const struct ks_row *row)
{
    const double scale = amount_in(row, KS_COLUMN_MEDIAN_US) * work_per_microsecond;

    series->bytes = amount_in(row, KS_COLUMN_GB_PER_S) * scale;
    series->flops = amount_in(row, KS_COLUMN_FLOPS);
    if (isnan(series->flops)) {
        series->flops = amount_in(row, KS_COLUMN_GFLOP_PER_S) * scale;
    }
    series->delays = scale / amount_in(row, KS_COLUMN_LATENCY_NS);

    /* The other built-in workloads are about memory, and are best seen beside their copy. */
    const bool is_built_in =
        *series->source == '\0' && *ks_row_text(row, KS_COLUMN_MACHINE) != '\0';

    series->is_in_flops =
        !isnan(series->flops) &&
        (!is_built_in || strcasecmp(ks_row_text(row, KS_COLUMN_WORKLOAD), KS_PEAK_WORKLOAD) == 0);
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
    observation->peak_rate = amount_in(row, KS_COLUMN_PEAK_GFLOP_PER_S);
    return ks_row_number(row, KS_COLUMN_COPY_GB_PER_S, &observation->copy_rate, error);
}

static enum ks_status add_row(struct ks_series_set *set, struct ks_series *series,
                              const struct ks_row *row, struct ks_message *error)
{
    const bool has_failed = series->outcome > KS_OUTCOME_SKIPPED;
    struct ks_label spelling;
    const char *started = ks_arena_copy(set->arena, ks_row_started(row, &spelling));

    series->row_count++;
    series->search_seconds = fmin(series->search_seconds, amount_in(row, KS_COLUMN_SEARCH_S));
    if (strcmp(started, series->last_started) > 0) {
        series->last_started = started;
    }
    if (row->outcome != KS_OUTCOME_SKIPPED && !has_failed) {
        series->outcome = row->outcome;
        series->reason =
            row->outcome == KS_OUTCOME_OK ? "" : shared(set, ks_row_text(row, KS_COLUMN_MESSAGE));
    }
    if (row->outcome != KS_OUTCOME_OK) {
        return KS_OK;
    }
    if (series->count == 0) {
        series->row = row;
        read_work(series, row);
    }
    series->is_self_verified |= strcasecmp(ks_row_text(row, KS_COLUMN_VERIFIED), "self") == 0;

    struct ks_observation *observation = KS_APPEND(set->arena, series->observations, series->count);

    observation->started = started;
    observation->warnings = ks_row_warnings(row);
    series->warnings |= observation->warnings;
    return observe(row, observation, error);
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
    struct ks_observation *observations = series->observations;
    size_t kept = 0;

    qsort(observations, series->count, sizeof *observations, by_round);
    for (size_t index = 0; index < series->count; index++) {
        if (kept == 0 || by_round(&observations[kept - 1], &observations[index]) != 0) {
            times[kept] = observations[index].microseconds;
            observations[kept++] = observations[index];
        }
    }
    series->count = kept;
    series->median = ks_median(times, kept);
    series->copy_rate = median_yardstick(series, false, times);
    series->peak_rate = median_yardstick(series, true, times);
    ks_arena_rewind(scratch, times);
}

/* Of versions that were last run at the same time, the one that appeared later wins. */
static void keep_latest_source(struct ks_series *listed)
{
    const struct ks_series *latest = listed->other_source;
    size_t row_count = listed->row_count;

    for (const struct ks_series *other = latest; other != NULL; other = other->other_source) {
        latest = strcmp(other->last_started, latest->last_started) > 0 ? other : latest;
        row_count += other->row_count;
    }
    if (latest != NULL && strcmp(latest->last_started, listed->last_started) >= 0) {
        const struct ks_series place = *listed;

        *listed = *latest;
        listed->other_host = place.other_host;
        listed->is_first_host = place.is_first_host;
    }
    listed->superseded_count = row_count - listed->row_count;
    listed->other_source = NULL;
}

void ks_series_finish(struct ks_series_set *set)
{
    struct ks_arena scratch;

    ks_arena_init(&scratch);
    for (size_t index = 0; index < set->count; index++) {
        keep_latest_source(set->series[index]);
        if (set->series[index]->count > 0) {
            settle(set->series[index], &scratch);
        }
    }
    ks_arena_free(&scratch);
}

enum ks_status ks_series_collect(struct ks_series_set *set, const struct ks_table *table,
                                 struct ks_message *error)
{
    struct ks_arena scratch;
    struct settings settings = {0};
    enum ks_status status = KS_OK;

    KS_TRY(ks_table_require(table, KS_COLUMN_MEDIAN_US, error));

    ks_arena_init(&scratch);
    for (size_t index = 0; index < table->row_count && status == KS_OK; index++) {
        const struct ks_row *row = &table->rows[index];

        /* Most rows repeat the cell above, and then share its text. */
        if (index == 0 || settings.cell != ks_row_text(row, KS_COLUMN_SETTINGS)) {
            settings = read_settings(set, row, &scratch);
        }

        struct ks_series *series = series_of(set, row, &settings, &scratch);

        if (*settings.best_of != '\0') {
            series->best_of = settings.best_of;
        }
        status = add_row(set, series, row, error);
    }
    ks_arena_free(&scratch);
    return status;
}

const struct ks_series *ks_series_find(const struct ks_series_set *set, const char *identity,
                                       const char *host)
{
    const struct ks_series *series = ks_map_get(&set->by_identity, identity);

    if (series == NULL || strcasecmp(series->on[KS_ON_HOST], host) == 0) {
        return series;
    }

    char *key = join(set->arena, identity, host);

    series = ks_map_get(&set->by_host, key);
    ks_arena_rewind(set->arena, key);
    return series;
}

void ks_series_count_warnings(const struct ks_series *series, struct ks_warning_tally *tally)
{
    for (size_t index = 0; index < series->count; index++) {
        ks_warnings_count(tally, series->observations[index].warnings);
    }
}

enum ks_unit ks_series_unit(const struct ks_series *series)
{
    return series->delays > 0 ? KS_NANOSECONDS : series->is_in_flops ? KS_GFLOP_PER_S : KS_GB_PER_S;
}

double ks_series_rate(const struct ks_series *series, enum ks_unit unit)
{
    if (series == NULL) {
        return NAN;
    }
    if (unit == KS_NANOSECONDS) {
        return 1e3 * series->median / series->delays;
    }
    return (unit == KS_GFLOP_PER_S ? series->flops : series->bytes) / series->median /
           work_per_microsecond;
}

/* Intensity times copy is a rate of flops, and a kernel's share of it is its share of that copy. */
struct ks_roof ks_roof_of(double share_of_peak, double share_of_copy)
{
    return (struct ks_roof){
        isnan(share_of_peak + share_of_copy) ? NAN : fmax(share_of_peak, share_of_copy),
        share_of_peak > share_of_copy};
}

struct ks_roof ks_series_roof(const struct ks_series *series)
{
    return ks_roof_of(ks_series_rate(series, KS_GFLOP_PER_S) / series->peak_rate,
                      ks_series_rate(series, KS_GB_PER_S) / series->copy_rate);
}

bool ks_term_next(const char **rest, struct ks_term *term)
{
    term->text = *rest + strspn(*rest, " ");
    term->length = strcspn(term->text, " ");
    term->key_length = strcspn(term->text, "= ");
    *rest = term->text + term->length;
    return term->length > 0;
}

bool ks_term_has_key(const struct ks_term *term, const char *key)
{
    return strncasecmp(term->text, key, term->key_length) == 0 && key[term->key_length] == '\0';
}

bool ks_term_is_option(const struct ks_term *term)
{
    return memchr(term->text, '.', term->key_length) != NULL;
}

const char *ks_case_value(struct ks_arena *arena, const char *case_text, const char *key)
{
    struct ks_term term;

    for (const char *rest = case_text; ks_term_next(&rest, &term);) {
        if (ks_term_has_key(&term, key) && term.length > term.key_length) {
            return ks_arena_copy_span(arena, term.text + term.key_length + 1,
                                      term.length - term.key_length - 1);
        }
    }
    return NULL;
}

const char *ks_series_value(struct ks_arena *arena, const struct ks_series *series, const char *key)
{
    const char *value = ks_case_value(arena, series->case_text, key);

    return value != NULL ? value : ks_row_cell(series->row, ks_table_find(series->row->table, key));
}
