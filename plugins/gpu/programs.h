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

/* Empty when zeroed. */
/* Its text, or NULL. */
const char *gpu_embedded_file(const char *name);

struct gpu_programs {
    struct gpu_compiled *newest;
    size_t count;
};

/* The program's module, compiled on first use and valid until the next trim or clear. */
enum ks_status gpu_programs_get(struct gpu_programs *programs, struct gpu_context *context,
                                const struct gpu_program *program, struct gpu_module **module,
                                struct ks_message *message);

/* Bounds the memory of a long sweep. Call it only while no kernel exists. */
void gpu_programs_trim(struct gpu_programs *programs, struct gpu_context *context);
void gpu_programs_clear(struct gpu_programs *programs, struct gpu_context *context);

#endif
