/* The passes of the GPU's radix sort: one for each byte of the key, from the least significant.
 * The first also finds the `varying` bytes, one bit each, and passes over the others are idle.
 * So which buffer holds the keys is known only on the device. */
#include "primitives/key.cl"
#include "primitives/piece.cl"

#define DIGITS 256

DEVICE u32 digit_of(element key, int place)
{
    const key_word word = word_of(key, KEY_WORDS - 1 - place / WORD_BYTES);

    return (u32)(word >> (8 * (place % WORD_BYTES))) % DIGITS;
}

/* `amount` if this pass runs, and otherwise 0. An idle pass works on nothing instead of returning
 * early, since PoCL 3.1 miscompiles loops that follow a barrier which may be skipped. */
DEVICE i64 unless_idle(i64 amount, const GLOBAL u32 *varying, i64 place)
{
    return place == 0 || ((*varying >> place) & 1) ? amount : 0;
}

/* Passes alternate between the output and a spare buffer, so that the last one fills the output. */
DEVICE bool pass_fills_output(const GLOBAL u32 *varying, int place)
{
    return count_ones32(*varying >> (place + 1)) % 2 == 0;
}

/* A macro, since it serves keys and values alike. */
#define pass_source(varying, place, input, output, spare)                                          \
    ((place) == 0 ? (input) : pass_fills_output(varying, place) ? (spare) : (output))
