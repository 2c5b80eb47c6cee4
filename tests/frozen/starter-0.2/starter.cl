/* A 3x3 blur in OpenCL C. Each work-item makes STRIP outputs, one below the other.
 * KS_T and STRIP are macros, from starter.kernel. */
__kernel void starter_kernel(
    __global KS_T *restrict y, __global const KS_T *restrict x, __constant KS_T *weights, int rows,
    int columns)
{
    const int column = get_global_id(0);
    const int top = get_global_id(1) * STRIP;
    const size_t pitch = (size_t)columns + 2;

    /* The grid is rounded up to whole groups, so it may reach past the image. */
    if (column >= columns) {
        return;
    }
    for (int row = top; row < min(top + STRIP, rows); row++) {
        KS_T sum = 0;

        for (int down = 0; down < 3; down++) {
            for (int across = 0; across < 3; across++) {
                sum += weights[down * 3 + across] * x[(row + down) * pitch + column + across];
            }
        }
        y[(size_t)row * columns + column] = sum;
    }
}
