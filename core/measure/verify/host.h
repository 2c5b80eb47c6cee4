/* The worker's own process as a backend, for the setup and the reference of a kernel file. It has only
 * open, close, buffers and sources in C. */
#ifndef KS_VERIFY_HOST_H
#define KS_VERIFY_HOST_H

#include <ksweep/backend.h>

extern const struct ks_backend ks_host_backend;

#endif
