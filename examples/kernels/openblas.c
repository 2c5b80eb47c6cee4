/* Each OpenMP thread gives OpenBLAS a band of rows, so each band stays on one core. A plain call of
 * gemm works too: OpenBLAS's own pool then has the row's cores. */
#include <cblas.h>
#include <omp.h>

#define gemm _Generic((KS_T)0, float : cblas_sgemm, double : cblas_dgemm)

void multiply(KS_T *c, const KS_T *a, const KS_T *b, int m, int n, int k)
{
    /* OpenBLAS's OpenMP build is serial inside a parallel region anyway. */
    if (openblas_get_parallel() == OPENBLAS_THREAD) {
        openblas_set_num_threads(1);
    }

#pragma omp parallel
    {
        const long top = (long)m * omp_get_thread_num() / omp_get_num_threads();
        const long bottom = (long)m * (omp_get_thread_num() + 1) / omp_get_num_threads();

        gemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, (int)(bottom - top), n, k, 1, &a[top * k],
             k, b, n, 0, &c[top * n], n);
    }
}
