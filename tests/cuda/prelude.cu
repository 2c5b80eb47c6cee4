/* As much of CUDA C++ as the dialect uses, for the host's compiler. It includes no standard header,
 * which keeps compilation quick. Threads take turns on one core, so atomics are plain updates. */
#include "kernel.h"

extern "C" {
extern char stand_in_shared_start[], stand_in_shared_end[];
__attribute__((visibility("protected"))) struct stand_in_program stand_in_program = {
    {}, {}, {}, {}, nullptr, nullptr, stand_in_shared_start, stand_in_shared_end, nullptr};
}

/* translate.sed deals with __shared__ and __launch_bounds__. */
#define __global__
#define __device__
#define __host__
#define __constant__
#define __noinline__
#define __forceinline__  inline
#define __align__(bytes) __attribute__((aligned(bytes)))

#define STAND_IN_BOUNDS(...)                                                                       \
    __attribute__((                                                                                \
        used)) static const char stand_in_most_threads[stand_in::first(__VA_ARGS__)] = {};

#define STAND_IN_EXPORT(name, ...)                                                                 \
    extern "C" __attribute__((visibility("default")))                                              \
    const stand_in_symbol stand_in_symbol_##name =                                                 \
        stand_in::symbol<(__VA_ARGS__)>::describe(#__VA_ARGS__, __VA_ARGS__);

typedef decltype(sizeof 0) size_t;

#define threadIdx stand_in_program.thread
#define blockIdx  stand_in_program.block
#define blockDim  stand_in_program.block_size
#define gridDim   stand_in_program.grid_size

struct alignas(8) uint2 {
    unsigned x, y;
};

struct alignas(16) uint4 {
    unsigned x, y, z, w;
};

#define __float_as_uint(value)      __builtin_bit_cast(unsigned, (float)(value))
#define __uint_as_float(bits)       __builtin_bit_cast(float, (unsigned)(bits))
#define __double_as_longlong(value) __builtin_bit_cast(long long, (double)(value))
#define __longlong_as_double(bits)  __builtin_bit_cast(double, (long long)(bits))
#define __popc(bits)                __builtin_popcount(bits)
#define __popcll(bits)              __builtin_popcountll(bits)

namespace stand_in
{

template <typename Type> struct exactly {
    using type = Type;
};

template <typename... Others> constexpr int first(int threads, Others...)
{
    return threads;
}

/* A reference, so that an array declared outside a kernel follows each launch too. */
struct dynamic_shared {
    template <typename Type> operator Type * const &() const
    {
        return (Type *const &)stand_in_program.dynamic_shared;
    }
};

template <typename Type> constexpr unsigned long long is_pointer = 0;
template <typename Type> constexpr unsigned long long is_pointer<Type *> = 1;

template <auto Address, typename... Parameters> struct caller {
    template <int... Places> static void call(void *const *arguments)
    {
        Address(*(Parameters *)arguments[Places]...);
    }

    template <int... Places> static stand_in_symbol describe(const char *expression)
    {
        static_assert(sizeof...(Places) <= STAND_IN_MOST_PARAMETERS, "too many for the stand-in");
        return {expression,      (void *)Address,   0,
                call<Places...>, sizeof...(Places), (0 | ... | (is_pointer<Parameters> << Places)),
                STAND_IN_WAITS};
    }
};

template <auto Address> struct symbol {
    template <typename... Parameters>
    static stand_in_symbol describe(const char *expression, void (*)(Parameters...))
    {
        return caller<Address, Parameters...>::template describe<__integer_pack(
            int(sizeof...(Parameters)))...>(expression);
    }

    template <typename Type> static stand_in_symbol describe(const char *expression, Type *variable)
    {
        static_assert(sizeof(Type) > 0,
                      "a name expression is a kernel, or the address of a variable");
        return {expression, (void *)variable, sizeof(Type)};
    }
};

inline int own_lane()
{
    return (threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)) % 32;
}

inline const unsigned long long *exchange(unsigned mask, unsigned long long value)
{
    if (mask != 0xffffffffU) {
        __builtin_trap();
    }
    return stand_in_program.exchange_in_warp(value);
}

/* A warp is cut into parts of `width` lanes. A lane whose source is outside its part keeps its value. */
template <typename Type> Type shuffle(unsigned mask, Type value, int source, int width)
{
    const int first_lane = own_lane() & -width;
    unsigned long long bits = 0;

    __builtin_memcpy(&bits, &value, sizeof value);
    const unsigned long long *lanes = exchange(mask, bits);
    if (source >= first_lane && source < first_lane + width) {
        __builtin_memcpy(&value, &lanes[source], sizeof value);
    }
    return value;
}

template <typename Type> Type replace(Type *target, Type value)
{
    const Type old = *target;

    *target = value;
    return old;
}

} // namespace stand_in

inline void __syncthreads()
{
    stand_in_program.wait_for_block();
}

inline void __syncwarp(unsigned mask = 0xffffffffU)
{
    stand_in::exchange(mask, 0);
}

inline unsigned __ballot_sync(unsigned mask, int condition)
{
    const unsigned long long *lanes = stand_in::exchange(mask, condition != 0);
    unsigned votes = 0;

    for (int lane = 0; lane < 32; lane++) {
        votes |= (unsigned)lanes[lane] << lane;
    }
    return votes;
}

#define STAND_IN_SHUFFLE(name, source)                                                             \
    template <typename Type> Type name(unsigned mask, Type value, int operand, int width = 32)     \
    {                                                                                              \
        const int own = stand_in::own_lane();                                                      \
        return stand_in::shuffle(mask, value, source, width);                                      \
    }

STAND_IN_SHUFFLE(__shfl_sync, (own & -width) | (operand & (width - 1)))
STAND_IN_SHUFFLE(__shfl_up_sync, own - operand)
STAND_IN_SHUFFLE(__shfl_down_sync, own + operand)
STAND_IN_SHUFFLE(__shfl_xor_sync, own ^ operand)

#define STAND_IN_ATOMIC(name, result)                                                              \
    template <typename Type> Type name(Type *target, typename stand_in::exactly<Type>::type value) \
    {                                                                                              \
        return stand_in::replace(target, (Type)(result));                                          \
    }

STAND_IN_ATOMIC(atomicAdd, *target + value)
STAND_IN_ATOMIC(atomicMin, value < *target ? value : *target)
STAND_IN_ATOMIC(atomicMax, value > *target ? value : *target)
STAND_IN_ATOMIC(atomicAnd, value &*target)
STAND_IN_ATOMIC(atomicOr, value | *target)
STAND_IN_ATOMIC(atomicXor, value ^ *target)
STAND_IN_ATOMIC(atomicExch, value)

inline int atomicAdd(int *target, int value)
{
    return (int)atomicAdd((unsigned *)target, (unsigned)value);
}

template <typename Type>
Type atomicCAS(Type *target, typename stand_in::exactly<Type>::type expected,
               typename stand_in::exactly<Type>::type value)
{
    return stand_in::replace(target, *target == expected ? value : *target);
}
