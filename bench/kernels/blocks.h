/* Work on one block of floats, in C and in OpenCL C. `y` may be `x`. */
enum { SINE, SORT, SHRINK, FILTER, NEGATE };
enum { BLOCK = 32 };

/* A kernel file's [defines] choose the work. */
#ifndef WORK
#define WORK 0
#endif

static void sort_block(GLOBAL float *y, GLOBAL const float *x)
{
    for (int next = 0; next < BLOCK; next++) {
        const float key = x[next];
        int place = next;

        for (; place > 0 && y[place - 1] > key; place--) {
            y[place] = y[place - 1];
        }
        y[place] = key;
    }
}

/* The store is volatile, so that the branch stays a branch. */
static void filter_block(GLOBAL volatile float *y, GLOBAL const float *x)
{
    int kept = 0;

    for (int index = 0; index < BLOCK; index++) {
        if (x[index] > 0) {
            y[kept++] = x[index];
        }
    }
    while (kept < BLOCK) {
        y[kept++] = 0;
    }
}

static void work_on_block(GLOBAL float *y, GLOBAL const float *x)
{
    if (WORK == SORT) {
        sort_block(y, x);
    } else if (WORK == FILTER) {
        filter_block(y, x);
    } else {
        for (int index = 0; index < BLOCK; index++) {
            y[index] = WORK == SINE ? SINE_OF(x[index]) : (WORK == SHRINK ? 0.99F : -1) * x[index];
        }
    }
}
