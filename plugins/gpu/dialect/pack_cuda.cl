/* Packs for CUDA, which has no arithmetic on vectors. Include pack.cl, not this. */
struct __align__(PACK_LANES *SCALAR_BYTES) pack
{
    scalar lane[PACK_LANES];
};

/* Memory is accessed as a built-in type, which the compiler does not split into its lanes. */
#if PACK_LANES * SCALAR_BYTES == 16
typedef uint4 pack_access;
#elif PACK_LANES * SCALAR_BYTES == 8
typedef uint2 pack_access;
#else
typedef pack pack_access;
#endif

union pack_in_transit {
    pack values;
    pack_access access;
};

DEVICE pack pack_load(const scalar *source)
{
    pack_in_transit transit;

    transit.access = *(const pack_access *)source;
    return transit.values;
}

DEVICE void pack_store(scalar *target, pack values)
{
    pack_in_transit transit;

    transit.values = values;
    *(pack_access *)target = transit.access;
}

template <typename Operation> DEVICE pack by_lane(pack first, pack second, Operation operation)
{
    UNROLL
    for (int lane = 0; lane < PACK_LANES; lane++) {
        first.lane[lane] = (scalar)operation(first.lane[lane], second.lane[lane]);
    }
    return first;
}

DEVICE pack pack_splat(scalar value)
{
    return by_lane(pack(), pack(), [value](scalar, scalar) { return value; });
}

DEVICE pack pack_add(pack first, pack second)
{
    return by_lane(first, second, [](scalar a, scalar b) { return scalar_add(a, b); });
}

DEVICE pack pack_multiply(pack first, pack second)
{
    return by_lane(first, second, [](scalar a, scalar b) { return scalar_multiply(a, b); });
}

DEVICE pack pack_min(pack first, pack second)
{
    return by_lane(first, second, [](scalar a, scalar b) { return a < b ? a : b; });
}

DEVICE pack pack_max(pack first, pack second)
{
    return by_lane(first, second, [](scalar a, scalar b) { return a > b ? a : b; });
}

#if !SCALAR_IS_FLOAT
DEVICE pack operator&(pack first, pack second)
{
    return by_lane(first, second, [](scalar a, scalar b) { return a & b; });
}

DEVICE pack operator|(pack first, pack second)
{
    return by_lane(first, second, [](scalar a, scalar b) { return a | b; });
}

DEVICE pack operator^(pack first, pack second)
{
    return by_lane(first, second, [](scalar a, scalar b) { return a ^ b; });
}
#endif
