#include <stdint.h>

void saxpy(const double *x, const double *y, double *z, double alpha, uint64_t count)
{
#pragma omp parallel for
    for (uint64_t index = 0; index < count; index++) {
        z[index] = alpha * x[index] + y[index];
    }
}

void saxpy_reference(const double *x, const double *y, double *z, double alpha, uint64_t count)
{
    while (count-- > 0) {
        *z++ = *y++ + *x++ * alpha;
    }
}
