#include "core/present/charts/arrangement.h"

#include <math.h>
#include <strings.h>

/* ---- Figures ------------------------------------------------------------------------------- */

/* The spread is the range of the rounds' times. With a single round, it comes from that round's own
 * samples. */
static enum ks_status read_spread(struct ks_datum *datum, struct ks_message *error)
{
    const struct ks_series *series = datum->series;
    const bool has_interval = *ks_row_text(series->row, KS_COLUMN_CI_LOW_US) != '\0';
    double low = NAN;
    double high = NAN;

    if (series->count == 1) {
        KS_TRY(ks_row_number(series->row, has_interval ? KS_COLUMN_CI_LOW_US : KS_COLUMN_MIN_US,
                             &low, error));
        KS_TRY(ks_row_number(series->row, has_interval ? KS_COLUMN_CI_HIGH_US : KS_COLUMN_MAX_US,
                             &high, error));
        low = low > 0 ? low : NAN;
    }
    for (size_t index = 0; index < series->count; index++) {
        low = fmin(low, series->observations[index].microseconds);
        high = fmax(high, series->observations[index].microseconds);
    }
    datum->low_microseconds = low;
    datum->high_microseconds = high;
    return KS_OK;
}

static enum ks_status read_positive(const struct ks_row *row, enum ks_column column, double *value,
                                    struct ks_message *error)
{
    KS_TRY(ks_table_require(row->table, column, error));
    KS_TRY(ks_row_number(row, column, value, error));
    return *value > 0 ? KS_OK
                      : ks_row_fail(row, column, "is not above 0, but the status is ok", error);
}

/* The series has the rates. Here their cells are checked, since a chart cannot do without them. */
static enum ks_status check_rates(const struct ks_series *series, struct ks_message *error)
{
    double value = 0;

    KS_TRY(ks_row_number(series->row, KS_COLUMN_FLOPS, &value, error));
    KS_TRY(ks_row_number(series->row, KS_COLUMN_GFLOP_PER_S, &value, error));
    return ks_series_unit(series) == KS_GFLOP_PER_S
               ? ks_row_number(series->row, KS_COLUMN_GB_PER_S, &value, error)
               : read_positive(series->row, KS_COLUMN_GB_PER_S, &value, error);
}

static enum ks_status read_figures(struct ks_datum *datum, struct ks_message *error)
{
    const struct ks_row *row = datum->series->row;
    double row_microseconds = 0;

    datum->size_bytes = datum->microseconds = datum->gb_per_s = datum->melem_per_s = NAN;
    datum->low_microseconds = datum->high_microseconds = datum->launches = NAN;
    datum->rate = datum->max_error = NAN;
    if (datum->series->outcome != KS_OUTCOME_OK) {
        return KS_OK;
    }

    KS_TRY(read_positive(row, KS_COLUMN_SIZE_BYTES, &datum->size_bytes, error));
    KS_TRY(check_rates(datum->series, error));
    KS_TRY(ks_row_number(row, KS_COLUMN_MEDIAN_US, &row_microseconds, error));
    KS_TRY(ks_row_number(row, KS_COLUMN_MELEM_PER_S, &datum->melem_per_s, error));
    KS_TRY(ks_row_number(row, KS_COLUMN_LAUNCHES, &datum->launches, error));
    KS_TRY(ks_row_number(row, KS_COLUMN_MAX_ERROR, &datum->max_error, error));

    /* One round's rates, scaled to the median round's time. */
    datum->microseconds = datum->series->median;
    datum->rate = ks_series_rate(datum->series, ks_series_unit(datum->series));
    datum->gb_per_s = ks_series_rate(datum->series, KS_GB_PER_S);
    datum->melem_per_s *= row_microseconds / datum->microseconds;
    return read_spread(datum, error);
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

/* The workload and the ways to give an extent have no dimensions of their own. */
static bool is_known_key(const struct ks_block *block, const char *key)
{
    static const char *const others[] = {"workload", "elements", "shape"};
    bool is_known = false;

    for (size_t index = 0; index < block->dimension_count && !is_known; index++) {
        is_known = strcasecmp(key, block->keys[index]) == 0;
    }
    for (size_t index = 0; index < KS_COUNT(others) && !is_known; index++) {
        is_known = strcasecmp(key, others[index]) == 0;
    }
    return is_known;
}

/* A key becomes a dimension once some case names it. A key that every case leaves at its default
 * tells no data apart. */
static void add_keys(struct ks_block *block, const struct ks_series *series)
{
    const struct ks_table *table = series->row->table;

    for (size_t at = 0; at < series->terms.count; at++) {
        const char *key = series->terms.items[at].key;

        if (!is_known_key(block, key) && block->dimension_count < KS_MOST_DIMENSIONS) {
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

/* A search meets a kernel file's tunables in any order, so they are sorted into the order of their
 * columns. */
static void order_keys(struct ks_block *block)
{
    const struct ks_series *series = block->data.items[0]->series;

    if (*series->source != '\0') {
        qsort_r(block->keys + KS_BY_FIRST_KEY, block->dimension_count - KS_BY_FIRST_KEY,
                sizeof *block->keys, by_column, (void *)series->row->table);
    }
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

/* Whether data from different places must be kept apart. Shards that ran different sizes on like
 * devices must give one line. Any other pooling of a backend's data would make a difference
 * between machines look like one between cases. */
static bool places_matter(struct ks_data data)
{
    struct ks_map devices = {0};
    struct ks_map places = {0};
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
                    had_another(&scratch, &places, task, series->place);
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
            for (size_t key = KS_BY_FIRST_KEY; key < block->dimension_count; key++) {
                block->best_of |= strcasecmp(block->keys[key], name) == 0 ? KS_BIT(key) : 0;
            }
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
    const char *name = ks_lower(ks_arena_copy(arena, series->experiment));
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
    order_keys(block);
    for (size_t key = KS_BY_FIRST_KEY; key < block->dimension_count; key++) {
        block->options |= strchr(block->keys[key], '.') != NULL ? KS_BIT(key) : 0;
    }
    for (size_t index = 0; index < block->data.count; index++) {
        fill_values(report, block->data.items[index]);
    }
    separate_sizes(report->arena, block);

    const struct ks_data ok = ks_ok_data(report->arena, block->data);

    block->varying = ks_varying(block, ok) & ~KS_BIT(KS_BY_HOST);
    block->varying |= places_matter(ok) ? KS_BIT(KS_BY_HOST) : 0;
    block->is_by_place = places_matter(block->data);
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
        for (size_t block = 0; block < report->experiments[index]->block_count; block++) {
            finish_block(report, report->experiments[index]->blocks[block]);
        }
    }
    return KS_OK;
}
