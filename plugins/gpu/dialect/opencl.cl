/* The dialect's OpenCL C 1.2 half. cuda.cl defines the same names; docs/gpu-kernels.md lists them. */
#define DIALECT_CUDA 0

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double f64;
#define f64_bits(value)     as_ulong(value)
#define f64_from_bits(bits) as_double(bits)
#endif

#if defined(cl_khr_int64_base_atomics) && defined(cl_khr_int64_extended_atomics)
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#define HAS_ATOMICS64 1
#else
#define HAS_ATOMICS64 0
#endif

typedef uchar u8;
typedef ushort u16;
typedef uint u32;
typedef int i32;
typedef ulong u64;
typedef long i64;
typedef float f32;

#ifdef GROUP_SHAPE
#define KERNEL __kernel __attribute__((reqd_work_group_size(GROUP_SHAPE)))
#else
#define KERNEL __kernel
#endif
#define DEVICE  static inline __attribute__((always_inline))
#define GLOBAL  __global
#define LOCAL   __local
#define PRIVATE __private
#define SHARED  __local
#define UNROLL  _Pragma("unroll")

#define local_id(axis)    ((i32)get_local_id(axis))
#define local_size(axis)  ((i32)get_local_size(axis))
#define group_id(axis)    ((i64)get_group_id(axis))
#define group_count(axis) ((i64)get_num_groups(axis))

#define local_barrier()  barrier(CLK_LOCAL_MEM_FENCE)
#define global_barrier() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

#define f32_bits(value)     as_uint(value)
#define f32_from_bits(bits) as_float(bits)
#define count_ones32(bits)  ((i32)popcount((u32)(bits)))
#define count_ones64(bits)  ((i32)popcount((u64)(bits)))

#define atomic32_add              atomic_add
#define atomic32_min              atomic_min
#define atomic32_max              atomic_max
#define atomic32_and              atomic_and
#define atomic32_or               atomic_or
#define atomic32_xor              atomic_xor
#define atomic32_exchange         atomic_xchg
#define atomic32_compare_exchange atomic_cmpxchg

#define atomic64_add              atom_add
#define atomic64_min              atom_min
#define atomic64_max              atom_max
#define atomic64_and              atom_and
#define atomic64_or               atom_or
#define atomic64_xor              atom_xor
#define atomic64_exchange         atom_xchg
#define atomic64_compare_exchange atom_cmpxchg

#define HAS_WARPS 0
