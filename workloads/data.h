/* Seeded inputs, and typeless access to them, so that each reference is written once for all dtypes.
 *
 * Data come in two kinds. *Addends* are what a workload does arithmetic on: non-zero whole numbers,
 * within +-31 as f32 and +-2^30 as f64. A sum of them is a random walk that stays far below the
 * type's precision, so it is exact in any order, and a reference can work in integers. *Keys* are
 * only compared or moved, and cover the type's range.
 *
 * The accessors take a scalar dtype and count in scalars: lane l of element i is i * lanes + l. */
#ifndef KS_WORKLOADS_DATA_H
#define KS_WORKLOADS_DATA_H

#include "workloads/parts.h"

/* Calls `function(scalar, ...)` with a constant. In a function that is flattened, each dtype then gets a
 * loop of its own, without the accessors' switch. */
#define KS_FOR_SCALAR(scalar, function, ...)                                                       \
    ((scalar) == KS_F32   ? function(KS_F32, __VA_ARGS__)                                          \
     : (scalar) == KS_F64 ? function(KS_F64, __VA_ARGS__)                                          \
     : (scalar) == KS_I32 ? function(KS_I32, __VA_ARGS__)                                          \
     : (scalar) == KS_U32 ? function(KS_U32, __VA_ARGS__)                                          \
     : (scalar) == KS_U8  ? function(KS_U8, __VA_ARGS__)                                           \
                          : function(KS_I64, __VA_ARGS__))

/* ---- A counter-based generator: draw i is the same on every machine, in any order ---------- */

/* The finaliser of Steele, Lea and Flood's SplitMix64. */
static inline uint64_t ks_mix(uint64_t bits)
{
    bits = (bits ^ (bits >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ (bits >> 27)) * UINT64_C(0x94d049bb133111eb);
    return bits ^ (bits >> 31);
}

static inline uint64_t ks_draw(uint64_t stream, uint64_t index)
{
    return ks_mix(stream + (index + 1) * UINT64_C(0x9e3779b97f4a7c15));
}

/* A draw from 0 to `last`, both included. */
static inline uint64_t ks_draw_up_to(uint64_t stream, uint64_t index, uint64_t last)
{
    return (uint64_t)((ks_draw(stream, index) * ((unsigned __int128)last + 1)) >> 64);
}

/* Streams of different names are independent. */
uint64_t ks_stream(const struct ks_problem *problem, const char *name);

/* Picks exactly `wanted` of `total` items at random. Ask once for each item, in order. */
struct ks_selection {
    uint64_t stream;
    uint64_t total;
    uint64_t wanted;
};

static inline bool ks_select_next(struct ks_selection *selection)
{
    const uint64_t last = --selection->total;
    const bool is_picked = ks_draw_up_to(selection->stream, last, last) < selection->wanted;

    selection->wanted -= is_picked;
    return is_picked;
}

/* ---- Whole numbers, in two's complement; storing wraps them to an integer type ------------- */

static inline uint64_t ks_load_whole(enum ks_dtype scalar, const void *data, uint64_t index)
{
    switch (scalar) {
    case KS_U8:
        return ((const uint8_t *)data)[index];
    case KS_U32:
        return ((const uint32_t *)data)[index];
    case KS_I32:
        return (uint64_t)((const int32_t *)data)[index];
    case KS_F32:
        return (uint64_t)(int64_t)((const float *)data)[index];
    case KS_F64:
        return (uint64_t)(int64_t)((const double *)data)[index];
    default:
        return ((const uint64_t *)data)[index];
    }
}

static inline void ks_store_whole(enum ks_dtype scalar, void *data, uint64_t index, uint64_t value)
{
    switch (scalar) {
    case KS_U8:
        ((uint8_t *)data)[index] = (uint8_t)value;
        break;
    case KS_U32:
    case KS_I32:
        ((uint32_t *)data)[index] = (uint32_t)value;
        break;
    case KS_F32:
        ((float *)data)[index] = (float)(int64_t)value;
        break;
    case KS_F64:
        ((double *)data)[index] = (double)(int64_t)value;
        break;
    default:
        ((uint64_t *)data)[index] = value;
    }
}

/* to[place] += from[index]. Sums of addends are exact in their own type too, which is quicker. */
static inline void ks_add_addend(enum ks_dtype scalar, void *to, uint64_t place, const void *from,
                                 uint64_t index)
{
    if (scalar == KS_F32) {
        ((float *)to)[place] += ((const float *)from)[index];
    } else if (scalar == KS_F64) {
        ((double *)to)[place] += ((const double *)from)[index];
    } else {
        ks_store_whole(scalar, to, place,
                       ks_load_whole(scalar, to, place) + ks_load_whole(scalar, from, index));
    }
}

/* ---- Fractions, for f32 and f64 alone ------------------------------------------------------ */

static inline bool ks_is_float(enum ks_dtype scalar)
{
    return scalar == KS_F32 || scalar == KS_F64;
}

static inline double ks_load_real(enum ks_dtype scalar, const void *data, uint64_t index)
{
    return scalar == KS_F32 ? ((const float *)data)[index] : ((const double *)data)[index];
}

static inline void ks_store_real(enum ks_dtype scalar, void *data, uint64_t index, double value)
{
    if (scalar == KS_F32) {
        ((float *)data)[index] = (float)value;
    } else {
        ((double *)data)[index] = value;
    }
}

/* ---- Keys, by their rank: a type's keys in ascending order are 0 to ks_last_key() ----------
 * Those of a float type are its normal numbers of both signs. */

uint64_t ks_last_key(enum ks_dtype scalar);
uint64_t ks_load_key(enum ks_dtype scalar, const void *data, uint64_t index);
void ks_store_key(enum ks_dtype scalar, void *data, uint64_t index, uint64_t rank);

/* ---- Whole arrays, of any dtype, each from the stream of its name -------------------------- */

void ks_seed_addends(const struct ks_problem *problem, const struct ks_array *array, void *data);
void ks_seed_keys(const struct ks_problem *problem, const struct ks_array *array, void *data);

/* For a reference: the first `count` scalars of `to` become those of `from` plus `value`. `from` may be
 * `to`, or NULL for zeros. */
void ks_add_to_each(enum ks_dtype scalar, uint64_t count, const void *from, uint64_t value,
                    void *to);

/* A workload's `seed`: addends in every `in` and `inout` array. */
bool ks_seed_all_addends(const struct ks_problem *problem, const struct ks_recipe *recipe,
                         void *const *data);

#endif
