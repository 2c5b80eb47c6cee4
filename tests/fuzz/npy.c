/* .npy files: each is refused with a message that names it, or fills exactly its count of elements
 * when it is read as any dtype. */
#include "core/input/kernel/npy.h"

#include <sys/mman.h>
#include <unistd.h>

#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    const int file = memfd_create("fuzz", 0);
    struct ks_message error = {""};
    struct ks_npy npy;
    char path[64];

    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    write_file(path, data, bytes);
    if (ks_npy_describe(path, &npy, &error) != KS_OK) {
        EXPECT(strstr(error.text, path) != NULL);
        npy.count = 0;
    }
    EXPECT(npy.count <= bytes);

    for (enum ks_dtype dtype = 0; npy.count > 0 && dtype < KS_DTYPE_COUNT; dtype++) {
        const struct ks_dtype_info type = ks_dtype_describe(dtype);
        void *elements = malloc(npy.count * type.bytes);

        if (type.lanes == 1 && ks_npy_read(&npy, dtype, elements, &error) != KS_OK) {
            EXPECT(dtype != npy.dtype && strstr(error.text, "does not fit") != NULL);
        }
        free(elements);
    }
    close(file);
    return 0;
}
