/* What the C++ peers of the parallel primitives share: element types, and the choice of one. */
#ifndef KS_BENCH_PRIMITIVES_HPP
#define KS_BENCH_PRIMITIVES_HPP

#include <malloc.h>

#include <cstdint>

#include "bench/peers/host_backend.h"

template <typename Scalar, int Count> struct Vector {
    Scalar component[Count];

    Vector() = default;

    /* Thrust starts an exclusive scan from T(0). */
    explicit Vector(int value)
    {
        for (Scalar &each : component) {
            each = static_cast<Scalar>(value);
        }
    }

    friend Vector operator+(Vector left, const Vector &right)
    {
        for (int index = 0; index < Count; index++) {
            left.component[index] += right.component[index];
        }
        return left;
    }

    friend bool operator==(const Vector &left, const Vector &right)
    {
        for (int index = 0; index < Count; index++) {
            if (left.component[index] != right.component[index]) {
                return false;
            }
        }
        return true;
    }

    friend bool operator<(const Vector &left, const Vector &right)
    {
        for (int index = 0; index < Count - 1; index++) {
            if (left.component[index] != right.component[index]) {
                return left.component[index] < right.component[index];
            }
        }
        return left.component[Count - 1] < right.component[Count - 1];
    }
};

/* A buffer of the kernel, as a range. */
template <typename T> struct Buffer {
    T *begin;
    T *end;

    Buffer(const ks_kernel *kernel, int position)
        : begin(static_cast<T *>(kernel->buffer[position])),
          end(begin + kernel->buffer_bytes[position] / sizeof(T))
    {
    }
};

inline void set_count(const ks_kernel *kernel, int position, int64_t count)
{
    *static_cast<int64_t *>(kernel->buffer[position]) = count;
}

/* Prepares any Kernel that has a `template <typename T> static void run(const ks_kernel *)`. */
template <typename Kernel> void prepare(ks_kernel *kernel, const ks_request *)
{
    static void (*const runs[])(const ks_kernel *) = {
        Kernel::template run<uint8_t>,
        Kernel::template run<uint32_t>,
        Kernel::template run<int32_t>,
        Kernel::template run<int64_t>,
        Kernel::template run<float>,
        Kernel::template run<double>,
        Kernel::template run<Vector<int32_t, 2>>,
        Kernel::template run<Vector<uint8_t, 4>>,
        Kernel::template run<Vector<double, 3>>,
        Kernel::template run<Vector<float, 4>>,
    };

    /* These libraries allocate their scratch in every call. With malloc keeping what is freed, it
     * is as good as taken beforehand: no timed run maps memory or faults a page in. */
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, -1);

    kernel->run = kernel->dtype < KS_CATALOGUE_DTYPES ? runs[kernel->dtype] : nullptr;
}

#endif
