/* stencil3d as its users would write it: one `omp parallel for` over doubles, left to the compiler. */
#include "bench/peers/host_backend.h"

static void stencil3d(const struct ks_kernel *kernel)
{
    const uint64_t planes = kernel->shape.extent[0];
    const uint64_t rows = kernel->shape.extent[1];
    const uint64_t columns = kernel->shape.extent[2];
    const uint64_t down = columns + 2;
    const uint64_t behind = down * (rows + 2);

#pragma omp parallel for collapse(2) schedule(static)
    for (uint64_t i = 0; i < planes; i++) {
        for (uint64_t j = 0; j < rows; j++) {
            const double *restrict b = (const double *)kernel->buffer[0] + i * behind + j * down;
            double *restrict a = (double *)kernel->buffer[1] + (i * rows + j) * columns;

#pragma omp simd
            for (uint64_t k = 0; k < columns; k++) {
                a[k] = 0.25 * (b[k] + b[k + 1] + b[k + 2] + b[k + down] + b[k + 2 * down] +
                               b[k + behind] + b[k + 2 * behind]);
            }
        }
    }
}

static void prepare(struct ks_kernel *kernel, const struct ks_request *request)
{
    kernel->run = request->dtype == KS_F64 ? stencil3d : NULL;
}

const struct peer_kernel peer_kernels[] = {
    {"stencil3d", "layout=right policy=auto", prepare},
    {0},
};
