/* A block stages its input in shared memory. Each thread then walks down a strip, and uses every value
 * that it reads for up to TAPS outputs, which it keeps in registers. */
#include "convolution_tile.h"

#define THREADS (BX * BY)

/* With the loops unrolled, each weight has a fixed address, and all threads read the same one. */
__constant__ KS_T weights[TAPS * TAPS];

/* The 1 asks for only one block per multiprocessor, so the compiler does not spill registers to
 * make room for more. */
extern "C" __global__ void __launch_bounds__(THREADS, 1)
    convolution(KS_T *__restrict__ y, const KS_T *__restrict__ x, int rows, int columns)
{
    __shared__ KS_T tile[TILE_HEIGHT][TILE_WIDTH];
    const int top = blockIdx.y * BY * STRIP;
    const int left = blockIdx.x * BX;

    /* Past the image's edge, the tile repeats the last row or column. Those values feed only
     * outputs that are never stored. */
#pragma unroll 4
    for (int place = threadIdx.y * BX + threadIdx.x; place < TILE_HEIGHT * TILE_WIDTH;
         place += THREADS) {
        const int row = min(top + place / TILE_WIDTH, rows + HALO - 1);
        const int column = min(left + place % TILE_WIDTH, columns + HALO - 1);

        tile[place / TILE_WIDTH][place % TILE_WIDTH] = x[(size_t)row * (columns + HALO) + column];
    }
    __syncthreads();

    const int first = threadIdx.y * STRIP;
    KS_T sums[STRIP] = {};

#pragma unroll
    for (int line = 0; line < STRIP + HALO; line++) {
#pragma unroll
        for (int across = 0; across < TAPS; across++) {
            const KS_T value = tile[first + line][threadIdx.x + across];

#pragma unroll
            for (int output = 0; output < STRIP; output++) {
                const int down = line - output;

                if (down >= 0 && down < TAPS) {
                    sums[output] += weights[down * TAPS + across] * value;
                }
            }
        }
    }

    const int column = left + threadIdx.x;
#pragma unroll
    for (int output = 0; output < STRIP; output++) {
        const int row = top + first + output;

        if (row < rows && column < columns) {
            y[(size_t)row * columns + column] = sums[output];
        }
    }
}
