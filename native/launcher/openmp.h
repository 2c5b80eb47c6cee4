/* Under ThreadSanitizer, the launcher defines some entry points of LLVM's OpenMP, which so stand
 * before the runtime's own. The runner compiles this folder's files as one text. */
#ifndef KS_LAUNCHER_OPENMP_H
#define KS_LAUNCHER_OPENMP_H

#include <dlfcn.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <time.h>

#define UNWATCHED __attribute__((no_sanitize("thread")))

#ifdef __cplusplus
#define EXTERNAL extern "C"
#else
#define EXTERNAL
#endif

/* Sets `real` to the runtime's function that has the caller's name. */
#define FIND(real) ((real) = (real) != NULL ? (real) : (__typeof__(real))dlsym(RTLD_NEXT, __func__))

/* Lets the sanitizer pass over races in the runtime's block of memory that holds this address. */
EXTERNAL void excuse_block_of(void *address);

#endif
