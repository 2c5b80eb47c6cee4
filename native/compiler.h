/* From a text to a shared object in the cache. The key is the command and the request's text, which
 * has a digest of all else that the program depends on. */
#ifndef KS_NATIVE_COMPILER_H
#define KS_NATIVE_COMPILER_H

#include "native/cache.h"

bool native_is_cxx(const char *path);

/* What the runner adds to a kernel file's own choices. */
struct native_build {
    const char *const
        *last_flags;      /* after the request's own; the list ends with NULL, or is NULL */
    const char *compiler; /* NULL for native_compiler's */
    bool is_executable;   /* and no shared object */
};

/* Compiles `text`, in place of the request's own text, unless the cache has a program for
 * `key_text`. On a failure, the compiler's output goes to the request's log. */
enum ks_status native_compile(const struct ks_source_request *request, const char *key_text,
                              const char *text, const struct native_build *how,
                              struct native_entry *entry, struct ks_message *message);

#endif
