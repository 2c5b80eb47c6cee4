#include "sort.h"

#include "pieces.h"

/* Input, output and spare. With no values, `values` repeats `keys`, and kernels leave it alone. */
struct sorting {
    enum ks_dtype key_dtype;
    uint32_t key_bytes;
    uint32_t value_bytes;
    struct buffers {
        struct gpu_argument input;
        struct gpu_argument output;
        struct gpu_argument spare;
    } keys, values;
};

static struct gpu_argument scratch(struct gpu_plan *plan, uint64_t count, uint64_t bytes_each)
{
    return gpu_buffer(gpu_scratch(plan, count * bytes_each));
}

/* ---- The CPU tuning: see cpu_sort.cl -------------------------------------------------------- */

/* The first split aims at buckets that stay in a core's L2 cache, with no more of them than the
 * TLB has pages for. */
#define BUCKET_ELEMENTS 4096
#define FEWEST_BUCKETS  256
#define MOST_BUCKETS    2048

/* Counters for the later splits: 128 KiB, which leaves most of L2 to the bucket. */
#define MOST_COUNTERS 16384

/* Up to here, insertion beats another split. */
#define SHORT_STRETCH 24

static uint64_t clamp(uint64_t value, uint64_t least, uint64_t most)
{
    return gpu_smaller(gpu_larger(value, least), most);
}

static void plan_for_cpu(struct gpu_plan *plan, const struct sorting *sort)
{
    const uint64_t count = plan->request->elements;
    const struct gpu_pieces pieces = gpu_cut_into_pieces(plan, 1);
    const uint64_t bucket_count = clamp(count / BUCKET_ELEMENTS, FEWEST_BUCKETS, MOST_BUCKETS);
    const uint64_t counters = clamp(pieces.share.integer, bucket_count, MOST_COUNTERS);
    const struct gpu_argument buckets = gpu_integer((int64_t)bucket_count);
    const struct gpu_argument table_length = gpu_integer((int64_t)counters);

    const struct gpu_argument ranges =
        scratch(plan, pieces.number, 2 * sizeof(uint64_t) * gpu_divide_up(sort->key_bytes, 8));
    const struct gpu_argument tables = scratch(plan, pieces.number * counters, sizeof(int64_t));
    const struct gpu_argument sizes = scratch(plan, bucket_count, sizeof(int64_t));
    const struct gpu_argument pending =
        scratch(plan, count / SHORT_STRETCH + 1, 2 * sizeof(int64_t));

    struct gpu_program program = gpu_program(plan, "primitives/cpu_sort.cl", sort->key_dtype);
    gpu_define(&program, "SHORT_STRETCH", SHORT_STRETCH);

    /* The kernels that touch only keys share one program, whatever the type of the values. */
    struct gpu_program keys_only = program;
    gpu_define(&keys_only, "VALUE_BYTES", 0);
    gpu_define(&program, "VALUE_BYTES", sort->value_bytes);

    GPU_LAUNCH(&keys_only, "survey", pieces.grid, sort->keys.input, ranges, pieces.count,
               pieces.share);
    GPU_LAUNCH(&keys_only, "count_buckets", pieces.grid, sort->keys.input, ranges, tables,
               pieces.count, pieces.share, buckets, table_length);
    GPU_LAUNCH(&keys_only, "size_buckets", pieces.grid, ranges, tables, sizes, buckets,
               table_length);
    GPU_LAUNCH(&program, "fill_buckets", pieces.grid, sort->keys.input, sort->values.input,
               sort->keys.output, sort->values.output, ranges, tables, sizes, pieces.count,
               pieces.share, buckets, table_length);
    GPU_LAUNCH(&program, "sort_buckets", pieces.grid, sort->keys.output, sort->values.output,
               sort->keys.spare, sort->values.spare, ranges, tables, sizes, pending, pieces.count,
               pieces.share, buckets, table_length);
}

/* ---- The GPU tuning: see gpu_passes.cl ------------------------------------------------------ */

#define DIGITS 256

/* Keys that a work-item holds in registers. More make longer runs of one digit, and so wider writes;
 * without warps each also costs three barriers. */
#define MOST_ITEMS               16
#define MOST_ITEMS_WITHOUT_WARPS 8
#define MOST_ITEM_BYTES          96

/* The keys for each work-item that `workspace` in gpu_scatter.cl has room for. */
static uint32_t items_that_fit(struct gpu_plan *plan, const struct sorting *sort)
{
    const bool has_warps = gpu_has_warps(plan);
    const uint64_t item_bytes = gpu_larger(sort->key_bytes, sort->value_bytes);
    const uint64_t rows = gpu_divide_up(plan->group_size, 32);
    const uint64_t row_bytes = DIGITS * (sizeof(uint16_t) + (has_warps ? 0 : sizeof(uint32_t)));
    const uint64_t padding = 32;
    const uint64_t fixed_bytes = 2 * sizeof(int64_t) * DIGITS + rows * row_bytes + padding +
                                 gpu_group_scan_bytes(plan, sizeof(int64_t));
    uint64_t items = gpu_smaller(has_warps ? MOST_ITEMS : MOST_ITEMS_WITHOUT_WARPS,
                                 MOST_ITEM_BYTES / item_bytes);

    while (items > 1 &&
           fixed_bytes + items * item_bytes * plan->group_size > plan->device->local_memory_bytes) {
        items--;
    }
    gpu_need_local_memory(plan, fixed_bytes + items * item_bytes * plan->group_size);
    return (uint32_t)items;
}

/* The work-groups that scan the table of digits: enough to leave a work-item a few entries. */
static struct gpu_grid section_grid(const struct gpu_plan *plan, uint64_t pieces)
{
    const uint64_t entries_each = 2;
    uint64_t sections = 1;

    while (sections < DIGITS && sections * plan->group_size * entries_each < DIGITS * pieces) {
        sections *= 2;
    }
    return gpu_grid(plan, sections);
}

static void plan_for_gpu(struct gpu_plan *plan, const struct sorting *sort)
{
    const struct buffers *keys = &sort->keys;
    const struct buffers *values = &sort->values;
    const uint32_t items = items_that_fit(plan, sort);
    const struct gpu_pieces pieces = gpu_cut_into_pieces(plan, items);

    const struct gpu_argument varying = scratch(plan, 1, sizeof(uint32_t));
    const struct gpu_argument varying_by_piece = scratch(plan, pieces.number, sizeof(uint32_t));
    const struct gpu_argument table = scratch(plan, DIGITS * pieces.number, sizeof(int64_t));
    const struct gpu_argument totals = scratch(plan, DIGITS, sizeof(int64_t));

    struct gpu_program digits = gpu_program(plan, "primitives/gpu_digits.cl", sort->key_dtype);
    gpu_define_batch(&digits, sort->key_dtype, gpu_batch_chunks(sort->key_dtype));

    struct gpu_program scatter = gpu_program(plan, "primitives/gpu_scatter.cl", sort->key_dtype);
    gpu_define(&scatter, "ITEMS", items);
    gpu_define(&scatter, "VALUE_BYTES", sort->value_bytes);

    for (uint32_t byte = 0; byte < sort->key_bytes; byte++) {
        const struct gpu_argument place = gpu_integer(byte);

        GPU_LAUNCH(&digits, "count_digits", pieces.grid, keys->input, keys->output, keys->spare,
                   varying, varying_by_piece, table, pieces.count, pieces.share, place);
        GPU_LAUNCH(&digits, "scan_digits", section_grid(plan, pieces.number), varying,
                   varying_by_piece, table, totals, gpu_integer((int64_t)pieces.number), place);
        GPU_LAUNCH(&scatter, "scatter", pieces.grid, keys->input, keys->output, keys->spare,
                   values->input, values->output, values->spare, varying, table, totals,
                   pieces.count, pieces.share, place);
    }
}

/* ---- Both ---------------------------------------------------------------------------------- */

static struct buffers buffers_for(struct gpu_plan *plan, uint64_t input, uint64_t output,
                                  uint32_t bytes_each)
{
    return (struct buffers){gpu_operand(plan, input), gpu_operand(plan, output),
                            scratch(plan, plan->request->elements, bytes_each)};
}

static void plan_sorting(struct gpu_plan *plan, const struct sorting *sort)
{
    if (plan->tuning == GPU_TUNING_CPU) {
        plan_for_cpu(plan, sort);
    } else {
        plan_for_gpu(plan, sort);
    }
}

void gpu_plan_sort(struct gpu_plan *plan)
{
    const struct buffers keys = buffers_for(plan, 0, 1, plan->dtype.bytes);
    const struct sorting sort = {plan->request->dtype, plan->dtype.bytes, 0, keys, keys};

    plan_sorting(plan, &sort);
}

void gpu_plan_sort_by_key(struct gpu_plan *plan)
{
    const struct buffers keys = buffers_for(plan, 0, 2, sizeof(int64_t));
    const struct buffers values = buffers_for(plan, 1, 3, plan->dtype.bytes);
    const struct sorting sort = {KS_I64, sizeof(int64_t), plan->dtype.bytes, keys, values};

    plan_sorting(plan, &sort);
}
