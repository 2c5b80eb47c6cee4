/* A user's program under a sanitizer. Sanitizers want to be in the main program, so each run is a
 * process of its own: the launcher, which gets copies of the buffers at their exact sizes. */
#ifndef KS_NATIVE_SANITIZED_H
#define KS_NATIVE_SANITIZED_H

#include <ksweep/backend.h>

/* Each list but the first ends with NULL, and must outlive the program. */
struct native_sanitizer {
    const char *const *compilers; /* for C and C++; NULL for the usual one */
    const char *const *flags;
    const char *const *fine_flags; /* are dropped if the source does not compile with them */
    const char *const *launcher_flags;
    const char *const *variables; /* NAME=VALUE */
    unsigned threads;
    uint32_t
        kept; /* a bit for each buffer that keeps what the calls which are made once leave in it */
};

struct native_sanitized;

/* Each of the request's buffers is the address of its memory. */
enum ks_status native_sanitized_build(const struct ks_source_request *request,
                                      const struct native_sanitizer *sanitizer,
                                      struct native_sanitized **built, struct ks_message *message);

/* Makes all the request's calls, timed or not, and passes on what they wrote to stderr. Fails if the process does
 * not reach their end. */
enum ks_status native_sanitized_run(const struct native_sanitized *program,
                                    struct ks_message *message);

void native_sanitized_free(struct native_sanitized *program);

#endif
