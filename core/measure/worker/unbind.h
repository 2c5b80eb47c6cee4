/* PoCL finishes compiling on one of its bound threads. Workers that compile side by side could all
 * pick the same CPU for that, so their threads are unbound until their turn. */
#ifndef KS_WORKER_UNBIND_H
#define KS_WORKER_UNBIND_H

#include "core/util/arena.h"

struct ks_bindings {
    struct ks_binding *items;
    size_t count;
};

/* Lets every thread run wherever the calling thread may. The arena owns the earlier bindings. */
struct ks_bindings ks_unbind_threads(struct ks_arena *arena);

void ks_rebind_threads(struct ks_bindings bindings);

#endif
