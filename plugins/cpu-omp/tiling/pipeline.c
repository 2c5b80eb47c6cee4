/* pipeline's three schedules, for one instruction set. */
#include "plugins/cpu-omp/template/simd.h"
#include "plugins/cpu-omp/tiling/tiling.h"

#define VECTOR_CELLS (VECTOR_BYTES / 4)

/* What is computed, and whether its producer is read from memory or computed on the spot. */
enum stage {
    F_INLINE,
    G_INLINE,
    G_FROM_F,
    OUT_FROM_F,
    OUT_FROM_G,
    OUT_OF_TWO_INLINE,
    OUT_OF_THREE_INLINE
};

/* A rectangle of a stage. `target` starts at the rectangle's corner, and `source` starts at that
 * corner less the source's halo. */
struct patch {
    struct image target;
    struct image source; /* equal to `target` for a stage that reads nothing */
    uint64_t x;          /* the corner's coordinates, which wrap below 0 */
    uint64_t y;
    uint64_t rows;
    uint64_t columns;
};

static const int32_t lane_numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

#define WIDTH      VECTOR_CELLS
#define WIDE(name) name##_of_vectors
#include "plugins/cpu-omp/tiling/pipeline_strip_tmpl.h"

#if VECTOR_CELLS > 8
#define WIDTH      8
#define WIDE(name) name##_of_8
#include "plugins/cpu-omp/tiling/pipeline_strip_tmpl.h"
#endif

#if VECTOR_CELLS > 4
#define WIDTH      4
#define WIDE(name) name##_of_4
#include "plugins/cpu-omp/tiling/pipeline_strip_tmpl.h"
#endif

#define WIDTH      2
#define WIDE(name) name##_of_2
#include "plugins/cpu-omp/tiling/pipeline_strip_tmpl.h"

#define WIDTH      1
#define WIDE(name) name##_of_1
#include "plugins/cpu-omp/tiling/pipeline_strip_tmpl.h"

/* ---- Patches ------------------------------------------------------------------------------- */

INLINE struct patch part_of(struct patch whole, uint64_t row, uint64_t column, struct box most)
{
    whole.target.cells += row * whole.target.pitch + column;
    whole.source.cells += row * whole.source.pitch + column;
    whole.x += column;
    whole.y += row;
    whole.rows = smaller(most.rows, whole.rows - row);
    whole.columns = smaller(most.columns, whole.columns - column);
    return whole;
}

/* Rounds `columns` up to whole vectors. A producer's rows have room for that many, which saves
 * handling a remainder. */
INLINE uint64_t in_whole_vectors(uint64_t columns)
{
    return (columns + VECTOR_CELLS - 1) & -(uint64_t)VECTOR_CELLS;
}

INLINE void compute(enum stage stage, struct patch patch)
{
    if (patch.columns >= 2 * VECTOR_CELLS) {
        strips_of_vectors(stage, patch, 0, patch.columns / VECTOR_CELLS, false);
    } else {
        remainder_of_vectors(stage, patch);
    }
#if VECTOR_CELLS > 8
    remainder_of_8(stage, patch);
#endif
#if VECTOR_CELLS > 4
    remainder_of_4(stage, patch);
#endif
    remainder_of_2(stage, patch);
    remainder_of_1(stage, patch);
}

INLINE void compute_cells(enum stage stage, struct patch row, uint64_t first, uint64_t end)
{
#pragma GCC unroll 1
    for (uint64_t column = first; column < end; column++) {
        strips_of_1(stage, row, column, 1, false);
    }
}

/* Streams the whole cache lines of each row, and stores its ends in the ordinary way. */
INLINE void compute_streaming(enum stage stage, struct patch patch)
{
    for (uint64_t index = 0; index < patch.rows; index++) {
        const struct patch row = part_of(patch, index, 0, (struct box){1, 1, patch.columns});
        const uint64_t head = smaller(
            (0 - (uintptr_t)row.target.cells) % CACHE_LINE_BYTES / sizeof(int32_t), row.columns);
        const uint64_t body = (row.columns - head) & -LINE_CELLS;

        compute_cells(stage, row, 0, head);
        strips_of_vectors(stage, row, head, body / VECTOR_CELLS, true);
        compute_cells(stage, row, head + body, row.columns);
    }
}

INLINE void compute_either_way(enum stage stage, struct patch patch, bool streaming)
{
    if (streaming && patch.columns >= LINE_CELLS) {
        compute_streaming(stage, patch);
    } else {
        compute(stage, patch);
    }
}

INLINE struct patch output_of(const struct ks_kernel *kernel)
{
    const struct box grid = ((const struct pipeline_state *)kernel->state)->grid;
    const struct image out = {kernel->buffer[0], grid.columns};

    return (struct patch){out, out, 0, 0, grid.rows, grid.columns};
}

/* The cells of a producer that `consumer` depends on, to be kept in `image`. */
INLINE struct patch producer_of(struct patch consumer, struct image image, uint64_t halo)
{
    return (struct patch){image,
                          image,
                          consumer.x - halo,
                          consumer.y - halo,
                          consumer.rows + 2 * halo,
                          consumer.columns + 2 * halo};
}

/* ---- schedule = tiled ---------------------------------------------------------------------- */

INLINE void produce(enum stage stage, struct patch producer, struct box piece)
{
    if (piece.rows >= producer.rows && piece.columns >= producer.columns) {
        producer.columns = in_whole_vectors(producer.columns);
        compute(stage, producer);
        return;
    }

    for (uint64_t row = 0; row < producer.rows; row += piece.rows) {
        for (uint64_t column = 0; column < producer.columns; column += piece.columns) {
            compute(stage, part_of(producer, row, column, piece));
        }
    }
}

INLINE void compute_tile(struct patch tile, struct image local, struct box piece, bool has_three,
                         bool streaming)
{
    produce(has_three ? G_INLINE : F_INLINE, producer_of(tile, local, has_three), piece);

    /* The compiler must store the producer and load it again, whatever it knows of the tile. */
    __asm__ volatile("" : : "r"(local.cells) : "memory");

    tile.source = local;
    compute_either_way(has_three ? OUT_FROM_G : OUT_FROM_F, tile, streaming);
}

/* Computes `count` whole square tiles, from `first` on to the right. `side` is a constant in each
 * caller. */
INLINE void compute_squares(uint64_t side, struct patch first, uint64_t count, int32_t *producer,
                            bool has_three)
{
    const struct box whole = {1, side + 2, side + 2};
    const struct image local = {producer, in_whole_vectors(side + 2)};

    first.rows = side;
    first.columns = side;
    for (uint64_t index = 0; index < count; index++) {
        compute_tile(first, local, whole, has_three, false);
        first.target.cells += side;
        first.x += side;
    }
}

/* Computes tiles from the corner of `rest` on to the right, at most `most`. Returns how many. */
INLINE uint64_t compute_run(const struct pipeline_state *state, struct patch rest, uint64_t most,
                            struct image local, bool has_three, bool streaming)
{
    const uint64_t side = state->unrolled_side;

    if (side == 0 || rest.rows < side || rest.columns < side) {
        const uint64_t count = smaller(pieces_along(rest.columns, state->tile.columns), most);

        for (uint64_t index = 0; index < count; index++) {
            compute_tile(part_of(rest, 0, index * state->tile.columns, state->tile), local,
                         state->piece, has_three, streaming);
        }
        return count;
    }

    const uint64_t count = smaller(rest.columns / side, most);

    if (side == 2) {
        compute_squares(2, rest, count, local.cells, has_three);
    } else if (side == 4) {
        compute_squares(4, rest, count, local.cells, has_three);
    } else {
        compute_squares(8, rest, count, local.cells, has_three);
    }
    return count;
}

INLINE void compute_tiles(const struct ks_kernel *kernel, struct member member, bool has_three)
{
    const struct pipeline_state state = *(const struct pipeline_state *)kernel->state;
    const struct box count = box_count(state.grid, state.tile);
    const struct range share = team_share(member, box_cells(count), 1);

    for (uint64_t index = share.begin; index < share.end;) {
        const struct image local = {state.local.cells + (uint64_t)member.index * state.local_stride,
                                    state.local.pitch};
        const struct patch rest =
            part_of(output_of(kernel), index / count.columns * state.tile.rows,
                    index % count.columns * state.tile.columns, state.grid);

        index += compute_run(&state, rest, share.end - index, local, has_three, kernel->streaming);
    }
}

static void run_tiled(const struct ks_kernel *kernel, struct member member)
{
    if (((const struct pipeline_state *)kernel->state)->has_three_stages) {
        compute_tiles(kernel, member, true);
    } else {
        compute_tiles(kernel, member, false);
    }
}

/* ---- schedule = staged and inline ---------------------------------------------------------- */

/* Threads share out the rows, or the columns if the image has too few rows. */
INLINE void compute_share(enum stage stage, struct patch whole, const struct ks_kernel *kernel,
                          struct member member)
{
    const bool by_rows = whole.rows >= 8 * (uint64_t)member.count || whole.rows >= whole.columns;
    const struct range rows =
        by_rows ? team_share(member, whole.rows, 1) : (struct range){0, whole.rows};
    const struct range columns =
        by_rows ? (struct range){0, whole.columns} : team_share(member, whole.columns, LINE_CELLS);
    const struct box size = {1, rows.end - rows.begin, columns.end - columns.begin};

    if (box_cells(size) > 0) {
        compute_either_way(stage, part_of(whole, rows.begin, columns.begin, size),
                           kernel->streaming);
    }
}

INLINE void store_producer(enum stage stage, struct patch whole, const struct ks_kernel *kernel,
                           struct member member)
{
    compute_share(stage, whole, kernel, member);
    if (kernel->streaming) {
        stream_fence();
    }
    team_barrier(member);
}

static void run_staged(const struct ks_kernel *kernel, struct member member)
{
    const struct pipeline_state *state = kernel->state;
    struct patch out = output_of(kernel);

    store_producer(F_INLINE, producer_of(out, state->f, state->has_three_stages ? 2 : 0), kernel,
                   member);

    if (state->has_three_stages) {
        struct patch g = producer_of(out, state->g, 1);

        g.source = state->f;
        store_producer(G_FROM_F, g, kernel, member);
        out.source = state->g;
        compute_share(OUT_FROM_G, out, kernel, member);
    } else {
        out.source = state->f;
        compute_share(OUT_FROM_F, out, kernel, member);
    }
}

static void run_inline(const struct ks_kernel *kernel, struct member member)
{
    if (((const struct pipeline_state *)kernel->state)->has_three_stages) {
        compute_share(OUT_OF_THREE_INLINE, output_of(kernel), kernel, member);
    } else {
        compute_share(OUT_OF_TWO_INLINE, output_of(kernel), kernel, member);
    }
}

const pipeline_table PER_ISA(pipeline_tasks) = {
    [SCHEDULE_TILED] = run_tiled,
    [SCHEDULE_STAGED] = run_staged,
    [SCHEDULE_INLINE] = run_inline,
};
