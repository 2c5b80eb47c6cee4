/* A user's own C or C++ as a kernel. It is called outside any parallel region, and may start its own. */
#ifndef KS_CPU_OMP_SOURCE_H
#define KS_CPU_OMP_SOURCE_H

#include "native/native.h"
#include "plugins/cpu-omp/kernel.h"

/* Gives a kernel whose `program` is set, and which kernel_destroy frees. */
enum ks_status source_create(struct configuration *configuration, struct native_compiler *compiler,
                             const struct ks_source_request *request, struct ks_kernel **created,
                             struct ks_message *message);

void source_run(const struct ks_kernel *kernel);

#endif
