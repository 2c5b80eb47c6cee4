void convolution_reference(KS_T *y, const KS_T *x, const KS_T *weights, int rows, int columns,
                           int taps)
{
    const long pitch = columns + taps - 1;

    for (long row = 0; row < rows; row++) {
        for (long column = 0; column < columns; column++) {
            double sum = 0;

            for (int down = 0; down < taps; down++) {
                for (int across = 0; across < taps; across++) {
                    sum += (double)weights[down * taps + across] *
                           x[(row + down) * pitch + column + across];
                }
            }
            y[row * columns + column] = (KS_T)sum;
        }
    }
}
