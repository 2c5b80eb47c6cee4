/* Several workers on one device. They prepare their jobs at the same time, and when all are ready,
 * each is timed in turn while the others are suspended. */
#ifndef KS_SUPERVISOR_POOL_H
#define KS_SUPERVISOR_POOL_H

#include "core/measure/supervisor/supervisor.h"

enum { KS_MOST_SLOTS = 8 };

struct ks_slot {
    struct ks_order order;   /* with the tasks that are left */
    struct ks_worker worker; /* unused in the first slot, which has the target's own worker */
    bool has_ended;          /* its worker ended before its turn, with this result */
    struct ks_result result;
};

struct ks_pool {
    struct ks_supervisor *supervisor;
    struct ks_target *target;
    double timeout;
    size_t capacity;
    struct ks_slot slots[KS_MOST_SLOTS];
};

/* Those that this process may use, within its quota. */
size_t ks_count_cpus(void);

/* Starts no worker yet. End with ks_pool_stop. */
void ks_pool_init(struct ks_pool *pool, struct ks_supervisor *supervisor, struct ks_target *target,
                  double timeout);

/* Starts workers for the first `count` slots. Lowers `count`, down to 1, where the CPUs or the
 * device allow no more. */
enum ks_status ks_pool_start(struct ks_pool *pool, size_t *count, struct ks_message *error);

/* Lets the first `count` slots do those tasks of their orders in which they compile. */
enum ks_status ks_pool_prepare(struct ks_pool *pool, size_t count, struct ks_message *error);

/* Does the rest of a slot's order, whose effort may have changed since ks_pool_prepare. Take the
 * slots in order. After the first slot, the target is free for ks_supervisor_run. */
enum ks_status ks_pool_finish(struct ks_pool *pool, size_t index, struct ks_reply *reply,
                              struct ks_message *error);

/* Stops every worker but the target's own. Their unfinished jobs are dropped. */
void ks_pool_stop(struct ks_pool *pool);

#endif
