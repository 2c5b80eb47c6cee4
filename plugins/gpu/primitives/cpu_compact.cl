/* Compaction on a CPU: mark what is kept, then copy it. Only the first pass reads everything. */
#include "primitives/marks.cl"

DEVICE mark_word mark_elements(const GLOBAL element *source, i64 first, i64 end)
{
    mark_word word = 0;

    /* With no edge to watch for, this loop becomes vector code. */
    if (first > 0 && first + MARK_BITS <= end) {
        for (i64 bit = 0; bit < MARK_BITS; bit++) {
            word |= (mark_word)is_marked(source, first + bit) << bit;
        }
        return word;
    }

    for (i64 bit = 0; bit < MARK_BITS; bit++) {
        word |= (mark_word)is_marked_anywhere(source, first + bit, end) << bit;
    }
    return word;
}

KERNEL void mark(const GLOBAL element *restrict source, GLOBAL mark_word *restrict marks,
                 GLOBAL i64 *restrict counts, i64 count, i64 share)
{
    const piece mine = own_piece(count, share);
    i64 marked = 0;

    for (i64 first = mine.first; first < mine.end; first += MARK_BITS) {
        const mark_word word = mark_elements(source, first, mine.end);

        marks[first / MARK_BITS] = word;
        marked += count_ones64(word);
    }
    counts[mine.number] = marked;
}

KERNEL void compact(const GLOBAL element *restrict x, const GLOBAL mark_word *restrict marks,
                    const GLOBAL i64 *restrict counts, GLOBAL element *restrict y,
                    GLOBAL i64 *restrict kept, i64 count, i64 share)
{
    const piece mine = own_piece(count, share);
    i64 next = marks_before(counts, mine.number);

    for (i64 first = mine.first; first < mine.end; first += MARK_BITS) {
        for (mark_word word = marks[first / MARK_BITS]; word != 0; word &= word - 1) {
            y[next++] = x[first + lowest_mark(word)];
        }
    }
    if (mine.number == global_size(0) - 1) {
        *kept = next;
    }
}
