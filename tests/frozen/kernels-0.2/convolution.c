/* Vectors run along a row. A thread makes several rows at once, so that each vector that it loads
 * serves up to STRIP sums, which stay in registers. */

/* `height` is a constant wherever this is inlined, so every loop inside the vector loop unrolls. */
static inline __attribute__((always_inline)) void convolve_strip(KS_T *restrict y,
                                                                 const KS_T *restrict x,
                                                                 const KS_T *restrict weights,
                                                                 long columns, int height)
{
    const long pitch = columns + TAPS - 1;

#pragma GCC ivdep
    for (long column = 0; column < columns; column++) {
        KS_T sums[STRIP] = {0};

#pragma GCC unroll 16
        for (int down = 0; down < TAPS; down++) {
#pragma GCC unroll 16
            for (int across = 0; across < TAPS; across++) {
#pragma GCC unroll 16
                for (int row = 0; row < height; row++) {
                    sums[row] +=
                        weights[down * TAPS + across] * x[(row + down) * pitch + column + across];
                }
            }
        }
#pragma GCC unroll 16
        for (int row = 0; row < height; row++) {
            y[row * columns + column] = sums[row];
        }
    }
}

void convolution(KS_T *y, const KS_T *x, const KS_T *weights, int rows, int columns)
{
    const long pitch = columns + TAPS - 1;
    const long whole = rows - rows % STRIP;

#pragma omp parallel for schedule(static)
    for (long row = 0; row < whole; row += STRIP) {
        convolve_strip(&y[row * columns], &x[row * pitch], weights, columns, STRIP);
    }
    for (long row = whole; row < rows; row++) {
        convolve_strip(&y[row * columns], &x[row * pitch], weights, columns, 1);
    }
}
