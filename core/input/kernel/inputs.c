/* A kernel file's data: each buffer's FILL, and expected values that stand in files. */
#include "core/input/kernel/model.h"
#include "workloads/data.h"
#include "workloads/scalars.h"

static void fill_floats(const struct ks_array *array, uint64_t stream, double low, double high,
                        void *data)
{
    for (uint64_t index = 0; index < array->count; index++) {
        const double share = (double)(int64_t)(ks_draw(stream, index) >> 11) * 0x1p-53;

        ks_store_float(array->dtype, data, index, low * (1 - share) + high * share);
    }
}

static void fill_integers(const struct ks_array *array, uint64_t stream, ks_integer low,
                          ks_integer high, void *data)
{
    for (uint64_t index = 0; index < array->count; index++) {
        ks_store_integer(array->dtype, data, index,
                         low + ks_draw_up_to(stream, index, (uint64_t)(high - low)));
    }
}

static enum ks_status fill_input(const struct ks_problem *problem, const struct ks_recipe *recipe,
                                 size_t index, uint64_t set, void *data, struct ks_message *error)
{
    const struct ks_kernel_file *kernel = problem->workload->context;
    const struct ks_buffer_spec *buffer = &kernel->buffers[index];
    const struct ks_array *array = &recipe->arrays[index];
    const uint64_t stream =
        ks_draw(ks_stream(problem, array->name), kernel->has_expected_files ? 0 : set);
    const bool is_usual = buffer->fill == KS_FILL_USUAL;

    if (buffer->fill == KS_FILL_FILE) {
        return ks_npy_read(buffer->data, array->dtype, data, error);
    }
    if (buffer->fill == KS_FILL_ZEROS) {
        memset(data, 0, array->count * ks_dtype_describe(array->dtype).bytes);
    } else if (ks_dtype_describe(array->dtype).kind == 'f') {
        fill_floats(array, stream, is_usual ? -1 : (double)buffer->low,
                    is_usual ? 1 : (double)buffer->high, data);
    } else {
        fill_integers(array, stream, is_usual ? 0 : (ks_integer)buffer->low,
                      is_usual ? 99 : (ks_integer)buffer->high, data);
    }
    return KS_OK;
}

static enum ks_status read_expected(const struct ks_problem *problem, void *const *data,
                                    struct ks_message *error)
{
    const struct ks_kernel_file *kernel = problem->workload->context;

    for (size_t index = 0; index < kernel->buffer_count; index++) {
        const struct ks_buffer_spec *buffer = &kernel->buffers[index];

        if (ks_is_output(buffer->role)) {
            KS_TRY(ks_npy_read(buffer->expected, ks_dtype_in(problem, buffer->dtype), data[index],
                               error));
        }
    }
    return KS_OK;
}

void ks_kernel_bind_inputs(struct ks_kernel_file *kernel)
{
    kernel->sources.fill_input = fill_input;
    kernel->sources.read_expected = read_expected;
}
