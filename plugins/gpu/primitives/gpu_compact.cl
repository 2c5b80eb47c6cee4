/* Compaction on a GPU: mark what is kept, then copy it. Only the first pass reads everything. Both
 * passes rearrange a tile in local memory, so that global accesses coalesce. */
#include "primitives/count_scan.cl"
#include "primitives/marks.cl"

DEVICE void judge_tile(const GLOBAL element *source, i64 tile, i64 end, LOCAL u8 *verdicts)
{
    /* With no edge to watch for, all loads are in flight together. */
    if (tile > 0 && tile + TILE <= end) {
        UNROLL
        for (int round = 0; round < MARK_BITS; round++) {
            const i32 place = round * GROUP_SIZE + local_id(0);

            verdicts[place] = is_marked(source, tile + place);
        }
        return;
    }

    for (i32 place = local_id(0); place < TILE; place += GROUP_SIZE) {
        verdicts[place] = is_marked_anywhere(source, tile + place, end);
    }
}

KERNEL void mark(const GLOBAL element *restrict source, GLOBAL mark_word *restrict marks,
                 GLOBAL i64 *restrict counts, i64 count, i64 share)
{
    SHARED partial slots[SCAN_SLOTS];
    SHARED u8 verdicts[TILE];
    const piece mine = own_piece(count, share);
    i64 marked = 0;

    for (i64 tile = mine.first; tile < mine.end; tile += TILE) {
        u32 word = 0;

        judge_tile(source, tile, mine.end, verdicts);
        local_barrier();

        UNROLL
        for (int bit = 0; bit < MARK_BITS; bit++) {
            word |= (u32)verdicts[local_id(0) * MARK_BITS + bit] << bit;
        }
        marks[tile / MARK_BITS + local_id(0)] = (mark_word)word;
        marked += count_ones32(word);
        local_barrier();
    }

    marked = scan_group(marked, slots).total;
    if (local_id(0) == 0) {
        counts[mine.number] = marked;
    }
}

KERNEL void compact(const GLOBAL element *restrict x, const GLOBAL mark_word *restrict marks,
                    const GLOBAL i64 *restrict counts, GLOBAL element *restrict y,
                    GLOBAL i64 *restrict kept, i64 count, i64 share)
{
    SHARED partial slots[SCAN_SLOTS];
    SHARED u16 origins[TILE];
    const piece mine = own_piece(count, share);
    i64 next = scan_group(some_marks_before(counts, mine.number), slots).total;

    for (i64 tile = mine.first; tile < mine.end; tile += TILE) {
        const u32 word = marks[tile / MARK_BITS + local_id(0)];
        const scanned ranks = scan_group(count_ones32(word), slots);
        i32 rank = (i32)ranks.before;

        UNROLL
        for (int bit = 0; bit < MARK_BITS; bit++) {
            if ((word >> bit) & 1) {
                origins[rank++] = (u16)(local_id(0) * MARK_BITS + bit);
            }
        }
        local_barrier();

        for (i32 place = local_id(0); place < (i32)ranks.total; place += GROUP_SIZE) {
            y[next + place] = x[tile + origins[place]];
        }
        next += ranks.total;
    }

    if (mine.number == group_count(0) - 1 && local_id(0) == 0) {
        *kept = next;
    }
}
