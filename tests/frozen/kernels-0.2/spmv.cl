/* LANES neighbouring work-items share a row, so that they read neighbouring entries. Their sums meet in
 * local memory. */
__kernel void spmv(__global KS_T *restrict y, __global const int *restrict starts,
                   __global const int *restrict indices, __global const KS_T *restrict values,
                   __global const KS_T *restrict x, int rows)
{
    __local KS_T sums[BLOCK];
    const size_t row = get_global_id(0) / LANES;
    const uint item = get_local_id(0);
    const uint lane = item % LANES;
    KS_T sum = 0;

    /* Work-items past the last row may not return yet: all must reach the barrier. */
    if (row < rows) {
        const uint end = starts[row + 1];

        for (uint entry = starts[row] + lane; entry < end; entry += LANES) {
            sum += values[entry] * x[indices[entry]];
        }
    }
    sums[item] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);

    if (row < rows && lane == 0) {
#pragma unroll
        for (int other = 1; other < LANES; other++) {
            sum += sums[item + other];
        }
        y[row] = sum;
    }
}
