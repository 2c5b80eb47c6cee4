#include "bench/peers/counted/turns.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <ucontext.h>

#define EXPORTED __attribute__((visibility("default")))

/* No power of two, so that the tops of the stacks fall into different sets of the cache. */
#define STACK_BYTES (1024 * 1024 + 17 * 64)

EXPORTED void GOMP_parallel(void (*body)(void *), void *data, unsigned threads, unsigned flags);
EXPORTED void GOMP_barrier(void);
EXPORTED int omp_get_thread_num(void);
EXPORTED int omp_get_num_threads(void);

static struct region {
    void (*body)(void *);
    void *data;
    int members;
    int member;
    bool has_ended;
} region = {.members = 1};

static ucontext_t caller;
static ucontext_t contexts[MEMBERS];
static _Alignas(64) unsigned char stacks[MEMBERS][STACK_BYTES];

static struct turns *record;
static int phase;
static double turn_began;
static double outside;

double seconds_on(clockid_t clock)
{
    struct timespec time;

    clock_gettime(clock, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

void keep_least(double *least, double seconds)
{
    *least = *least > 0 ? fmin(*least, seconds) : seconds;
}

/* Turns are timed by the wall clock, because reading a thread's CPU clock takes longer than many
 * turns do. A turn may then include another process's time, but hardly in every launch. */
static double now(void)
{
    return seconds_on(CLOCK_MONOTONIC);
}

void GOMP_barrier(void)
{
    const double seconds = now() - turn_began;

    if (record != NULL) {
        keep_least(&record->seconds[phase][region.member], seconds);
    }
    swapcontext(&contexts[region.member], &caller);
    turn_began = now();
}

static void run_member(void)
{
    turn_began = now();
    region.body(region.data);
    region.has_ended = true;
    GOMP_barrier();
}

static void make_member(int member)
{
    getcontext(&contexts[member]);
    contexts[member].uc_stack = (stack_t){.ss_sp = stacks[member], .ss_size = STACK_BYTES};
    makecontext(&contexts[member], run_member, 0);
}

void GOMP_parallel(void (*body)(void *), void *data, unsigned threads, unsigned flags)
{
    (void)flags;
    outside += now() - turn_began;
    region = (struct region){body, data, threads < MEMBERS ? (int)threads : MEMBERS, 0, false};
    for (int member = 0; member < region.members; member++) {
        make_member(member);
    }

    while (!region.has_ended) {
        if (record != NULL && ++phase == MOST_PHASES) {
            abort();
        }
        for (region.member = 0; region.member < region.members; region.member++) {
            swapcontext(&caller, &contexts[region.member]);
        }
    }
    region = (struct region){.members = 1};
    turn_began = now();
}

int omp_get_thread_num(void)
{
    return region.member;
}

int omp_get_num_threads(void)
{
    return region.members;
}

int turns_member(void)
{
    return region.member;
}

void turns_begin(struct turns *turns)
{
    record = turns;
    phase = 0;
    outside = 0;
    turn_began = now();
}

void turns_end(void)
{
    keep_least(&record->seconds[0][0], outside + now() - turn_began);
    record->phases = phase + 1;
    record = NULL;
}

static void do_nothing(void *data)
{
    (void)data;
}

void turns_add_up(const struct turns *turns, double *total, double *span)
{
    static struct turns empty;

    for (int launch = 0; launch < 4; launch++) {
        turns_begin(&empty);
        GOMP_parallel(do_nothing, NULL, MEMBERS, 0);
        turns_end();
    }

    *total = 0;
    *span = 0;
    for (int index = 0; index < turns->phases; index++) {
        double longest = 0;

        for (int member = 0; member < MEMBERS; member++) {
            const double cost = empty.seconds[index > 0][member];
            const double seconds = fmax(turns->seconds[index][member] - cost, 0);

            *total += seconds;
            longest = fmax(longest, seconds);
        }
        *span += longest;
    }
}
