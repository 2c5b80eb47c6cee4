/* The passes of the GPU's radix sort: one for each byte of the key, from the least significant. The
 * first pass also sets a bit in `varying` for each byte in which the keys differ. The later passes
 * over all other bytes are idle. So only the device knows which buffer holds the keys. */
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

/* The buffer that a pass reads. This is a macro, so that it serves both keys and values. */
#define pass_source(varying, place, input, output, spare)                                          \
    ((place) == 0 ? (input) : pass_fills_output(varying, place) ? (spare) : (output))
