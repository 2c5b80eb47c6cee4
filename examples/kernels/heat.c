/* One step. A static schedule gives each thread the same rows in every step, so they stay in its
 * cache. */
#include <string.h>

#include "heat.h"

void diffuse(KS_T *restrict next, const KS_T *restrict u, struct plate plate)
{
#pragma omp parallel for schedule(static)
    for (long row = 0; row < plate.rows; row++) {
        const long first = row * plate.columns;
        const long last = first + plate.columns - 1;

        if (row == 0 || row == plate.rows - 1) {
            memcpy(&next[first], &u[first], plate.columns * sizeof *u);
            continue;
        }
        next[first] = u[first];
#pragma omp simd
        for (long at = first + 1; at < last; at++) {
            next[at] = DIFFUSED(u, at, plate);
        }
        next[last] = u[last];
    }
}
