#include "core/present/charts/arrangement.h"

#include <math.h>
#include <strings.h>

/* ---- Figures ------------------------------------------------------------------------------- */

/* The spread is the range of the rounds' times. With a single round, it comes from that round's own
 * samples. */
static enum ks_status read_time(const struct ks_series *series, struct ks_value *time,
                                struct ks_message *error)
{
    const bool has_interval = *ks_row_text(series->row, KS_COLUMN_CI_LOW_US) != '\0';

    time->middle = series->median;
    if (series->count == 1) {
        KS_TRY(ks_row_number(series->row, has_interval ? KS_COLUMN_CI_LOW_US : KS_COLUMN_MIN_US,
                             &time->low, error));
        KS_TRY(ks_row_number(series->row, has_interval ? KS_COLUMN_CI_HIGH_US : KS_COLUMN_MAX_US,
                             &time->high, error));
        time->low = time->low > 0 ? time->low : NAN;
    }
    for (size_t index = 0; index < series->count; index++) {
        time->low = fmin(time->low, series->observations[index].microseconds);
        time->high = fmax(time->high, series->observations[index].microseconds);
    }
    return KS_OK;
}

static struct ks_value rate_of(const struct ks_series *series, struct ks_value time)
{
    const double rate = ks_series_rate(series, ks_series_unit(series));
    const double work = rate * time.middle;
    const double scale = rate / time.middle;

    return ks_series_unit(series) == KS_NANOSECONDS
               ? (struct ks_value){rate, scale * time.low, scale * time.high}
               : (struct ks_value){rate, work / time.high, work / time.low};
}

static enum ks_status read_positive(const struct ks_row *row, enum ks_column column, double *value,
                                    struct ks_message *error)
{
    KS_TRY(ks_table_require(row->table, column, error));
    KS_TRY(ks_row_number(row, column, value, error));
    return *value > 0 ? KS_OK
                      : ks_row_fail(row, column, "is not above 0, but the status is ok", error);
}

/* The series has the rates. Here their cells are checked, since a chart cannot do without them.
 * Only a kernel file's row may have lost its rate, and is then charted by time. */
static enum ks_status check_rates(const struct ks_series *series, struct ks_message *error)
{
    double value = 0;

    KS_TRY(ks_row_number(series->row, KS_COLUMN_FLOPS, &value, error));
    KS_TRY(ks_row_number(series->row, KS_COLUMN_GFLOP_PER_S, &value, error));
    return ks_series_unit(series) == KS_GFLOP_PER_S ||
                   (*series->source != '\0' &&
                    *ks_row_text(series->row, KS_COLUMN_GB_PER_S) == '\0')
               ? ks_row_number(series->row, KS_COLUMN_GB_PER_S, &value, error)
               : read_positive(series->row, KS_COLUMN_GB_PER_S, &value, error);
}

static enum ks_status read_figures(struct ks_datum *datum, struct ks_message *error)
{
    const struct ks_row *row = datum->series->row;
    double row_microseconds = 0;

    datum->time = datum->rate = (struct ks_value){NAN, NAN, NAN};
    datum->size_bytes = datum->melem_per_s = datum->launches = datum->max_error = NAN;
    if (datum->series->outcome != KS_OUTCOME_OK) {
        return KS_OK;
    }

    KS_TRY(read_positive(row, KS_COLUMN_SIZE_BYTES, &datum->size_bytes, error));
    KS_TRY(check_rates(datum->series, error));
    KS_TRY(ks_row_number(row, KS_COLUMN_MEDIAN_US, &row_microseconds, error));
    KS_TRY(ks_row_number(row, KS_COLUMN_MELEM_PER_S, &datum->melem_per_s, error));
    KS_TRY(ks_row_number(row, KS_COLUMN_LAUNCHES, &datum->launches, error));
    KS_TRY(ks_row_number(row, KS_COLUMN_MAX_ERROR, &datum->max_error, error));
    KS_TRY(read_time(datum->series, &datum->time, error));
    datum->rate = rate_of(datum->series, datum->time);

    /* One round's rate, scaled to the median round's time. */
    datum->melem_per_s *= row_microseconds / datum->time.middle;
    return KS_OK;
}

/* ---- Dimensions ---------------------------------------------------------------------------- */

static const char *extent_of(struct ks_arena *arena, const struct ks_series *series)
{
    const char *size = ks_terms_find(series->terms, "size");
    const char *elements = ks_terms_find(series->terms, "elements");
    const char *shape = ks_terms_find(series->terms, "shape");

    if (size != NULL) {
        return ks_arena_copy(arena, ks_format_bytes(strtoull(size, NULL, 10)).text);
    }
    if (elements != NULL) {
        return ks_arena_format(arena, "%s %s", elements,
                               strcmp(elements, "1") == 0 ? "element" : "elements");
    }
    return shape != NULL ? shape : "";
}

/* The dimension of a key in any letter case, or the number of dimensions if it has none. */
static size_t dimension_of(const struct ks_block *block, const char *key)
{
    size_t dimension = 0;

    while (dimension < block->dimension_count && strcasecmp(key, block->keys[dimension]) != 0) {
        dimension++;
    }
    return dimension;
}

/* A key becomes a dimension once some case names it. A key that every case leaves at its default
 * tells no data apart. The workload and the ways to give an extent have no dimensions of their
 * own. */
static void add_keys(struct ks_block *block, const struct ks_series *series)
{
    const struct ks_table *table = series->row->table;

    for (size_t at = 0; at < series->terms.count; at++) {
        const char *key = series->terms.items[at].key;

        if (dimension_of(block, key) == block->dimension_count &&
            block->dimension_count < KS_MOST_DIMENSIONS && strcasecmp(key, "workload") != 0 &&
            strcasecmp(key, "elements") != 0 && strcasecmp(key, "shape") != 0) {
            const size_t position = ks_table_find(table, key);

            block->keys[block->dimension_count++] =
                position != KS_ABSENT ? table->names[position] : key;
        }
    }
}

static int by_column(const void *left, const void *right, void *table)
{
    const size_t first = ks_table_find(table, *(const char *const *)left);
    const size_t second = ks_table_find(table, *(const char *const *)right);

    return (first > second) - (first < second);
}

static void fill_values(struct ks_report *report, struct ks_datum *datum)
{
    const struct ks_block *block = datum->block;

    datum->values = KS_NEW(report->arena, const char *, block->dimension_count);
    for (size_t dimension = 0; dimension < block->dimension_count; dimension++) {
        datum->values[dimension] = dimension == KS_BY_EXTENT
                                       ? extent_of(report->arena, datum->series)
                                       : ks_series_value(datum->series, block->keys[dimension]);
    }
    datum->values[KS_BY_HOST] = datum->series->place;
    datum->backend = ks_report_backend(report, datum->values[KS_BY_BACKEND]);
}

/* Sizes that are close can round to one label. Those keep their bytes, to stay apart. */
static void separate_sizes(struct ks_arena *arena, const struct ks_block *block)
{
    const struct ks_groups groups = ks_group_by(arena, block->data, KS_BIT(KS_BY_EXTENT));

    for (size_t index = 0; index < groups.count; index++) {
        const struct ks_data *group = groups.items[index];
        const char **sizes = KS_NEW(arena, const char *, group->count);
        bool is_mixed = false;

        for (size_t member = 0; member < group->count; member++) {
            sizes[member] = ks_terms_find(group->items[member]->series->terms, "size");
            sizes[member] = sizes[member] != NULL ? sizes[member] : "";
            is_mixed = is_mixed || strcmp(sizes[member], sizes[0]) != 0;
        }
        for (size_t member = 0; member < group->count && is_mixed; member++) {
            group->items[member]->values[KS_BY_EXTENT] =
                ks_arena_format(arena, "%s B", sizes[member]);
        }
    }
}

/* Notes the key's value, and says whether it had another. */
static bool had_another(struct ks_arena *arena, struct ks_map *seen, char *key, const char *value)
{
    void **slot = ks_map_slot(arena, seen, ks_lower(key));

    *slot = *slot != NULL ? *slot : (void *)value;
    return strcasecmp(*slot, value) != 0;
}

/* Whether data from different hosts or devices must be kept apart. Shards that ran different sizes
 * on like devices must give one line. Any other pooling of a backend's data would make a difference
 * between machines look like one between cases. */
static bool hosts_matter(struct ks_data data)
{
    struct ks_map devices = {0};
    struct ks_map hosts = {0};
    struct ks_arena scratch;
    bool do_matter = false;

    ks_arena_init(&scratch);
    for (size_t index = 0; index < data.count && !do_matter; index++) {
        const struct ks_series *series = data.items[index]->series;
        const char **values = data.items[index]->values;
        const char *device = series->on[KS_ON_DEVICE];
        char *numbered = ks_arena_format(&scratch, "%s\n%s", values[KS_BY_BACKEND],
                                         ks_row_text(series->row, KS_COLUMN_DEVICE_INDEX));
        char *task = ks_arena_format(&scratch, "%s\n%s\n%s", values[KS_BY_BACKEND],
                                     values[KS_BY_DTYPE], values[KS_BY_EXTENT]);

        do_matter = (*device != '\0' && had_another(&scratch, &devices, numbered, device)) ||
                    had_another(&scratch, &hosts, task, series->place);
    }
    ks_arena_free(&scratch);
    return do_matter;
}

static void find_best_of(struct ks_arena *arena, struct ks_block *block)
{
    const char *previous = "";

    for (size_t index = 0; index < block->data.count; index++) {
        const char *names = block->data.items[index]->series->best_of;
        char *rest = strcmp(names, previous) != 0 ? ks_arena_copy(arena, names) : NULL;

        for (const char *name; (name = strsep(&rest, "+")) != NULL;) {
            const size_t key = dimension_of(block, name);

            block->best_of |=
                key >= KS_BY_FIRST_KEY && key < block->dimension_count ? KS_BIT(key) : 0;
        }
        previous = names;
    }
}

/* ---- The report ---------------------------------------------------------------------------- */

size_t ks_report_backend(struct ks_report *report, const char *name)
{
    size_t *position = KS_MAP_ITEM(report->arena, &report->by_backend, name, size_t);

    if (report->by_backend.count > report->backend_count) {
        *position = report->backend_count;
        *KS_APPEND(report->arena, report->backends, report->backend_count) = name;
    }
    return *position;
}

static struct ks_block *block_of(struct ks_report *report, struct ks_map *by_name,
                                 const struct ks_series *series)
{
    struct ks_arena *arena = report->arena;
    const char *name = ks_lower_copy(arena, series->experiment);
    const char *workload = ks_series_value(series, "workload");
    struct ks_experiment *experiment =
        KS_FIND_OR_APPEND(arena, by_name, name, report->experiments, report->experiment_count);
    struct ks_block *block = KS_FIND_OR_APPEND(arena, &experiment->by_workload, workload,
                                               experiment->blocks, experiment->block_count);

    experiment->name = experiment->name != NULL ? experiment->name : series->experiment;
    if (block->data.count == 0) {
        *block = (struct ks_block){
            .arena = arena,
            .workload = workload,
            .keys = {[KS_BY_BACKEND] = "backend",
                     [KS_BY_HOST] = "host",
                     [KS_BY_DTYPE] = "dtype",
                     [KS_BY_EXTENT] = "size"},
            .dimension_count = KS_BY_FIRST_KEY,
        };
    }
    return block;
}

static void finish_block(struct ks_report *report, struct ks_block *block)
{
    const struct ks_series *first = block->data.items[0]->series;

    /* A search meets a kernel file's tunables in any order, so they are sorted into the order of
     * their columns. */
    if (*first->source != '\0') {
        qsort_r(block->keys + KS_BY_FIRST_KEY, block->dimension_count - KS_BY_FIRST_KEY,
                sizeof *block->keys, by_column, (void *)first->row->table);
    }
    for (size_t key = KS_BY_FIRST_KEY; key < block->dimension_count; key++) {
        block->options |= strchr(block->keys[key], '.') != NULL ? KS_BIT(key) : 0;
    }
    for (size_t index = 0; index < block->data.count; index++) {
        fill_values(report, block->data.items[index]);
    }
    separate_sizes(report->arena, block);

    const struct ks_data ok = ks_ok_data(report->arena, block->data);

    block->varying = ks_varying(block, ok) & ~KS_BIT(KS_BY_HOST);
    block->varying |= hosts_matter(ok) ? KS_BIT(KS_BY_HOST) : 0;
    block->is_by_host = hosts_matter(block->data);
    find_best_of(report->arena, block);
}

enum ks_status ks_report_arrange(struct ks_report *report, struct ks_message *error)
{
    struct ks_arena *arena = report->arena;
    struct ks_map by_name = {0};

    report->set.arena = arena;
    for (size_t index = 0; index < report->table_count; index++) {
        KS_TRY(ks_series_collect(&report->set, report->tables[index], error));
    }
    ks_series_finish(&report->set);
    report->surveys = ks_surveys_of(&report->set);

    for (size_t index = 0; index < report->set.count; index++) {
        const struct ks_series *series = report->set.series[index];
        struct ks_block *block = block_of(report, &by_name, series);
        struct ks_datum *datum = KS_NEW(arena, struct ks_datum, 1);

        *datum = (struct ks_datum){.series = series, .block = block};
        KS_TRY(read_figures(datum, error));
        add_keys(block, series);
        *KS_APPEND(arena, block->data.items, block->data.count) = datum;
    }

    for (size_t index = 0; index < report->experiment_count; index++) {
        struct ks_experiment *experiment = report->experiments[index];

        experiment->blocks_before = report->block_count;
        for (size_t block = 0; block < experiment->block_count; block++) {
            finish_block(report, experiment->blocks[block]);
            *KS_APPEND(arena, report->blocks, report->block_count) = experiment->blocks[block];
        }
    }
    return KS_OK;
}
