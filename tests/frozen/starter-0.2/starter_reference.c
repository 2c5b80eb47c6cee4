/* What the kernels must compute, written to be plainly right. It is never timed. */
void starter_reference(KS_T *y, const KS_T *x, const KS_T *weights, int rows, int columns)
{
    for (long row = 0; row < rows; row++) {
        for (long column = 0; column < columns; column++) {
            double sum = 0;

            for (int tap = 0; tap < 9; tap++) {
                sum +=
                    (double)weights[tap] * x[(row + tap / 3) * (columns + 2L) + column + tap % 3];
            }
            y[row * columns + column] = (KS_T)sum;
        }
    }
}
