#include <math.h>

#define GLOBAL
#define SINE_OF sinf
#include "blocks.h"

/* Even a parallel region of one thread costs more than a small run. */
void blocks(float *y, const float *x, long count)
{
    if (count < 4096) {
        for (long start = 0; start < count; start += BLOCK) {
            work_on_block(y + start, x + start);
        }
        return;
    }
#pragma omp parallel for
    for (long start = 0; start < count; start += BLOCK) {
        work_on_block(y + start, x + start);
    }
}
