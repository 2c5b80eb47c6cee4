/* The program's element as a sort key: KEY_WORDS unsigned words, the most significant first, that
 * order as the elements do. Values that travel with keys are VALUE_BYTES of anything. */
#ifndef PRIMITIVES_KEY
#define PRIMITIVES_KEY

#define KEY_BYTES (LANES * SCALAR_BYTES)

#if KEY_BYTES > 4
typedef u64 key_word;
#define WORD_BYTES 8
#else
typedef u32 key_word;
#define WORD_BYTES 4
#endif

#define KEY_WORDS  ((KEY_BYTES + WORD_BYTES - 1) / WORD_BYTES)
#define WORD_LANES (LANES / KEY_WORDS)

#if VALUE_BYTES == 1
typedef u8 payload;
#elif VALUE_BYTES == 4
typedef u32 payload;
#elif VALUE_BYTES > 8
typedef struct __attribute__((aligned(VALUE_BYTES % 16 == 0 ? 16 : 8))) {
    u64 word[VALUE_BYTES / 8];
} payload;
#else
typedef u64 payload;
#endif

DEVICE scalar_word ordered_bits(scalar value)
{
    const scalar_word bits = scalar_bits(value);

#if SCALAR_IS_FLOAT
    return bits ^ (SIGN_BIT | (0 - (bits >> (8 * SCALAR_BYTES - 1))));
#elif SCALAR_IS_SIGNED
    return bits ^ SIGN_BIT;
#else
    return bits;
#endif
}

/* Selects the word with a mask, because indexing by `word` would push the key out of a GPU's
 * registers. */
DEVICE key_word word_of(element key, int word)
{
    key_word bits = 0;

    UNROLL
    for (int lane = 0; lane < LANES; lane++) {
        const int shift = 8 * SCALAR_BYTES * (WORD_LANES - 1 - lane % WORD_LANES);
        const key_word is_wanted = KEY_WORDS == 1 || lane / WORD_LANES == word;

        bits |= ((key_word)ordered_bits(LANE(key, lane)) << shift) & (0 - is_wanted);
    }
    return bits;
}

#endif
