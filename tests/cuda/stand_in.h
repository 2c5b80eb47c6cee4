/* A stand-in for the CUDA driver and NVRTC, for tests only. It runs CUDA C++ on one CPU core, and
 * refuses what the driver refuses. Its times are no GPU's.
 *
 * One library serves as both libcuda.so.1 and libnvrtc.so; tests/cli/gpu.bash sets that up. The
 * environment steers it:
 *
 *     KS_STAND_IN_CACHE=DIR       required: where sources (HASH.cu) and compiled programs are kept
 *     KS_STAND_IN_RECORD_ONLY=1   only keep the sources; launches do nothing
 *     KS_STAND_IN_DEVICES="90 75" the GPUs, by compute capability; the default is "90"
 *     KS_STAND_IN_MEMORY=BYTES    how much can be allocated, of the 4 GiB that a device reports
 *     KS_STAND_IN_DRIVER=12020    the driver's version
 *     KS_STAND_IN_EXCLUSIVE=FILE  only the process that has locked this file gets a context
 *     KS_STAND_IN_FAIL=WHERE=CODE that driver function, or the kernel of that name, fails with CODE
 *     KS_STAND_IN_BLOCKS=1        the blocks of any kernel that a multiprocessor holds
 *     KS_STAND_IN_LARGEST_GRID=2  a launch of more blocks along x fails
 *     KS_STAND_IN_KERNEL_NS=1000  every kernel takes this long, on an asynchronous device (timeline.c)
 */
#ifndef KSWEEP_TESTS_CUDA_STAND_IN_H
#define KSWEEP_TESTS_CUDA_STAND_IN_H

#include <cuda.h>
#include <stdbool.h>
#include <stdint.h>

#include "kernel.h"

#define STAND_IN_MOST_THREADS 1024
#define STAND_IN_SHARED_BYTES 49152
#define STAND_IN_OPT_IN_BYTES 232448 /* of shared memory, as on an H100 */
#define STAND_IN_MEMORY_BYTES (UINT64_C(4) << 30)

#define STAND_IN_MAGIC "stand-in"

/* What the stand-in's NVRTC gives in place of a cubin or PTX. */
struct stand_in_image {
    char magic[16];
    bool is_ptx;
    int architecture;
    char path[4096]; /* of the compiled program; empty when only recording */
};

struct CUctx_st {
    CUdevice device;
    int architecture;
    int references;
    CUresult fault; /* sticky: every later call returns it */
    int resources;  /* allocations, modules, streams and events not yet freed */
};

/* device.c. STAND_IN_ENTER returns early from a driver function unless a sound context is
 * current. */
#define STAND_IN_ENTER(function)                                                                   \
    do {                                                                                           \
        const CUresult refusal = stand_in_enter(function);                                         \
        if (refusal != CUDA_SUCCESS) {                                                             \
            return refusal;                                                                        \
        }                                                                                          \
    } while (0)

CUresult stand_in_enter(const char *function);
CUresult stand_in_injected(const char *where);
CUcontext stand_in_context(void);
long long stand_in_setting(const char *variable, long long fallback);

/* memory.c: where `bytes` of device memory really lie, or NULL if no allocation holds them all. */
void *stand_in_translate(CUdeviceptr address, size_t bytes);
/* Makes a variable of `module` device memory, until the module's variables are withdrawn. */
CUresult stand_in_expose(CUmodule module, void *variable, size_t bytes, CUdeviceptr *address);
void stand_in_withdraw(CUmodule module);
/* Room for a launch's dynamic shared memory, which ends at an inaccessible region; or NULL. */
char *stand_in_dynamic_shared(size_t bytes);

/* The host's side of a word that cuMemHostAlloc gave, or NULL. */
_Atomic uint32_t *stand_in_mapped_word(CUdeviceptr address);

/* timeline.c. An operation is a launch, an event that takes its `moment`, or a wait for a `word`. */
struct stand_in_operation {
    bool is_launch;
    double *moment;
    _Atomic uint32_t *word;
    uint32_t value;
    double ready_at;
    double seconds;
};

void stand_in_enqueue(struct stand_in_operation operation);
/* Waits for the event with this moment, or for everything. */
void stand_in_wait(const double *moment);

/* streams.c */
bool stand_in_is_stream(CUstream stream);

/* threads.c: runs the grid that `program` describes. Returns the fault, if there is one. */
CUresult stand_in_run(struct stand_in_program *program, const struct stand_in_symbol *kernel,
                      void *const *arguments, size_t dynamic_bytes);

#endif
