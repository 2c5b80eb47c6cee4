#include "core/input/kernel/npy.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <sys/stat.h>

#include "workloads/recipe.h"
#include "workloads/scalars.h"

#define MAGIC "\x93NUMPY"

enum { MAGIC_BYTES = sizeof MAGIC - 1, MOST_HEADER_BYTES = 10000 /* NumPy's own limit */ };

/* What follows `'key':` in the header, which is a Python dictionary; "" if it is not there. */
static const char *value_of(const char *header, const char *key)
{
    const char *found = strstr(header, key);

    found = found != NULL ? strchr(found, ':') : NULL;
    return found != NULL ? found + 1 + strspn(found + 1, " ") : "";
}

/* Reads a type such as '<f4'. NumPy has no bfloat16, and saves that of other libraries as two bytes
 * of void. */
static enum ks_status read_type(const char *text, struct ks_npy *npy, struct ks_message *error)
{
    const char foreign = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '>' : '<';
    char order[2] = "";
    char code[4] = "";

    npy->dtype = KS_DTYPE_COUNT;
    if (sscanf(text, "%*1['\"]%1[<>|=]%3[^'\"]", order, code) == 2) {
        char name[32];

        snprintf(name, sizeof name, "%c%ld", code[0], 8 * strtol(code + 1, NULL, 10));
        npy->dtype = strcmp(code, "b1") == 0   ? KS_U8
                     : strcmp(code, "V2") == 0 ? KS_BF16
                                               : ks_dtype_named(name);
    }
    npy->is_swapped = order[0] == foreign;
    if (npy->dtype == KS_DTYPE_COUNT) {
        return ks_fail(error, "%s holds %.*s, and not plain integers or floats of up to 64 bits",
                       npy->path, (int)strcspn(text, ",\n"), text);
    }
    return KS_OK;
}

static bool read_shape(const char *text, struct ks_npy *npy)
{
    if (*text++ != '(') {
        return false;
    }
    for (npy->count = 1; npy->rank < KS_NPY_MOST_AXES && isdigit((unsigned char)*text);
         npy->rank++) {
        char *end = NULL;

        npy->extents[npy->rank] = strtoull(text, &end, 10);
        npy->count = ks_times(npy->count, npy->extents[npy->rank]);
        text = end + strspn(end, "L, ");
    }
    return *text == ')';
}

static enum ks_status read_header(FILE *file, struct ks_npy *npy, struct ks_message *error)
{
    unsigned char start[MAGIC_BYTES + 2];
    unsigned char length[4] = {0};
    char header[MOST_HEADER_BYTES + 1] = "";
    struct stat status;

    if (fread(start, sizeof start, 1, file) != 1 || memcmp(start, MAGIC, MAGIC_BYTES) != 0) {
        return ks_fail(error, "%s is not a .npy file; write it with numpy.save", npy->path);
    }
    if (start[MAGIC_BYTES] < 1 || start[MAGIC_BYTES] > 3) {
        return ks_fail(error, "%s has version %d of the .npy format, and not 1, 2 or 3", npy->path,
                       start[MAGIC_BYTES]);
    }

    const bool has_length = fread(length, start[MAGIC_BYTES] == 1 ? 2 : 4, 1, file) == 1;
    const size_t bytes = length[0] | length[1] << 8 | length[2] << 16 | (size_t)length[3] << 24;

    if (!has_length || bytes > MOST_HEADER_BYTES || fread(header, bytes, 1, file) != 1 ||
        !read_shape(value_of(header, "shape"), npy)) {
        return ks_fail(error, "%s has a damaged header", npy->path);
    }
    KS_TRY(read_type(value_of(header, "descr"), npy, error));
    npy->is_fortran = *value_of(header, "fortran_order") == 'T';
    npy->data_offset = (uint64_t)ftello(file);

    const uint64_t needed =
        ks_plus(npy->data_offset, ks_times(npy->count, ks_dtype_describe(npy->dtype).bytes));

    if (fstat(fileno(file), &status) != 0 || (uint64_t)status.st_size < needed) {
        return ks_fail(error, "%s is cut off before the end of its %" PRIu64 " elements", npy->path,
                       npy->count);
    }
    return KS_OK;
}

enum ks_status ks_npy_describe(const char *path, struct ks_npy *npy, struct ks_message *error)
{
    FILE *file = fopen(path, "re");

    *npy = (struct ks_npy){.path = path};
    if (file == NULL) {
        return ks_fail(error, "cannot read %s: %s", path, strerror(errno));
    }

    const enum ks_status status = read_header(file, npy, error);

    fclose(file);
    return status;
}

/* Where the file's element `index` stands in C's order. */
static uint64_t c_order_index(const struct ks_npy *npy, uint64_t index)
{
    uint64_t position = 0;

    if (!npy->is_fortran) {
        return index;
    }
    for (size_t axis = 0; axis < npy->rank; axis++) {
        position = position * npy->extents[axis] + index % npy->extents[axis];
        index /= npy->extents[axis];
    }
    return position;
}

/* Returns false if the value does not fit. */
static bool convert(enum ks_dtype from, const void *element, enum ks_dtype to, void *data,
                    uint64_t position)
{
    const bool is_float = ks_dtype_describe(from).kind == 'f';
    const long double value = is_float ? (long double)ks_load_float(from, element, 0)
                                       : (long double)ks_load_integer(from, element, 0);

    if (ks_dtype_describe(to).kind == 'f') {
        ks_store_float(to, data, position, (double)value);
        return !isfinite(value) || ks_scalar_holds(to, value);
    }
    if (!ks_scalar_holds(to, value)) {
        return false;
    }
    ks_store_integer(to, data, position, (ks_integer)value);
    return true;
}

static enum ks_status read_elements(FILE *file, const struct ks_npy *npy, enum ks_dtype dtype,
                                    void *data, struct ks_message *error)
{
    const size_t bytes = ks_dtype_describe(npy->dtype).bytes;

    for (uint64_t index = 0; index < npy->count; index++) {
        _Alignas(uint64_t) unsigned char element[sizeof(uint64_t)];

        for (size_t byte = 0; byte < bytes; byte++) {
            element[npy->is_swapped ? bytes - 1 - byte : byte] = (unsigned char)getc_unlocked(file);
        }
        if (!convert(npy->dtype, element, dtype, data, c_order_index(npy, index))) {
            return ks_fail(error, "%s: element %" PRIu64 " does not fit %s", npy->path,
                           c_order_index(npy, index), ks_dtype_describe(dtype).name);
        }
    }
    return feof(file) || ferror(file) ? ks_fail(error, "%s cannot be read to its end", npy->path)
                                      : KS_OK;
}

enum ks_status ks_npy_read(const struct ks_npy *npy, enum ks_dtype dtype, void *data,
                           struct ks_message *error)
{
    FILE *file = fopen(npy->path, "re");

    if (file == NULL) {
        return ks_fail(error, "cannot read %s: %s", npy->path, strerror(errno));
    }
    fseeko(file, (off_t)npy->data_offset, SEEK_SET);

    const enum ks_status status = read_elements(file, npy, dtype, data, error);

    fclose(file);
    return status;
}
