/* `--dump`: the device's buffers as NumPy files. */
#include <inttypes.h>

#include "core/csv/output.h"
#include "core/measure/verify/verify.h"
#include "core/util/text.h"
#include "workloads/recipe.h"

/* Format 1.0: ten bytes of preamble, then a Python dictionary, padded with spaces. */
enum { HEADER_BYTES = 256, PREAMBLE_BYTES = 10 };

static void make_header(const struct ks_array *array, char header[HEADER_BYTES + 1])
{
    const struct ks_dtype_info type = ks_dtype_describe(array->dtype);
    const char byte_order = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '<' : '>';
    char dictionary[HEADER_BYTES - PREAMBLE_BYTES] = "";

    ks_append(dictionary, sizeof dictionary,
              "{'descr': '%c%c%u', 'fortran_order': False, 'shape': (", byte_order,
              type.scalar == KS_BF16 ? 'V' : type.kind, type.bytes / type.lanes);
    for (uint64_t axis = 0; axis < array->shape.rank; axis++) {
        ks_append(dictionary, sizeof dictionary, "%" PRIu64 ",", array->shape.extent[axis]);
    }
    if (type.lanes > 1) {
        ks_append(dictionary, sizeof dictionary, "%u,", type.lanes);
    }
    ks_append(dictionary, sizeof dictionary, ")}");

    snprintf(header, HEADER_BYTES + 1, "\x93NUMPY%c%c%c%c%-*s\n", 1, 0, (int)sizeof dictionary, 0,
             (int)sizeof dictionary - 1, dictionary);
}

static enum ks_status as_output_status(const struct ks_instance *instance, enum ks_status status)
{
    instance->session->result->is_output_failure |= status != KS_OK;
    return status;
}

static enum ks_status write_array(const struct ks_instance *instance, size_t index,
                                  struct ks_output *file)
{
    const uint64_t bytes = ks_array_bytes(&instance->recipe.arrays[index]);
    char *chunk = (char *)instance->session->chunk;
    char header[HEADER_BYTES + 1];

    make_header(&instance->recipe.arrays[index], header);
    KS_TRY(
        as_output_status(instance, ks_output_write(file, header, HEADER_BYTES, instance->error)));

    for (uint64_t offset = 0; offset < bytes; offset += KS_CHUNK_BYTES) {
        const uint64_t length = ks_chunk_length(offset, bytes);

        KS_TRY(ks_buffer_read(instance, index, (int64_t)offset, length, chunk));
        ks_enter(instance->session, KS_PHASE_RUNNER);
        KS_TRY(as_output_status(instance, ks_output_write(file, chunk, length, instance->error)));
        ks_enter(instance->session, KS_PHASE_JOB);
    }
    return KS_OK;
}

enum ks_status ks_dump(const struct ks_instance *instance, enum ks_role role, const char *folder)
{
    for (size_t index = 0; folder[0] != '\0' && index < instance->recipe.array_count; index++) {
        const struct ks_array *array = &instance->recipe.arrays[index];
        char path[PATH_MAX + 64];
        struct ks_output file;

        if (array->role != role && array->role != KS_INOUT) {
            continue;
        }

        snprintf(path, sizeof path, "%s/%s.%s.npy", folder, array->name,
                 role == KS_IN ? "in" : "out");
        KS_TRY(as_output_status(
            instance, ks_output_open(&file, path, KS_EXISTING_REPLACE, NULL, 0, instance->error)));
        KS_TRY(ks_output_close(&file, write_array(instance, index, &file), instance->error));
    }
    return KS_OK;
}
