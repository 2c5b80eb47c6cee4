__global__ void reset(int *count)
{
    if (threadIdx.x == 0) {
        *count = 0;
    }
}

/* A warp votes, and reserves room within its block. The block then reserves room for all its elements
 * with one atomic. */
__global__ void __launch_bounds__(BLOCK)
    compact(KS_T *__restrict__ kept, int *count, const KS_T *__restrict__ x, int n)
{
    __shared__ int own_count;
    __shared__ int start;
    const long long index = (long long)blockIdx.x * BLOCK + threadIdx.x;
    const KS_T value = index < n ? x[index] : 0;
    const unsigned lane = threadIdx.x % 32;
    const unsigned votes = __ballot_sync(0xffffffff, value > 0);

    if (threadIdx.x == 0) {
        own_count = 0;
    }
    __syncthreads();

    const int reserved = lane == 0 ? atomicAdd(&own_count, __popc(votes)) : 0;
    const int place = __shfl_sync(0xffffffff, reserved, 0) + __popc(votes & ((1U << lane) - 1));

    __syncthreads();
    if (threadIdx.x == 0) {
        start = atomicAdd(count, own_count);
    }
    __syncthreads();
    if (value > 0) {
        kept[start + place] = value;
    }
}
