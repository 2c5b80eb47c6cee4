/* A group stages its input in local memory. Each work-item then walks down a strip, and uses every value
 * that it reads for up to TAPS outputs, which it keeps in registers. */
#include "convolution_tile.h"

__kernel void convolution(__global KS_T *restrict y, __global const KS_T *restrict x,
                          __constant KS_T *weights, int rows, int columns)
{
    __local KS_T tile[TILE_HEIGHT][TILE_WIDTH];
    const int top = get_group_id(1) * BY * STRIP;
    const int left = get_group_id(0) * BX;

    /* Past the image's edge, the tile repeats the last row or column. Those values feed only
     * outputs that are never stored. */
    for (int place = get_local_id(1) * BX + get_local_id(0); place < TILE_HEIGHT * TILE_WIDTH;
         place += BX * BY) {
        const int row = min(top + place / TILE_WIDTH, rows + HALO - 1);
        const int column = min(left + place % TILE_WIDTH, columns + HALO - 1);

        tile[place / TILE_WIDTH][place % TILE_WIDTH] = x[(size_t)row * (columns + HALO) + column];
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    const int first = get_local_id(1) * STRIP;
    KS_T sums[STRIP] = {0};

#pragma unroll
    for (int line = 0; line < STRIP + HALO; line++) {
#pragma unroll
        for (int across = 0; across < TAPS; across++) {
            const KS_T value = tile[first + line][get_local_id(0) + across];

#pragma unroll
            for (int output = 0; output < STRIP; output++) {
                const int down = line - output;

                if (down >= 0 && down < TAPS) {
                    sums[output] += weights[down * TAPS + across] * value;
                }
            }
        }
    }

    const int column = left + get_local_id(0);
#pragma unroll
    for (int output = 0; output < STRIP; output++) {
        const int row = top + first + output;

        if (row < rows && column < columns) {
            y[(size_t)row * columns + column] = sums[output];
        }
    }
}
