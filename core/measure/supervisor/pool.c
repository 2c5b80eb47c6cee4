#include "core/measure/supervisor/pool.h"

#include <math.h>
#include <sched.h>

#include "core/input/kernel/languages.h"
#include "system/cgroup.h"

size_t ks_count_cpus(void)
{
    cpu_set_t allowed;
    const int count =
        sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : KS_MOST_SLOTS;

    return (size_t)fmax(1, fmin(count, cgroup_cpu_quota("")));
}

void ks_pool_init(struct ks_pool *pool, struct ks_supervisor *supervisor, struct ks_target *target,
                  double timeout)
{
    memset(pool, 0, sizeof *pool);
    pool->supervisor = supervisor;
    pool->target = target;
    pool->timeout = timeout;
    pool->capacity = supervisor->in_process ? 1 : ks_count_cpus();
    pool->capacity = pool->capacity < KS_MOST_SLOTS ? pool->capacity : KS_MOST_SLOTS;
}

static struct ks_worker *worker_of(struct ks_pool *pool, size_t slot)
{
    return slot == 0 ? &pool->target->worker : &pool->slots[slot].worker;
}

enum ks_status ks_pool_start(struct ks_pool *pool, size_t *count, struct ks_message *error)
{
    KS_TRY(ks_supervisor_activate(pool->supervisor, pool->target, pool->timeout, error));
    pool->capacity = pool->target->verdict.outcome == KS_OUTCOME_OK ? pool->capacity : 1;

    for (size_t slot = 1; slot < *count && slot < pool->capacity; slot++) {
        struct ks_worker *worker = worker_of(pool, slot);
        struct ks_result verdict;

        if (!worker->is_running) {
            KS_TRY(ks_supervisor_open(pool->supervisor, pool->target, worker, pool->timeout,
                                      &verdict, error));
        }

        /* A GPU in exclusive mode opens only once. */
        pool->capacity = worker->is_running ? pool->capacity : slot;
    }
    *count = *count < pool->capacity ? *count : pool->capacity;
    return KS_OK;
}

/* OpenCL for CPUs finishes compiling at the first launch, so the first run is made side by side
 * too. That needs a limit on its time, since an endless kernel would hold up every worker. */
static unsigned compiling_tasks(const struct ks_pool *pool, const struct ks_order *order)
{
    const bool runs_first = ks_languages[pool->target->library->language].compiles_at_launch &&
                            pool->target->info->kind == KS_DEVICE_CPU &&
                            order->effort.first_run_seconds > 0;

    return runs_first ? KS_PREPARE | KS_VERIFY : KS_PREPARE;
}

enum ks_status ks_pool_prepare(struct ks_pool *pool, size_t count, struct ks_message *error)
{
    pool->slots[0].has_ended = false;
    for (size_t index = 0; index < count && count > 1; index++) {
        struct ks_order early = pool->slots[index].order;

        early.tasks = compiling_tasks(pool, &early);
        early.shares_cpus = true;
        pool->slots[index].order.tasks &= ~early.tasks;
        ks_worker_send(worker_of(pool, index), &early);
    }
    for (size_t index = 0; index < count && count > 1; index++) {
        struct ks_worker *worker = worker_of(pool, index);
        struct ks_reply reply;

        KS_TRY(ks_worker_await(worker, pool->timeout, &reply, error));
        ks_worker_stop_if_unsound(worker, &reply.result);
        ks_worker_suspend(worker);
        pool->slots[index].has_ended = !worker->is_running;
        pool->slots[index].result = reply.result;
    }
    return KS_OK;
}

enum ks_status ks_pool_finish(struct ks_pool *pool, size_t index, struct ks_reply *reply,
                              struct ks_message *error)
{
    struct ks_slot *slot = &pool->slots[index];

    if (slot->has_ended) {
        *reply = (struct ks_reply){.result = slot->result};
    } else if (index > 0) {
        ks_worker_suspend(worker_of(pool, 0));
        KS_TRY(ks_supervisor_order(pool->supervisor, &slot->worker, &slot->order, pool->timeout,
                                   reply, error));
        ks_worker_suspend(&slot->worker);
    }
    return (index == 0 && !slot->has_ended) || ks_wants_retry(&slot->order, reply)
               ? ks_supervisor_run(pool->supervisor, pool->target, &slot->order, pool->timeout,
                                   reply, error)
               : KS_OK;
}

void ks_pool_stop(struct ks_pool *pool)
{
    for (size_t slot = 1; slot < KS_MOST_SLOTS; slot++) {
        ks_worker_stop(worker_of(pool, slot));
    }
}
