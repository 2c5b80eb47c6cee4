#include "workloads/data.h"

uint64_t ks_stream(const struct ks_problem *problem, const char *name)
{
    uint64_t stream = ks_mix(problem->seed);

    for (; *name != '\0'; name++) {
        stream = ks_draw(stream, (unsigned char)*name);
    }
    return stream;
}

/* How a scalar's bits order it. */
struct encoding {
    enum ks_dtype bits;       /* the unsigned type of its width */
    uint64_t sign;            /* 0 if it has none */
    uint64_t smallest_normal; /* 0 for an integer */
    uint64_t last_key;
};

static const struct encoding encodings[] = {
    [KS_U8] = {KS_U8, 0, 0, UINT8_MAX},
    [KS_U32] = {KS_U32, 0, 0, UINT32_MAX},
    [KS_I32] = {KS_U32, UINT64_C(1) << 31, 0, UINT32_MAX},
    [KS_I64] = {KS_I64, UINT64_C(1) << 63, 0, UINT64_MAX},
    [KS_F32] = {KS_U32, UINT64_C(1) << 31, UINT64_C(1) << 23, (UINT64_C(254) << 24) - 1},
    [KS_F64] = {KS_I64, UINT64_C(1) << 63, UINT64_C(1) << 52, (UINT64_C(2046) << 53) - 1},
};

uint64_t ks_last_key(enum ks_dtype scalar)
{
    return encodings[scalar].last_key;
}

uint64_t ks_load_key(enum ks_dtype scalar, const void *data, uint64_t index)
{
    const struct encoding *encoding = &encodings[scalar];
    const uint64_t bits = ks_load_whole(encoding->bits, data, index);

    if (encoding->smallest_normal == 0) {
        return bits ^ encoding->sign;
    }

    /* Negative keys count down from the middle, positive ones up. */
    const uint64_t magnitude = (bits & ~encoding->sign) - encoding->smallest_normal;
    const uint64_t flip = -(uint64_t)((bits & encoding->sign) != 0);

    return encoding->last_key / 2 + 1 + (magnitude ^ flip);
}

void ks_store_key(enum ks_dtype scalar, void *data, uint64_t index, uint64_t rank)
{
    const struct encoding *encoding = &encodings[scalar];
    const uint64_t middle = encoding->last_key / 2 + 1;
    const uint64_t flip = -(uint64_t)(rank < middle);
    const uint64_t magnitude = ((rank - middle) ^ flip) + encoding->smallest_normal;

    ks_store_whole(encoding->bits, data, index,
                   encoding->smallest_normal == 0 ? rank ^ encoding->sign
                                                  : magnitude | (encoding->sign & flip));
}

void ks_seed_keys(const struct ks_problem *problem, const struct ks_array *array, void *data)
{
    const struct ks_dtype_info type = ks_dtype_describe(array->dtype);
    const uint64_t stream = ks_stream(problem, array->name);
    const uint64_t last = ks_last_key(type.scalar);

    for (uint64_t index = 0; index < array->count * type.lanes; index++) {
        ks_store_key(type.scalar, data, index, ks_draw_up_to(stream, index, last));
    }
}

static inline void draw_addends(enum ks_dtype scalar, uint64_t stream, uint64_t count, void *data)
{
    /* Floats are drawn from -bound to bound; integers from their whole range. Both step over 0. */
    const uint64_t bound = scalar == KS_F32 ? 31 : scalar == KS_F64 ? 1 << 30 : 0;
    const uint64_t last = bound > 0 ? 2 * bound - 1 : ks_last_key(scalar) - 1;

    for (uint64_t index = 0; index < count; index++) {
        const uint64_t draw = ks_draw_up_to(stream, index, last);

        ks_store_whole(scalar, data, index, draw - bound + (draw >= bound));
    }
}

/* Seeding is a good part of a large case, so the default dtype gets a loop of its own. */
__attribute__((flatten)) void ks_seed_addends(const struct ks_problem *problem,
                                              const struct ks_array *array, void *data)
{
    const struct ks_dtype_info type = ks_dtype_describe(array->dtype);
    const uint64_t stream = ks_stream(problem, array->name);
    const uint64_t scalars = array->count * type.lanes;

    if (type.scalar == KS_F32) {
        draw_addends(KS_F32, stream, scalars, data);
    } else {
        draw_addends(type.scalar, stream, scalars, data);
    }
}

bool ks_seed_all_addends(const struct ks_problem *problem, const struct ks_recipe *recipe,
                         void *const *data)
{
    for (size_t index = 0; index < recipe->array_count; index++) {
        const struct ks_array *array = &recipe->arrays[index];

        if (array->role == KS_IN || array->role == KS_INOUT) {
            ks_seed_addends(problem, array, data[index]);
        }
    }
    return true;
}
