/* stencil3d on a GPU. Neighbouring work-items take neighbouring cells of a row. A loop that steps
 * by global_size runs once, unless the grid needs more groups than the device allows. */
#include "tiling/stencil3d_grid.cl"

/* `here`, `next` and `last` are the packs at `corner` in this plane and the two behind it. */
DEVICE pack one_pack(grid cells, const GLOBAL scalar *corner, pack here, pack next, pack last)
{
#if PACK_LANES == 1
    const pack second = pack_load(corner + 1);
    const pack third = pack_load(corner + 2);
#else
    const pack third = pack_load(corner + 2);
    const pack second = pack_followed_by(here, pack_lane(third, 0));
#endif
    const pack down =
        pack_add(pack_load(corner + cells.row_stride), pack_load(corner + 2 * cells.row_stride));

    return quarter_of_sum(pack_add(here, pack_add(second, third)), down, pack_add(next, last));
}

/* Goes through `count` planes, and keeps the packs of the last two planes that it loaded in
 * registers. The other neighbours come from the first-level cache, where the loads of the group's
 * other work-items put them. */
DEVICE void march_through(grid cells, const GLOBAL scalar *restrict corner,
                          GLOBAL scalar *restrict target, i64 count)
{
    const i64 target_stride = cells.rows * cells.columns;
    pack queue[BATCH_PLANES + HALO];

    queue[0] = pack_load(corner);
    queue[1] = pack_load(corner + cells.plane_stride);

    NO_UNROLL
    for (; count >= BATCH_PLANES; count -= BATCH_PLANES) {
        UNROLL
        for (int plane = HALO; plane < BATCH_PLANES + HALO; plane++) {
            queue[plane] = pack_load(corner + plane * cells.plane_stride);
        }

        UNROLL
        for (int plane = 0; plane < BATCH_PLANES; plane++) {
            pack_store(target,
                       one_pack(cells, corner, queue[plane], queue[plane + 1], queue[plane + 2]));
            corner += cells.plane_stride;
            target += target_stride;
        }
        queue[0] = queue[BATCH_PLANES];
        queue[1] = queue[BATCH_PLANES + 1];
    }

    NO_UNROLL
    for (; count > 0; count--) {
        queue[2] = pack_load(corner + HALO * cells.plane_stride);
        pack_store(target, one_pack(cells, corner, queue[0], queue[1], queue[2]));
        corner += cells.plane_stride;
        target += target_stride;
        queue[0] = queue[1];
        queue[1] = queue[2];
    }
}

/* policy = auto. A work-item has one pack in each of `tile_planes` planes. */
KERNEL void march(STENCIL_PARAMETERS)
{
    const grid cells = grid_of(rows, columns);

    for (i64 plane = global_id(2) * tile_planes; plane < planes;
         plane += global_size(2) * tile_planes) {
        for (i64 row = global_id(1); row < rows; row += global_size(1)) {
            for (i64 column = global_id(0) * PACK_LANES; column < columns;
                 column += global_size(0) * PACK_LANES) {
                march_through(cells, b + index_in_b(cells, plane, row, column),
                              a + index_in_a(cells, plane, row, column),
                              smaller(tile_planes, planes - plane));
            }
        }
    }
}

/* The work-group has the shape of the tile. */
KERNEL void tiled(STENCIL_PARAMETERS)
{
    const grid cells = grid_of(rows, columns);

    for (i64 plane = global_id(2); plane < planes; plane += global_size(2)) {
        for (i64 row = global_id(1); row < rows; row += global_size(1)) {
            for (i64 column = global_id(0); column < columns; column += global_size(0)) {
                a[index_in_a(cells, plane, row, column)] =
                    one_cell(cells, b + index_in_b(cells, plane, row, column));
            }
        }
    }
}

/* Each row of a work-group goes along one row of the grid, as the lanes of a CPU's vector do. */
KERNEL void collapse2(STENCIL_PARAMETERS)
{
    const grid cells = grid_of(rows, columns);

    for (i64 row = group_id(0) * local_size(1) + local_id(1); row < planes * rows;
         row += group_count(0) * local_size(1)) {
        const GLOBAL scalar *source = b + row_in_b(cells, row);

        for (i64 column = local_id(0); column < columns; column += local_size(0)) {
            a[row * columns + column] = one_cell(cells, source + column);
        }
    }
}

KERNEL void collapse3(STENCIL_PARAMETERS)
{
    const grid cells = grid_of(rows, columns);
    const span mine = work_span(planes * rows * columns);

    for (i64 index = mine.first; index < mine.end; index += mine.step) {
        const i64 row = index / columns;

        a[index] = one_cell(cells, b + row_in_b(cells, row) + (index - row * columns));
    }
}
