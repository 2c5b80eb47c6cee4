/* LANES neighbouring threads share a row, so that they read neighbouring entries. Shuffles add up their
 * sums. */
extern "C" __global__ void __launch_bounds__(BLOCK)
    spmv(KS_T *__restrict__ y, const int *__restrict__ starts, const int *__restrict__ indices,
         const KS_T *__restrict__ values, const KS_T *__restrict__ x, int rows)
{
    const unsigned row = blockIdx.x * (BLOCK / LANES) + threadIdx.x / LANES;
    const unsigned lane = threadIdx.x % LANES;
    KS_T sum = 0;

    /* Threads past the last row may not return yet: the shuffles name the whole warp. */
    if (row < rows) {
        const unsigned end = starts[row + 1];

        for (unsigned entry = starts[row] + lane; entry < end; entry += LANES) {
            sum += values[entry] * __ldg(&x[indices[entry]]);
        }
    }

#pragma unroll
    for (int distance = LANES / 2; distance > 0; distance /= 2) {
        sum += __shfl_down_sync(0xffffffff, sum, distance, LANES);
    }
    if (row < rows && lane == 0) {
        y[row] = sum;
    }
}
