/* Single runs of a compiler, towards a program in the cache. The program's key is its command and a
 * text that has a digest of all else that it depends on. */
#ifndef KS_NATIVE_COMPILER_H
#define KS_NATIVE_COMPILER_H

#include "native/cache.h"
#include "native/dialects.h"

/* What the runner adds to a kernel file's own choices. */
struct native_choices {
    const char *const
        *last_flags; /* after the request's own; the list ends with NULL, or is NULL */
    const char *compilers[NATIVE_FORTRAN + 1]; /* NULL for native_compiler's */
    bool is_executable;                        /* and no shared object */
};

struct native_build {
    const struct ks_source_request *request;
    const struct native_choices *choices;
    struct native_entry *entry;
    struct ks_message *message;
};

/* What one run compiles. */
struct native_unit {
    const char *path; /* of the user's source, which decides the compiler */
    const char *text; /* NULL for Fortran, which is compiled from its file, in `folder` */
    const char *folder;
    bool
        is_lenient; /* its text has conversions, which use extensions that the user's flags may forbid */

    /* If this is NULL, the unit is linked with the words in `linked`, and becomes the entry. That
     * list ends with NULL, or is NULL. */
    const char *object;
    const char *const *linked;
};

/* Sets the build's entry, and returns whether the cache has it already. */
bool native_find_program(const struct native_build *build, uint64_t key);

/* The entry must have been begun. With KS_FAILED, `log` is what the compiler said, and the caller
 * frees it. */
enum ks_status native_compile(const struct native_build *build, const struct native_unit *unit,
                              char **log);

/* Ends a build that was begun, and frees `log`, which goes to the request's log if it has failed. */
enum ks_status native_end_build(const struct native_build *build, enum ks_status status, char *log);

#endif
