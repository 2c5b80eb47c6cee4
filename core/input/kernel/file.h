/* Kernel files: a user's own kernel as a workload (docs/kernel-files.md). */
#ifndef KS_KERNEL_FILE_H
#define KS_KERNEL_FILE_H

#include "core/input/experiment/ini.h"
#include "workloads/workload.h"

/* Whether the path ends in .kernel. */
bool ks_is_kernel_file(const char *path);

/* Refuses anything that is wrong with the file, and runs neither its code nor a compiler. The
 * arena owns the workload. */
enum ks_status ks_kernel_file_read(struct ks_arena *arena, const char *path,
                                   const struct ks_workload **workload, struct ks_message *error);

#endif
