/* Each block leaves the sum of its share of x in sums[blockIdx.x]. */

/* A Pack is the 16 bytes that one instruction loads. The runner aligns every buffer well enough. */
constexpr int pack_size = 16 / sizeof(KS_T);
struct alignas(16) Pack {
    KS_T values[pack_size];
};

/* The first lane gets the result. */
__device__ KS_T sum_of_warp(KS_T value)
{
#pragma unroll
    for (int distance = 16; distance > 0; distance /= 2) {
        value += __shfl_down_sync(0xffffffff, value, distance);
    }
    return value;
}

extern "C" __global__ void __launch_bounds__(BLOCK)
    sum(KS_T *__restrict__ sums, const KS_T *__restrict__ x, long long n)
{
    extern __shared__ KS_T of_warps[];
    const Pack *packs = reinterpret_cast<const Pack *>(x);
    const long long pack_count = n / pack_size;
    const long long thread = (long long)blockIdx.x * BLOCK + threadIdx.x;

    /* The first few threads start with the elements that fill no pack. */
    KS_T own = thread < n % pack_size ? x[pack_count * pack_size + thread] : 0;

    /* Unrolling keeps several loads in flight. */
#pragma unroll 4
    for (long long index = thread; index < pack_count; index += (long long)gridDim.x * BLOCK) {
        const Pack pack = packs[index];

#pragma unroll
        for (int place = 0; place < pack_size; place++) {
            own += pack.values[place];
        }
    }

    own = sum_of_warp(own);
    if (threadIdx.x % 32 == 0) {
        of_warps[threadIdx.x / 32] = own;
    }
    __syncthreads();

    if (threadIdx.x < 32) {
        own = sum_of_warp(threadIdx.x < BLOCK / 32 ? of_warps[threadIdx.x] : 0);
        if (threadIdx.x == 0) {
            sums[blockIdx.x] = own;
        }
    }
}
