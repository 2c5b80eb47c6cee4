/* Finds the rows that repeat another row's measurement. */
#include <math.h>
#include <strings.h>

#include "core/analysis/results/table.h"

/* The times, and then the rates. */
static const enum ks_column figure_columns[] = {
    KS_COLUMN_MEDIAN_US, KS_COLUMN_FIRST_US,    KS_COLUMN_SETUP_US,      KS_COLUMN_MEAN_US,
    KS_COLUMN_MIN_US,    KS_COLUMN_MAX_US,      KS_COLUMN_STDDEV_US,     KS_COLUMN_WALL_US,
    KS_COLUMN_GB_PER_S,  KS_COLUMN_MELEM_PER_S, KS_COLUMN_COPY_GB_PER_S,
};

/* Two rows are different measurements if both have a value in one of these columns, and the values
 * differ. */
static const enum ks_column telling_columns[] = {KS_COLUMN_DEVICE, KS_COLUMN_SETTINGS,
                                                 KS_COLUMN_BACKEND_BUILD};

enum {
    FIGURE_COUNT = KS_COUNT(figure_columns),
    TIME_COUNT = 8,
    ENOUGH_TIMES = 3, /* two runs may agree on fewer by chance, since a clock has steps */
    LEAST_DIGITS = 3, /* significant ones that a spreadsheet keeps, as in 1.64E+04 */
    NEIGHBOURS = 64   /* bounds the work where very many runs share a round */
};

/* Only rows of one case, host and round can be copies of each other. */
struct entry {
    const struct ks_row **row;
    const char *case_text;
    uint32_t round;
};

struct reading {
    const struct ks_row **row;
    double values[FIGURE_COUNT]; /* NAN where the row has none */
    double slack[FIGURE_COUNT];  /* how far rounding may have moved each */
    bool is_dated;
};

/* Half a unit of the last digit. */
static double slack_of(const char *digits)
{
    const char *point = strchr(digits, '.');
    double unit = point != NULL ? pow(10, -(double)strlen(point + 1)) : 1;

    for (size_t end = strlen(digits); point == NULL && end > LEAST_DIGITS && digits[end - 1] == '0';
         end--) {
        unit *= 10;
    }
    return unit * 0.500001;
}

static struct reading read_row(const struct ks_row **row)
{
    struct ks_label text;
    struct reading reading = {.row = row, .is_dated = ks_is_instant(ks_row_started(*row, &text))};

    for (size_t index = 0; index < FIGURE_COUNT; index++) {
        const bool is_given =
            ks_row_digits(*row, figure_columns[index], &text, NULL) == KS_OK && *text.text != 0;

        reading.values[index] = is_given ? strtod(text.text, NULL) : NAN;
        reading.slack[index] = is_given ? slack_of(text.text) : 0;
    }
    return reading;
}

static int by_figures(const void *left, const void *right)
{
    const struct reading *first = left;
    const struct reading *second = right;

    for (size_t index = 0; index < FIGURE_COUNT; index++) {
        const double one = fmax(first->values[index], -1);
        const double other = fmax(second->values[index], -1);

        if (one != other) {
            return one < other ? -1 : 1;
        }
    }
    return (first->row > second->row) - (first->row < second->row);
}

static bool is_rounding_of(const struct reading *copy, const struct reading *original)
{
    for (size_t index = 0; index < FIGURE_COUNT; index++) {
        if (fabs(copy->values[index] - original->values[index]) > copy->slack[index]) {
            return false;
        }
    }
    return true;
}

/* Counts the copy's distinct times above 0, among the columns that both rows fill. */
static size_t count_evidence(const struct reading *copy, const struct reading *original)
{
    size_t count = 0;

    for (size_t index = 0; index < TIME_COUNT; index++) {
        bool is_new = copy->values[index] > 0 && !isnan(original->values[index]);

        for (size_t earlier = 0; earlier < index; earlier++) {
            is_new &= copy->values[earlier] != copy->values[index];
        }
        count += is_new;
    }
    return count;
}

static bool have_same_text(const struct ks_row *first, const struct ks_row *second,
                           enum ks_column column)
{
    const char *one = ks_row_text(first, column);
    const char *other = ks_row_text(second, column);

    return *one == '\0' || *other == '\0' || strcasecmp(one, other) == 0;
}

static bool is_copy_of(const struct reading *copy, const struct reading *original)
{
    struct ks_label spellings[2];

    if (!is_rounding_of(copy, original) || (*copy->row)->outcome != (*original->row)->outcome) {
        return false;
    }
    for (size_t index = 0; index < KS_COUNT(telling_columns); index++) {
        if (!have_same_text(*copy->row, *original->row, telling_columns[index])) {
            return false;
        }
    }

    const char *started = ks_row_started(*copy->row, &spellings[0]);

    /* A failure has no figures to be known by, so only a respelled date shows it to be a copy. */
    if ((*copy->row)->outcome != KS_OUTCOME_OK) {
        return original->is_dated && !copy->is_dated && *started != '\0' &&
               have_same_text(*copy->row, *original->row, KS_COLUMN_MESSAGE);
    }
    return count_evidence(copy, original) >= ENOUGH_TIMES ||
           (copy->values[0] == original->values[0] &&
            strcmp(started, ks_row_started(*original->row, &spellings[1])) == 0);
}

/* The one of the two that repeats the other, or NULL. */
static const struct reading *copy_among(const struct reading *first, const struct reading *second)
{
    const bool is_first_lesser =
        first->is_dated != second->is_dated ? second->is_dated : first->row > second->row;
    const struct reading *lesser = is_first_lesser ? first : second;
    const struct reading *better = is_first_lesser ? second : first;

    return is_copy_of(lesser, better) ? lesser : is_copy_of(better, lesser) ? better : NULL;
}

/* Replaces the row of each copy with NULL. */
static void clear_copies(const struct entry *entries, size_t count, struct ks_arena *scratch)
{
    struct reading *readings = KS_NEW(scratch, struct reading, count);
    size_t kept = 0;

    for (size_t index = 0; index < count; index++) {
        readings[index] = read_row(entries[index].row);
    }
    qsort(readings, count, sizeof *readings, by_figures);

    for (size_t index = 0; index < count; index++) {
        const struct reading reading = readings[index];

        for (size_t back = 1; back <= kept && back <= NEIGHBOURS && *reading.row != NULL; back++) {
            const struct reading *other = &readings[kept - back];
            const struct reading *copy = *other->row != NULL ? copy_among(other, &reading) : NULL;

            if (copy != NULL) {
                *copy->row = NULL;
            }
        }
        if (*reading.row != NULL) {
            readings[kept++] = reading;
        }
    }
    ks_arena_rewind(scratch, readings);
}

static int by_case(const void *left, const void *right)
{
    static const enum ks_column scopes[] = {KS_COLUMN_EXPERIMENT, KS_COLUMN_HOST};
    const struct entry *first = left;
    const struct entry *second = right;

    if (first->round != second->round) {
        return first->round < second->round ? -1 : 1;
    }

    int order = strcasecmp(first->case_text, second->case_text);

    for (const enum ks_column *scope = scopes; order == 0 && scope < scopes + KS_COUNT(scopes);
         scope++) {
        order = strcasecmp(ks_row_text(*first->row, *scope), ks_row_text(*second->row, *scope));
    }
    return order;
}

const struct ks_row *ks_drop_duplicates(const struct ks_row **rows, size_t *count)
{
    const size_t given = *count;
    const struct ks_row *first_copy = NULL;
    struct ks_arena arena;

    ks_arena_init(&arena);

    const struct ks_row **kept = KS_NEW(&arena, const struct ks_row *, given);
    struct entry *entries = KS_NEW(&arena, struct entry, given);

    for (size_t index = 0; index < given; index++) {
        kept[index] = rows[index];
        entries[index] = (struct entry){&kept[index], ks_row_text(rows[index], KS_COLUMN_CASE), 0};
        (void)ks_row_round(rows[index], &entries[index].round, NULL);
    }
    qsort(entries, given, sizeof *entries, by_case);
    for (size_t first = 0, end = 1; first < given; first = end++) {
        while (end < given && by_case(&entries[first], &entries[end]) == 0) {
            end++;
        }
        if (end - first > 1 && entries[first].round > 0) {
            clear_copies(&entries[first], end - first, &arena);
        }
    }

    *count = 0;
    for (size_t index = 0; index < given; index++) {
        if (kept[index] != NULL) {
            rows[(*count)++] = kept[index];
        } else if (first_copy == NULL) {
            first_copy = rows[index];
        }
    }
    ks_arena_free(&arena);
    return first_copy;
}
