/* Threads take chunks of rows. The reduction lets the compiler reorder a row's sum, and so use vectors. */
void spmv(KS_T *restrict y, const int *starts, const int *indices, const KS_T *values,
          const KS_T *x, int rows)
{
#pragma omp parallel for schedule(SHARING, CHUNK)
    for (int row = 0; row < rows; row++) {
        KS_T sum = 0;

#pragma omp simd reduction(+ : sum)
        for (int entry = starts[row]; entry < starts[row + 1]; entry++) {
            sum += values[entry] * x[indices[entry]];
        }
        y[row] = sum;
    }
}
