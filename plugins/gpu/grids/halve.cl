/* The loops of multires. In both, a work-item takes half a leaf of the finest grid, which gives
 * HALF_RUN consecutive cells of the next grid. A pack has at most HALF_RUN lanes. */
#include "grids/parts.cl"

#define HALF_LEAF (LEAF_CELLS / 2)
#define HALF_RUN  (HALF_LEAF / 2)

typedef struct {
    scalar cell[HALF_RUN];
} samples;

/* The even cells of a half of a leaf. */
DEVICE samples sample(const GLOBAL scalar *pool, i64 leaf, i64 which)
{
    samples even;

    UNROLL
    for (int first = 0; first < HALF_LEAF; first += PACK_LANES) {
        const pack values =
            leaf < 0 ? pack_splat(0) : pack_load(pool + (2 * leaf + which) * HALF_LEAF + first);

        UNROLL
        for (int lane = 0; lane < PACK_LANES; lane += 2) {
            even.cell[(first + lane) / 2] = pack_lane(values, lane);
        }
    }
    return even;
}

/* Where the cell `index` of a grid lies in its pool, or INACTIVE. */
DEVICE i64 locate(const GLOBAL i64 *table, i64 index)
{
    const i64 leaf = leaf_of(table, (i64)((u64)index / LEAF_CELLS));

    return leaf < 0 ? INACTIVE : leaf * LEAF_CELLS + (index & (LEAF_CELLS - 1));
}

DEVICE void store_run(GLOBAL scalar *pool, i64 place, samples even)
{
    if (place < 0) {
        return;
    }
    UNROLL
    for (int first = 0; first < HALF_RUN; first += PACK_LANES) {
        pack_lanes values;

        UNROLL
        for (int lane = 0; lane < PACK_LANES; lane++) {
            values.lane[lane] = even.cell[first + lane];
        }
        pack_store(pool + place + first, values.whole);
    }
}

KERNEL void grid_halve(const GLOBAL i64 *restrict list, const GLOBAL scalar *restrict x0,
                       const GLOBAL i64 *restrict table1, GLOBAL scalar *restrict x1)
{
    const span mine = work_span(2 * LIST_COUNT(list));

    for (i64 index = mine.first; index < mine.end; index += mine.step) {
        const i64 item = index >> 1;
        const i64 which = index & 1;
        const samples even = sample(x0, LIST_PLACE(list, item), which);

        store_run(x1, locate(table1, (2 * LIST_NUMBER(list, item) + which) * HALF_RUN), even);
    }
}

/* Half a leaf of x0 gives one cell of x3. On a GPU, a work-item takes one such cell. On a CPU it
 * takes the four cells that share a leaf of x1, so that they share their table look-ups too. */
#define CELLS_TOGETHER (TUNING_CPU ? 4 : 1)

KERNEL void grid_halve_thrice(const GLOBAL i64 *restrict list, const GLOBAL i64 *restrict table0,
                              const GLOBAL scalar *restrict x0, const GLOBAL i64 *restrict table1,
                              GLOBAL scalar *restrict x1, const GLOBAL i64 *restrict table2,
                              GLOBAL scalar *restrict x2, GLOBAL scalar *restrict x3)
{
    const span mine = work_span(LIST_COUNT(list) * (LEAF_CELLS / CELLS_TOGETHER));

    for (i64 index = mine.first; index < mine.end; index += mine.step) {
        const u64 item = (u64)index / (LEAF_CELLS / CELLS_TOGETHER);
        const u64 first = (u64)index % (LEAF_CELLS / CELLS_TOGETHER) * CELLS_TOGETHER;
        const i64 cell = LIST_NUMBER(list, item) * LEAF_CELLS + (i64)first;
        const i64 place1 = locate(table1, 4 * cell);
        const i64 place2 = locate(table2, 2 * cell);
        const i64 place3 = LIST_PLACE(list, item) * LEAF_CELLS + (i64)first;

        UNROLL
        for (int next = 0; next < CELLS_TOGETHER; next++) {
            const samples even =
                sample(x0, leaf_of(table0, (cell >> 1) + next / 2), (i64)(first + next) & 1);

            store_run(x1, place1 < 0 ? INACTIVE : place1 + 4 * next, even);
            if (place2 >= 0) {
                x2[place2 + 2 * next] = even.cell[0];
                x2[place2 + 2 * next + 1] = even.cell[2];
            }
            x3[place3 + next] = even.cell[0];
        }
    }
}
