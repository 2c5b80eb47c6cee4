#include "core/present/charts/model.h"

#include <ctype.h>
#include <math.h>
#include <strings.h>

static const char *const extent_keys[] = {"size", "elements", "shape"};

/* Amounts of work this close count as equal, because each comes from a rounded rate and a rounded
 * time. */
static const double same_work = 1e-3;

/* ---- Groups and labels --------------------------------------------------------------------- */

/* These two build a text of any length on top of an arena. */
static void grow(struct ks_arena *arena, const char *text)
{
    obstack_grow(&arena->stack, text, (int)strlen(text));
}

static char *finish(struct ks_arena *arena)
{
    obstack_1grow(&arena->stack, '\0');
    return obstack_finish(&arena->stack);
}

struct ks_groups ks_group_by(struct ks_arena *arena, struct ks_data data, ks_dimensions dimensions)
{
    struct ks_groups groups = {0};
    struct ks_map by_values = {0};
    struct ks_arena scratch;

    ks_arena_init(&scratch);
    for (size_t index = 0; index < data.count; index++) {
        for (size_t dimension = 0; dimension < KS_MOST_DIMENSIONS && dimensions >> dimension != 0;
             dimension++) {
            if ((dimensions & KS_BIT(dimension)) != 0) {
                grow(&scratch, data.items[index]->values[dimension]);
                grow(&scratch, "\n");
            }
        }

        char *key = finish(&scratch);
        void **slot = ks_map_slot(arena, &by_values, ks_lower(key));

        ks_arena_rewind(&scratch, key);
        if (*slot == NULL) {
            *slot = KS_NEW(arena, struct ks_data, 1);
            *KS_APPEND(arena, groups.items, groups.count) = *slot;
        }

        struct ks_data *group = *slot;

        *KS_APPEND(arena, group->items, group->count) = data.items[index];
    }
    ks_arena_free(&scratch);
    return groups;
}

size_t ks_largest_group(struct ks_groups groups)
{
    size_t most = 0;

    for (size_t index = 0; index < groups.count; index++) {
        most = groups.items[index]->count > most ? groups.items[index]->count : most;
    }
    return most;
}

ks_dimensions ks_varying(const struct ks_block *block, struct ks_data data)
{
    ks_dimensions varying = 0;

    for (size_t dimension = 0; dimension < block->dimension_count; dimension++) {
        const char *seen = "";

        for (size_t index = 0; index < data.count; index++) {
            const char *value = data.items[index]->values[dimension];

            if (*value != '\0' && *seen != '\0' && strcasecmp(value, seen) != 0) {
                varying |= KS_BIT(dimension);
            }
            seen = *value != '\0' ? value : seen;
        }
    }
    return varying;
}

ks_dimensions ks_datum_choices(const struct ks_block *block, const struct ks_datum *datum)
{
    ks_dimensions choices = 0;

    for (size_t at = 0; at < datum->series->terms.count; at++) {
        const struct ks_term term = datum->series->terms.items[at];

        for (size_t dimension = KS_BY_FIRST_KEY; dimension < block->dimension_count; dimension++) {
            choices |= ks_term_has_key(&term, block->keys[dimension]) ? KS_BIT(dimension) : 0;
        }
    }
    return choices;
}

bool ks_work_differs(const struct ks_datum *first, const struct ks_datum *second)
{
    if (ks_series_unit(first->series) == KS_NANOSECONDS) {
        return true;
    }

    const double ratio = first->rate * first->microseconds / (second->rate * second->microseconds);

    return fabs(ratio - 1) > same_work;
}

bool ks_any_differs(struct ks_data data, ks_difference *differ)
{
    for (size_t index = 1; index < data.count; index++) {
        if (differ(data.items[0], data.items[index])) {
            return true;
        }
    }
    return false;
}

ks_dimensions ks_differences(const struct ks_block *block, const struct ks_datum *first,
                             const struct ks_datum *second)
{
    ks_dimensions found = 0;

    for (size_t dimension = 0; dimension < block->dimension_count; dimension++) {
        if (strcasecmp(first->values[dimension], second->values[dimension]) != 0) {
            found |= KS_BIT(dimension);
        }
    }
    return found;
}

const char *ks_spell_time(struct ks_arena *arena, double microseconds)
{
    return ks_arena_copy(arena, ks_format_seconds(microseconds / 1e6).text);
}

const char *ks_spell_number(struct ks_arena *arena, double number)
{
    return ks_arena_copy(arena, ks_format_number(number, 3).text);
}

const char *ks_spell_size(struct ks_arena *arena, double bytes)
{
    return ks_arena_copy(arena, ks_format_bytes((uint64_t)fmin(bytes, 0x1p63)).text);
}

bool ks_is_numeric(const char *value)
{
    return isdigit((unsigned char)value[*value == '-']);
}

struct ks_data ks_ok_data(struct ks_arena *arena, struct ks_data data)
{
    struct ks_data chosen = {0};

    for (size_t index = 0; index < data.count; index++) {
        if (data.items[index]->series->outcome == KS_OUTCOME_OK) {
            *KS_APPEND(arena, chosen.items, chosen.count) = data.items[index];
        }
    }
    return chosen;
}

/* Whether a value can be understood without its key. */
static bool speaks_for_itself(const char *value)
{
    return ks_word_index("yes no true false on off auto none", ' ', value) < 0 &&
           !ks_is_numeric(value);
}

const char *ks_datum_label(struct ks_arena *arena, const struct ks_block *block,
                           const struct ks_datum *datum, ks_dimensions dimensions,
                           enum ks_wording wording)
{
    const char *separator = "";

    for (size_t dimension = 0; dimension < block->dimension_count; dimension++) {
        const char *value = datum->values[dimension];
        const char *key = block->keys[dimension];
        const bool is_option = (block->options & KS_BIT(dimension)) != 0;

        if ((dimensions & KS_BIT(dimension)) == 0 || *value == '\0') {
            continue;
        }
        grow(arena, separator);
        separator = ", ";
        if (dimension >= KS_BY_FIRST_KEY &&
            (wording == KS_FULL || is_option || !speaks_for_itself(value))) {
            grow(arena, wording == KS_BRIEF && is_option ? strchr(key, '.') + 1 : key);
            grow(arena, "=");
        }
        grow(arena, value);
    }
    return finish(arena);
}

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

static bool is_known_key(const struct ks_block *block, const struct ks_term *term)
{
    bool is_known = ks_term_has_key(term, "workload");

    for (size_t index = 0; index < KS_COUNT(extent_keys); index++) {
        is_known = is_known || ks_term_has_key(term, extent_keys[index]);
    }
    for (size_t index = 0; index < block->dimension_count; index++) {
        is_known = is_known || ks_term_has_key(term, block->keys[index]);
    }
    return is_known;
}

/* A key becomes a dimension once some case names it. A key that every case leaves at its default
 * tells no data apart. */
static void add_keys(struct ks_block *block, const struct ks_series *series)
{
    const struct ks_table *table = series->row->table;

    for (size_t at = 0; at < series->terms.count; at++) {
        const struct ks_term term = series->terms.items[at];

        if (!is_known_key(block, &term) && block->dimension_count < KS_MOST_DIMENSIONS) {
            const char *key = term.key;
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

static void fill_values(struct ks_report *report, const struct ks_block *block,
                        struct ks_datum *datum)
{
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
        char *bay = ks_arena_format(&scratch, "%s\n%s", values[KS_BY_BACKEND],
                                    ks_row_text(series->row, KS_COLUMN_DEVICE_INDEX));
        char *task = ks_arena_format(&scratch, "%s\n%s\n%s", values[KS_BY_BACKEND],
                                     values[KS_BY_DTYPE], values[KS_BY_EXTENT]);

        do_matter = (*device != '\0' && had_another(&scratch, &devices, bay, device)) ||
                    had_another(&scratch, &places, task, series->place);
    }
    ks_arena_free(&scratch);
    return do_matter;
}

static void find_varying(struct ks_arena *arena, struct ks_block *block)
{
    const struct ks_data data = ks_ok_data(arena, block->data);

    block->varying = ks_varying(block, data) & ~KS_BIT(KS_BY_HOST);
    block->varying |= places_matter(data) ? KS_BIT(KS_BY_HOST) : 0;
    block->is_by_place = places_matter(block->data);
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
    void **slot = ks_map_slot(report->arena, &report->by_backend, name);

    if (*slot == NULL) {
        size_t *position = KS_NEW(report->arena, size_t, 1);

        *position = report->backend_count;
        *slot = position;
        *KS_APPEND(report->arena, report->backends, report->backend_count) = name;
    }
    return *(const size_t *)*slot;
}

static struct ks_block *block_of(struct ks_report *report, struct ks_map *by_name,
                                 const struct ks_series *series)
{
    struct ks_arena *arena = report->arena;
    const char *workload = ks_series_value(series, "workload");
    void **slot = ks_map_slot(arena, by_name, ks_lower(ks_arena_copy(arena, series->experiment)));
    struct ks_experiment *experiment = *slot;

    if (experiment == NULL) {
        *slot = experiment = KS_NEW(arena, struct ks_experiment, 1);
        experiment->name = series->experiment;
        *KS_APPEND(arena, report->experiments, report->experiment_count) = experiment;
    }

    slot = ks_map_slot(arena, &experiment->by_workload, workload);
    if (*slot == NULL) {
        struct ks_block *block = KS_NEW(arena, struct ks_block, 1);

        *block = (struct ks_block){
            .workload = workload,
            .keys = {[KS_BY_BACKEND] = "backend",
                     [KS_BY_HOST] = "host",
                     [KS_BY_DTYPE] = "dtype",
                     [KS_BY_EXTENT] = "size"},
            .dimension_count = KS_BY_FIRST_KEY,
        };
        *slot = *KS_APPEND(arena, experiment->blocks, experiment->block_count) = block;
    }
    return *slot;
}

static void finish_block(struct ks_report *report, struct ks_block *block)
{
    order_keys(block);
    for (size_t key = KS_BY_FIRST_KEY; key < block->dimension_count; key++) {
        block->options |= strchr(block->keys[key], '.') != NULL ? KS_BIT(key) : 0;
    }
    for (size_t index = 0; index < block->data.count; index++) {
        fill_values(report, block, block->data.items[index]);
    }
    separate_sizes(report->arena, block);
    find_varying(report->arena, block);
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

        datum->series = series;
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
