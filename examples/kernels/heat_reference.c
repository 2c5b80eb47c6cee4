/* All the steps, in double precision. */
#include <stdlib.h>

void heat_reference(KS_T *u, double rate, int rows, int columns, int steps)
{
    const long count = (long)rows * columns;
    double *both = calloc(2 * count, sizeof *both);
    double *old = both;
    double *next = both + count;

    for (long at = 0; at < count; at++) {
        old[at] = next[at] = u[at];
    }
    for (int step = 0; step < steps; step++) {
        for (long row = 1; row < rows - 1; row++) {
            for (long at = row * columns + 1; at < (row + 1) * columns - 1; at++) {
                const double around =
                    old[at - 1] + old[at + 1] + old[at - columns] + old[at + columns];

                next[at] = old[at] + rate * (around - 4 * old[at]);
            }
        }

        double *newer = next;

        next = old;
        old = newer;
    }
    for (long at = 0; at < count; at++) {
        u[at] = (KS_T)old[at];
    }
    free(both);
}
