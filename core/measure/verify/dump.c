#include "core/measure/verify/dump.h"

#include <inttypes.h>

#include "core/csv/output.h"
#include "core/util/text.h"
#include "workloads/recipe.h"

/* Format 1.0: ten bytes of preamble, then a Python dictionary, padded with spaces. */
enum { HEADER_BYTES = 256, PREAMBLE_BYTES = 10, PATH_BYTES = PATH_MAX + 64 };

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

/* Writes `data`, or the device's buffer if that is NULL. */
static enum ks_status write_array(const struct ks_instance *instance, size_t index,
                                  const char *data, struct ks_output *file)
{
    const uint64_t bytes = ks_array_bytes(&instance->recipe.arrays[index]);
    char *chunk = (char *)instance->session->chunk;
    char header[HEADER_BYTES + 1];

    make_header(&instance->recipe.arrays[index], header);
    KS_TRY(
        as_output_status(instance, ks_output_write(file, header, HEADER_BYTES, instance->error)));

    for (uint64_t offset = 0; offset < bytes; offset += KS_CHUNK_BYTES) {
        const uint64_t length = ks_chunk_length(offset, bytes);

        KS_TRY(data == NULL ? ks_buffer_read(instance, index, (int64_t)offset, length, chunk)
                            : KS_OK);
        ks_enter(instance->session, KS_PHASE_RUNNER);
        KS_TRY(
            as_output_status(instance, ks_output_write(file, data == NULL ? chunk : data + offset,
                                                       length, instance->error)));
        ks_enter(instance->session, KS_PHASE_JOB);
    }
    return KS_OK;
}

/* Each kind of file, the role that has it besides `inout`, and whether it comes from the device. */
static const struct {
    const char *word;
    enum ks_role role;
    bool is_from_device;
} kinds[] = {
    [KS_DUMP_IN] = {"in", KS_IN, true},
    [KS_DUMP_OUT] = {"out", KS_OUT, true},
    [KS_DUMP_EXPECTED] = {"expected", KS_OUT, false},
    [KS_DUMP_FAILED_IN] = {"in", KS_IN, false},
    [KS_DUMP_LATEST] = {"failing", KS_IN, false},
};

static bool find_path(const struct ks_array *array, enum ks_dump_kind kind, const char *folder,
                      char path[PATH_BYTES])
{
    snprintf(path, PATH_BYTES, "%s/%s.%s.npy", folder, array->name, kinds[kind].word);
    return folder[0] != '\0' && (array->role == kinds[kind].role || array->role == KS_INOUT);
}

enum ks_status ks_dump(const struct ks_instance *instance, enum ks_dump_kind kind,
                       const char *folder)
{
    const struct ks_sources *sources = instance->problem.workload->sources;
    const struct ks_expectation *staged = instance->set->staged;
    void *const *data = kinds[kind].role == KS_IN ? staged->inputs : staged->outputs;

    for (size_t index = 0; index < instance->recipe.array_count; index++) {
        char path[PATH_BYTES];
        struct ks_output file;
        const struct ks_array *array = &instance->recipe.arrays[index];

        if (!find_path(array, kind, folder, path) ||
            (kind == KS_DUMP_EXPECTED && sources != NULL && !sources->has_expected)) {
            continue;
        }
        KS_TRY(as_output_status(
            instance, ks_output_open(&file, path, KS_EXISTING_REPLACE, NULL, 0, instance->error)));
        KS_TRY(ks_output_close(&file,
                               write_array(instance, kind == KS_DUMP_OUT ? array->ends_in : index,
                                           kinds[kind].is_from_device ? NULL : data[index], &file),
                               instance->error));
    }
    return KS_OK;
}

void ks_dump_remove(const struct ks_instance *instance, enum ks_dump_kind kind, const char *folder)
{
    char path[PATH_BYTES];

    for (size_t index = 0; index < instance->recipe.array_count; index++) {
        if (find_path(&instance->recipe.arrays[index], kind, folder, path)) {
            remove(path);
        }
    }
}
