#include "core/measure/clock.h"

#include <ctype.h>
#include <dirent.h>
#include <math.h>
#include <sched.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/measure/threads.h"
#include "core/util/arena.h"
#include "core/util/clock.h"
#include "system/cgroup.h"
#include "system/files.h"

/* A thread that wanted a CPU for less than this share of the busiest one's time is a mere
 * helper. */
static const double REAL_SHARE = 0.1;

/* Where threads that come and go fill the CPUs, their starter mostly waits. It counts only if it ran
 * for this share of their time, beyond what starting and joining each of them may cost. */
static const double STARTERS_SHARE = 0.5;
static const double STARTING_SECONDS = 50e-6;

/* Waking up, or taking a CPU over from a sibling, counts as queueing too, and a driver whose
 * threads hand each launch to one another does that all the time. So HANDOVER_SECONDS is forgiven
 * each time that a thread gets a CPU, up to the share MOST_HANDOVERS of the time. Another program,
 * by contrast, holds a CPU for milliseconds. */
static const double HANDOVER_SECONDS = 15e-6;
static const double MOST_HANDOVERS = 0.25;

/* How long the scheduler may let another program keep a CPU. */
static const double LONGEST_SLICE_SECONDS = 0.012;

struct thread_account {
    pid_t id;
    double ran;
    double queued;
    uint64_t slices;
};

/* The readings at one moment. */
struct ks_accounts {
    struct ks_arena arena; /* of the opening's threads, and of the closing's */
    double time;
    uint64_t stolen_ticks[CPU_SETSIZE];
    struct thread_account *threads;
    size_t thread_count;
};

static sigset_t only_sigcont(void)
{
    sigset_t set;

    sigemptyset(&set);
    sigaddset(&set, SIGCONT);
    return set;
}

static bool take_sigcont(void)
{
    const sigset_t set = only_sigcont();

    return sigtimedwait(&set, NULL, &(struct timespec){0, 0}) == SIGCONT;
}

/* What pthread_getcpuclockid gives, for a thread of which only the id is known. Unlike the time in
 * `schedstat`, this clock is exact between the scheduler's ticks. */
static clockid_t clock_of(pid_t thread)
{
    return (clockid_t)(~(unsigned)thread << 3 | 6);
}

static bool is_runnable(pid_t thread)
{
    char text[128];

    snprintf(text, sizeof text, "/proc/self/task/%d/stat", thread);

    FILE *file = fopen(text, "re");
    const char *name_end = NULL;

    if (file != NULL) {
        name_end = fgets(text, sizeof text, file) != NULL ? strrchr(text, ')') : NULL;
        fclose(file);
    }
    return name_end != NULL && strncmp(name_end, ") R", 3) == 0;
}

static void read_queueing(struct thread_account *thread)
{
    enum { RAN, QUEUED, SLICES, FIELDS };
    uint64_t fields[FIELDS] = {0};
    char name[32];

    snprintf(name, sizeof name, "%d/schedstat", thread->id);
    system_numbers("/proc/self/task", name, "", fields, FIELDS);
    thread->queued = 1e-9 * (double)fields[QUEUED];
    thread->slices = fields[SLICES];
}

/* Linux books a wait only when the wait ends. So a thread that is still waiting gets some time to
 * run, and that time is subtracted again. */
static void book_waits_in_progress(struct ks_accounts *end)
{
    bool has_slept = false;

    for (size_t index = 0; index < end->thread_count; index++) {
        const struct thread_account *thread = &end->threads[index];

        while (ks_seconds_on(clock_of(thread->id)) == thread->ran && is_runnable(thread->id) &&
               ks_now() < end->time + LONGEST_SLICE_SECONDS) {
            nanosleep(&(struct timespec){0, 50000}, NULL);
            has_slept = true;
        }
    }
    for (size_t index = 0; has_slept && index < end->thread_count; index++) {
        struct thread_account later = end->threads[index];

        read_queueing(&later);
        end->threads[index].queued =
            fmax(end->threads[index].queued, later.queued - (ks_now() - end->time));
    }
}

static void read_threads(struct ks_arena *arena, struct ks_accounts *accounts)
{
    DIR *folder = opendir("/proc/self/task");

    accounts->threads = NULL;
    accounts->thread_count = 0;
    for (const struct dirent *entry; folder != NULL && (entry = readdir(folder)) != NULL;) {
        const pid_t id = (pid_t)strtol(entry->d_name, NULL, 10);

        if (id > 0) {
            struct thread_account *thread =
                KS_APPEND(arena, accounts->threads, accounts->thread_count);

            *thread = (struct thread_account){.id = id, .ran = ks_seconds_on(clock_of(id))};
            read_queueing(thread);
        }
    }
    if (folder != NULL) {
        closedir(folder);
    }
}

/* The lines `cpuN` of /proc/stat come first, and steal is their eighth time. */
static void read_steal(struct ks_accounts *accounts)
{
    enum { CPU, STOLEN = 8, FIELDS };
    FILE *file = fopen("/proc/stat", "re");
    char line[256];

    memset(accounts->stolen_ticks, 0, sizeof accounts->stolen_ticks);
    while (file != NULL && fgets(line, sizeof line, file) != NULL && strncmp(line, "cpu", 3) == 0) {
        uint64_t fields[FIELDS];

        if (isdigit((unsigned char)line[3]) &&
            system_parse_numbers(line + 3, fields, FIELDS) == FIELDS && fields[CPU] < CPU_SETSIZE) {
            accounts->stolen_ticks[fields[CPU]] = fields[STOLEN];
        }
    }
    if (file != NULL) {
        fclose(file);
    }
}

static struct ks_accounts *open_accounts(void)
{
    struct ks_accounts *start = malloc(sizeof *start);

    if (start == NULL) {
        ks_out_of_memory();
    }
    ks_arena_init(&start->arena);
    take_sigcont();
    read_steal(start);
    start->time = ks_now();
    read_threads(&start->arena, start);
    ks_take_ended_threads();
    return start;
}

/* Reduces each thread's account in `end` to what the thread has added since `start`. */
static void subtract(struct ks_accounts *end, const struct ks_accounts *start)
{
    for (struct thread_account *thread = end->threads; thread < end->threads + end->thread_count;
         thread++) {
        for (size_t index = 0; index < start->thread_count; index++) {
            if (start->threads[index].id == thread->id) {
                thread->ran -= start->threads[index].ran;
                thread->queued -= start->threads[index].queued;
                thread->slices -= start->threads[index].slices;
                break;
            }
        }
        thread->queued = fmax(0, thread->queued - fmin(HANDOVER_SECONDS * (double)thread->slices,
                                                       MOST_HANDOVERS * (end->time - start->time)));
    }
}

/* Steal is counted in ticks of 10 ms, so a difference of one tick may be next to nothing. */
static double most_stolen(const struct ks_accounts *start, const struct ks_accounts *end,
                          const cpu_set_t *cpus)
{
    uint64_t most = 1;

    for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        if (CPU_ISSET(cpu, cpus) && end->stolen_ticks[cpu] > start->stolen_ticks[cpu] + most) {
            most = end->stolen_ticks[cpu] - start->stolen_ticks[cpu];
        }
    }
    return (double)(most - 1) / (double)sysconf(_SC_CLK_TCK);
}

static struct ks_usage close_accounts(struct ks_accounts *start)
{
    const struct ks_ended_threads ended = ks_take_ended_threads();
    const double each_ended = ended.at_once > 0 ? ended.ran / (double)ended.at_once : 0;
    struct ks_accounts end = {0};
    double busiest = each_ended;
    cpu_set_t cpus;

    read_threads(&start->arena, &end);
    end.time = ks_now();
    book_waits_in_progress(&end);
    read_steal(&end);
    subtract(&end, start);

    struct ks_usage usage = {.seconds = end.time - start->time, .was_suspended = take_sigcont()};

    for (size_t index = 0; index < end.thread_count; index++) {
        busiest = fmax(busiest, end.threads[index].ran);
    }

    /* Threads that have ended count as so many that ran all along. */
    const bool counts_ended = each_ended > REAL_SHARE * busiest;
    const bool are_cpus_full = counts_ended && ended.at_once >= (size_t)CPU_COUNT(&ended.cpus);

    CPU_ZERO(&cpus);
    if (counts_ended) {
        usage.threads = ended.at_once;
        cpus = ended.cpus;
    }
    for (const struct thread_account *thread = end.threads; thread < end.threads + end.thread_count;
         thread++) {
        cpu_set_t own;
        const bool counts = are_cpus_full ? thread->ran > STARTERS_SHARE * each_ended +
                                                              STARTING_SECONDS * (double)ended.count
                                          : thread->ran + thread->queued > REAL_SHARE * busiest;

        usage.queued = fmax(usage.queued, thread->queued);
        usage.all_queued += thread->queued;
        if (counts && sched_getaffinity(thread->id, sizeof own, &own) == 0) {
            CPU_OR(&cpus, &cpus, &own);
            usage.threads++;
        }
    }
    usage.busiest = busiest;
    usage.cpus = (size_t)CPU_COUNT(&cpus);
    usage.stolen = most_stolen(start, &end, &cpus);
    ks_arena_free(&start->arena);
    free(start);
    return usage;
}

static double throttled(void)
{
    return cgroup_throttled_seconds("");
}

const struct ks_clock *ks_system_clock(void)
{
    static const struct ks_clock clock = {ks_now, throttled, open_accounts, close_accounts};
    const sigset_t set = only_sigcont();

    /* A blocked SIGCONT still continues the process, and then stays pending. */
    sigprocmask(SIG_BLOCK, &set, NULL);
    return &clock;
}
