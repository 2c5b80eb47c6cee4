#include "workloads/scalars.h"

#include <float.h>
#include <math.h>
#include <sys/param.h>

#include "workloads/data.h"

/* The two 16-bit formats differ only in how many bits their fraction has. */
enum { SIGN = 0x8000, F16_FRACTION = 10, BF16_FRACTION = 7 };

static int fraction_bits(enum ks_dtype scalar)
{
    return scalar == KS_F16 ? F16_FRACTION : BF16_FRACTION;
}

/* The exponent must be that of a normal double. */
static double power_of_two(int exponent)
{
    const uint64_t bits = (uint64_t)(exponent + DBL_MAX_EXP - 1) << (DBL_MANT_DIG - 1);
    double power = 0;

    memcpy(&power, &bits, sizeof power);
    return power;
}

static double widen(uint16_t bits, int width)
{
    const int highest = (SIGN - 1) >> width;
    const int exponent = (bits & (SIGN - 1)) >> width;
    const int fraction = bits & ((1 << width) - 1);
    double size = fraction != 0 ? NAN : INFINITY;

    if (exponent < highest) {
        size = (fraction + (exponent > 0 ? 1 << width : 0)) *
               power_of_two(exponent + (exponent == 0) - highest / 2 - width);
    }
    return (bits & SIGN) != 0 ? -size : size;
}

static uint16_t narrow(double value, int width)
{
    const int highest = (SIGN - 1) >> width;
    const int least = 1 - highest / 2;

    if (isnan(value)) {
        return SIGN - 1;
    }

    /* A fraction that rounds up to a power of two carries into the exponent, as it should. */
    const int exponent = MIN(MAX(ks_binade(value) - (DBL_MAX_EXP - 1), least), highest);
    const double bits =
        ((exponent - least) << width) + rint(fabs(value) * power_of_two(width - exponent));

    return (uint16_t)MIN(bits, highest << width) | (signbit(value) ? SIGN : 0);
}

double ks_load_float(enum ks_dtype scalar, const void *data, uint64_t index)
{
    return ks_is_float(scalar) ? ks_load_real(scalar, data, index)
                               : widen(((const uint16_t *)data)[index], fraction_bits(scalar));
}

void ks_store_float(enum ks_dtype scalar, void *data, uint64_t index, double value)
{
    if (ks_is_float(scalar)) {
        ks_store_real(scalar, data, index, value);
    } else {
        ((uint16_t *)data)[index] = narrow(value, fraction_bits(scalar));
    }
}

struct ks_float_traits ks_float_traits_of(enum ks_dtype scalar)
{
    static const struct ks_float_traits traits[KS_DTYPE_COUNT] = {
        [KS_F16] = {0x1p-14, 65504, 0x1p-10, 5e-3, 0x7d5a},
        [KS_BF16] = {FLT_MIN, 0x1.fep127, 0x1p-7, 3e-2, 0x7fa5},
        [KS_F32] = {FLT_MIN, FLT_MAX, FLT_EPSILON, 1e-4, 0x7fa5a5a5},
        [KS_F64] = {DBL_MIN, DBL_MAX, DBL_EPSILON, 1e-10, UINT64_C(0x7ff5a5a5a5a5a5a5)},
    };

    return traits[scalar];
}

ks_integer ks_load_integer(enum ks_dtype scalar, const void *data, uint64_t index)
{
    switch (scalar) {
    case KS_I8:
        return ((const int8_t *)data)[index];
    case KS_I16:
        return ((const int16_t *)data)[index];
    case KS_U16:
        return ((const uint16_t *)data)[index];
    case KS_U64:
        return ((const uint64_t *)data)[index];
    default:
        return (int64_t)ks_load_whole(scalar, data, index);
    }
}

void ks_store_integer(enum ks_dtype scalar, void *data, uint64_t index, ks_integer value)
{
    if (scalar == KS_I16 || scalar == KS_U16) {
        ((uint16_t *)data)[index] = (uint16_t)value;
    } else {
        ks_store_whole(scalar == KS_I8 ? KS_U8 : scalar, data, index, (uint64_t)value);
    }
}

bool ks_integer_fits(enum ks_dtype scalar, ks_integer value)
{
    uint64_t room = 0;

    ks_store_integer(scalar, &room, 0, value);
    return ks_load_integer(scalar, &room, 0) == value;
}

void ks_load_numbers(enum ks_dtype scalar, const void *data, uint64_t first, uint64_t count,
                     double *numbers)
{
    const char kind = ks_dtype_describe(scalar).kind;

    if (scalar == KS_F32) {
        for (uint64_t index = 0; index < count; index++) {
            numbers[index] = ((const float *)data)[first + index];
        }
        return;
    }
    for (uint64_t index = 0; index < count; index++) {
        numbers[index] = kind == 'f' ? ks_load_float(scalar, data, first + index)
                         : kind == 'u'
                             ? (double)(uint64_t)ks_load_integer(scalar, data, first + index)
                             : (double)(int64_t)ks_load_integer(scalar, data, first + index);
    }
}

bool ks_scalar_holds(enum ks_dtype scalar, long double value)
{
    if (ks_dtype_describe(scalar).kind == 'f') {
        return fabsl(value) <= ks_float_traits_of(scalar).largest;
    }
    return value == floorl(value) && fabsl(value) < 0x1p64L &&
           ks_integer_fits(scalar, (ks_integer)value);
}
