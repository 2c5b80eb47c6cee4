/* The table of the primitives, and the launch logic of all but the sorts. */
#include "pieces.h"
#include "plugins/gpu/families.h"
#include "sort.h"

/* The searches that a work-item keeps in flight. A CPU core needs many to fill its queue of cache
 * misses. A GPU needs few, because its other warps keep loads in flight too. */
#define CPU_SEARCHES 32
#define GPU_SEARCHES 2

/* Work-items on each compute unit, for kernels that would spill to make room for more. */
#define U8X4_SCANNING_ITEMS 512
#define COMPACTING_ITEMS    1536

static bool for_cpu(const struct gpu_plan *plan)
{
    return plan->tuning == GPU_TUNING_CPU;
}

/* ---- Scans --------------------------------------------------------------------------------- */

static struct gpu_program scan_program(struct gpu_plan *plan)
{
    const enum ks_dtype dtype = plan->request->dtype;
    struct gpu_program program = gpu_program(
        plan, for_cpu(plan) ? "primitives/cpu_scan.cl" : "primitives/gpu_scan.cl", dtype);

    if (for_cpu(plan)) {
        gpu_define(&program, "PACK_LANES", gpu_pack_lanes(plan, dtype));
        gpu_stream_stores_if_large(&program);
    } else {
        gpu_define_batch(&program, dtype, gpu_batch_chunks(dtype));
        if (dtype == KS_U8X4) {
            (void)gpu_define_resident_items(&program, U8X4_SCANNING_ITEMS);
        }
        gpu_need_local_memory(
            plan, gpu_group_scan_bytes(plan, gpu_batch_chunks(dtype) * plan->dtype.bytes));
    }
    return program;
}

static void plan_scan(struct gpu_plan *plan)
{
    const enum ks_dtype dtype = plan->request->dtype;
    const struct gpu_pieces pieces =
        gpu_cut_into_pieces(plan, gpu_batch_chunks(dtype) * gpu_chunk_elements(dtype));
    const struct gpu_program program = scan_program(plan);
    struct ks_buffer *totals = gpu_scratch(plan, pieces.number * plan->dtype.bytes);
    const bool is_exclusive = strcmp(plan->request->kernel, "scan_exclusive") == 0;

    if (pieces.number > 1) {
        GPU_LAUNCH(&program, "sum_pieces", pieces.grid, gpu_operand(plan, 0), gpu_buffer(totals),
                   pieces.count, pieces.share);
    }
    GPU_LAUNCH(&program, "scan_pieces", pieces.grid, gpu_operand(plan, 0), gpu_buffer(totals),
               gpu_operand(plan, 1), pieces.count, pieces.share, gpu_integer(is_exclusive));
}

/* ---- Compactions --------------------------------------------------------------------------- */

/* See marks.cl. */
struct marks {
    struct gpu_pieces pieces;
    struct gpu_argument words;
    struct gpu_argument counts;
};

enum marking { MARK_HEADS, MARK_FLAGS };

static uint32_t mark_bits(const struct gpu_plan *plan)
{
    return for_cpu(plan) ? 64 : 8;
}

static struct gpu_program compaction(struct gpu_plan *plan, enum ks_dtype dtype,
                                     enum marking marking)
{
    struct gpu_program program = gpu_program(
        plan, for_cpu(plan) ? "primitives/cpu_compact.cl" : "primitives/gpu_compact.cl", dtype);

    gpu_define(&program, "MARK_BITS", mark_bits(plan));
    gpu_define(&program, "MARK_FLAGS", marking == MARK_FLAGS);
    if (!for_cpu(plan)) {
        if (ks_dtype_describe(dtype).bytes <= sizeof(int64_t)) {
            (void)gpu_define_resident_items(&program, COMPACTING_ITEMS);
        }
        gpu_need_local_memory(plan, gpu_group_scan_bytes(plan, sizeof(int64_t)) +
                                        sizeof(uint16_t) * mark_bits(plan) * plan->group_size);
    }
    return program;
}

static struct marks mark(struct gpu_plan *plan, struct gpu_argument source, enum ks_dtype dtype,
                         enum marking marking)
{
    struct marks marks = {.pieces = gpu_cut_into_pieces(plan, mark_bits(plan))};
    const struct gpu_pieces *pieces = &marks.pieces;
    const struct gpu_program program = compaction(plan, dtype, marking);

    marks.words = gpu_buffer(gpu_scratch(plan, pieces->number * pieces->share.integer / 8));
    marks.counts = gpu_buffer(gpu_scratch(plan, pieces->number * sizeof(int64_t)));
    GPU_LAUNCH(&program, "mark", pieces->grid, source, marks.words, marks.counts, pieces->count,
               pieces->share);
    return marks;
}

/* Copies the marked elements of the first operand. */
static void compact(struct gpu_plan *plan, const struct marks *marks, enum ks_dtype dtype,
                    struct gpu_argument target, struct gpu_argument kept)
{
    const struct gpu_program program = compaction(plan, dtype, MARK_HEADS);

    GPU_LAUNCH(&program, "compact", marks->pieces.grid, gpu_operand(plan, 0), marks->words,
               marks->counts, target, kept, marks->pieces.count, marks->pieces.share);
}

static void plan_copy_if(struct gpu_plan *plan)
{
    const struct marks marks = mark(plan, gpu_operand(plan, 1), KS_I64, MARK_FLAGS);

    compact(plan, &marks, plan->request->dtype, gpu_operand(plan, 2), gpu_operand(plan, 3));
}

static void plan_unique(struct gpu_plan *plan)
{
    const struct marks marks = mark(plan, gpu_operand(plan, 0), plan->request->dtype, MARK_HEADS);

    compact(plan, &marks, plan->request->dtype, gpu_operand(plan, 1), gpu_operand(plan, 2));
}

static void plan_reduce_by_key(struct gpu_plan *plan)
{
    const enum ks_dtype dtype = plan->request->dtype;
    const struct marks marks = mark(plan, gpu_operand(plan, 0), KS_I64, MARK_HEADS);
    const struct gpu_pieces *pieces = &marks.pieces;
    struct ks_buffer *leads = gpu_scratch(plan, pieces->number * plan->dtype.bytes);
    struct gpu_program program = gpu_program(plan, "primitives/runs.cl", dtype);

    gpu_define(&program, "MARK_BITS", mark_bits(plan));
    if (!for_cpu(plan)) {
        gpu_define_batch(&program, dtype, mark_bits(plan) / gpu_chunk_elements(dtype));
    }

    /* A count beside an element, padded to the alignment of both. */
    const uint64_t partial_bytes = plan->dtype.bytes > 8 ? 32 : 16;
    gpu_need_local_memory(plan, gpu_group_scan_bytes(plan, partial_bytes));

    compact(plan, &marks, KS_I64, gpu_operand(plan, 2), gpu_operand(plan, 4));
    GPU_LAUNCH(&program, "sum_runs", pieces->grid, gpu_operand(plan, 1), marks.words, marks.counts,
               gpu_operand(plan, 3), gpu_buffer(leads), pieces->count, pieces->share);
    if (pieces->number > 1) {
        GPU_LAUNCH(&program, "add_leads", gpu_grid(plan, 1), gpu_buffer(leads), marks.counts,
                   gpu_operand(plan, 3), gpu_integer((int64_t)pieces->number));
    }
}

/* ---- Searches ------------------------------------------------------------------------------ */

static void plan_bounds(struct gpu_plan *plan)
{
    const struct ks_request *request = plan->request;
    const struct gpu_argument found = gpu_operand(plan, 2);
    const uint64_t queries = found.buffer != NULL ? request->buffer_bytes[2] / sizeof(int64_t) : 0;
    const uint32_t batch = for_cpu(plan) ? CPU_SEARCHES : GPU_SEARCHES;
    struct gpu_program program = gpu_program(plan, "primitives/bounds.cl", request->dtype);

    gpu_define(&program, "BATCH", batch);
    GPU_LAUNCH(&program, request->kernel, gpu_span_grid(plan, queries, batch), gpu_operand(plan, 0),
               gpu_operand(plan, 1), found, gpu_integer((int64_t)request->elements),
               gpu_integer((int64_t)queries));
}

const struct gpu_entry gpu_primitives_family[] = {
    {"scan_inclusive", GPU_ALL_DTYPES, "", plan_scan},
    {"scan_exclusive", GPU_ALL_DTYPES, "", plan_scan},
    {"copy_if", GPU_ALL_DTYPES, "", plan_copy_if},
    {"unique", GPU_ALL_DTYPES, "", plan_unique},
    {"reduce_by_key", GPU_ALL_DTYPES, "", plan_reduce_by_key},
    {"lower_bounds", GPU_ALL_DTYPES, "", plan_bounds},
    {"upper_bounds", GPU_ALL_DTYPES, "", plan_bounds},
    {"sort", GPU_ALL_DTYPES, "", gpu_plan_sort},
    {"sort_by_key", GPU_ALL_DTYPES, "", gpu_plan_sort_by_key},
    {NULL},
};
