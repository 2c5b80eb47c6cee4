#include "core/measure/verify/decay.h"

#include <math.h>

#include "core/measure/buffers.h"
#include "workloads/recipe.h"
#include "workloads/scalars.h"

struct census {
    uint64_t abnormal; /* infinite, NaN or denormal */
    uint64_t nonzero;
};

static void count_values(enum ks_dtype dtype, const void *values, uint64_t count,
                         struct census *census)
{
    const double smallest = ks_float_traits_of(dtype).smallest_normal;

    for (uint64_t index = 0; index < count; index++) {
        const double size = fabs(ks_load_float(dtype, values, index));

        census->abnormal += !isfinite(size) || (size > 0 && size < smallest);
        census->nonzero += size != 0;
    }
}

enum ks_status ks_find_decay(const struct ks_instance *instance,
                             const struct ks_expectation *staged, size_t index,
                             struct ks_message *note)
{
    const struct ks_array *array = &instance->recipe.arrays[index];
    const uint64_t bytes = ks_array_bytes(array);
    unsigned char *chunk = instance->session->chunk;
    struct census once = {0, 0};
    struct census now = {0, 0};

    if (!array->may_decay) {
        return KS_OK;
    }
    count_values(array->dtype, staged->outputs[index], array->count, &once);
    for (uint64_t offset = 0; offset < bytes; offset += KS_CHUNK_BYTES) {
        const uint64_t length = ks_chunk_length(offset, bytes);

        KS_TRY(ks_buffer_read(instance, index, (int64_t)offset, length, chunk));
        count_values(array->dtype, chunk, length / ks_dtype_describe(array->dtype).bytes, &now);
    }

    /* Values that have decayed to zero were denormal on the way. A few decayed values prove
     * nothing, hence the margins. */
    if (now.abnormal > once.abnormal + array->count / 100 ||
        now.nonzero < once.nonzero - once.nonzero / 2) {
        ks_say(
            note, KS_OK,
            "repeated runs drove %s to infinity, NaN, denormals or zero, which may change the time",
            array->name);
    }
    return KS_OK;
}
