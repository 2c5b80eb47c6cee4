#include "core/measure/supervisor/crew.h"

#include <math.h>
#include <sched.h>

#include "system/cgroup.h"

static size_t count_cpus(void)
{
    cpu_set_t allowed;
    const int count =
        sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : KS_MOST_SEATS;

    return (size_t)fmax(1, fmin(count, cgroup_cpu_quota("")));
}

void ks_crew_init(struct ks_crew *crew, struct ks_supervisor *supervisor, struct ks_target *target,
                  double timeout)
{
    memset(crew, 0, sizeof *crew);
    crew->supervisor = supervisor;
    crew->target = target;
    crew->timeout = timeout;
    crew->capacity = supervisor->in_process ? 1 : count_cpus();
    crew->capacity = crew->capacity < KS_MOST_SEATS ? crew->capacity : KS_MOST_SEATS;
}

static struct ks_worker *worker_of(struct ks_crew *crew, size_t seat)
{
    return seat == 0 ? &crew->target->worker : &crew->seats[seat].worker;
}

enum ks_status ks_crew_muster(struct ks_crew *crew, size_t *count, struct ks_message *error)
{
    KS_TRY(ks_supervisor_activate(crew->supervisor, crew->target, crew->timeout, error));
    crew->capacity = crew->target->verdict.outcome == KS_OUTCOME_OK ? crew->capacity : 1;

    for (size_t seat = 1; seat < *count && seat < crew->capacity; seat++) {
        struct ks_worker *worker = worker_of(crew, seat);
        struct ks_result verdict;

        if (!worker->is_running) {
            KS_TRY(ks_supervisor_open(crew->supervisor, crew->target, worker, crew->timeout,
                                      &verdict, error));
        }

        /* A GPU in exclusive mode opens only once. */
        crew->capacity = worker->is_running ? crew->capacity : seat;
    }
    *count = *count < crew->capacity ? *count : crew->capacity;
    return KS_OK;
}

enum ks_status ks_crew_prepare(struct ks_crew *crew, size_t count, struct ks_message *error)
{
    crew->seats[0].is_done = false;
    for (size_t seat = 0; seat < count && count > 1; seat++) {
        struct ks_order order = {.kind = KS_ORDER_RUN, .job = crew->seats[seat].job};

        order.job.is_ahead = true;
        ks_worker_send(worker_of(crew, seat), &order);
    }
    for (size_t seat = 0; seat < count && count > 1; seat++) {
        struct ks_reply reply;

        KS_TRY(ks_worker_await(worker_of(crew, seat), crew->timeout, &reply, error));
        crew->seats[seat].is_done = reply.kind == KS_REPLY_DONE;
        crew->seats[seat].result = reply.result;
        ks_worker_stop_if_unsound(worker_of(crew, seat), &reply.result);
        ks_worker_suspend(worker_of(crew, seat));
    }
    return KS_OK;
}

enum ks_status ks_crew_finish(struct ks_crew *crew, size_t seat, struct ks_result *result,
                              struct ks_message *error)
{
    const struct ks_job *job = &crew->seats[seat].job;

    if (crew->seats[seat].is_done) {
        *result = crew->seats[seat].result;
        return KS_OK;
    }
    if (seat == 0) {
        return ks_supervisor_run(crew->supervisor, crew->target, job, crew->timeout, result, error);
    }

    ks_worker_suspend(worker_of(crew, 0));
    KS_TRY(ks_supervisor_order(crew->supervisor, worker_of(crew, seat), job, crew->timeout, result,
                               error));
    ks_worker_suspend(worker_of(crew, seat));
    return KS_OK;
}

void ks_crew_dismiss(struct ks_crew *crew)
{
    for (size_t seat = 1; seat < KS_MOST_SEATS; seat++) {
        ks_worker_stop(worker_of(crew, seat));
    }
}
