/* The reference sums in double. It reads along the rows of b and uses all cores, so that large
 * shapes do not take too long. */
void matmul_reference(KS_T *c, const KS_T *a, const KS_T *b, int m, int n, int k)
{
    enum { WIDTH = 1024 };

#pragma omp parallel for
    for (long row = 0; row < m; row++) {
        for (long left = 0; left < n; left += WIDTH) {
            const long width = n - left < WIDTH ? n - left : WIDTH;
            double sums[WIDTH] = {0};

            for (long step = 0; step < k; step++) {
                for (long column = 0; column < width; column++) {
                    sums[column] += (double)a[row * k + step] * b[step * n + left + column];
                }
            }
            for (long column = 0; column < width; column++) {
                c[row * n + left + column] = (KS_T)sums[column];
            }
        }
    }
}
