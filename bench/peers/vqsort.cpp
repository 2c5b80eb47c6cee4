/* Highway's vqsort, on one thread. With WITHOUT_AVX512 it keeps to AVX2: some releases pack vectors
 * straight to memory, which Zen 4 does so slowly that the narrower code wins by far. */
#include <hwy/contrib/sort/vqsort.h>
#include <hwy/targets.h>

#include <algorithm>

#include "bench/peers/primitives.hpp"

namespace
{

template <typename T> void sort(const ks_kernel *kernel)
{
    const Buffer<T> x(kernel, 0);
    const Buffer<T> y(kernel, 1);

    std::copy(x.begin, x.end, y.begin);
    (*static_cast<hwy::Sorter *>(kernel->state))(y.begin, kernel->elements, hwy::SortAscending());
}

void prepare_sort(ks_kernel *kernel, const ks_request *)
{
    static void (*const runs[])(const ks_kernel *) = {
        nullptr, sort<uint32_t>, sort<int32_t>, sort<int64_t>, sort<float>, sort<double>,
    };

#ifdef WITHOUT_AVX512
    hwy::DisableTargets(HWY_AVX2 - 1); /* better targets have lower bits */
#endif
    kernel->run = kernel->dtype <= KS_F64 ? runs[kernel->dtype] : nullptr;
    kernel->state = new hwy::Sorter;
    kernel->destroy = [](void *sorter) { delete static_cast<hwy::Sorter *>(sorter); };
}

} // namespace

const peer_kernel peer_kernels[] = {
    {"sort", "", prepare_sort},
    {},
};
