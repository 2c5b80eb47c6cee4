/* As much of CUDA C++ as the dialect uses, for the host's compiler. It includes no standard header,
 * which keeps compilation quick. Threads take turns on one core, so atomics are plain updates. */
#include "kernel.h"

extern "C" {
extern char __start_shared_memory[] __attribute__((weak, visibility("hidden")));
extern char __stop_shared_memory[] __attribute__((weak, visibility("hidden")));
__attribute__((visibility("protected"))) struct stand_in_program stand_in_program = {
    {}, {}, {}, {}, nullptr, nullptr, __start_shared_memory, __stop_shared_memory};
}

#define __global__
#define __device__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __shared__ static __attribute__((section("shared_memory")))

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

template <typename Type> constexpr unsigned is_pointer = 0;
template <typename Type> constexpr unsigned is_pointer<Type *> = 1;

template <typename... Parameters> constexpr unsigned pointer_mask()
{
    unsigned mask = 0;
    unsigned place = 0;

    ((mask |= is_pointer<Parameters> << place++), ...);
    return mask;
}

template <typename... Parameters>
stand_in_kernel describe(void (*kernel)(Parameters...), unsigned most_threads, bool waits)
{
    static_assert(((sizeof(Parameters) == 8 && !__is_same(Parameters, double)) && ...),
                  "a kernel takes pointers and 64-bit integers");
    return {(void (*)())kernel, sizeof...(Parameters), pointer_mask<Parameters...>(), most_threads,
            waits};
}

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

/* A lane whose source is outside the warp keeps its own value. */
template <typename Type> Type shuffle(unsigned mask, Type value, int source)
{
    unsigned long long bits = 0;

    __builtin_memcpy(&bits, &value, sizeof value);
    const unsigned long long *lanes = exchange(mask, bits);
    if (source >= 0 && source < 32) {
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

inline void __syncwarp()
{
    stand_in::exchange(0xffffffffU, 0);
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

#define __shfl_sync(mask, value, lane) stand_in::shuffle(mask, value, (int)(31 & (lane)))
#define __shfl_up_sync(mask, value, distance)                                                      \
    stand_in::shuffle(mask, value, stand_in::own_lane() - (int)(distance))
#define __shfl_down_sync(mask, value, distance)                                                    \
    stand_in::shuffle(mask, value, stand_in::own_lane() + (int)(distance))
#define __shfl_xor_sync(mask, value, flipped)                                                      \
    stand_in::shuffle(mask, value, stand_in::own_lane() ^ (int)(flipped))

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
