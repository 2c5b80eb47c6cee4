/* Reads NumPy's .npy files, of versions 1 to 3. */
#ifndef KS_KERNEL_NPY_H
#define KS_KERNEL_NPY_H

#include "core/util/error.h"
#include "workloads/workload.h"

enum { KS_NPY_MOST_AXES = 64 };

struct ks_npy {
    const char *path;
    enum ks_dtype dtype;
    bool is_swapped; /* not in this machine's byte order */
    bool is_fortran; /* its first axis is the fastest */
    size_t rank;
    uint64_t extents[KS_NPY_MOST_AXES];
    uint64_t count;
    uint64_t data_offset;
};

/* Reads the header, and refuses a file that is shorter than its header says. `path` must outlive
 * `npy`. */
enum ks_status ks_npy_describe(const char *path, struct ks_npy *npy, struct ks_message *error);

/* Reads all elements in C's order, as `dtype`. Floats are rounded; any other value that `dtype`
 * cannot hold is refused. */
enum ks_status ks_npy_read(const struct ks_npy *npy, enum ks_dtype dtype, void *data,
                           struct ks_message *error);

#endif
