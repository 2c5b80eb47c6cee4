#include "plugins/cpu-omp/queue.h"

#include <math.h>
#include <omp.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/resource.h>

#include "plugins/cpu-omp/template/simd.h"

/* These spins take some tens of microseconds. A longer wait suggests that the awaited thread needs
 * this core. */
#define SPINS_BEFORE_YIELD 2000

/* A timed batch of launches lasts this long, or fills the queue, so that starting the parallel
 * region is a small part of its time. */
#define TIMED_BATCH_SECONDS 40e-6

/* Rehearsing a longer launch would delay the case, and the choice hardly matters to such a
 * launch. */
#define LONGEST_LAUNCH_SECONDS 0.05

/* A last-level cache takes several passes to settle on what it keeps. So the timing ends when
 * STEADY_BATCHES batches in a row have not beaten the best time by a factor of STEADY_GAIN. */
#define STEADY_BATCHES 3
#define STEADY_GAIN    1.03

/* If a thread loses its CPU in this many batches in a row, other work is sharing the CPUs. */
#define MOST_PREEMPTED_BATCHES 4

/* A spinning barrier. libgomp's barrier makes a system call each time, which costs a tenth of a
 * kernel that fits the second-level cache. The gate counts arrivals, and the last thread to arrive
 * calls the kernel's `finish`. */
struct gate {
    _Alignas(CACHE_LINE_BYTES) atomic_int arrived;
    atomic_int finished;
};

struct batch {
    const struct queue *queue;
    struct gate *gate;
};

static void run_task(const struct ks_kernel *kernel, struct member member)
{
    kernel->task(kernel, member);
    if (kernel->streaming) {
        stream_fence();
    }
}

static void finish(const struct ks_kernel *kernel, int threads)
{
    if (kernel->finish != NULL) {
        kernel->finish(kernel, (struct member){0, kernel->team != NULL ? threads : 1});
    }
}

static void meet_spinning(const struct batch *batch, int position, struct member member)
{
    struct gate *gate = batch->gate;

    if (atomic_fetch_add(&gate->arrived, 1) + 1 == (position + 1) * member.count) {
        finish(batch->queue->kernels[position], member.count);
        atomic_store_explicit(&gate->finished, position + 1, memory_order_release);
        return;
    }

    for (uint64_t spins = 0; atomic_load(&gate->finished) <= position; spins++) {
        if (spins < SPINS_BEFORE_YIELD) {
            spin_pause();
        } else {
            (void)sched_yield();
        }
    }
}

static void meet_in_openmp(const struct ks_kernel *kernel, struct member member)
{
    team_barrier(member);
    if (kernel->finish != NULL) {
        if (member.index == 0) {
            finish(kernel, member.count);
        }
        team_barrier(member);
    }
}

static void run_batch(const void *context, struct member member)
{
    const struct batch *batch = context;
    const struct queue *queue = batch->queue;

    for (int position = 0; position < queue->count; position++) {
        const struct ks_kernel *kernel = queue->kernels[position];

        if (kernel->team != NULL) {
            run_task(kernel, member);
        } else if (member.index == 0) {
            run_task(kernel, (struct member){0, 1});
        }

        if (queue->team->may_spin) {
            meet_spinning(batch, position, member);
        } else {
            meet_in_openmp(kernel, member);
        }
    }
}

void queue_drain(struct queue *queue)
{
    struct gate gate = {0};
    const struct batch batch = {queue, &gate};

    if (queue->count > 0) {
        team_run(queue->team, run_batch, &batch);
        queue->count = 0;
    }
}

void queue_launch(struct queue *queue, const struct ks_kernel *kernel)
{
    if (kernel->team == NULL && queue->count == 0) {
        run_task(kernel, (struct member){0, 1});
        finish(kernel, 1);
        return;
    }

    queue->kernels[queue->count++] = kernel;
    if (queue->count == QUEUE_CAPACITY) {
        queue_drain(queue);
    }
}

static long preemptions(void)
{
    struct rusage usage = {0};

    (void)getrusage(RUSAGE_SELF, &usage);
    return usage.ru_nivcsw;
}

double queue_time(const struct ks_kernel *kernel)
{
    struct queue queue = {.team = kernel->team};
    double least = INFINITY;

    for (int launches = 1, steady = 0, preempted = 0; steady < STEADY_BATCHES;) {
        const long before = preemptions();
        const double start = omp_get_wtime();

        for (int launch = 0; launch < launches; launch++) {
            queue_launch(&queue, kernel);
        }
        queue_drain(&queue);

        const double seconds = (omp_get_wtime() - start) / launches;

        preempted = preemptions() != before ? preempted + 1 : 0;
        if (preempted == MOST_PREEMPTED_BATCHES || seconds > LONGEST_LAUNCH_SECONDS) {
            return NAN;
        }

        if (seconds * launches < TIMED_BATCH_SECONDS && launches < QUEUE_CAPACITY) {
            launches *= 2;
        } else if (preempted == 0) {
            steady = seconds * STEADY_GAIN < least ? 0 : steady + 1;
        }
        least = fmin(least, seconds);
    }
    return least;
}
