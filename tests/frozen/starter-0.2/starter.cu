/* A 3x3 blur in CUDA C++. Each thread makes STRIP outputs, one below the other.
 * KS_T and STRIP are macros, from starter.kernel. */
__global__ void starter_kernel(
    KS_T *__restrict__ y, const KS_T *__restrict__ x, const KS_T *__restrict__ weights, int rows,
    int columns)
{
    const int column = blockIdx.x * blockDim.x + threadIdx.x;
    const int top = (blockIdx.y * blockDim.y + threadIdx.y) * STRIP;
    const size_t pitch = (size_t)columns + 2;

    /* The grid is rounded up to whole blocks, so it may reach past the image. */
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
