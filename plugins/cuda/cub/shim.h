/* CUB's device-wide algorithms behind a C interface. They run in the context that is current. */
#ifndef KSWEEP_CUDA_CUB_SHIM_H
#define KSWEEP_CUDA_CUB_SHIM_H

#include <cuda.h>
#include <ksweep/backend.h>

#ifdef __cplusplus
extern "C" {
#endif

/* CUB is compiled for 32-bit counts only: they are its fastest, and halve the time to build. */
#define CUB_SHIM_MOST_ELEMENTS INT32_MAX
#define CUB_SHIM_MOST_BUFFERS  5

struct cub_call {
    CUdeviceptr buffers[CUB_SHIM_MOST_BUFFERS]; /* in the catalogue's order */
    int32_t count;
    CUstream stream;
    CUdeviceptr scratch;
    size_t scratch_bytes;
};

/* With no `scratch`, only sets `scratch_bytes`; otherwise enqueues the work. Returns NULL, or the
 * CUDA runtime's words for what went wrong. */
typedef const char *cub_algorithm(struct cub_call *call);

/* NULL where CUB does not have that kernel for that dtype. */
cub_algorithm *cub_shim_find(const char *kernel, enum ks_dtype dtype);

#ifdef __cplusplus
}
#endif

#endif
