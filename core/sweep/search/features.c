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

struct builder {
    struct ks_arena *arena;
    struct ks_features *features;
    struct axis *axes;
    size_t axis_count;
};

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

static float *coordinates_of(struct ks_arena *arena, const struct axis *axis,
                             measure *coordinate_of)
{
    float *coordinates = KS_NEW(arena, float, axis->count);

    for (size_t level = 0; level < axis->count; level++) {
        const double number = axis->numbers[level];

        coordinates[level] = isnan(number) ? NOT_A_NUMBER : coordinate_of(axis, number);
    }
    return coordinates;
}

/* ---- Features ------------------------------------------------------------------------------ */

static void add(struct builder *builder, struct ks_feature feature)
{
    if (builder->features->count < KS_MOST_FEATURES) {
        builder->features->items[builder->features->count++] = feature;
    }
}

/* In this feature, any two values of the key differ fully. */
static void add_identity(struct builder *builder, size_t key, size_t level_count)
{
    float *coordinates = KS_NEW(builder->arena, float, level_count);

    for (size_t level = 0; level < level_count; level++) {
        coordinates[level] = (float)level;
    }
    add(builder, (struct ks_feature){
                     .key = key,
                     .coordinates = coordinates,
                     .usual_weight = level_count == 2 ? SWITCH_WEIGHT : IDENTITY_WEIGHT,
                 });
}

/* Adds a feature for each axis on which this measure varies. */
static void add_measure(struct builder *builder, measure *coordinate_of, double usual_weight)
{
    for (size_t index = 0; index < builder->axis_count; index++) {
        const struct axis *axis = &builder->axes[index];
        bool varies = false;

        for (size_t position = 1; position < axis->distinct; position++) {
            varies |=
                coordinate_of(axis, axis->sorted[position]) != coordinate_of(axis, axis->sorted[0]);
        }
        /* With two levels, the key's identity says all that there is to say. */
        if (varies && axis->count > 2) {
            add(builder, (struct ks_feature){
                             .key = axis->key,
                             .coordinates = coordinates_of(builder->arena, axis, coordinate_of),
                             .usual_weight = usual_weight,
                         });
        }
    }
}

const struct ks_features *ks_features_of(struct ks_arena *arena, const struct ks_levels *levels)
{
    struct builder builder = {.arena = arena, .features = KS_NEW(arena, struct ks_features, 1)};

    for (size_t key = 0; key < levels->key_count; key++) {
        add_identity(&builder, key, levels->keys[key].count);
        for (size_t extent = 0; extent < MOST_EXTENTS; extent++) {
            const struct axis axis = axis_of(arena, levels, key, extent);

            if (axis.distinct > 1) {
                *KS_APPEND(arena, builder.axes, builder.axis_count) = axis;
            }
        }
    }

    add_measure(&builder, rank_of, SIZE_WEIGHT);
    add_measure(&builder, is_power_of_two, POWER_OF_TWO_WEIGHT);
    return builder.features;
}

void ks_features_locate(const struct ks_features *features, const uint16_t *row, float *point)
{
    for (size_t index = 0; index < features->count; index++) {
        const struct ks_feature *feature = &features->items[index];

        point[index] = feature->coordinates[row[feature->key]];
    }
}
