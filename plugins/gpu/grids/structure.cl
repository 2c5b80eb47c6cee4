/* List generation and activation. No work-item ever waits for another group: a mark is stored in
 * one launch, and its entry has a single owner in the next. */
#include "grids/sparse.cl"

#if HAS_ATOMICS64
#define count_up(counter, amount) ((i64)atomic64_add(counter, amount))
#define mark(entry)               atomic64_compare_exchange(entry, INACTIVE, MARKED)
#else
/* The launch logic keeps every count and entry within an i32, so atomics on the low 32 bits
 * suffice. */
#ifdef __ENDIAN_LITTLE__
#define LOW_HALF 0
#else
#define LOW_HALF 1
#endif

DEVICE i64 count_up(GLOBAL i64 *counter, i64 amount)
{
    GLOBAL i32 *halves = (GLOBAL i32 *)counter;
    const i32 before = atomic32_add(halves + LOW_HALF, (i32)amount);

    /* A pool's counter starts at -1, so the first addition must clear the high half. */
    if (before < 0) {
        atomic32_exchange(halves + 1 - LOW_HALF, 0);
    }
    return before;
}

#define mark(entry)                                                                                \
    atomic32_compare_exchange((GLOBAL i32 *)(entry) + LOW_HALF, (i32)INACTIVE, (i32)MARKED)
#endif

/* Takes `mine` numbers from the counter and returns the first, with one global atomic per group.
 * Every work-item of the group must call it, once. */
DEVICE i64 reserve(GLOBAL i64 *counter, i64 mine, LOCAL u32 *wanted, LOCAL i64 *first)
{
#if GROUP_SIZE == 1
    return mine > 0 ? count_up(counter, mine) : 0;
#else
    if (local_id(0) == 0) {
        *wanted = 0;
    }
    local_barrier();

    const u32 before = mine > 0 ? atomic32_add(wanted, (u32)mine) : 0;

    local_barrier();
    if (local_id(0) == 0) {
        *first = *wanted > 0 ? count_up(counter, (i64)*wanted) : 0;
    }
    local_barrier();
    return *first + before;
#endif
}

/* ---- List generation ----------------------------------------------------------------------- */

KERNEL void empty_list(GLOBAL i64 *list)
{
    LIST_COUNT(list) = 0;
}

/* The candidates are the root's entries, or else all children of the listed parents. */
DEVICE i64 candidate(const GLOBAL i64 *parents, int field, i64 roots, int fanout_bits, i64 index)
{
    const i64 parent = index >> fanout_bits;
    const i64 digit = index & ((1 << fanout_bits) - 1);

    if (roots > 0) {
        return index;
    }
    return digit +
           (field == 0 ? LIST_NUMBER(parents, parent) << fanout_bits : LIST_PLACE(parents, parent));
}

#define NUMBER_OF(index) candidate(parents, 0, roots, (int)fanout_bits, index)
#define ENTRY_OF(index)  candidate(parents, 1, roots, (int)fanout_bits, index)

/* `roots` is 0 for every level but level 0. With several groups, empty_list must run first; a
 * single group empties the list itself. */
KERNEL void grid_list(GLOBAL i64 *restrict list, const GLOBAL i64 *table, const GLOBAL i64 *parents,
                      i64 roots, i64 fanout_bits)
{
    SHARED u32 wanted[1];
    SHARED i64 first[1];
    const span mine = work_span(roots > 0 ? roots : LIST_COUNT(parents) << fanout_bits);
    i64 count = 0;

    for (i64 index = mine.first; index < mine.end; index += mine.step) {
        count += table[ENTRY_OF(index)] >= 0;
    }
    if (group_count(0) == 1 && local_id(0) == 0) {
        LIST_COUNT(list) = 0;
    }

    i64 next = reserve(&LIST_COUNT(list), count, wanted, first);

    for (i64 index = mine.first; count > 0 && index < mine.end; index += mine.step) {
        const i64 place = table[ENTRY_OF(index)];

        if (place >= 0) {
            LIST_NUMBER(list, next) = NUMBER_OF(index);
            LIST_PLACE(list, next) = place;
            next++;
        }
    }
}

/* ---- Activation ---------------------------------------------------------------------------- */

/* Reading first saves the atomic once a node is marked or active. A stale -1 is caught by the
 * exchange; a race detector cannot know that, so the tests always exchange. */
DEVICE bool may_be_inactive(const GLOBAL i64 *entry)
{
#ifdef RACE_DETECTOR
    return true;
#else
    return *(const volatile GLOBAL i64 *)entry == INACTIVE;
#endif
}

KERNEL void grid_mark(const GLOBAL i64 *restrict written, GLOBAL i64 *table, i64 fanout_bits,
                      i64 level, i64 shift)
{
    const span mine = work_span(LIST_COUNT(written));

    for (i64 index = mine.first; index < mine.end; index += mine.step) {
        const i64 node = LIST_NUMBER(written, index) >> shift;

        /* Of neighbours in the list that name the same node, only the first marks it. */
        if (index > 0 && LIST_NUMBER(written, index - 1) >> shift == node) {
            continue;
        }

        const i64 entry = table_entry(table, (int)fanout_bits, (int)level, node);

        if (entry >= 0 && may_be_inactive(table + entry)) {
            mark(table + entry);
        }
    }
}

/* Searches `count` entries from `begin` on for marks. The places to hand out are first_child,
 * first_child + step and so on, below end_child. */
KERNEL void grid_allocate(GLOBAL i64 *table, i64 begin, i64 count, i64 counter, i64 first_child,
                          i64 step, i64 end_child)
{
    SHARED u32 wanted[1];
    SHARED i64 first[1];
    const span mine = work_span(count);
    GLOBAL i64 *entries = table + begin;
    i64 marks = 0;

    for (i64 index = mine.first; index < mine.end; index += mine.step) {
        marks += entries[index] == MARKED;
    }

    i64 child = first_child + (reserve(table + counter, marks, wanted, first) + 1) * step;

    for (i64 index = mine.first; marks > 0 && index < mine.end; index += mine.step) {
        if (entries[index] == MARKED) {
            entries[index] = child < end_child ? child : INACTIVE;
            child += step;
        }
    }
}
