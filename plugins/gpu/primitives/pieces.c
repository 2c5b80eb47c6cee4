#include "pieces.h"

/* A CPU's piece is a multiple of this many elements, which fill a word of marks and whole cache
 * lines of any dtype. */
#define CPU_GRAIN 64

/* Handing a piece to another core pays only from this many elements on. */
#define CPU_LEAST_SHARE 4096

/* Kernels count within a piece in 32 bits, and within a tile in 16. */
#define GPU_MOST_SHARE (UINT64_C(1) << 30)
#define GPU_MOST_ITEMS 2048

/* 16-byte loads that a work-item keeps in flight, as for the streaming kernels. */
#define BATCH_PACKS 4

#define LONGEST_CHUNK 8

/* Whole tiles that are also whole chunks. */
static uint64_t gpu_grain(uint64_t tile)
{
    return tile % LONGEST_CHUNK == 0 ? tile : tile * LONGEST_CHUNK;
}

struct gpu_pieces gpu_cut_into_pieces(struct gpu_plan *plan, uint32_t items)
{
    const bool for_cpu = plan->tuning == GPU_TUNING_CPU;
    const uint64_t count = plan->request->elements;
    const uint64_t grain = for_cpu ? CPU_GRAIN : gpu_grain((uint64_t)plan->group_size * items);
    struct gpu_grid grid = gpu_resident_grid(plan, count, for_cpu ? CPU_LEAST_SHARE : items);
    uint64_t number = for_cpu ? grid.groups[0] * plan->group_size
                              : gpu_larger(grid.groups[0], gpu_divide_up(count, GPU_MOST_SHARE));
    const uint64_t share = gpu_divide_up(gpu_divide_up(count, number), grain) * grain;

    if (!for_cpu) {
        number = gpu_divide_up(count, share);
        grid.groups[0] = number;

        if (plan->group_size > GPU_MOST_ITEMS) {
            gpu_decline(plan, "%s takes a work_group of at most %d", plan->request->kernel,
                        GPU_MOST_ITEMS);
        }
    }
    return (struct gpu_pieces){grid, number, gpu_integer((int64_t)count),
                               gpu_integer((int64_t)share)};
}

/* A chunk has 16 bytes. For u8 it has 8, since each element takes a register, and for a 24-byte
 * element it has 48. */
uint32_t gpu_chunk_elements(enum ks_dtype dtype)
{
    const uint32_t bytes = ks_dtype_describe(dtype).bytes;

    return bytes > 16 ? 2 : (uint32_t)gpu_smaller(16 / bytes, LONGEST_CHUNK);
}

/* A batch has fewer chunks for the two dtypes whose chunk takes a dozen registers or more. */
uint32_t gpu_batch_chunks(enum ks_dtype dtype)
{
    return dtype == KS_F64X3 || dtype == KS_U8X4 ? BATCH_PACKS / 2 : BATCH_PACKS;
}

void gpu_define_batch(struct gpu_program *program, enum ks_dtype dtype, uint32_t chunks)
{
    const uint32_t chunk = gpu_chunk_elements(dtype);
    const uint32_t scalars = chunk * ks_dtype_describe(dtype).lanes;

    gpu_define(program, "PACK_LANES",
               (int64_t)gpu_smaller(gpu_pack_lanes(program->plan, dtype), scalars));
    gpu_define(program, "CHUNK", chunk);
    gpu_define(program, "BATCH", chunks);
}

uint64_t gpu_group_scan_bytes(const struct gpu_plan *plan, uint64_t partial_bytes)
{
    const uint64_t rows = gpu_divide_up(plan->group_size, 16);

    return (rows + (gpu_has_warps(plan) ? 0 : plan->group_size)) * partial_bytes;
}

bool gpu_has_warps(const struct gpu_plan *plan)
{
    return strcmp(plan->layer->dialect, "dialect/cuda.cl") == 0 && plan->group_size % 32 == 0;
}
