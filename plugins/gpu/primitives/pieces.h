/* What the primitives' launch logic shares. An array is cut into contiguous pieces, one for each
 * work-group, or for each work-item under the CPU tuning; piece.cl is the device's side. */
#ifndef KSWEEP_GPU_PIECES_H
#define KSWEEP_GPU_PIECES_H

#include "plugins/gpu/plan.h"

struct gpu_pieces {
    struct gpu_grid grid;
    uint64_t number;           /* of pieces; the last ones may be empty under the CPU tuning */
    struct gpu_argument count; /* the request's elements */
    struct gpu_argument share; /* the elements of a whole piece */
};

/* Pieces are whole tiles of a GPU's work-group, whose work-items take `items` elements each.
 * Under the CPU tuning they are multiples of 64 elements. */
struct gpu_pieces gpu_cut_into_pieces(struct gpu_plan *plan, uint32_t items);

/* For batch.cl: the elements of a chunk, the chunks that keep a GPU's memory busy, and the macros. */
uint32_t gpu_chunk_elements(enum ks_dtype dtype);
uint32_t gpu_batch_chunks(enum ks_dtype dtype);
void gpu_define_batch(struct gpu_program *program, enum ks_dtype dtype, uint32_t chunks);

/* What kernels see as HAS_WARPS. */
bool gpu_has_warps(const struct gpu_plan *plan);

/* The most local memory that group_scan.cl takes for a `partial` of that size. */
uint64_t gpu_group_scan_bytes(const struct gpu_plan *plan, uint64_t partial_bytes);

#endif
