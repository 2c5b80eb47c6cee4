/* The tiled schedule on a GPU. A work-group computes one tile, with a work-item for each cell. The
 * work-items take the pieces of the producer in turn. A pack is a single cell. */
#include "tiling/pipeline_stages.cl"

#define PRODUCER_ROWS    (TILE_ROWS + 2 * HALO)
#define PRODUCER_COLUMNS (TILE_COLUMNS + 2 * HALO)
#define PIECES_ACROSS    ((PRODUCER_COLUMNS + PIECE_COLUMNS - 1) / PIECE_COLUMNS)
#define PIECES_DOWN      ((PRODUCER_ROWS + PIECE_ROWS - 1) / PIECE_ROWS)

DEVICE void produce_piece(LOCAL scalar *producer, int piece, i64 top, i64 left)
{
    const int first_row = piece / PIECES_ACROSS * PIECE_ROWS;
    const int first_column = piece % PIECES_ACROSS * PIECE_COLUMNS;

    for (int row = first_row; row < first_row + PIECE_ROWS && row < PRODUCER_ROWS; row++) {
        for (int column = first_column;
             column < first_column + PIECE_COLUMNS && column < PRODUCER_COLUMNS; column++) {
            producer[row * PRODUCER_COLUMNS + column] = pack_lane(
                producer_at(columns_from(left + column - HALO), row_of(top + row - HALO)), 0);
        }
    }
}

/* The groups along y and z together count the rows of tiles, since CUDA allows few along either. */
KERNEL void tiled(GLOBAL scalar *restrict out, i64 rows, i64 columns)
{
    SHARED scalar producer[PRODUCER_ROWS * PRODUCER_COLUMNS];
    const i64 top = (group_id(2) * group_count(1) + group_id(1)) * TILE_ROWS;
    const i64 left = group_id(0) * TILE_COLUMNS;

    for (int piece = local_id(0); piece < PIECES_DOWN * PIECES_ACROSS; piece += GROUP_SIZE) {
        produce_piece(producer, piece, top, left);
    }
    local_barrier();

    const int row = local_id(0) / TILE_COLUMNS;
    const int column = local_id(0) % TILE_COLUMNS;
    const LOCAL scalar *stored = producer + row * PRODUCER_COLUMNS + column;

    if (top + row < rows && left + column < columns) {
        pack_store(out + (top + row) * columns + left + column,
                   out_from(pack_splat(stored[2 * HALO]),
                            pack_splat(stored[2 * HALO * PRODUCER_COLUMNS]),
                            columns_from(left + column), row_of(top + row)));
    }
}
