/* From a text to a shared object in the cache, which is keyed by that text, the compiler, its flags and
 * the CPU. */
#ifndef KS_NATIVE_COMPILER_H
#define KS_NATIVE_COMPILER_H

#include <limits.h>

#include "native/native.h"

/* Compiles `text`, in place of the request's own text, unless the cache has a program for
 * `key_text`. On a failure, the compiler's output goes to the request's log. */
enum ks_status native_compile(struct native_compiler *compiler,
                              const struct ks_source_request *request, const char *key_text,
                              const char *text, const char *last_flag, char path[PATH_MAX],
                              struct ks_message *message);

#endif
