/* One step, with a work-item for each cell. */
#include "heat.h"

kernel void diffuse(global KS_T *restrict next, global const KS_T *restrict u, struct plate plate)
{
    const int column = get_global_id(0);
    const int row = get_global_id(1);
    const long at = (long)row * plate.columns + column;

    if (row > 0 && row < plate.rows - 1 && column > 0 && column < plate.columns - 1) {
        next[at] = DIFFUSED(u, at, plate);
    } else if (row < plate.rows && column < plate.columns) {
        next[at] = u[at];
    }
}
