/* The model's inner loops, four floats at a time, which compilers do not reliably manage at -O2.
 * Each loop continues to the next multiple of KS_STRIDE, so arrays must have room for that. */
#ifndef KS_SEARCH_VECTORS_H
#define KS_SEARCH_VECTORS_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum { KS_LANES = 4, KS_STRIDE = 2 * KS_LANES };

typedef float ks_floats __attribute__((vector_size(KS_LANES * sizeof(float))));
typedef int32_t ks_float_bits __attribute__((vector_size(sizeof(ks_floats))));

static inline ks_floats ks_load_floats(const float *source)
{
    ks_floats floats;

    memcpy(&floats, source, sizeof floats);
    return floats;
}

static inline void ks_store_floats(float *target, ks_floats floats)
{
    memcpy(target, &floats, sizeof floats);
}

static inline float ks_sum_of_lanes(ks_floats floats)
{
    return (floats[0] + floats[2]) + (floats[1] + floats[3]);
}

/* The gap between each of four coordinates and `other`, capped at 1. */
static inline ks_floats ks_gaps(const float *coordinates, float other)
{
    const ks_floats one = {1, 1, 1, 1};
    const ks_float_bits gaps = (ks_float_bits)(ks_load_floats(coordinates) - other) & INT32_MAX;
    const ks_float_bits is_near = (ks_floats)gaps < one;

    return (ks_floats)((gaps & is_near) | ((ks_float_bits)one & ~is_near));
}

/* Beyond `count`, one of the two arrays must hold zeros. */
static inline float ks_dot(const float *left, const float *right, size_t count)
{
    ks_floats even = {0};
    ks_floats odd = {0};

    for (size_t index = 0; index < count; index += KS_STRIDE) {
        even += ks_load_floats(left + index) * ks_load_floats(right + index);
        odd += ks_load_floats(left + index + KS_LANES) * ks_load_floats(right + index + KS_LANES);
    }
    return ks_sum_of_lanes(even + odd);
}

/* What `source` holds just beyond `count` is added too. */
static inline void ks_add_scaled(float *target, float scale, const float *source, size_t count)
{
    for (size_t index = 0; index < count; index += KS_LANES) {
        ks_store_floats(target + index,
                        ks_load_floats(target + index) + scale * ks_load_floats(source + index));
    }
}

#endif
