/* Takes the place of plugins/cuda/cub/shim.cu, to test the code that calls it. It has one algorithm,
 * `sort` on u32, which it does on the host by way of the scratch memory. The stand-in driver checks
 * the context, the stream and the ranges. */
#include <stdbool.h>

#include "plugins/cuda/cub/shim.h"
#include "plugins/cuda/libraries.h"

static int compare(const void *left, const void *right)
{
    const uint32_t first = *(const uint32_t *)left;
    const uint32_t second = *(const uint32_t *)right;

    return (first > second) - (first < second);
}

static const char *sort(struct cub_call *call)
{
    const size_t bytes = (size_t)call->count * sizeof(uint32_t);
    struct ks_message message;
    struct cuda_api api;

    if (call->scratch == 0) {
        call->scratch_bytes = bytes;
        return NULL;
    }
    if (call->scratch_bytes != bytes || cuda_load(&api, &message) != KS_OK) {
        return "a wrong call";
    }

    uint32_t *keys = malloc(bytes);
    bool is_fine =
        api.cuMemcpyDtoDAsync(call->scratch, call->buffers[0], bytes, call->stream) ==
            CUDA_SUCCESS &&
        api.cuMemcpyDtoHAsync(keys, call->scratch, bytes, call->stream) == CUDA_SUCCESS &&
        api.cuStreamSynchronize(call->stream) == CUDA_SUCCESS;

    if (is_fine) {
        qsort(keys, call->count, sizeof *keys, compare);
        is_fine =
            api.cuMemcpyHtoDAsync(call->buffers[1], keys, bytes, call->stream) == CUDA_SUCCESS &&
            api.cuStreamSynchronize(call->stream) == CUDA_SUCCESS;
    }
    free(keys);
    return is_fine ? NULL : "the driver refused";
}

cub_algorithm *cub_shim_find(const char *kernel, enum ks_dtype dtype)
{
    return strcmp(kernel, "sort") == 0 && dtype == KS_U32 ? sort : NULL;
}
