/* Boost.Compute's algorithms behind a C interface, for boost_compute_backend.c. */
#ifndef KS_BENCH_BOOST_COMPUTE_H
#define KS_BENCH_BOOST_COMPUTE_H

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <ksweep/backend.h>

#ifdef __cplusplus
extern "C" {
#endif

struct boost_call {
    cl_command_queue queue;
    cl_mem buffers[5]; /* in the catalogue's order */
    cl_mem indices;    /* scratch: 32 bits for each element */
    size_t count;
    size_t query_count;
};

typedef enum ks_status boost_algorithm(const struct boost_call *call, struct ks_message *message);

/* NULL for any but the primitives, and for vector dtypes. */
boost_algorithm *boost_find(const char *kernel, enum ks_dtype dtype);

#ifdef __cplusplus
}
#endif

#endif
