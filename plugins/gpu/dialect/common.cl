/* The part of the dialect that is the same in both languages. Every program starts with it. */

/* Put this before a loop whose step is known only at run time, where unrolling would cost a
 * division. */
#define NO_UNROLL _Pragma("unroll 1")

#define global_id(axis)   (group_id(axis) * local_size(axis) + local_id(axis))
#define global_size(axis) (group_count(axis) * local_size(axis))

DEVICE i64 smaller(i64 first, i64 second)
{
    return first < second ? first : second;
}

DEVICE i64 larger(i64 first, i64 second)
{
    return first > second ? first : second;
}

DEVICE i64 divide_up(i64 count, i64 divisor)
{
    return (count + divisor - 1) / divisor;
}

/* ---- Sharing out work ---------------------------------------------------------------------- */

typedef struct {
    i64 first;
    i64 end;
    i64 step;
} span;

/* Returns this work-item's share of 0 .. count - 1, in a one-dimensional grid of any size. A CPU
 * runs the work-items of a group one after another, so on a CPU each takes a contiguous piece. */
DEVICE span work_span(i64 count)
{
    span mine;

#if TUNING_CPU
    const i64 share = divide_up(count, global_size(0));

    mine.first = smaller(global_id(0) * share, count);
    mine.end = smaller(mine.first + share, count);
    mine.step = 1;
#else
    mine.first = global_id(0);
    mine.end = count;
    mine.step = global_size(0);
#endif
    return mine;
}

/* ---- Scalars: the components of the program's dtype ---------------------------------------- */

typedef SCALAR scalar;

#if SCALAR_BYTES == 8
typedef u64 scalar_word;
#define SIGN_BIT ((u64)1 << 63)
#elif SCALAR_BYTES == 4
typedef u32 scalar_word;
#define SIGN_BIT 0x80000000U
#else
typedef u8 scalar_word;
#endif

/* Integers are computed without a sign, so that they wrap. */
#if SCALAR_IS_FLOAT
typedef scalar wrapping;
#else
typedef scalar_word wrapping;
#endif

#if SCALAR_IS_FLOAT && SCALAR_BYTES == 8
#define scalar_bits(value)     f64_bits(value)
#define scalar_from_bits(bits) f64_from_bits(bits)
#elif SCALAR_IS_FLOAT
#define scalar_bits(value)     f32_bits(value)
#define scalar_from_bits(bits) f32_from_bits(bits)
#else
#define scalar_bits(value)     ((scalar_word)(value))
#define scalar_from_bits(bits) ((scalar)(bits))
#endif

#if SCALAR_IS_FLOAT
#define SCALAR_HIGHEST ((scalar)f32_from_bits(0x7f800000U))
#define SCALAR_LOWEST  (-SCALAR_HIGHEST)
#elif SCALAR_IS_SIGNED
#define SCALAR_HIGHEST ((scalar)(SIGN_BIT - 1))
#define SCALAR_LOWEST  ((scalar)SIGN_BIT)
#else
#define SCALAR_HIGHEST ((scalar)-1)
#define SCALAR_LOWEST  ((scalar)0)
#endif

DEVICE scalar scalar_add(scalar first, scalar second)
{
    return (scalar)((wrapping)first + (wrapping)second);
}

DEVICE scalar scalar_multiply(scalar first, scalar second)
{
    return (scalar)((wrapping)first * (wrapping)second);
}

/* ---- Elements: the program's dtype, a scalar or a packed vector ---------------------------- */

#if LANES == 1
typedef scalar element;
#define LANE(value, index) (value)
#else
/* An element whose size is a power of two is aligned to that size, so that it moves in one
 * access. */
typedef struct __attribute__((aligned(LANES == 3 ? SCALAR_BYTES : LANES * SCALAR_BYTES))) {
    scalar lane[LANES];
} element;
#define LANE(value, index) ((value).lane[index])
#endif

DEVICE element element_zero(void)
{
    element zero;

    UNROLL
    for (int lane = 0; lane < LANES; lane++) {
        LANE(zero, lane) = 0;
    }
    return zero;
}

DEVICE element element_add(element first, element second)
{
    UNROLL
    for (int lane = 0; lane < LANES; lane++) {
        LANE(first, lane) = scalar_add(LANE(first, lane), LANE(second, lane));
    }
    return first;
}

DEVICE bool element_equal(element first, element second)
{
    bool equal = true;

    UNROLL
    for (int lane = 0; lane < LANES; lane++) {
        equal = equal && LANE(first, lane) == LANE(second, lane);
    }
    return equal;
}

/* The order is lexicographic: the first lane is the most significant. */
DEVICE bool element_less(element first, element second)
{
    bool less = false;

    UNROLL
    for (int lane = LANES - 1; lane >= 0; lane--) {
        less = LANE(first, lane) < LANE(second, lane) ||
               (less && LANE(first, lane) == LANE(second, lane));
    }
    return less;
}
