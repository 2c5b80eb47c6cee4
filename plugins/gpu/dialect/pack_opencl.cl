/* Packs as OpenCL's own vector types. Include pack.cl, not this. */
#define OPENCL_NAME_u8  uchar
#define OPENCL_NAME_u32 uint
#define OPENCL_NAME_i32 int
#define OPENCL_NAME_i64 long
#define OPENCL_NAME_f32 float
#define OPENCL_NAME_f64 double

#define JOIN_AS_THEY_ARE(first, second) first##second
#define JOIN(first, second)             JOIN_AS_THEY_ARE(first, second)

#if PACK_LANES == 1
#define VECTOR_OF(name) name
#else
#define VECTOR_OF(name) JOIN(name, PACK_LANES)
#endif

#define PACK_NAME VECTOR_OF(JOIN(OPENCL_NAME_, SCALAR))
#if SCALAR_IS_FLOAT || !SCALAR_IS_SIGNED
#define WRAPPING_PACK_NAME PACK_NAME
#else
#define WRAPPING_PACK_NAME JOIN(u, PACK_NAME)
#endif

typedef PACK_NAME pack;
#define as_pack          JOIN(as_, PACK_NAME)
#define as_wrapping_pack JOIN(as_, WRAPPING_PACK_NAME)

/* For the CPU tuning. These work in any address space, and are macros because OpenCL 1.2 has no
 * generic pointers. */
#if PACK_LANES == 1
#define pack_load_unaligned(source)          (*(source))
#define pack_store_unaligned(target, values) (*(target) = (values))
#else
#define pack_load_unaligned(source)          VECTOR_OF(vload)(0, source)
#define pack_store_unaligned(target, values) VECTOR_OF(vstore)(values, 0, target)
#endif

/* For the CPU tuning: prefetches the cache line 2 KiB ahead, which covers the latency of memory at
 * one core's bandwidth. The address need not be valid. */
#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
#define prefetch_ahead(source) __builtin_prefetch((const char *)((size_t)(source) + 2048))
#else
#define prefetch_ahead(source) ((void)0)
#endif

DEVICE pack pack_splat(scalar value)
{
    return (pack)(value);
}

DEVICE pack pack_add(pack first, pack second)
{
    return as_pack((WRAPPING_PACK_NAME)(as_wrapping_pack(first) + as_wrapping_pack(second)));
}

DEVICE pack pack_multiply(pack first, pack second)
{
    return as_pack((WRAPPING_PACK_NAME)(as_wrapping_pack(first) * as_wrapping_pack(second)));
}

DEVICE pack pack_min(pack first, pack second)
{
    return first < second ? first : second;
}

DEVICE pack pack_max(pack first, pack second)
{
    return first > second ? first : second;
}

DEVICE pack pack_load(const GLOBAL scalar *source)
{
    return *(const GLOBAL pack *)source;
}

DEVICE void pack_store(GLOBAL scalar *target, pack values)
{
#if STREAMING_STORES && defined(__clang__)
    __builtin_nontemporal_store(values, (GLOBAL pack *)target);
#else
    *(GLOBAL pack *)target = values;
#endif
}
