/* A device's compiled programs, and the embedded kernel files that they are made from. */
#ifndef KSWEEP_GPU_PROGRAMS_H
#define KSWEEP_GPU_PROGRAMS_H

#include "plan.h"

struct gpu_file {
    const char *name; /* the path under plugins/gpu/ */
    const char *text;
};

/* Every file of GPU_KERNEL_FILES, then a NULL name. Written at build time by embed.sh. */
extern const struct gpu_file gpu_files[];

/* The text of the file with this name, or NULL. */
const char *gpu_embedded_file(const char *name);

/* Empty when zeroed. */
struct gpu_programs {
    struct gpu_compiled *newest;
    size_t count;
};

/* The program's module, compiled on first use and valid until the next trim or clear. */
enum ks_status gpu_programs_get(struct ks_device *device, const struct gpu_program *program,
                                struct gpu_module **module, struct ks_message *message);

/* Bounds the memory of a long sweep. Call it only while no kernel exists. */
void gpu_programs_trim(struct ks_device *device);
void gpu_programs_clear(struct ks_device *device);

#endif
