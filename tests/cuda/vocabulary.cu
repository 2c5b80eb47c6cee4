/* The part of CUDA C++ that users' kernels need and the dialect does not: vectors and mathematics.
 * It follows prelude.cu. */
typedef decltype((char *)0 - (char *)0) ptrdiff_t;
typedef stand_in_index uint3;

#define NULL 0

constexpr int warpSize = 32;

extern "C" {
int printf(const char *format, ...);
void *memcpy(void *destination, const void *source, size_t bytes);
void *memset(void *destination, int value, size_t bytes);
}

/* ---- Vectors ------------------------------------------------------------------------------- */

struct dim3 {
    unsigned x, y, z;

    constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z)
    {
    }
    constexpr dim3(uint3 index) : x(index.x), y(index.y), z(index.z)
    {
    }
};

#define STAND_IN_MAKERS(name, Type)                                                                \
    inline name##2 make_##name##2(Type x, Type y)                                                  \
    {                                                                                              \
        return {x, y};                                                                             \
    }                                                                                              \
    inline name##3 make_##name##3(Type x, Type y, Type z)                                          \
    {                                                                                              \
        return {x, y, z};                                                                          \
    }                                                                                              \
    inline name##4 make_##name##4(Type x, Type y, Type z, Type w)                                  \
    {                                                                                              \
        return {x, y, z, w};                                                                       \
    }

#define STAND_IN_VECTORS(name, Type)                                                               \
    struct alignas(2 * sizeof(Type)) name##2                                                       \
    {                                                                                              \
        Type x, y;                                                                                 \
    };                                                                                             \
    struct name##3                                                                                 \
    {                                                                                              \
        Type x, y, z;                                                                              \
    };                                                                                             \
    struct alignas(sizeof(Type) < 4 ? 4 * sizeof(Type) : 16) name##4                               \
    {                                                                                              \
        Type x, y, z, w;                                                                           \
    };                                                                                             \
    STAND_IN_MAKERS(name, Type)

STAND_IN_VECTORS(char, signed char)
STAND_IN_VECTORS(uchar, unsigned char)
STAND_IN_VECTORS(short, short)
STAND_IN_VECTORS(ushort, unsigned short)
STAND_IN_VECTORS(int, int)
STAND_IN_VECTORS(longlong, long long)
STAND_IN_VECTORS(ulonglong, unsigned long long)
STAND_IN_VECTORS(float, float)
STAND_IN_VECTORS(double, double)
STAND_IN_MAKERS(uint, unsigned)

/* ---- Mathematics --------------------------------------------------------------------------- */

/* The C library's two forms, and C++'s overload for floats. */
#define STAND_IN_MATH(name, doubles, floats, ...)                                                  \
    extern "C" double name doubles;                                                                \
    extern "C" float name##f floats;                                                               \
    inline float name floats                                                                       \
    {                                                                                              \
        return name##f(__VA_ARGS__);                                                               \
    }
#define STAND_IN_UNARY(name)  STAND_IN_MATH(name, (double x), (float x), x)
#define STAND_IN_BINARY(name) STAND_IN_MATH(name, (double x, double y), (float x, float y), x, y)

STAND_IN_UNARY(acos)
STAND_IN_UNARY(asin)
STAND_IN_UNARY(atan)
STAND_IN_UNARY(cbrt)
STAND_IN_UNARY(ceil)
STAND_IN_UNARY(cos)
STAND_IN_UNARY(cosh)
STAND_IN_UNARY(erf)
STAND_IN_UNARY(erfc)
STAND_IN_UNARY(exp)
STAND_IN_UNARY(exp2)
STAND_IN_UNARY(expm1)
STAND_IN_UNARY(fabs)
STAND_IN_UNARY(floor)
STAND_IN_UNARY(log)
STAND_IN_UNARY(log10)
STAND_IN_UNARY(log1p)
STAND_IN_UNARY(log2)
STAND_IN_UNARY(rint)
STAND_IN_UNARY(round)
STAND_IN_UNARY(sin)
STAND_IN_UNARY(sinh)
STAND_IN_UNARY(sqrt)
STAND_IN_UNARY(tan)
STAND_IN_UNARY(tanh)
STAND_IN_UNARY(trunc)
STAND_IN_BINARY(atan2)
STAND_IN_BINARY(copysign)
STAND_IN_BINARY(fmax)
STAND_IN_BINARY(fmin)
STAND_IN_BINARY(fmod)
STAND_IN_BINARY(hypot)
STAND_IN_BINARY(pow)
STAND_IN_MATH(fma, (double x, double y, double z), (float x, float y, float z), x, y, z)

template <typename Type> Type rsqrt(Type x)
{
    return 1 / sqrt(x);
}

inline float rsqrtf(float x)
{
    return rsqrt(x);
}

template <typename Type> Type abs(Type x)
{
    return x < 0 ? -x : x;
}

/* As fmin and fmax do, these prefer a number to a NaN. */
template <typename Left, typename Right> auto min(Left x, Right y) -> decltype(x + y)
{
    return y < x || x != x ? y : x;
}

template <typename Left, typename Right> auto max(Left x, Right y) -> decltype(x + y)
{
    return y > x || x != x ? y : x;
}

#define isnan(x)    __builtin_isnan(x)
#define isinf(x)    __builtin_isinf(x)
#define isfinite(x) __builtin_isfinite(x)

/* ---- Intrinsics ---------------------------------------------------------------------------- */

#define __expf     expf
#define __logf     logf
#define __log2f    log2f
#define __powf     powf
#define __sinf     sinf
#define __cosf     cosf
#define __fmaf_rn  fmaf
#define __fsqrt_rn sqrtf

#define __fdividef(x, y)      ((float)(x) / (float)(y))
#define __saturatef(x)        fminf(fmaxf(x, 0), 1)
#define __float_as_int(value) __builtin_bit_cast(int, (float)(value))
#define __int_as_float(bits)  __builtin_bit_cast(float, (int)(bits))
#define __ffs(bits)           __builtin_ffs(bits)
#define __trap()              __builtin_trap()

#define __any_sync(mask, condition) (__ballot_sync(mask, condition) != 0)
#define __all_sync(mask, condition) (__ballot_sync(mask, !(condition)) == 0)

/* One thread runs at a time, and sees every write. */
#define __threadfence()        ((void)0)
#define __threadfence_block()  ((void)0)
#define __threadfence_system() ((void)0)

inline int __clz(int bits)
{
    return bits == 0 ? 32 : __builtin_clz(bits);
}

template <typename Type> Type __ldg(const Type *source)
{
    return *source;
}

STAND_IN_ATOMIC(atomicSub, *target - value)
STAND_IN_ATOMIC(atomicInc, *target >= value ? 0 : *target + 1)
