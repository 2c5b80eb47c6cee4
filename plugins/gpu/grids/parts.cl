/* How a loop shares out the leaves of a list. A *part* is what one work-item does in one go:
 * PART_PACKS packs of one leaf, interleaved among ITEMS_ACROSS neighbouring work-items. So a GPU's
 * accesses coalesce, and several are in flight for each look-up. The host defines PART_PACKS,
 * ITEMS_ACROSS, LEAF_CELLS, LEVELS and FANOUT_BITS. */
#include "dialect/pack.cl"
#include "grids/sparse.cl"

#define PART_STRIDE    (ITEMS_ACROSS * PACK_LANES)
#define PARTS_PER_LEAF ((LEAF_CELLS - 1) / (PART_PACKS * PACK_LANES) + 1)

typedef struct {
    i64 block;
    i64 place;
    i64 first; /* its first cell, within the leaf */
} part;

DEVICE span parts_of(const GLOBAL i64 *list)
{
    return work_span(LIST_COUNT(list) * PARTS_PER_LEAF);
}

DEVICE part part_at(const GLOBAL i64 *list, i64 index)
{
    const u64 item = (u64)index / PARTS_PER_LEAF;
    const u64 within = (u64)index % PARTS_PER_LEAF;
    const u64 first =
        within / ITEMS_ACROSS * (PART_PACKS * PART_STRIDE) + within % ITEMS_ACROSS * PACK_LANES;
    const part found = {LIST_NUMBER(list, item), LIST_PLACE(list, item), (i64)first};

    return found;
}

/* Where the part's first cell lies in a pool. */
DEVICE i64 in_pool(part cells)
{
    return cells.place * LEAF_CELLS + cells.first;
}

DEVICE i64 leaf_of(const GLOBAL i64 *table, i64 block)
{
    return table_leaf(table, FANOUT_BITS, LEVELS, block);
}

/* Returns a part of a `written` list. Its place comes from the table, and may be INACTIVE. */
DEVICE part written_part_at(const GLOBAL i64 *written, const GLOBAL i64 *table, i64 index)
{
    part found = part_at(written, index);

    found.place = leaf_of(table, found.block);
    return found;
}

/* `values`, with 0 in all lanes but the first `inside`. */
DEVICE pack zero_from(pack values, i64 inside)
{
    pack_lanes kept;

    UNROLL
    for (int lane = 0; lane < PACK_LANES; lane++) {
        kept.lane[lane] = lane < inside ? pack_lane(values, lane) : (scalar)0;
    }
    return kept.whole;
}
