#define GLOBAL  global
#define SINE_OF sin
#include "blocks.h"

kernel void blocks(global float *y, global const float *x, long count)
{
    const long start = get_global_id(0) * BLOCK;

    if (start < count) {
        work_on_block(y + start, x + start);
    }
}
