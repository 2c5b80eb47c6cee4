/* Converts an element to and from unsigned words. Comparing the words, first to last, gives the
 * order of the elements. */
#ifndef KS_CPU_OMP_ORDER_TMPL_H
#define KS_CPU_OMP_ORDER_TMPL_H

#define ORDER_WORDS      ((SCALAR_BYTES * COMPONENTS + 7) / 8)
#define WORD_COMPONENTS  (COMPONENTS / ORDER_WORDS)
#define SCALAR_BITS      (8 * SCALAR_BYTES)
#define SCALAR_IS_SIGNED ((SCALAR_BIT & COMMON_DTYPES) != 0)

#define order_word  TYPED(order_word)
#define scalar_bits TYPED(scalar_bits)

#endif

#if SCALAR_BYTES * COMPONENTS <= 4
typedef uint32_t order_word;
#else
typedef uint64_t order_word;
#endif

#if SCALAR_BYTES == 1
typedef uint8_t scalar_bits;
#elif SCALAR_BYTES == 4
typedef uint32_t scalar_bits;
#else
typedef uint64_t scalar_bits;
#endif

/* Returns the bits to flip, in either direction of the conversion: the sign bit, and for a negative
 * float the magnitude too. */
INLINE scalar_bits TYPED(order_flips)(scalar_bits negative)
{
    const scalar_bits sign = (scalar_bits)SCALAR_IS_SIGNED << (SCALAR_BITS - 1);

    return SCALAR_IS_FLOAT ? sign | (scalar_bits)(0 - negative) : sign;
}

/* The word for the WORD_COMPONENTS scalars at `components`. */
INLINE order_word TYPED(to_order)(const scalar *components)
{
    order_word word = 0;

#pragma GCC unroll 4
    for (int index = 0; index < WORD_COMPONENTS; index++) {
        scalar_bits bits;

        memcpy(&bits, &components[index], sizeof bits);
        bits ^= TYPED(order_flips)(bits >> (SCALAR_BITS - 1));
        word |= (order_word)bits << (WORD_COMPONENTS - 1 - index) * SCALAR_BITS;
    }
    return word;
}

INLINE void TYPED(from_order)(order_word word, scalar *components)
{
#pragma GCC unroll 4
    for (int index = 0; index < WORD_COMPONENTS; index++) {
        scalar_bits bits = (scalar_bits)(word >> (WORD_COMPONENTS - 1 - index) * SCALAR_BITS);

        bits ^= TYPED(order_flips)((bits >> (SCALAR_BITS - 1)) ^ 1);
        memcpy(&components[index], &bits, sizeof bits);
    }
}
