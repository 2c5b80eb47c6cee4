/* The C++ standard library's parallel algorithms, on TBB. They have no reduce_by_key. */
#include <algorithm>
#include <execution>
#include <memory>
#include <numeric>

#include "bench/peers/primitives.hpp"

namespace
{

using std::execution::par;

struct InclusiveScan {
    template <typename T> static void run(const ks_kernel *kernel)
    {
        const Buffer<T> x(kernel, 0);
        const Buffer<T> y(kernel, 1);

        std::inclusive_scan(par, x.begin, x.end, y.begin);
    }
};

struct ExclusiveScan {
    template <typename T> static void run(const ks_kernel *kernel)
    {
        const Buffer<T> x(kernel, 0);
        const Buffer<T> y(kernel, 1);

        std::exclusive_scan(par, x.begin, x.end, y.begin, T(0));
    }
};

/* std::copy_if takes no stencil, so an element's address leads to its flag. */
struct CopyIf {
    template <typename T> static void run(const ks_kernel *kernel)
    {
        const Buffer<T> x(kernel, 0);
        const Buffer<int64_t> flags(kernel, 1);
        const Buffer<T> y(kernel, 2);
        const T *end = std::copy_if(par, x.begin, x.end, y.begin, [=](const T &value) {
            return flags.begin[&value - x.begin] != 0;
        });

        set_count(kernel, 3, end - y.begin);
    }
};

struct Unique {
    template <typename T> static void run(const ks_kernel *kernel)
    {
        const Buffer<T> x(kernel, 0);
        const Buffer<T> y(kernel, 1);

        set_count(kernel, 2, std::unique_copy(par, x.begin, x.end, y.begin) - y.begin);
    }
};

struct LowerBounds {
    template <typename T> static void run(const ks_kernel *kernel)
    {
        const Buffer<T> x(kernel, 0);
        const Buffer<T> queries(kernel, 1);
        const Buffer<int64_t> found(kernel, 2);

        std::transform(par, queries.begin, queries.end, found.begin, [=](const T &query) {
            return std::lower_bound(x.begin, x.end, query) - x.begin;
        });
    }
};

struct UpperBounds {
    template <typename T> static void run(const ks_kernel *kernel)
    {
        const Buffer<T> x(kernel, 0);
        const Buffer<T> queries(kernel, 1);
        const Buffer<int64_t> found(kernel, 2);

        std::transform(par, queries.begin, queries.end, found.begin, [=](const T &query) {
            return std::upper_bound(x.begin, x.end, query) - x.begin;
        });
    }
};

struct Sort {
    template <typename T> static void run(const ks_kernel *kernel)
    {
        const Buffer<T> x(kernel, 0);
        const Buffer<T> y(kernel, 1);

        std::copy(par, x.begin, x.end, y.begin);
        std::sort(par, y.begin, y.end);
    }
};

struct SortByKey {
    template <typename T> static void run(const ks_kernel *kernel)
    {
        struct Pair {
            int64_t key;
            T value;
        };

        const Buffer<int64_t> keys(kernel, 0);
        const Buffer<T> values(kernel, 1);
        const Buffer<int64_t> out_keys(kernel, 2);
        const Buffer<T> out_values(kernel, 3);
        const std::unique_ptr<Pair[]> pairs(new Pair[kernel->elements]);
        Pair *begin = pairs.get();
        Pair *end = begin + kernel->elements;

        std::transform(par, keys.begin, keys.end, values.begin, begin,
                       [](int64_t key, const T &value) {
                           return Pair{key, value};
                       });
        std::stable_sort(par, begin, end,
                         [](const Pair &left, const Pair &right) { return left.key < right.key; });
        std::for_each(par, begin, end, [=](const Pair &pair) {
            out_keys.begin[&pair - begin] = pair.key;
            out_values.begin[&pair - begin] = pair.value;
        });
    }
};

} // namespace

const peer_kernel peer_kernels[] = {
    {"scan_inclusive", "", prepare<InclusiveScan>},
    {"scan_exclusive", "", prepare<ExclusiveScan>},
    {"copy_if", "", prepare<CopyIf>},
    {"unique", "", prepare<Unique>},
    {"lower_bounds", "", prepare<LowerBounds>},
    {"upper_bounds", "", prepare<UpperBounds>},
    {"sort", "", prepare<Sort>},
    {"sort_by_key", "", prepare<SortByKey>},
    {},
};
