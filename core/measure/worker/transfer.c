#include "core/measure/worker/transfer.h"

#include "workloads/recipe.h"

enum ks_status ks_transfer_allocate(struct ks_trial *trial, size_t array, uint64_t bytes)
{
    if (trial->recipe.arrays[array].place == KS_IN_PAGEABLE_MEMORY) {
        /* Plain malloc gives the memory that a user's program would have, with no request for huge
         * pages. */
        trial->hosted = malloc(bytes);
        return trial->hosted != NULL ? KS_OK : ks_decline(trial->message, "out of host memory");
    }
    if (trial->backend->allocate_pinned == NULL) {
        return ks_decline(trial->message,
                          "this backend gives no pinned memory: it has no allocate_pinned");
    }
    return trial->backend->allocate_pinned(trial->device, bytes, &trial->buffers[array],
                                           &trial->hosted, trial->message);
}

enum ks_status ks_transfer_run(const struct ks_trial *trial)
{
    const struct ks_array *source = trial->recipe.arrays;

    if (!ks_is_hosted(source)) {
        return trial->backend->read(trial->device, trial->buffers[0], 0, ks_array_bytes(source),
                                    trial->hosted, trial->message);
    }
    return trial->backend->write(trial->device, trial->buffers[1], 0, ks_array_bytes(source),
                                 trial->hosted, trial->message);
}
