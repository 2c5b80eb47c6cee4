/* Runs a reference on inputs that its author may not have thought of. It may crash, write anywhere
 * or never end, so it gets a child process, whose results come back through an entry of the
 * cache. */
#ifndef KS_VERIFY_APART_H
#define KS_VERIFY_APART_H

#include <sys/types.h>

#include "core/measure/session.h"

struct ks_errand {
    struct ks_session *session;
    enum ks_status (*run)(void *context);
    void *context;
    double seconds; /* of CPU time, after which the child is stopped */

    /* Shared memory that the child may only read. */
    void *spared;
    uint64_t spared_bytes;
};

/* A child has none of its parent's other threads, so a reference that hands work to a pool of them
 * stalls there. */
enum ks_ending {
    KS_DONE,
    KS_LACKED_MEMORY,
    KS_STRAYED,
    KS_GAVE_UP,
    KS_STALLED,
    KS_CRASHED,
    KS_TOO_SLOW
};

static inline enum ks_ending ks_ending_of(enum ks_status status)
{
    return status == KS_OK ? KS_DONE : status == KS_DECLINED ? KS_LACKED_MEMORY : KS_GAVE_UP;
}

/* Returns a negative number if there can be no child, which the next two take too. */
pid_t ks_start_apart(struct ks_errand errand);
enum ks_ending ks_await_apart(pid_t child);
void ks_stop_apart(pid_t child);

#endif
