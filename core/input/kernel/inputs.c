/* A kernel file's data: each buffer's FILL in each pattern, and expected values that stand in
 * files. */
#include <math.h>
#include <sys/param.h>

#include "core/input/kernel/model.h"
#include "workloads/data.h"
#include "workloads/scalars.h"

/* One array, and its declared range. */
struct fill {
    const struct ks_array *array;
    uint64_t stream;
    long double low;
    long double high;

    /* A pattern's *heights* go from `base`, the value that is nearest to zero, at 0, to the end of
     * the range that is farthest from zero at 1. If the range has both signs, -1 is its other
     * end. */
    long double base;
    long double far;
    long double other;
    bool is_float;
    uint32_t wide_bits;

    /* Arrays that were alike would hide a missing difference, so each has a little less height than
     * the last, in a cycle. */
    double damping;
};

/* ---- Random values ------------------------------------------------------------------------- */

static double share_of(uint64_t stream, uint64_t index)
{
    return (double)(int64_t)(ks_draw(stream, index) >> 11) * 0x1p-53;
}

static void store_float(enum ks_dtype dtype, void *data, uint64_t index, double value)
{
    if (dtype == KS_F32) {
        ((float *)data)[index] = (float)value;
    } else {
        ks_store_float(dtype, data, index, value);
    }
}

static void draw_floats(struct ks_part part)
{
    const struct fill *fill = part.context;
    const double low = (double)fill->low;
    const double high = (double)fill->high;

    for (uint64_t index = part.begin; index < part.end; index++) {
        const double share = share_of(fill->stream, index);

        store_float(fill->array->dtype, *part.data, index, low * (1 - share) + high * share);
    }
}

static void draw_integers(struct ks_part part)
{
    const struct fill *fill = part.context;
    const ks_integer low = (ks_integer)fill->low;
    const uint64_t width = (uint64_t)((ks_integer)fill->high - low);

    for (uint64_t index = part.begin; index < part.end; index++) {
        ks_store_integer(fill->array->dtype, *part.data, index,
                         low + ks_draw_up_to(fill->stream, index, width));
    }
}

/* Nearly all uniform values are huge, so one in four has a random length instead. */
static void draw_wide(struct ks_part part)
{
    const struct fill *fill = part.context;
    const bool is_signed = ks_dtype_describe(fill->array->dtype).kind == 'i';

    for (uint64_t index = part.begin; index < part.end; index++) {
        const uint64_t bits = ks_draw(fill->stream, index);
        const uint64_t choice = ks_draw_up_to(~fill->stream, index, 4 * fill->wide_bits - 1);
        const uint64_t shift = 64 - (choice < fill->wide_bits ? choice + 1 : fill->wide_bits);

        ks_store_integer(fill->array->dtype, *part.data, index,
                         is_signed ? (ks_integer)((int64_t)bits >> shift) : bits >> shift);
    }
}

/* ---- Ramps and spikes ---------------------------------------------------------------------- */

/* Code often counts on random values staying below the end of their range. */
static const double TOP = 1 - 0x1p-12;

static void store_height(const struct fill *fill, void *data, uint64_t index, double height)
{
    const long double end = height < 0 ? fill->other : fill->far;
    const long double value = fill->base + fabs(height) * (end - fill->base);

    if (fill->is_float) {
        store_float(fill->array->dtype, data, index, (double)value);
    } else {
        ks_store_integer(fill->array->dtype, data, index, (ks_integer)roundl(value));
    }
}

/* The ramp keeps to one sign, since a sum that cancels would magnify a right kernel's rounding. If
 * the range has both, it is negative, which no other pattern is throughout. */
static double ramp_height(const struct fill *fill, double share)
{
    const double height = fill->damping * TOP *
                          (fill->array->has_both_signs ? 1 - 0.75 * share : 0.25 + 0.75 * share);

    return fill->array->has_both_signs && fill->far > 0 ? -height : height;
}

static void lay_ramp(struct ks_part part)
{
    const struct fill *fill = part.context;
    const double step = 1 / (double)fill->array->count;
    const double start = ramp_height(fill, 0);
    const double origin = (double)fill->base;
    const double reach = (double)((start < 0 ? fill->other : fill->far) - fill->base);
    const double first = origin + reach * fabs(start);
    const double rise = reach * (fabs(ramp_height(fill, 1)) - fabs(start)) * step;

    for (uint64_t index = part.begin; index < part.end; index++) {
        if (fill->is_float) {
            store_float(fill->array->dtype, *part.data, index, first + rise * (double)index);
        } else {
            store_height(fill, *part.data, index, ramp_height(fill, step * (double)index));
        }
    }
}

/* Repeats the first element. */
static void lay_flat(struct ks_part part)
{
    const size_t bytes = ks_dtype_describe(((const struct fill *)part.context)->array->dtype).bytes;
    char *start = (char *)*part.data + part.begin * bytes;
    const size_t length = (part.end - part.begin) * bytes;

    memcpy(start, *part.data, bytes);
    for (size_t done = bytes; done < length; done *= 2) {
        memcpy(start + done, start, MIN(done, length - done));
    }
}

/* The patterns put the greatest value, the least and the largest in size on the first element, on
 * the last and inside. With one sign that takes a raised background, and a dip at the ramp's start.
 * One background is as near to zero as it can be, so that each spike shows in a sum. One is low, so
 * that they show in a sum of exponentials. One greatest value is less than the others, so that a
 * maximum which is kept from run to run shows. */
static const struct spikes {
    double background;
    double strongest;
    double opposite; /* at the other end, or at another place inside */
    double second;   /* the element after the first */
} spikes[][2] = {
    /* For one sign, and for both. */
    [KS_SPIKE_FIRST] = {{0.25, 1, 0.0625, 0.5}, {0, 1, -0.75, 0.5}},
    [KS_SPIKE_LAST] = {{0, 1, 0.625, 0.5}, {-0.75, 1, -0.875, 0.875}},
    [KS_SPIKE_INSIDE] = {{0.25, 0.9375, 0.0625, 0.5}, {0.25, 1, 0.0625, 0.5}},
};

/* A random place that no small stride reaches from the start. */
static uint64_t odd_place(uint64_t stream, uint64_t number, uint64_t last)
{
    uint64_t place = last / 4 + ks_draw_up_to(stream, number, last / 2);

    while (place < last && (place % 2 == 0 || place % 3 == 0 || place % 5 == 0 || place % 7 == 0)) {
        place++;
    }
    return place;
}

/* The weaker spikes lie on both sides of the middle, where work is often split, and at random.
 * Arrays of one count share all the places, so that their spikes meet in a product. */
static void lay_spikes(const struct fill *fill, const struct ks_problem *problem,
                       enum ks_pattern pattern, void *data)
{
    const struct spikes *own = &spikes[pattern][fill->array->has_both_signs];
    const uint64_t last = fill->array->count - 1;
    const uint64_t stream = ks_draw(ks_stream(problem, "spikes"), pattern);
    const uint64_t weaker[] = {last / 2, (last + 1) / 2, odd_place(stream, 0, last)};
    const uint64_t strongest = pattern == KS_SPIKE_INSIDE  ? odd_place(stream, 1, last)
                               : pattern == KS_SPIKE_FIRST ? 0
                                                           : last;
    const uint64_t opposite =
        pattern == KS_SPIKE_INSIDE ? odd_place(stream, 2, last) : last - strongest;

    store_height(fill, data, 0, own->background * (own->background < 0 ? fill->damping : 1));
    ks_in_parts((struct ks_part){.begin = 1, .end = last + 1, .data = &data, .context = fill},
                lay_flat);
    for (size_t spike = 0; spike < KS_COUNT(weaker); spike++) {
        store_height(fill, data, weaker[spike],
                     fill->damping * (0.375 + 0.2 * share_of(fill->stream, spike)));
    }
    store_height(fill, data, MIN(1, last), fill->damping * own->second);
    store_height(fill, data, opposite, fill->damping * own->opposite);
    store_height(fill, data, strongest, fill->damping * TOP * own->strongest);
}

/* ---- The workload's functions -------------------------------------------------------------- */

static struct fill fill_of(const struct ks_problem *problem, const struct ks_recipe *recipe,
                           size_t index, enum ks_pattern pattern)
{
    const struct ks_kernel_file *kernel = problem->workload->context;
    const struct ks_buffer_spec *buffer = &kernel->buffers[index];
    const struct ks_array *array = &recipe->arrays[index];
    struct fill fill = {
        .array = array,
        .is_float = ks_holds_floats(array),
        .low = buffer->low,
        .high = buffer->high,
        .stream = ks_draw(ks_stream(problem, array->name),
                          kernel->sources.has_expected_files ? 0 : pattern),
    };
    size_t earlier = 0;

    if (buffer->fill == KS_FILL_USUAL) {
        fill.low = fill.is_float ? -1 : 0;
        fill.high = fill.is_float ? 1 : 99;
    }
    fill.base = MIN(MAX(0, fill.low), fill.high);
    fill.far = fill.high >= -fill.low ? fill.high : fill.low;
    fill.other = fill.high >= -fill.low ? fill.low : fill.high;

    for (size_t other = 0; other < index; other++) {
        earlier += recipe->arrays[other].is_drawn;
    }
    fill.damping = 1 - 0.125 * (double)(earlier % 4);
    return fill;
}

/* Large values overflow an exponential and pass a careless sentinel, and tiny ones vanish beside 1.
 * They stay so moderate that a product of three is an ordinary float: a kernel may well compute in
 * a narrower type than its reference. */
static const double scales[KS_PATTERN_COUNT] = {
    [KS_LARGE] = 1e2, [KS_LARGER] = 1e4,   [KS_LARGE_NEGATIVE] = 1e4,
    [KS_TINY] = 1e-4, [KS_TINIER] = 1e-10,
};

/* Changes the range that random values are drawn from. */
static void go_to_extreme(struct fill *fill, struct ks_filling filling, size_t index)
{
    const struct ks_array *array = fill->array;
    const bool is_negative = (filling.negative_arrays >> index & 1) != 0;

    if (array->may_scale && scales[filling.pattern] > 0) {
        fill->high =
            fmax(scales[filling.pattern], 16 * ks_float_traits_of(array->dtype).smallest_normal);
        fill->low = -fill->high;
    }
    if (array->may_widen && is_negative) {
        fill->low = -fill->high;
        fill->high = -1;
    } else if (is_negative) {
        fill->high = fill->is_float ? fill->low / 4 : -1;
    } else if (filling.pattern == KS_ONE_SIGNED && array->has_both_signs) {
        fill->low = fill->is_float ? fill->high / 4 : 1;
    }
}

static enum ks_status fill_input(const struct ks_problem *problem, const struct ks_recipe *recipe,
                                 size_t index, struct ks_filling filling, void *data,
                                 struct ks_message *error)
{
    const struct ks_kernel_file *kernel = problem->workload->context;
    const struct ks_buffer_spec *buffer = &kernel->buffers[index];
    const struct ks_array *array = &recipe->arrays[index];
    const uint32_t bytes = ks_dtype_describe(array->dtype).bytes;
    struct fill fill = fill_of(problem, recipe, index, filling.pattern);
    const struct ks_part whole = {.end = array->count, .data = &data, .context = &fill};

    if (buffer->fill == KS_FILL_FILE) {
        return ks_npy_read(buffer->data, array->dtype, data, error);
    }
    if (buffer->fill == KS_FILL_ZEROS) {
        memset(data, 0, array->count * bytes);
    } else if (filling.pattern == KS_RAMP) {
        ks_in_parts(whole, lay_ramp);
        if (!array->has_both_signs) {
            store_height(&fill, data, 0, 0.0625);
        }
    } else if (ks_has_spikes(filling.pattern)) {
        lay_spikes(&fill, problem, filling.pattern, data);
    } else if (((filling.wide_arrays & ~filling.negative_arrays) >> index & 1) != 0) {
        fill.wide_bits = MAX(8, bytes * (8 - filling.narrowing));
        ks_in_parts(whole, draw_wide);
    } else {
        go_to_extreme(&fill, filling, index);
        ks_in_parts(whole, fill.is_float ? draw_floats : draw_integers);
    }
    return KS_OK;
}

static enum ks_status read_expected(const struct ks_problem *problem, void *const *data,
                                    struct ks_message *error)
{
    const struct ks_kernel_file *kernel = problem->workload->context;

    for (size_t index = 0; index < kernel->buffer_count; index++) {
        const struct ks_buffer_spec *buffer = &kernel->buffers[index];

        if (buffer->expected != NULL) {
            KS_TRY(ks_npy_read(buffer->expected, ks_dtype_in(problem, buffer->dtype), data[index],
                               error));
        }
    }
    return KS_OK;
}

void ks_kernel_bind_inputs(struct ks_kernel_file *kernel)
{
    kernel->sources.fill_input = fill_input;
    kernel->sources.read_expected = read_expected;
}
