/* A mark is one bit that says whether a compaction keeps an element. A word holds the marks of
 * MARK_BITS neighbouring elements. `counts` has the number of marks that are set in each piece. */
#ifndef PRIMITIVES_MARKS
#define PRIMITIVES_MARKS

#include "primitives/piece.cl"

#if MARK_BITS == 64
typedef u64 mark_word;
#else
typedef u8 mark_word;
#endif

/* With MARK_FLAGS, an element is marked if it is not zero. Otherwise it is marked if it differs
 * from its predecessor, and the caller must handle element 0, which has no predecessor. */
DEVICE bool is_marked(const GLOBAL element *source, i64 index)
{
#if MARK_FLAGS
    return source[index] != 0;
#else
    return !element_equal(source[index], source[index - 1]);
#endif
}

DEVICE bool is_marked_anywhere(const GLOBAL element *source, i64 index, i64 end)
{
#if MARK_FLAGS
    return index < end && is_marked(source, index);
#else
    return index < end && (index == 0 || is_marked(source, index));
#endif
}

#if TUNING_CPU
DEVICE i32 lowest_mark(mark_word word)
{
    return count_ones64(~word & (word - 1));
}

DEVICE i64 marks_before(const GLOBAL i64 *counts, i64 number)
{
    i64 total = 0;

    for (i64 earlier = 0; earlier < number; earlier++) {
        total += counts[earlier];
    }
    return total;
}
#else
/* A tile has one word of marks for each work-item. Words are stored for whole tiles. */
#define TILE (GROUP_SIZE * MARK_BITS)

/* This work-item's part of the sum; a group scan gives the whole. */
DEVICE i64 some_marks_before(const GLOBAL i64 *counts, i64 number)
{
    i64 total = 0;

    for (i64 earlier = local_id(0); earlier < number; earlier += GROUP_SIZE) {
        total += counts[earlier];
    }
    return total;
}
#endif

#endif
