/* The first two launches of a radix pass. `table` has a row for each digit, with a count for each
 * piece, and is scanned in sections of whole rows. `totals` gets each section's sum at the
 * section's last digit, and zero at its other digits. */
#include "primitives/batch.cl"
#include "primitives/count_scan.cl"
#include "primitives/gpu_passes.cl"

#define SLICE (GROUP_SIZE * CHUNK)

DEVICE u32 nonzero_bytes(const PRIVATE key_word *words)
{
    u32 found = 0;

    UNROLL
    for (int place = 0; place < KEY_BYTES; place++) {
        const key_word word = words[KEY_WORDS - 1 - place / WORD_BYTES];

        found |= (u32)((word >> (8 * (place % WORD_BYTES))) % DIGITS != 0) << place;
    }
    return found;
}

/* Counts the digits of this work-item's keys. Returns a mask of the bytes in which they differ from
 * keys[0]. */
DEVICE u32 tally(const GLOBAL element *keys, piece mine, int place, LOCAL u32 *histogram)
{
    const element model = keys[0];
    key_word differences[KEY_WORDS] = {0};

    for (i64 next = mine.first + local_id(0) * CHUNK; next < mine.end; next += BATCH * SLICE) {
        element batch[BATCH_ELEMENTS];

        load_batch(keys, next, SLICE, mine.end, batch);
        UNROLL
        for (int slot = 0; slot < BATCH_ELEMENTS; slot++) {
            if (batch_index(next, SLICE, slot) < mine.end) {
                atomic32_add(histogram + digit_of(batch[slot], place), 1U);

                UNROLL
                for (int word = 0; word < KEY_WORDS; word++) {
                    differences[word] |= word_of(batch[slot], word) ^ word_of(model, word);
                }
            }
        }
    }
    return nonzero_bytes(differences);
}

KERNEL void count_digits(const GLOBAL element *input, const GLOBAL element *output,
                         const GLOBAL element *spare, const GLOBAL u32 *restrict varying,
                         GLOBAL u32 *restrict varying_by_piece, GLOBAL i64 *restrict table,
                         i64 count, i64 share, i64 place)
{
    SHARED u32 histogram[DIGITS];
    SHARED u32 varying_here[1];
    const piece mine = own_piece(unless_idle(count, varying, place), share);

    for (i32 digit = local_id(0); digit < DIGITS; digit += GROUP_SIZE) {
        histogram[digit] = 0;
    }
    if (local_id(0) == 0) {
        varying_here[0] = 0;
    }
    local_barrier();

    const GLOBAL element *keys = pass_source(varying, (int)place, input, output, spare);
    const u32 differing = tally(keys, mine, (int)place, histogram);
    if (place == 0) {
        atomic32_or(varying_here, differing);
    }
    local_barrier();

    for (i32 digit = local_id(0); digit < DIGITS && mine.end > 0; digit += GROUP_SIZE) {
        table[digit * group_count(0) + mine.number] = histogram[digit];
    }
    if (place == 0 && local_id(0) == 0) {
        varying_by_piece[mine.number] = varying_here[0];
    }
}

/* Each work-group scans one section. The number of groups divides DIGITS. */
KERNEL void scan_digits(GLOBAL u32 *restrict varying, const GLOBAL u32 *restrict varying_by_piece,
                        GLOBAL i64 *restrict table, GLOBAL i64 *restrict totals, i64 pieces,
                        i64 place)
{
    SHARED partial slots[SCAN_SLOTS];
    const i32 rows = DIGITS / (i32)group_count(0);
    const piece mine = piece_in_group(unless_idle(rows * pieces, varying, place));
    const bool gathers_varying = place == 0 && group_id(0) == 0;
    GLOBAL i64 *section = table + group_id(0) * rows * pieces;
    i64 running = 0;

    if (gathers_varying && local_id(0) == 0) {
        *varying = 0;
    }
    global_barrier();

    for (i64 entry = mine.first; entry < mine.end; entry++) {
        running += section[entry];
        if (gathers_varying && entry < pieces) {
            atomic32_or(varying, varying_by_piece[entry]);
        }
    }

    const scanned sums = scan_group(running, slots);
    running = sums.before;
    for (i64 entry = mine.first; entry < mine.end; entry++) {
        const i64 here = section[entry];

        section[entry] = running;
        running += here;
    }
    for (i32 row = local_id(0); row < rows; row += GROUP_SIZE) {
        totals[group_id(0) * rows + row] = row == rows - 1 ? sums.total : 0;
    }
}
