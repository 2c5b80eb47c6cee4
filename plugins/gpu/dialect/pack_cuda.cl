/* Packs for CUDA, which has no arithmetic on vectors. Include pack.cl, not this.
 * A pack is a built-in type: a struct of lanes would be split up, in registers and in accesses. */
#define PACK_BYTES (PACK_LANES * SCALAR_BYTES)

#if PACK_LANES == 1
typedef scalar pack;
#elif PACK_BYTES == 2
typedef u16 pack;
#elif PACK_BYTES == 4
typedef u32 pack;
#elif PACK_BYTES == 8
typedef u64 pack;
#elif PACK_BYTES == 16
typedef uint4 pack;
#endif

/* Applies `operation` to the packs as arrays of Part. */
template <typename Part, typename Operation>
DEVICE pack by_parts(pack first, pack second, Operation operation)
{
    union view {
        pack whole;
        Part part[PACK_BYTES / sizeof(Part)];
    };
    view result = {first};
    const view other = {second};

    UNROLL
    for (unsigned index = 0; index < PACK_BYTES / sizeof(Part); index++) {
        result.part[index] = (Part)operation(result.part[index], other.part[index]);
    }
    return result.whole;
}

DEVICE pack pack_load(const scalar *source)
{
    return *(const pack *)source;
}

DEVICE void pack_store(scalar *target, pack values)
{
#if PACK_BYTES == 16 && HAS_PTX
    /* NVRTC 13 splits some plain stores of a pack in four. */
    asm volatile("st.global.v4.b32 [%0], {%1, %2, %3, %4};"
                 :
                 : "l"(__cvta_generic_to_global(target)), "r"(values.x), "r"(values.y),
                   "r"(values.z), "r"(values.w)
                 : "memory");
#else
    *(pack *)target = values;
#endif
}

DEVICE pack pack_splat(scalar value)
{
    return by_parts<scalar>(pack(), pack(), [value](scalar, scalar) { return value; });
}

DEVICE pack pack_add(pack first, pack second)
{
#if SCALAR_BYTES == 1 && PACK_LANES >= 4
    /* Four bytes at a time: their low seven bits add with no carry into the next byte. */
    return by_parts<u32>(first, second, [](u32 a, u32 b) {
        return ((a & 0x7f7f7f7fU) + (b & 0x7f7f7f7fU)) ^ ((a ^ b) & 0x80808080U);
    });
#else
    return by_parts<scalar>(first, second, [](scalar a, scalar b) { return scalar_add(a, b); });
#endif
}

DEVICE pack pack_multiply(pack first, pack second)
{
    return by_parts<scalar>(first, second,
                            [](scalar a, scalar b) { return scalar_multiply(a, b); });
}

DEVICE pack pack_min(pack first, pack second)
{
    return by_parts<scalar>(first, second, [](scalar a, scalar b) { return a < b ? a : b; });
}

DEVICE pack pack_max(pack first, pack second)
{
    return by_parts<scalar>(first, second, [](scalar a, scalar b) { return a > b ? a : b; });
}

#if PACK_BYTES == 16
DEVICE pack operator&(pack first, pack second)
{
    return by_parts<u32>(first, second, [](u32 a, u32 b) { return a & b; });
}

DEVICE pack operator|(pack first, pack second)
{
    return by_parts<u32>(first, second, [](u32 a, u32 b) { return a | b; });
}

DEVICE pack operator^(pack first, pack second)
{
    return by_parts<u32>(first, second, [](u32 a, u32 b) { return a ^ b; });
}
#endif
