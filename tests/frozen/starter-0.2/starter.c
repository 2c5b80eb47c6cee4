/* A 3x3 blur in C. It is compiled with -O3 -march=native -fopenmp, and starts its own threads.
 * KS_T is a macro, from starter.kernel. */
void starter_kernel(
    KS_T *restrict y, const KS_T *restrict x, const KS_T *restrict weights, int rows, int columns)
{
    const long pitch = columns + 2L;

#pragma omp parallel for
    for (long row = 0; row < rows; row++) {
#pragma omp simd
        for (long column = 0; column < columns; column++) {
            KS_T sum = 0;

            for (int down = 0; down < 3; down++) {
                for (int across = 0; across < 3; across++) {
                    sum += weights[down * 3 + across] * x[(row + down) * pitch + column + across];
                }
            }
            y[row * columns + column] = sum;
        }
    }
}
