/* Thrust on the host. The build names its system: OpenMP or TBB. */
#include <thrust/binary_search.h>
#include <thrust/copy.h>
#include <thrust/execution_policy.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <thrust/unique.h>

#include "bench/peers/primitives.hpp"

namespace
{

using thrust::host;

struct InclusiveScan {
    template <typename T> static void run(const ks_kernel *kernel)
    {
        const Buffer<T> x(kernel, 0);
        const Buffer<T> y(kernel, 1);

        thrust::inclusive_scan(host, x.begin, x.end, y.begin);
    }
};

struct ExclusiveScan {
    template <typename T> static void run(const ks_kernel *kernel)
    {
        const Buffer<T> x(kernel, 0);
        const Buffer<T> y(kernel, 1);

        thrust::exclusive_scan(host, x.begin, x.end, y.begin, T(0));
    }
};

struct CopyIf {
    template <typename T> static void run(const ks_kernel *kernel)
    {
        const Buffer<T> x(kernel, 0);
        const Buffer<int64_t> flags(kernel, 1);
        const Buffer<T> y(kernel, 2);
        const T *end = thrust::copy_if(host, x.begin, x.end, flags.begin, y.begin,
                                       [](int64_t flag) { return flag != 0; });

        set_count(kernel, 3, end - y.begin);
    }
};

struct Unique {
    template <typename T> static void run(const ks_kernel *kernel)
    {
        const Buffer<T> x(kernel, 0);
        const Buffer<T> y(kernel, 1);

        set_count(kernel, 2, thrust::unique_copy(host, x.begin, x.end, y.begin) - y.begin);
    }
};

struct ReduceByKey {
    template <typename T> static void run(const ks_kernel *kernel)
    {
        const Buffer<int64_t> keys(kernel, 0);
        const Buffer<T> values(kernel, 1);
        const Buffer<int64_t> out_keys(kernel, 2);
        const Buffer<T> out_values(kernel, 3);
        const auto ends = thrust::reduce_by_key(host, keys.begin, keys.end, values.begin,
                                                out_keys.begin, out_values.begin);

        set_count(kernel, 4, ends.first - out_keys.begin);
    }
};

struct LowerBounds {
    template <typename T> static void run(const ks_kernel *kernel)
    {
        const Buffer<T> x(kernel, 0);
        const Buffer<T> queries(kernel, 1);
        const Buffer<int64_t> found(kernel, 2);

        thrust::lower_bound(host, x.begin, x.end, queries.begin, queries.end, found.begin);
    }
};

struct UpperBounds {
    template <typename T> static void run(const ks_kernel *kernel)
    {
        const Buffer<T> x(kernel, 0);
        const Buffer<T> queries(kernel, 1);
        const Buffer<int64_t> found(kernel, 2);

        thrust::upper_bound(host, x.begin, x.end, queries.begin, queries.end, found.begin);
    }
};

struct Sort {
    template <typename T> static void run(const ks_kernel *kernel)
    {
        const Buffer<T> x(kernel, 0);
        const Buffer<T> y(kernel, 1);

        thrust::copy(host, x.begin, x.end, y.begin);
        thrust::sort(host, y.begin, y.end);
    }
};

struct SortByKey {
    template <typename T> static void run(const ks_kernel *kernel)
    {
        const Buffer<int64_t> keys(kernel, 0);
        const Buffer<T> values(kernel, 1);
        const Buffer<int64_t> out_keys(kernel, 2);
        const Buffer<T> out_values(kernel, 3);

        thrust::copy(host, keys.begin, keys.end, out_keys.begin);
        thrust::copy(host, values.begin, values.end, out_values.begin);
        thrust::stable_sort_by_key(host, out_keys.begin, out_keys.end, out_values.begin);
    }
};

} // namespace

const peer_kernel peer_kernels[] = {
    {"scan_inclusive", "", prepare<InclusiveScan>},
    {"scan_exclusive", "", prepare<ExclusiveScan>},
    {"copy_if", "", prepare<CopyIf>},
    {"unique", "", prepare<Unique>},
    {"reduce_by_key", "", prepare<ReduceByKey>},
    {"lower_bounds", "", prepare<LowerBounds>},
    {"upper_bounds", "", prepare<UpperBounds>},
    {"sort", "", prepare<Sort>},
    {"sort_by_key", "", prepare<SortByKey>},
    {},
};
