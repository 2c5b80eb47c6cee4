#include "core/measure/verify/decay.h"

#include <math.h>

#include "core/measure/verify/answers.h"
#include "core/measure/worker/memory.h"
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

static enum ks_status look_at(struct ks_trial *trial, size_t index)
{
    const struct ks_array *array = &trial->recipe.arrays[index];
    const uint64_t bytes = ks_array_bytes(array);
    struct census once = {0, 0};
    struct census now = {0, 0};

    count_values(array->dtype, trial->answer->expected[index], array->count, &once);
    for (uint64_t offset = 0; offset < bytes; offset += KS_CHUNK_BYTES) {
        const uint64_t length = ks_chunk_length(offset, bytes);

        KS_TRY(ks_trial_read(trial, index, offset, length));
        count_values(array->dtype, trial->chunk, length / ks_dtype_describe(array->dtype).bytes,
                     &now);
    }

    /* Values that have decayed to zero were denormal on the way. A few decayed values prove
     * nothing, hence the margins. */
    if (now.abnormal > once.abnormal + array->count / 100 ||
        now.nonzero < once.nonzero - once.nonzero / 2) {
        struct ks_message warning;

        ks_say(
            &warning, KS_OK,
            "repeated runs drove %s to infinity, NaN, denormals or zero, which may change the time",
            array->name);
        ks_trial_warn(trial, warning.text);
    }
    return KS_OK;
}

enum ks_status ks_warn_of_decay(struct ks_trial *trial)
{
    for (size_t index = 0; index < trial->recipe.array_count; index++) {
        const struct ks_array *array = &trial->recipe.arrays[index];

        if (array->role == KS_INOUT && ks_dtype_describe(array->dtype).kind == 'f') {
            KS_TRY(look_at(trial, index));
        }
    }
    return KS_OK;
}
