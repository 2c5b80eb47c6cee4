/* A block reads a tile by rows and writes it by columns, so both global accesses are coalesced. */
#define THREADS (TILE * LINES)

extern "C" __global__ void __launch_bounds__(THREADS)
    transpose(KS_T *__restrict__ y, const KS_T *__restrict__ x, int rows, int columns)
{
    /* The padding puts a column's elements in different banks. */
    __shared__ KS_T tile[TILE][TILE + PAD];
    const int top = blockIdx.y * TILE;
    const int left = blockIdx.x * TILE;
    const int lane = threadIdx.x;

#pragma unroll
    for (int step = 0; step < TILE; step += LINES) {
        const int line = step + threadIdx.y;

        if (top + line < rows && left + lane < columns) {
            tile[line][lane] = x[(size_t)(top + line) * columns + left + lane];
        }
    }
    __syncthreads();

#pragma unroll
    for (int step = 0; step < TILE; step += LINES) {
        const int line = step + threadIdx.y;

        if (left + line < columns && top + lane < rows) {
            y[(size_t)(left + line) * rows + top + lane] = tile[lane][line];
        }
    }
}
