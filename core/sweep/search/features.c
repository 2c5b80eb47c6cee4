#include "core/sweep/search/features.h"

#include <ctype.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

#include "core/util/statistics.h"

enum { MOST_EXTENTS = 4 };

/* The usual weights are tuned on recorded spaces of GPU kernels. */
static const double IDENTITY_WEIGHT = 0.1;
static const double SWITCH_WEIGHT = 0.2;
static const double SIZE_WEIGHT = 0.3;
static const double POWER_OF_TWO_WEIGHT = 0.1;

/* Numbers have coordinates from 0 to 1, so this coordinate differs fully from all of them. */
static const float NOT_A_NUMBER = 2;

/* The numbers among a key's values, or one extent of values such as `8x32`. */
struct axis {
    size_t key;
    size_t count;    /* of the key's levels */
    double *numbers; /* by level; NAN where the value has no such number */
    double *sorted;  /* the distinct numbers */
    size_t distinct;
};

/* Gives one of an axis's numbers a coordinate from 0 to 1. */
typedef float measure(const struct axis *axis, double number);

/* ---- Numbers in values --------------------------------------------------------------------- */

/* Returns extent `wanted` of a value such as `8x32`, or NAN. An integer is a single extent, and a
 * word has none. */
static double extent_of(const char *text, size_t wanted)
{
    double extent = NAN;

    for (size_t index = 0; isdigit((unsigned char)text[*text == '-']); index++) {
        char *end = NULL;
        const double number = (double)strtoll(text, &end, 10);

        extent = index == wanted ? number : extent;
        if (*end != 'x') {
            return *end == '\0' ? extent : NAN;
        }
        text = end + 1;
    }
    return NAN;
}

static struct axis axis_of(struct ks_arena *arena, const struct ks_levels *levels, size_t key,
                           size_t extent)
{
    struct axis axis = {.key = key, .count = levels->keys[key].count};
    size_t found = 0;

    axis.numbers = KS_NEW(arena, double, axis.count);
    axis.sorted = KS_NEW(arena, double, axis.count);
    for (size_t level = 0; level < axis.count; level++) {
        axis.numbers[level] = extent_of(levels->keys[key].texts[level], extent);
        if (!isnan(axis.numbers[level])) {
            axis.sorted[found++] = axis.numbers[level];
        }
    }

    ks_sort_numbers(axis.sorted, found);
    for (size_t index = 0; index < found; index++) {
        if (index == 0 || axis.sorted[index] != axis.sorted[axis.distinct - 1]) {
            axis.sorted[axis.distinct++] = axis.sorted[index];
        }
    }
    return axis;
}

/* ---- Coordinates --------------------------------------------------------------------------- */

static float rank_of(const struct axis *axis, double number)
{
    size_t low = 0;

    for (size_t high = axis->distinct - 1; low < high;) {
        const size_t middle = (low + high) / 2;

        if (axis->sorted[middle] < number) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return (float)low / (float)(axis->distinct - 1);
}

static float is_power_of_two(const struct axis *axis, double number)
{
    const uint64_t size = (uint64_t)fabs(number);

    (void)axis;
    return (size & (size - 1)) == 0 ? 1 : 0;
}

/* ---- Features ------------------------------------------------------------------------------ */

/* Returns the new feature's coordinates, for the caller to fill in. */
static float *add(struct ks_arena *arena, struct ks_features *features, size_t key,
                  size_t level_count, double usual_weight)
{
    float *coordinates = KS_NEW(arena, float, level_count);

    if (features->count < KS_MOST_FEATURES) {
        features->items[features->count++] = (struct ks_feature){key, coordinates, usual_weight};
    }
    return coordinates;
}

/* Adds a feature if this measure varies on the axis. With two levels, the key's identity says all
 * that there is to say. */
static void add_measure(struct ks_arena *arena, struct ks_features *features,
                        const struct axis *axis, measure *coordinate_of, double usual_weight)
{
    bool varies = false;

    for (size_t position = 1; position < axis->distinct; position++) {
        varies |=
            coordinate_of(axis, axis->sorted[position]) != coordinate_of(axis, axis->sorted[0]);
    }
    if (!varies || axis->count <= 2) {
        return;
    }

    float *coordinates = add(arena, features, axis->key, axis->count, usual_weight);

    for (size_t level = 0; level < axis->count; level++) {
        const double number = axis->numbers[level];

        coordinates[level] = isnan(number) ? NOT_A_NUMBER : coordinate_of(axis, number);
    }
}

const struct ks_features *ks_features_of(struct ks_arena *arena, const struct ks_levels *levels)
{
    struct ks_features *features = KS_NEW(arena, struct ks_features, 1);
    const size_t axis_count = levels->key_count * MOST_EXTENTS;
    struct axis *axes = KS_NEW(arena, struct axis, axis_count);

    /* In a key's identity, any two of its values differ fully. */
    for (size_t key = 0; key < levels->key_count; key++) {
        const size_t count = levels->keys[key].count;
        float *identity =
            add(arena, features, key, count, count == 2 ? SWITCH_WEIGHT : IDENTITY_WEIGHT);

        for (size_t level = 0; level < count; level++) {
            identity[level] = (float)level;
        }
    }
    for (size_t index = 0; index < axis_count; index++) {
        axes[index] = axis_of(arena, levels, index / MOST_EXTENTS, index % MOST_EXTENTS);
        add_measure(arena, features, &axes[index], rank_of, SIZE_WEIGHT);
    }
    for (size_t index = 0; index < axis_count; index++) {
        add_measure(arena, features, &axes[index], is_power_of_two, POWER_OF_TWO_WEIGHT);
    }
    return features;
}

void ks_features_locate(const struct ks_features *features, const uint16_t *row, float *point)
{
    for (size_t index = 0; index < features->count; index++) {
        const struct ks_feature *feature = &features->items[index];

        point[index] = feature->coordinates[row[feature->key]];
    }
}
