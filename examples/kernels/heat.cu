/* One step, with a thread for each cell. The caches serve the neighbours. */
#include "heat.h"

__global__ void __launch_bounds__(BX *BY)
    diffuse(KS_T *__restrict__ next, const KS_T *__restrict__ u, struct plate plate)
{
    const int column = blockIdx.x * BX + threadIdx.x;
    const int row = blockIdx.y * BY + threadIdx.y;
    const long long at = (long long)row * plate.columns + column;

    if (row > 0 && row < plate.rows - 1 && column > 0 && column < plate.columns - 1) {
        next[at] = DIFFUSED(u, at, plate);
    } else if (row < plate.rows && column < plate.columns) {
        next[at] = u[at];
    }
}
