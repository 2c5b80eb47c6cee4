#include "shim.h"

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>
#include <cuda/std/functional>
#include <thrust/iterator/transform_iterator.h>

namespace
{

/* A call's arguments, with the types that CUB wants. */
struct arguments {
    cub_call *call;

    void *scratch() const
    {
        return reinterpret_cast<void *>(call->scratch);
    }

    template <typename Type> const Type *in(int index) const
    {
        return reinterpret_cast<const Type *>(call->buffers[index]);
    }

    template <typename Type> Type *out(int index) const
    {
        return reinterpret_cast<Type *>(call->buffers[index]);
    }
};

/* The runtime keeps an error until it is fetched, and CUB would blame its next launch for it. */
const char *outcome(cudaError_t error)
{
    if (error == cudaSuccess) {
        return nullptr;
    }
    (void)cudaGetLastError();
    return cudaGetErrorString(error);
}

/* The scans name the type of their sum. CUB's plain sums would add bytes as `int`, which
 * overflows. */
template <typename Type> const char *scan_inclusive(cub_call *call)
{
    const arguments given{call};

    return outcome(cub::DeviceScan::InclusiveScan(
        given.scratch(), call->scratch_bytes, given.in<Type>(0), given.out<Type>(1),
        cuda::std::plus<Type>{}, call->count, call->stream));
}

template <typename Type> const char *scan_exclusive(cub_call *call)
{
    const arguments given{call};

    return outcome(cub::DeviceScan::ExclusiveScan(
        given.scratch(), call->scratch_bytes, given.in<Type>(0), given.out<Type>(1),
        cuda::std::plus<Type>{}, Type{0}, call->count, call->stream));
}

/* Turns each i64 flag into a bool, because CUB is tuned for flags of one byte. */
struct is_set {
    __host__ __device__ bool operator()(int64_t flag) const
    {
        return flag != 0;
    }
};

template <typename Type> const char *copy_if(cub_call *call)
{
    const arguments given{call};
    const auto flags = thrust::make_transform_iterator(given.in<int64_t>(1), is_set{});

    return outcome(cub::DeviceSelect::Flagged(given.scratch(), call->scratch_bytes,
                                              given.in<Type>(0), flags, given.out<Type>(2),
                                              given.out<int64_t>(3), call->count, call->stream));
}

template <typename Type> const char *unique(cub_call *call)
{
    const arguments given{call};

    return outcome(cub::DeviceSelect::Unique(given.scratch(), call->scratch_bytes,
                                             given.in<Type>(0), given.out<Type>(1),
                                             given.out<int64_t>(2), call->count, call->stream));
}

template <typename Type> const char *reduce_by_key(cub_call *call)
{
    const arguments given{call};

    return outcome(cub::DeviceReduce::ReduceByKey(
        given.scratch(), call->scratch_bytes, given.in<int64_t>(0), given.out<int64_t>(2),
        given.in<Type>(1), given.out<Type>(3), given.out<int64_t>(4), cuda::std::plus<Type>{},
        call->count, call->stream));
}

template <typename Type> const char *sort(cub_call *call)
{
    const arguments given{call};

    return outcome(cub::DeviceRadixSort::SortKeys(given.scratch(), call->scratch_bytes,
                                                  given.in<Type>(0), given.out<Type>(1),
                                                  call->count, 0, 8 * sizeof(Type), call->stream));
}

template <typename Type> const char *sort_by_key(cub_call *call)
{
    const arguments given{call};

    return outcome(cub::DeviceRadixSort::SortPairs(
        given.scratch(), call->scratch_bytes, given.in<int64_t>(0), given.out<int64_t>(2),
        given.in<Type>(1), given.out<Type>(3), call->count, 0, 64, call->stream));
}

/* Each instance costs seconds to compile, so dtypes share instances. Integers are added as
 * unsigned, which also makes them wrap. Values that are only moved or tested for equality are
 * treated as plain bits: keys are never NaN or -0. */
#define AS_BITS(name)                                                                              \
    name<uint8_t>, name<uint32_t>, name<uint32_t>, name<uint64_t>, name<uint32_t>, name<uint64_t>
#define AS_SUMMANDS(name)                                                                          \
    name<uint8_t>, name<uint32_t>, name<uint32_t>, name<uint64_t>, name<float>, name<double>
#define AS_KEYS(name)                                                                              \
    name<uint8_t>, name<uint32_t>, name<int32_t>, name<int64_t>, name<float>, name<double>

const struct {
    const char *kernel;
    cub_algorithm *by_dtype[KS_F64 + 1];
} algorithms[] = {
    {"scan_inclusive", {AS_SUMMANDS(scan_inclusive)}},
    {"scan_exclusive", {AS_SUMMANDS(scan_exclusive)}},
    {"copy_if", {AS_BITS(copy_if)}},
    {"unique", {AS_BITS(unique)}},
    {"reduce_by_key", {AS_SUMMANDS(reduce_by_key)}},
    {"sort", {AS_KEYS(sort)}},
    {"sort_by_key", {AS_BITS(sort_by_key)}},
};

} // namespace

cub_algorithm *cub_shim_find(const char *kernel, enum ks_dtype dtype)
{
    for (const auto &entry : algorithms) {
        if (dtype <= KS_F64 && strcmp(entry.kernel, kernel) == 0) {
            return entry.by_dtype[dtype];
        }
    }
    return nullptr;
}
