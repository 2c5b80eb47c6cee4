/* The dialect's CUDA half. opencl.cl defines the same names; docs/gpu-kernels.md lists them. */
#define DIALECT_CUDA  1
#define HAS_ATOMICS64 1

/* The tests also build these kernels with a compiler that takes no inline PTX. */
#ifdef __CUDACC_VER_MAJOR__
#define HAS_PTX 1
#endif

typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef int i32;
typedef unsigned long long u64;
typedef long long i64;
typedef float f32;
typedef double f64;

/* When ptxas is told how many groups are to share a multiprocessor, it stops spilling registers to
 * make room for more groups. */
#if defined(GROUP_SIZE) && defined(RESIDENT_GROUPS)
#define KERNEL extern "C" __global__ __launch_bounds__(GROUP_SIZE, RESIDENT_GROUPS)
#elif defined(GROUP_SIZE)
#define KERNEL extern "C" __global__ __launch_bounds__(GROUP_SIZE)
#else
#define KERNEL extern "C" __global__
#endif
#define DEVICE static __device__ __forceinline__
#define GLOBAL
#define LOCAL
#define PRIVATE
#define SHARED __shared__
#define UNROLL _Pragma("unroll")
#define restrict __restrict__

#define ALONG(axis, ids)  ((axis) == 0 ? (ids).x : (axis) == 1 ? (ids).y : (ids).z)
#define local_id(axis)    ((i32)ALONG(axis, threadIdx))
#define local_size(axis)  ((i32)ALONG(axis, blockDim))
#define group_id(axis)    ((i64)ALONG(axis, blockIdx))
#define group_count(axis) ((i64)ALONG(axis, gridDim))

#define local_barrier()  __syncthreads()
#define global_barrier() __syncthreads()

#define f32_bits(value)     __float_as_uint(value)
#define f32_from_bits(bits) __uint_as_float(bits)
#define f64_bits(value)     ((u64)__double_as_longlong(value))
#define f64_from_bits(bits) __longlong_as_double((i64)(bits))
#define count_ones32(bits)  __popc(bits)
#define count_ones64(bits)  __popcll(bits)

#define atomic32_add              atomicAdd
#define atomic32_min              atomicMin
#define atomic32_max              atomicMax
#define atomic32_and              atomicAnd
#define atomic32_or               atomicOr
#define atomic32_xor              atomicXor
#define atomic32_exchange         atomicExch
#define atomic32_compare_exchange atomicCAS

/* Where the sign makes no difference, CUDA has only the unsigned form. */
DEVICE u64 *atomic64_word(u64 *target)
{
    return target;
}

DEVICE u64 *atomic64_word(i64 *target)
{
    return (u64 *)target;
}

#define atomic64_min                     atomicMin
#define atomic64_max                     atomicMax
#define atomic64_add(target, value)      atomicAdd(atomic64_word(target), (u64)(value))
#define atomic64_and(target, value)      atomicAnd(atomic64_word(target), (u64)(value))
#define atomic64_or(target, value)       atomicOr(atomic64_word(target), (u64)(value))
#define atomic64_xor(target, value)      atomicXor(atomic64_word(target), (u64)(value))
#define atomic64_exchange(target, value) atomicExch(atomic64_word(target), (u64)(value))
#define atomic64_compare_exchange(target, expected, value)                                         \
    atomicCAS(atomic64_word(target), (u64)(expected), (u64)(value))

/* These operations involve all 32 lanes, so they are offered only where a group consists of whole
 * warps. */
#if defined(GROUP_SIZE) && GROUP_SIZE % 32 == 0
#define HAS_WARPS                          1
#define WARP_SIZE                          32
#define WHOLE_WARP                         0xffffffffU
#define warp_shuffle(value, lane)          __shfl_sync(WHOLE_WARP, value, lane)
#define warp_shuffle_up(value, distance)   __shfl_up_sync(WHOLE_WARP, value, distance)
#define warp_shuffle_down(value, distance) __shfl_down_sync(WHOLE_WARP, value, distance)
#define warp_shuffle_xor(value, mask)      __shfl_xor_sync(WHOLE_WARP, value, mask)
#define warp_ballot(condition)             __ballot_sync(WHOLE_WARP, condition)
#define warp_barrier()                     __syncwarp()

/* Returns a mask of the lanes whose `value` has the same lowest byte as the calling lane's. */
DEVICE u32 warp_match_byte(u32 value)
{
    u32 matching = WHOLE_WARP;

    UNROLL
    for (u32 bit = 1; bit < 256; bit *= 2) {
        u32 alike = 0;

#if HAS_PTX
        /* Given the C below, the compiler tests each bit twice and then selects, which takes twice
         * as many instructions. */
        asm volatile("{ .reg .pred set; and.b32 %0, %1, %2; setp.ne.u32 set, %0, 0;"
                     "  vote.sync.ballot.b32 %0, set, 0xffffffff; @!set not.b32 %0, %0; }"
                     : "=r"(alike)
                     : "r"(value), "r"(bit));
#else
        alike = warp_ballot(value & bit) ^ (value & bit ? 0 : WHOLE_WARP);
#endif
        matching &= alike;
    }
    return matching;
}
#else
#define HAS_WARPS 0
#endif
