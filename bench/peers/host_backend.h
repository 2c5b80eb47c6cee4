/* The plumbing of a peer that computes in host memory. The peer, in C or C++, defines
 * `peer_kernels` and is linked with host_backend.c. */
#ifndef KS_BENCH_HOST_BACKEND_H
#define KS_BENCH_HOST_BACKEND_H

#include <ksweep/backend.h>

#ifdef __cplusplus
extern "C" {
#endif

#define PEER_MOST_BUFFERS 8

struct ks_kernel {
    /* host_backend.c sets these before it calls the peer's prepare. */
    enum ks_dtype dtype;
    struct ks_shape shape;
    uint64_t elements;
    void *buffer[PEER_MOST_BUFFERS];
    uint64_t buffer_bytes[PEER_MOST_BUFFERS];

    /* The peer's prepare sets these. Leaving `run` NULL declines the request. */
    void (*run)(const struct ks_kernel *kernel);
    int64_t constant;             /* for a peer that needs no more state than one number */
    void *state;                  /* optional */
    void (*destroy)(void *state); /* optional */
};

struct peer_kernel {
    const char *name;
    const char *parameters; /* what it accepts, as for ks_accept_parameters */
    void (*prepare)(struct ks_kernel *kernel, const struct ks_request *request);
};

/* Ends with a row of zeros. */
extern const struct peer_kernel peer_kernels[];

#ifdef __cplusplus
}
#endif

#endif
