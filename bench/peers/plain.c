/* The baseline: `omp parallel for` loops over doubles, left to the compiler. */
#include "bench/peers/host_backend.h"

static void fill(const struct ks_kernel *kernel)
{
    const uint64_t count = kernel->elements;
    const double value = (double)kernel->constant;
    double *y = kernel->buffer[0];

#pragma omp parallel for
    for (uint64_t index = 0; index < count; index++) {
        y[index] = value;
    }
}

static void copy(const struct ks_kernel *kernel)
{
    const uint64_t count = kernel->elements;
    const double *x = kernel->buffer[0];
    double *y = kernel->buffer[1];

#pragma omp parallel for
    for (uint64_t index = 0; index < count; index++) {
        y[index] = x[index];
    }
}

static void saxpy(const struct ks_kernel *kernel)
{
    const uint64_t count = kernel->elements;
    const double alpha = (double)kernel->constant;
    const double *x = kernel->buffer[0];
    const double *y = kernel->buffer[1];
    double *z = kernel->buffer[2];

#pragma omp parallel for
    for (uint64_t index = 0; index < count; index++) {
        z[index] = alpha * x[index] + y[index];
    }
}

/* Without `simd` the compiler may not reorder the sum, and waits for each addition. */
static void reduce(const struct ks_kernel *kernel)
{
    const uint64_t count = kernel->elements;
    const double *x = kernel->buffer[0];
    double total = 0;

#pragma omp parallel for simd reduction(+ : total)
    for (uint64_t index = 0; index < count; index++) {
        total += x[index];
    }
    *(double *)kernel->buffer[1] = total;
}

static double edge_cell(const double *row, const double *below, uint64_t column, uint64_t columns)
{
    return row[column] + (column > 0 ? row[column - 1] : 0) +
           (column + 1 < columns ? row[column + 1] : 0) + (below != NULL ? below[column] : 0);
}

static void stencil2d(const struct ks_kernel *kernel)
{
    const uint64_t rows = kernel->shape.extent[0];
    const uint64_t columns = kernel->shape.extent[1];

#pragma omp parallel for
    for (uint64_t row = 0; row < rows; row++) {
        const double *x = (const double *)kernel->buffer[0] + row * columns;
        const double *below = row + 1 < rows ? x + columns : NULL;
        double *y = (double *)kernel->buffer[1] + row * columns;
        uint64_t column = 1;

        y[0] = edge_cell(x, below, 0, columns);
        if (below != NULL) {
            for (; column + 1 < columns; column++) {
                y[column] = x[column] + x[column - 1] + x[column + 1] + below[column];
            }
        }
        for (; column < columns; column++) {
            y[column] = edge_cell(x, below, column, columns);
        }
    }
}

static void prepare(struct ks_kernel *kernel, const struct ks_request *request)
{
    static void (*const loops[])(const struct ks_kernel *) = {fill, copy, saxpy, reduce, stencil2d};
    const int loop = ks_word_index("fill copy saxpy reduce stencil2d", ' ', request->kernel);

    kernel->constant = ks_parameter_integer(request, loops[loop] == fill ? "value" : "alpha");
    kernel->run = kernel->dtype == KS_F64 ? loops[loop] : NULL;
}

const struct peer_kernel peer_kernels[] = {
    {"fill", "value container=array", prepare},
    {"copy", "container=array", prepare},
    {"saxpy", "alpha container=array", prepare},
    {"reduce", "op=add method=tree container=array", prepare},
    {"stencil2d", "mode=gather layout=dense block_local=no container=array", prepare},
    {0},
};
