#include "primitives_model.h"

#include <float.h>
#include <math.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* ---- Elements ------------------------------------------------------------------------------ */

/* A component of any dtype: floats use `real`, and integers `whole`. */
struct number {
    int64_t whole;
    double real;
};

static bool is_float(enum ks_dtype scalar)
{
    return scalar == KS_F32 || scalar == KS_F64;
}

static struct number load(enum ks_dtype scalar, const void *data, uint64_t index)
{
    switch (scalar) {
    case KS_U8:
        return (struct number){.whole = ((const uint8_t *)data)[index]};
    case KS_U32:
        return (struct number){.whole = ((const uint32_t *)data)[index]};
    case KS_I32:
        return (struct number){.whole = ((const int32_t *)data)[index]};
    case KS_I64:
        return (struct number){.whole = ((const int64_t *)data)[index]};
    case KS_F32:
        return (struct number){.real = ((const float *)data)[index]};
    default:
        return (struct number){.real = ((const double *)data)[index]};
    }
}

static void store(enum ks_dtype scalar, void *data, uint64_t index, struct number value)
{
    switch (scalar) {
    case KS_U8:
        ((uint8_t *)data)[index] = (uint8_t)value.whole;
        break;
    case KS_U32:
    case KS_I32:
        ((uint32_t *)data)[index] = (uint32_t)value.whole;
        break;
    case KS_I64:
        ((int64_t *)data)[index] = value.whole;
        break;
    case KS_F32:
        ((float *)data)[index] = (float)value.real;
        break;
    default:
        ((double *)data)[index] = value.real;
    }
}

static int compare(enum ks_dtype dtype, const void *left, const void *right)
{
    const struct ks_dtype_info type = ks_dtype_describe(dtype);

    for (uint32_t lane = 0; lane < type.lanes; lane++) {
        const struct number first = load(type.scalar, left, lane);
        const struct number second = load(type.scalar, right, lane);

        if (first.whole != second.whole || first.real != second.real) {
            return first.whole < second.whole || first.real < second.real ? -1 : 1;
        }
    }
    return 0;
}

static void add_to(enum ks_dtype dtype, void *sum, const void *term)
{
    const struct ks_dtype_info type = ks_dtype_describe(dtype);

    for (uint32_t lane = 0; lane < type.lanes; lane++) {
        const struct number first = load(type.scalar, sum, lane);
        const struct number second = load(type.scalar, term, lane);
        const uint64_t whole = (uint64_t)first.whole + (uint64_t)second.whole;

        store(type.scalar, sum, lane, (struct number){(int64_t)whole, first.real + second.real});
    }
}

static char *at(const struct array *array, uint64_t index)
{
    return array->data + index * ks_dtype_describe(array->dtype).bytes;
}

static char *append(struct array *array, const void *element)
{
    return memcpy(at(array, array->defined++), element, ks_dtype_describe(array->dtype).bytes);
}

static void append_integer(struct array *array, uint64_t value)
{
    append(array, &value);
}

uint64_t array_bytes(const struct array *array)
{
    return array->length * ks_dtype_describe(array->dtype).bytes;
}

uint64_t array_agreement(const struct array *array, const char *image)
{
    const uint32_t bytes = ks_dtype_describe(array->dtype).bytes;
    uint64_t index = 0;

    if (memcmp(array->data, image, array->defined * bytes) == 0) {
        return array->defined;
    }
    while (index < array->defined &&
           compare(array->dtype, at(array, index), image + index * bytes) == 0) {
        index++;
    }
    return index;
}

/* ---- Inputs -------------------------------------------------------------------------------- */

enum pattern {
    RANDOM,
    EXTREMES,
    ZEROS,
    ONLY_LAST,
    DESCENDING,
    CLUSTERS,
    TIES,
    HIGH_BYTE,
    LONG_RUNS,
    PATTERNS,
    SUMMANDS = PATTERNS
};

static const char *const pattern_names[PATTERNS] = {
    [RANDOM] = "the whole range",
    [EXTREMES] = "the type's extremes",
    [ZEROS] = "all zero",
    [ONLY_LAST] = "all zero but the last",
    [DESCENDING] = "descending through zero",
    [CLUSTERS] = "clusters within clusters",
    [TIES] = "ties in the first components",
    [HIGH_BYTE] = "differing only in one high byte",
    [LONG_RUNS] = "runs longer than a tile",
};

/* SplitMix64's finaliser. */
static uint64_t scramble(uint64_t bits)
{
    bits = (bits + 1) * UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ (bits >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ (bits >> 27)) * UINT64_C(0x94d049bb133111eb);
    return bits ^ (bits >> 31);
}

static struct number number_of(int64_t value)
{
    return (struct number){value, (double)value};
}

static struct number extreme(enum ks_dtype scalar, uint64_t draw)
{
    const uint64_t top_bit = UINT64_C(1) << (8 * ks_dtype_describe(scalar).bytes - 1);
    const double most = scalar == KS_F32 ? FLT_MAX : DBL_MAX;
    const double least = scalar == KS_F32 ? FLT_MIN : DBL_MIN;
    const struct number choices[] = {
        {0, 0}, {1, least}, {-1, -least}, {(int64_t)top_bit, -most}, {(int64_t)(top_bit - 1), most},
    };

    return choices[draw % COUNT(choices)];
}

struct position {
    uint64_t index;
    uint64_t count;
    uint64_t draw;
    bool is_last_lane;
};

static struct number component(enum pattern pattern, enum ks_dtype scalar, struct position place)
{
    const uint64_t draw = place.draw;
    const int high_byte = 8 * (int)ks_dtype_describe(scalar).bytes - 8;

    switch (pattern) {
    case RANDOM:
        return (struct number){(int64_t)draw,
                               ldexp((double)(int64_t)draw, (int)(draw % 150) - 120)};
    case EXTREMES:
        return extreme(scalar, draw);
    case ZEROS:
        return number_of(0);
    case ONLY_LAST:
        return number_of(place.index + 1 == place.count && place.is_last_lane);
    case DESCENDING:
        return number_of((int64_t)(place.count / 2 - place.index));
    case CLUSTERS:
        return number_of((int64_t)(draw >> (draw % 63 + 1)) - 3);
    case TIES:
        return number_of(place.is_last_lane ? (int64_t)(draw % 1000) - 500 : -(draw % 8 == 0));
    case HIGH_BYTE:
        return number_of((int64_t)((draw % 7) << high_byte));
    case LONG_RUNS:
        return number_of((int64_t)(place.index / 9001 + place.index / 2048 % 16 / 15) % 3);
    default:
        return (struct number){(int64_t)draw, (double)(draw % 63) - 31};
    }
}

static void fill(struct array *array, enum pattern pattern, uint64_t seed)
{
    const struct ks_dtype_info type = ks_dtype_describe(array->dtype);

    for (uint64_t element = 0; element < array->length; element++) {
        for (uint32_t lane = 0; lane < type.lanes; lane++) {
            const uint64_t index = element * type.lanes + lane;
            const struct position place = {element, array->length, scramble(index + (seed << 40)),
                                           lane + 1 == type.lanes};

            store(type.scalar, array->data, index, component(pattern, type.scalar, place));
        }
    }
    array->defined = array->length;
}

/* Sums of floats must stay exact, so they take small whole numbers whatever the pattern. */
static void fill_summands(struct array *array, enum pattern pattern)
{
    fill(array, is_float(ks_dtype_describe(array->dtype).scalar) ? SUMMANDS : pattern, pattern);
}

/* ---- Results ------------------------------------------------------------------------------- */

static int compare_places(const void *left, const void *right, void *keys)
{
    const struct array *array = keys;
    const uint64_t first = *(const uint64_t *)left;
    const uint64_t second = *(const uint64_t *)right;
    const int order = compare(array->dtype, at(array, first), at(array, second));

    return order != 0 ? order : (first > second) - (first < second);
}

/* The stable order. The caller frees it. */
static uint64_t *order_of(struct array *keys)
{
    uint64_t *order = calloc(keys->length, sizeof *order);

    for (uint64_t index = 0; index < keys->length; index++) {
        order[index] = index;
    }
    qsort_r(order, keys->length, sizeof *order, compare_places, keys);
    return order;
}

static void gather(const struct array *source, const uint64_t *order, struct array *target)
{
    for (uint64_t index = 0; index < source->length; index++) {
        append(target, at(source, order[index]));
    }
}

static bool starts_run(const struct array *array, uint64_t index)
{
    return index == 0 || compare(array->dtype, at(array, index - 1), at(array, index)) != 0;
}

static void scan(struct model *model, enum pattern pattern)
{
    const bool is_inclusive = strcmp(model->kernel, "scan_inclusive") == 0;
    struct array *x = &model->arrays[0];
    void *sum = calloc(1, ks_dtype_describe(x->dtype).bytes);

    fill_summands(x, pattern);
    for (uint64_t index = 0; index < x->length; index++) {
        char *result = append(&model->arrays[1], sum);

        add_to(x->dtype, sum, at(x, index));
        if (is_inclusive) {
            add_to(x->dtype, result, at(x, index));
        }
    }
    free(sum);
}

static void copy_if(struct model *model, enum pattern pattern)
{
    struct array *x = &model->arrays[0];
    struct array *flags = &model->arrays[1];
    struct array *y = &model->arrays[2];

    fill(x, RANDOM, 1);
    fill(flags, pattern, 2);
    for (uint64_t index = 0; index < x->length; index++) {
        if (load(KS_I64, flags->data, index).whole != 0) {
            append(y, at(x, index));
        }
    }
    append_integer(&model->arrays[3], y->defined);
}

static void unique(struct model *model, enum pattern pattern)
{
    struct array *x = &model->arrays[0];
    struct array *y = &model->arrays[1];

    fill(x, pattern, 1);
    for (uint64_t index = 0; index < x->length; index++) {
        if (starts_run(x, index)) {
            append(y, at(x, index));
        }
    }
    append_integer(&model->arrays[2], y->defined);
}

static void reduce_by_key(struct model *model, enum pattern pattern)
{
    struct array *keys = &model->arrays[0];
    struct array *values = &model->arrays[1];
    struct array *sums = &model->arrays[3];

    fill(keys, pattern, 1);
    fill_summands(values, RANDOM);
    for (uint64_t index = 0; index < keys->length; index++) {
        if (starts_run(keys, index)) {
            append(&model->arrays[2], at(keys, index));
            append(sums, at(values, index));
        } else {
            add_to(sums->dtype, at(sums, sums->defined - 1), at(values, index));
        }
    }
    append_integer(&model->arrays[4], sums->defined);
}

static int compare_elements(const void *left, const void *right, void *dtype)
{
    return compare(*(const enum ks_dtype *)dtype, left, right);
}

/* Half of the queries are in x; the others follow the pattern or lie at the type's ends. */
static void bounds(struct model *model, enum pattern pattern)
{
    const int passed = strcmp(model->kernel, "upper_bounds") == 0 ? 0 : -1;
    const uint32_t bytes = ks_dtype_describe(model->dtype).bytes;
    struct array *x = &model->arrays[0];
    struct array *queries = &model->arrays[1];

    fill(x, pattern, 1);
    qsort_r(x->data, x->length, bytes, compare_elements, &x->dtype);
    fill(queries, pattern % 2 == 0 ? EXTREMES : pattern, 2);

    for (uint64_t query = 0; query < queries->length; query++) {
        uint64_t low = 0;
        uint64_t high = x->length;

        if (query % 2 == 1 && high > 0) {
            memcpy(at(queries, query), at(x, scramble(query) % high), bytes);
        }
        while (low < high) {
            const uint64_t middle = (low + high) / 2;

            if (compare(x->dtype, at(x, middle), at(queries, query)) <= passed) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        append_integer(&model->arrays[2], low);
    }
}

/* The outputs follow the inputs, in the same order. */
static void sort(struct model *model, enum pattern pattern)
{
    const size_t inputs = model->array_count / 2;

    for (size_t input = 0; input < inputs; input++) {
        fill(&model->arrays[input], input == 0 ? pattern : RANDOM, input);
    }

    uint64_t *order = order_of(&model->arrays[0]);
    for (size_t input = 0; input < inputs; input++) {
        gather(&model->arrays[input], order, &model->arrays[inputs + input]);
    }
    free(order);
}

/* ---- Models -------------------------------------------------------------------------------- */

/* A letter for each buffer, outputs in capitals: e, n elements; i, n integers; q, the queries;
 * p, a place for each query; c, a count. */
static const struct recipe {
    const char *kernel;
    const char *buffers;
    size_t pattern_count;
    void (*solve)(struct model *model, enum pattern pattern);
} recipes[] = {
    {"scan_inclusive", "eE", ZEROS, scan},
    {"scan_exclusive", "eE", ZEROS, scan},
    {"copy_if", "eiEC", PATTERNS, copy_if},
    {"unique", "eEC", PATTERNS, unique},
    {"reduce_by_key", "ieIEC", PATTERNS, reduce_by_key},
    {"lower_bounds", "eqP", HIGH_BYTE, bounds},
    {"upper_bounds", "eqP", HIGH_BYTE, bounds},
    {"sort", "eE", PATTERNS, sort},
    {"sort_by_key", "ieIE", PATTERNS, sort},
};

bool model_create(struct model *model, size_t kernel, enum ks_dtype dtype, uint64_t count)
{
    if (kernel >= COUNT(recipes)) {
        return false;
    }
    const struct recipe *recipe = &recipes[kernel];
    const uint64_t queries = count / 16 + 37;

    *model = (struct model){.kernel = recipe->kernel,
                            .dtype = dtype,
                            .count = count,
                            .pattern_count = recipe->pattern_count,
                            .recipe = recipe};
    for (const char *letter = recipe->buffers; *letter != '\0'; letter++) {
        struct array *array = &model->arrays[model->array_count++];

        array->dtype = strchr("eEq", *letter) != NULL ? dtype : KS_I64;
        array->is_output = strchr("EIPC", *letter) != NULL;
        array->length = *letter == 'C' ? 1 : strchr("qP", *letter) != NULL ? queries : count;
        array->data = malloc(array_bytes(array));
    }
    return true;
}

void model_free(struct model *model)
{
    for (size_t index = 0; index < model->array_count; index++) {
        free(model->arrays[index].data);
    }
}

const char *model_solve(struct model *model, size_t pattern)
{
    for (size_t index = 0; index < model->array_count; index++) {
        model->arrays[index].defined = 0;
    }
    model->recipe->solve(model, (enum pattern)pattern);
    return pattern_names[pattern];
}
