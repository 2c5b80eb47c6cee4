/* The tables and lists of sparse grids, in the format of ksweep/backend.h. */
#ifndef GRIDS_SPARSE
#define GRIDS_SPARSE

#define INACTIVE ((i64)-1)
#define MARKED   ((i64)-2)

#define LIST_COUNT(list)         ((list)[0])
#define LIST_NUMBER(list, index) ((list)[2 * (index) + 2])
#define LIST_PLACE(list, index)  ((list)[2 * (index) + 3])

/* Where `table` has the entry for a node of that level, or INACTIVE if a table above is missing. */
DEVICE i64 table_entry(const GLOBAL i64 *table, int fanout_bits, int level, i64 node)
{
    i64 entry = node >> (fanout_bits * level);

    for (int below = level - 1; below >= 0; below--) {
        const i64 children = table[entry];

        if (children < 0) {
            return INACTIVE;
        }
        entry = children + ((node >> (fanout_bits * below)) & ((1 << fanout_bits) - 1));
    }
    return entry;
}

/* The leaf of a block, or INACTIVE. The block lies under one of the root's entries. */
DEVICE i64 table_leaf(const GLOBAL i64 *table, int fanout_bits, int levels, i64 block)
{
    const i64 entry = table_entry(table, fanout_bits, levels - 1, block);

    return entry < 0 ? INACTIVE : table[entry];
}

#endif
