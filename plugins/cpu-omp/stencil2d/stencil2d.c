#include "plugins/cpu-omp/stencil2d/stencil2d.h"

static bool has(const struct ks_request *request, const char *name, const char *value)
{
    return strcmp(ks_parameter(request, name), value) == 0;
}

/* Spreads the pool's leaves, of 8x8 cells each, evenly over the blocks. */
static void sketch_table(const struct ks_kernel *kernel)
{
    const uint64_t leaves = kernel->buffer_bytes[0] / ks_dtype_describe(kernel->dtype).bytes / 64;
    const uint64_t blocks = kernel->buffer_bytes[2] / sizeof(int64_t);
    int64_t *table = kernel->buffer[2];
    int64_t leaf = 0;

    for (uint64_t block = 0, owed = 0; block < blocks; block++) {
        owed += leaves;
        table[block] = owed >= blocks ? leaf++ : -1;
        owed -= owed >= blocks ? blocks : 0;
    }
}

static enum ks_status prepare_stencil(struct ks_kernel *kernel, const struct ks_request *request,
                                      struct ks_message *message)
{
    const struct stencil_tasks *tasks = FOR_ISA(stencil_tasks, kernel->isa)[kernel->dtype];
    const bool sparse = has(request, "layout", "sparse");
    const bool scatters = has(request, "mode", "scatter");
    const bool local = has(request, "block_local", "yes");

    (void)message;
    if (tasks == NULL) {
        return KS_OK;
    }

    const struct stencil_variants *variants = sparse ? &tasks->sparse : &tasks->dense;
    const uint64_t row_bytes = kernel->shape.extent[1] * ks_dtype_describe(kernel->dtype).bytes;
    const bool writes_whole_lines = sparse || !local || row_bytes % CACHE_LINE_BYTES == 0;

    kernel->task = scatters ? variants->scatter[local] : variants->gather[local];
    kernel->stream_policy = !scatters && writes_whole_lines ? STREAM_PAST_CACHE : STREAM_NEVER;
    kernel->can_rehearse = true;
    kernel->sketch = sparse ? sketch_table : NULL;

    /* For data in cache, a stencil takes a few times as long as a copy. */
    kernel->work_bytes = kernel->footprint_bytes * (scatters || local ? 4 : 2);
    return KS_OK;
}

const struct kernel_type stencil2d_kernels[] = {
    {"stencil2d", "mode=gather|scatter layout=dense|sparse block_local=no|yes container=array", 0,
     prepare_stencil},
    {0},
};
