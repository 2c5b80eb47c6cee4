#include "core/report/model.h"

#include <ctype.h>
#include <math.h>
#include <strings.h>

static const char *const extent_keys[] = {"size", "elements", "shape"};

/* ---- Groups and labels --------------------------------------------------------------------- */

struct ks_groups ks_group_by(struct ks_arena *arena, struct ks_points points,
                             ks_dimensions dimensions)
{
    struct ks_groups groups = {0};
    struct ks_map by_values = {0};

    for (size_t index = 0; index < points.count; index++) {
        struct ks_message key = {""};

        for (size_t dimension = 0; dimension < KS_MOST_DIMENSIONS; dimension++) {
            if ((dimensions & KS_BIT(dimension)) != 0) {
                ks_append(key.text, sizeof key.text, "%s\n",
                          points.items[index]->values[dimension]);
            }
        }

        void **slot = ks_map_slot(arena, &by_values, ks_lower(key.text));

        if (*slot == NULL) {
            *slot = KS_NEW(arena, struct ks_points, 1);
            *KS_APPEND(arena, groups.items, groups.count) = *slot;
        }

        struct ks_points *group = *slot;

        *KS_APPEND(arena, group->items, group->count) = points.items[index];
    }
    return groups;
}

struct ks_points ks_ok_points(struct ks_arena *arena, struct ks_points points)
{
    struct ks_points chosen = {0};

    for (size_t index = 0; index < points.count; index++) {
        if (points.items[index]->series->outcome == KS_OUTCOME_OK) {
            *KS_APPEND(arena, chosen.items, chosen.count) = points.items[index];
        }
    }
    return chosen;
}

/* Whether a value can be understood without its key. */
static bool speaks_for_itself(const char *value)
{
    return ks_word_index("yes no auto none", ' ', value) < 0 && !isdigit((unsigned char)*value);
}

const char *ks_point_label(struct ks_arena *arena, const struct ks_block *block,
                           const struct ks_point *point, ks_dimensions dimensions,
                           enum ks_wording wording)
{
    struct ks_message label = {""};

    for (size_t dimension = 0; dimension < block->dimension_count; dimension++) {
        const char *value = point->values[dimension];
        const char *key = block->keys[dimension];
        const bool is_option = (block->options & KS_BIT(dimension)) != 0;

        if ((dimensions & KS_BIT(dimension)) == 0 || *value == '\0') {
            continue;
        }
        ks_append(label.text, sizeof label.text, "%s", *label.text != '\0' ? ", " : "");
        if (dimension >= KS_BY_FIRST_KEY &&
            (wording == KS_FULL || is_option || !speaks_for_itself(value))) {
            ks_append(label.text, sizeof label.text,
                      "%s=", wording == KS_BRIEF && is_option ? strchr(key, '.') + 1 : key);
        }
        ks_append(label.text, sizeof label.text, "%s", value);
    }
    return ks_arena_copy(arena, label.text);
}

/* ---- Figures ------------------------------------------------------------------------------- */

/* Between rounds where there are several. A single round can only offer its own samples. */
static enum ks_status read_spread(struct ks_point *point, struct ks_message *error)
{
    const struct ks_series *series = point->series;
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
    point->low_microseconds = low;
    point->high_microseconds = high;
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

static enum ks_status read_figures(struct ks_point *point, struct ks_message *error)
{
    const struct ks_row *row = point->series->row;
    double row_microseconds = 0;

    point->size_bytes = point->microseconds = point->gb_per_s = point->melem_per_s = NAN;
    point->low_microseconds = point->high_microseconds = point->launches = NAN;
    if (point->series->outcome != KS_OUTCOME_OK) {
        return KS_OK;
    }

    KS_TRY(read_positive(row, KS_COLUMN_SIZE_BYTES, &point->size_bytes, error));
    KS_TRY(read_positive(row, KS_COLUMN_GB_PER_S, &point->gb_per_s, error));
    KS_TRY(ks_row_number(row, KS_COLUMN_MEDIAN_US, &row_microseconds, error));
    KS_TRY(ks_row_number(row, KS_COLUMN_MELEM_PER_S, &point->melem_per_s, error));
    KS_TRY(ks_row_number(row, KS_COLUMN_LAUNCHES, &point->launches, error));

    /* One round's rates, scaled to the median round's time. */
    point->microseconds = point->series->median;
    point->gb_per_s *= row_microseconds / point->microseconds;
    point->melem_per_s *= row_microseconds / point->microseconds;
    return read_spread(point, error);
}

/* ---- Dimensions ---------------------------------------------------------------------------- */

static const char *extent_of(struct ks_arena *arena, const struct ks_series *series)
{
    const char *size = ks_case_value(arena, series->case_text, "size");
    const char *elements = ks_case_value(arena, series->case_text, "elements");
    const char *shape = ks_case_value(arena, series->case_text, "shape");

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

/* A key is a dimension once some case names it. One that all leave at its default says nothing. */
static void add_keys(struct ks_arena *arena, struct ks_block *block, const char *case_text)
{
    struct ks_term term;

    for (const char *rest = case_text; ks_term_next(&rest, &term);) {
        if (!is_known_key(block, &term) && block->dimension_count < KS_MOST_DIMENSIONS) {
            block->options |= ks_term_is_option(&term) ? KS_BIT(block->dimension_count) : 0;
            block->keys[block->dimension_count++] =
                ks_lower(ks_arena_copy_span(arena, term.text, term.key_length));
        }
    }
}

static void fill_values(struct ks_report *report, const struct ks_block *block,
                        struct ks_point *point)
{
    point->values = KS_NEW(report->arena, const char *, block->dimension_count);
    for (size_t dimension = 0; dimension < block->dimension_count; dimension++) {
        point->values[dimension] =
            dimension == KS_BY_EXTENT
                ? extent_of(report->arena, point->series)
                : ks_series_value(report->arena, point->series, block->keys[dimension]);
    }
    point->backend = ks_report_backend(report, point->values[KS_BY_BACKEND]);
}

/* Sizes that are close can round to one label. Those keep their bytes, to stay apart. */
static void separate_sizes(struct ks_arena *arena, const struct ks_block *block)
{
    const struct ks_groups groups = ks_group_by(arena, block->points, KS_BIT(KS_BY_EXTENT));

    for (size_t index = 0; index < groups.count; index++) {
        const struct ks_points *group = groups.items[index];
        const char **sizes = KS_NEW(arena, const char *, group->count);
        bool is_mixed = false;

        for (size_t member = 0; member < group->count; member++) {
            sizes[member] = ks_case_value(arena, group->items[member]->series->case_text, "size");
            sizes[member] = sizes[member] != NULL ? sizes[member] : "";
            is_mixed = is_mixed || strcmp(sizes[member], sizes[0]) != 0;
        }
        for (size_t member = 0; member < group->count && is_mixed; member++) {
            group->items[member]->values[KS_BY_EXTENT] =
                ks_arena_format(arena, "%s B", sizes[member]);
        }
    }
}

static void find_varying(struct ks_arena *arena, struct ks_block *block)
{
    const struct ks_points points = ks_ok_points(arena, block->points);
    bool is_repeated_on_hosts = false;

    for (size_t dimension = 0; dimension < block->dimension_count; dimension++) {
        const char *seen = "";

        for (size_t index = 0; index < points.count; index++) {
            const char *value = points.items[index]->values[dimension];

            if (*value != '\0' && *seen != '\0' && strcasecmp(value, seen) != 0) {
                block->varying |= KS_BIT(dimension);
            }
            seen = *value != '\0' ? value : seen;
        }
    }

    /* Shards put each size on another host, and must still give one line. */
    for (size_t index = 0; index < points.count; index++) {
        is_repeated_on_hosts |= !points.items[index]->series->is_first_host;
    }
    block->varying &= is_repeated_on_hosts ? ~(ks_dimensions)0 : ~KS_BIT(KS_BY_HOST);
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
    const char *workload = ks_series_value(arena, series, "workload");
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
    for (size_t index = 0; index < block->points.count; index++) {
        fill_values(report, block, block->points.items[index]);
    }
    separate_sizes(report->arena, block);
    find_varying(report->arena, block);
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

    for (size_t index = 0; index < report->set.count; index++) {
        const struct ks_series *series = report->set.series[index];
        struct ks_block *block = block_of(report, &by_name, series);
        struct ks_point *point = KS_NEW(arena, struct ks_point, 1);

        point->series = series;
        KS_TRY(read_figures(point, error));
        add_keys(arena, block, series->case_text);
        *KS_APPEND(arena, block->points.items, block->points.count) = point;
    }

    for (size_t index = 0; index < report->experiment_count; index++) {
        for (size_t block = 0; block < report->experiments[index]->block_count; block++) {
            finish_block(report, report->experiments[index]->blocks[block]);
        }
    }
    return KS_OK;
}
