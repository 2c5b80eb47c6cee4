/* The tiled schedule on a CPU. A work-item has consecutive tiles, and ITEM_CELLS cells of local
 * memory for a tile's producer, whose rows are padded to whole packs. The tile's extents are
 * arguments, so the compiler cannot match the producer's stores with its loads and leave them
 * out. */
#include "tiling/pipeline_stages.cl"

typedef struct {
    i64 top;
    i64 left;
    i64 rows;
    i64 columns;
} rectangle;

/* `producer` is where the piece's corner is kept. */
DEVICE void produce_piece(LOCAL scalar *producer, i64 pitch, rectangle piece)
{
    for (i64 row = 0; row < piece.rows; row++) {
        const pack y = row_of(piece.top + row);
        i64 column = 0;

        for (; column + PACK_LANES <= piece.columns; column += PACK_LANES) {
            pack_store_unaligned(producer + row * pitch + column,
                                 producer_at(columns_from(piece.left + column), y));
        }
        for (; column < piece.columns; column++) {
            producer[row * pitch + column] =
                pack_lane(producer_at(columns_from(piece.left + column), y), 0);
        }
    }
}

DEVICE void produce(LOCAL scalar *producer, i64 pitch, rectangle tile, i64 piece_rows,
                    i64 piece_columns)
{
    const i64 rows = tile.rows + 2 * HALO;
    const i64 needed = tile.columns + 2 * HALO;
    const i64 columns = piece_columns >= needed ? pitch : needed;
    const i64 width = piece_columns >= needed ? pitch : piece_columns;

    for (i64 row = 0; row < rows; row += piece_rows) {
        for (i64 column = 0; column < columns; column += width) {
            const rectangle piece = {tile.top + row - HALO, tile.left + column - HALO,
                                     smaller(piece_rows, rows - row),
                                     smaller(width, columns - column)};

            produce_piece(producer + row * pitch + column, pitch, piece);
        }
    }
}

/* `out` is the tile's corner. */
DEVICE void consume(GLOBAL scalar *out, i64 out_pitch, const LOCAL scalar *producer, i64 pitch,
                    rectangle tile)
{
    for (i64 row = 0; row < tile.rows; row++) {
        const LOCAL scalar *above_right = producer + row * pitch + 2 * HALO;
        const LOCAL scalar *below_left = producer + (row + 2 * HALO) * pitch;
        const pack y = row_of(tile.top + row);
        i64 column = 0;

        for (; column + PACK_LANES <= tile.columns; column += PACK_LANES) {
            pack_store_unaligned(out + row * out_pitch + column,
                                 out_from(pack_load_unaligned(above_right + column),
                                          pack_load_unaligned(below_left + column),
                                          columns_from(tile.left + column), y));
        }
        for (; column < tile.columns; column++) {
            const pack values =
                out_from(pack_splat(above_right[column]), pack_splat(below_left[column]),
                         columns_from(tile.left + column), y);

            out[row * out_pitch + column] = pack_lane(values, 0);
        }
    }
}

KERNEL void tiled(GLOBAL scalar *restrict out, i64 rows, i64 columns, i64 tile_rows,
                  i64 tile_columns, i64 piece_rows, i64 piece_columns, i64 pitch)
{
    SHARED scalar producers[GROUP_SIZE * ITEM_CELLS] __attribute__((aligned(64)));
    LOCAL scalar *producer = producers + local_id(0) * ITEM_CELLS;
    const i64 across = divide_up(columns, tile_columns);
    const span mine = work_span(divide_up(rows, tile_rows) * across);
    i64 top = mine.first / across * tile_rows;
    i64 left = mine.first % across * tile_columns;

    for (i64 index = mine.first; index < mine.end; index++) {
        const rectangle tile = {top, left, smaller(tile_rows, rows - top),
                                smaller(tile_columns, columns - left)};

        produce(producer, pitch, tile, piece_rows, piece_columns);
        consume(out + top * columns + left, columns, producer, pitch, tile);

        left += tile_columns;
        if (left >= columns) {
            left = 0;
            top += tile_rows;
        }
    }
}
