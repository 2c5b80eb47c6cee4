/* Runs a user's C or C++ function as a kernel. The function is called outside any parallel region,
 * and may start its own regions. */
#ifndef KS_CPU_OMP_SOURCE_H
#define KS_CPU_OMP_SOURCE_H

#include "native/native.h"
#include "plugins/cpu-omp/kernel.h"

/* Creates a kernel whose `program` is set. The caller frees it with kernel_destroy. */
enum ks_status source_create(struct configuration *configuration,
                             const struct ks_source_request *request, struct ks_kernel **created,
                             struct ks_message *message);

void source_run(const struct ks_kernel *kernel, enum ks_when when);

#endif
