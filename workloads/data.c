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

struct draws {
    enum ks_dtype scalar;
    bool are_keys;
    uint64_t stream;
};

static inline void draw_as(enum ks_dtype scalar, struct ks_part part)
{
    const struct draws draws = *(const struct draws *)part.context;
    void *data = part.data[0];

    /* Float addends are drawn from -bound to bound, and integers from their whole range. Neither is
     * ever 0. */
    const uint64_t bound = scalar == KS_F32 ? 31 : scalar == KS_F64 ? 1 << 30 : 0;
    const uint64_t last_addend = bound > 0 ? 2 * bound - 1 : ks_last_key(scalar) - 1;

    for (uint64_t index = part.begin; draws.are_keys && index < part.end; index++) {
        ks_store_key(scalar, data, index, ks_draw_up_to(draws.stream, index, ks_last_key(scalar)));
    }
    for (uint64_t index = part.begin; !draws.are_keys && index < part.end; index++) {
        const uint64_t draw = ks_draw_up_to(draws.stream, index, last_addend);

        ks_store_whole(scalar, data, index, draw - bound + (draw >= bound));
    }
}

__attribute__((flatten)) static void draw_part(struct ks_part part)
{
    KS_FOR_SCALAR(((const struct draws *)part.context)->scalar, draw_as, part);
}

static void draw_array(const struct ks_problem *problem, const struct ks_array *array,
                       bool are_keys, void *data)
{
    const struct ks_dtype_info type = ks_dtype_describe(array->dtype);
    const struct draws draws = {type.scalar, are_keys, ks_stream(problem, array->name)};

    ks_in_parts(
        (struct ks_part){.end = array->count * type.lanes, .data = &data, .context = &draws},
        draw_part);
}

void ks_seed_keys(const struct ks_problem *problem, const struct ks_array *array, void *data)
{
    draw_array(problem, array, true, data);
}

void ks_seed_addends(const struct ks_problem *problem, const struct ks_array *array, void *data)
{
    draw_array(problem, array, false, data);
}

struct addition {
    enum ks_dtype scalar;
    const void *from;
    uint64_t value;
};

static void add_part(struct ks_part part)
{
    const struct addition add = *(const struct addition *)part.context;

    for (uint64_t index = part.begin; index < part.end; index++) {
        const uint64_t before = add.from != NULL ? ks_load_whole(add.scalar, add.from, index) : 0;

        ks_store_whole(add.scalar, part.data[0], index, before + add.value);
    }
}

void ks_add_to_each(enum ks_dtype scalar, uint64_t count, const void *from, uint64_t value,
                    void *to)
{
    const struct addition addition = {scalar, from, value};

    ks_in_parts((struct ks_part){.end = count, .data = &to, .context = &addition}, add_part);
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
