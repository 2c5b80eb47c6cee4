/* Compiles a user's C, C++ or Fortran with the system's compilers, loads it into this process and
 * calls it. */
#ifndef KS_NATIVE_NATIVE_H
#define KS_NATIVE_NATIVE_H

#include <ksweep/backend.h>

struct native_program;

/* `last_flags` come after the request's own; the list ends with NULL, or is NULL. `address_of`
 * gives a buffer's memory. */
enum ks_status native_load(const struct ks_source_request *request, const char *const *last_flags,
                           unsigned char *(*address_of)(struct ks_buffer *buffer),
                           struct native_program **loaded, struct ks_message *message);

/* Makes those of the request's calls, on the calling thread. */
void native_run(const struct native_program *program, enum ks_when when);

/* The program's handle, as from dlopen. */
void *native_library(const struct native_program *program);

void native_unload(struct native_program *program);

#endif
