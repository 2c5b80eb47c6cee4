/* The working memory that a family takes for a kernel. kernel_destroy frees it. */
#include <inttypes.h>

#include "plugins/cpu-omp/kernel.h"

void *kernel_scratch(struct ks_kernel *kernel, uint64_t count, uint64_t item_bytes,
                     struct ks_message *message)
{
    uint64_t bytes = 0;
    const bool overflows = __builtin_mul_overflow(count, item_bytes, &bytes);
    struct ks_buffer *scratch =
        overflows ? NULL : buffer_create(bytes, kernel->buffers_made++, kernel->pages);

    if (scratch == NULL) {
        (void)ks_say(message, KS_DECLINED,
                     "no memory for %" PRIu64 " x %" PRIu64 " bytes of scratch", count, item_bytes);
        return NULL;
    }

    scratch->next = kernel->scratch;
    kernel->scratch = scratch;
    return scratch->data;
}
