#include "core/measure/worker/isolation.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/measure/worker/serve.h"
#include "core/util/clock.h"
#include "core/util/text.h"
#include "system/files.h"

/* A kernel leaks if its later runs take this much more memory than the first run did, and more than
 * that run's whole process. Growth below the second figure is never held against it. */
#define MOST_LEAKED_BYTES   (UINT64_C(1) << 30)
#define HARMLESS_LEAK_BYTES (UINT64_C(64) << 20)

/* A core takes new pages at a few GB/s, so a leak grows by about 100 MB between two looks. */
static const struct timespec BETWEEN_LOOKS = {0, 25000000};

enum { EXIT_SECONDS = 1 }; /* for the destructors of a user's code */

/* What the worker shares with its copy, and one copy leaves to the next. */
struct handover {
    bool has_order; /* `order` has been received, and not yet answered */
    bool has_reply; /* the worker is to send `reply`, once the copy is gone */
    bool is_leaving;
    double last_timed;

    /* These belong to the order. */
    bool has_made_expectations;
    uint64_t leaked_bytes; /* by a copy that was stopped for it */

    /* The worker watches the copy's memory while `usual_bytes` is not 0. */
    _Atomic uint64_t usual_bytes;
    double watched_since;

    struct ks_order order;
    struct ks_reply reply;
};

struct footprint {
    uint64_t own;
    uint64_t shared; /* files, and the reference cache */
};

static struct footprint footprint_of(pid_t process)
{
    enum { RESIDENT = 1, SHARED, FIELDS };
    const uint64_t page = (uint64_t)sysconf(_SC_PAGESIZE);
    uint64_t pages[FIELDS] = {0};
    char name[32];

    snprintf(name, sizeof name, "%d/statm", process);
    system_numbers("/proc", name, "", pages, FIELDS);
    return (struct footprint){page * (pages[RESIDENT] - pages[SHARED]), page * pages[SHARED]};
}

/* ---- In a copy ----------------------------------------------------------------------------- */

/* The copy exits in good order, since libraries may have files to write or to remove. */
__attribute__((noreturn)) static void leave(const struct ks_session *session,
                                            struct handover *handover)
{
    handover->last_timed = session->last_timed;
    handover->is_leaving = true;
    signal(SIGALRM, SIG_DFL);
    alarm(EXIT_SECONDS);
    exit(0);
}

/* Does those of the order's tasks that are among `tasks`. A failure repeats in the later ones. */
static void serve_part(struct ks_session *session, struct handover *handover, unsigned tasks)
{
    struct ks_order part = handover->order;

    part.tasks &= tasks;
    if (part.tasks != 0) {
        ks_serve_order(session, &part, &handover->reply);
    }
}

/* The peak so far includes all that one run of the kernel needs. */
static void ask_for_watch(const struct ks_session *session, struct handover *handover)
{
    const uint64_t shared = footprint_of(getpid()).shared;
    const uint64_t eviction = handover->order.job.is_cold ? ks_eviction_bytes(&session->info) : 0;
    struct rusage usage = {0};

    getrusage(RUSAGE_SELF, &usage);
    handover->watched_since = ks_now();
    handover->usual_bytes = MAX(1024 * (uint64_t)usage.ru_maxrss, shared + 1) - shared + eviction;
    kill(getppid(), SIGCHLD);
}

/* A setup or a reference is a user's code too, so a copy that has run one gives way to the next, which
 * finds the results in the cache. If the cache was in use, then another worker of the search was
 * filling it, and has done so by the time of the job's next order. */
static bool is_to_start_again(const struct ks_session *session, const struct handover *handover)
{
    const unsigned tasks = handover->order.tasks;

    return !handover->has_made_expectations && handover->order.held == 0 &&
           handover->reply.result.outcome == KS_OUTCOME_OK &&
           ((tasks & KS_PREPARE) != 0
                ? session->expectations == KS_MADE_FOR_CACHE
                : session->expectations != KS_MADE_NONE && tasks == (KS_MEASURE & ~KS_PREPARE));
}

static void serve_kernel_file(struct ks_session *session, struct handover *handover)
{
    struct ks_result *result = &handover->reply.result;

    serve_part(session, handover, KS_PREPARE);
    if (is_to_start_again(session, handover)) {
        handover->has_made_expectations = true;
        handover->order.tasks |= KS_PREPARE;
        leave(session, handover);
    }
    serve_part(session, handover, KS_VERIFY);
    ask_for_watch(session, handover);
    serve_part(session, handover, ~(unsigned)(KS_PREPARE | KS_VERIFY));
    handover->usual_bytes = 0;

    if (handover->leaked_bytes > 0 && result->outcome == KS_OUTCOME_OK) {
        ks_note(&result->message, "warning: the kernel leaks memory, so it was timed more briefly");
        result->is_suspect = true;
    }
}

static void serve_as_copy(struct ks_session *session, struct handover *handover)
{
    const struct ks_order *order = &handover->order;

    session->last_timed = handover->last_timed;
    for (bool is_new = true; handover->has_order || ks_receive_order(&handover->order);
         is_new = false) {
        if (!handover->has_order) {
            handover->has_order = true;
            handover->has_made_expectations = false;
            handover->leaked_bytes = 0;
        }
        if ((order->tasks & KS_PREPARE) != 0 && order->held == 0) {
            session->ends_with_job |= order->job.workload[0] == '/';
            if (session->ends_with_job && !is_new) {
                leave(session, handover);
            }
        }

        if (session->ends_with_job) {
            serve_kernel_file(session, handover);
        } else {
            ks_serve_order(session, order, &handover->reply);
        }
        handover->has_order = false;
        if (session->ends_with_job && (order->tasks & KS_RELEASE) != 0 && order->held == 0) {
            handover->has_reply = true;
            leave(session, handover);
        }
        ks_send_reply(order, &handover->reply);
    }
}

/* ---- In the worker ------------------------------------------------------------------------- */

/* Returns 0 while the growth is bearable. A second try may take half of the memory that was left. */
static uint64_t leak_of(pid_t copy, const struct handover *handover)
{
    const uint64_t usual = handover->usual_bytes;
    const uint64_t grown = usual > 0 ? MAX(footprint_of(copy).own, usual) - usual : 0;
    const bool is_too_much =
        (handover->leaked_bytes == 0 && grown > MAX(MOST_LEAKED_BYTES, usual)) ||
        (grown > HARMLESS_LEAK_BYTES && grown > ks_available_host_memory(""));

    return is_too_much ? grown : 0;
}

/* The next copy does the job again from its start, and samples for a part of the time that the leak
 * allowed. If that has been tried, the job fails. */
static void answer_leak(const struct ks_session *session, struct handover *handover, uint64_t bytes)
{
    struct ks_order *order = &handover->order;
    struct ks_effort *effort = &order->effort;
    const double seconds = ks_now() - handover->watched_since;

    handover->is_leaving = true;
    if (handover->leaked_bytes == 0 && order->held == 0 && (order->tasks & KS_RELEASE) != 0) {
        handover->leaked_bytes = bytes;
        order->tasks |= KS_PREPARE | KS_VERIFY;
        effort->runs = 0;
        effort->max_seconds = fmin(effort->max_seconds, seconds / 4);
        effort->warm_up_seconds = fmin(effort->warm_up_seconds, seconds / 8);
        ks_enter(session, KS_PHASE_JOB_AGAIN);
        return;
    }
    handover->reply =
        (struct ks_reply){.next.phase = KS_PHASE_DONE, .result.outcome = KS_OUTCOME_ERROR};
    ks_say(&handover->reply.result.message, KS_OK,
           "the kernel leaks memory, and was stopped when it had taken %s in %s",
           ks_format_bytes(bytes).text, ks_format_seconds(seconds).text);
    handover->has_order = false;
    handover->has_reply = true;
}

/* Returns the copy's wait status. `news` holds SIGCHLD, which is blocked. */
static int watch(const struct ks_session *session, struct handover *handover, pid_t copy,
                 const sigset_t *news)
{
    int status = 0;

    while (waitpid(copy, &status, WNOHANG) == 0) {
        const uint64_t leaked = leak_of(copy, handover);

        if (leaked > 0) {
            kill(copy, SIGKILL);
            waitpid(copy, &status, 0);
            answer_leak(session, handover, leaked);
            break;
        }
        sigtimedwait(news, NULL, handover->usual_bytes > 0 ? &BETWEEN_LOOKS : NULL);
    }
    return status;
}

/* The supervisor sees only the worker, and words the row after the way in which that ends. */
__attribute__((noreturn)) static void end_alike(int status)
{
    if (WIFSIGNALED(status)) {
        prctl(PR_SET_DUMPABLE, 0); /* the copy's core file is the one that matters */
        signal(WTERMSIG(status), SIG_DFL);
        raise(WTERMSIG(status));
    }
    exit(WEXITSTATUS(status));
}

__attribute__((noreturn)) static void give_up(void)
{
    fprintf(stderr, "runner: cannot start a process for a case: %s\n", strerror(errno));
    exit(EXIT_FAILURE);
}

void ks_serve_in_copies(struct ks_session *session)
{
    struct handover *handover =
        mmap(NULL, sizeof *handover, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    sigset_t news;
    sigset_t usual;

    if (handover == MAP_FAILED) {
        give_up();
    }
    sigemptyset(&news);
    sigaddset(&news, SIGCHLD);
    sigprocmask(SIG_BLOCK, &news, &usual);
    signal(SIGUSR2, SIG_IGN);
    fflush(NULL);

    for (pid_t copy = 0; (copy = fork()) != 0;) {
        if (copy < 0) {
            give_up();
        }

        const int status = watch(session, handover, copy, &news);

        if (!handover->is_leaving) {
            end_alike(status);
        }
        kill(-getpid(), SIGUSR2); /* ends the processes that the copy started */

        /* The reply has waited, so that no other job is timed while the system frees the copy. */
        if (handover->has_reply) {
            ks_send_reply(&handover->order, &handover->reply);
        }
        handover->has_reply = handover->is_leaving = false;
        handover->usual_bytes = 0;
    }

    /* A reference that a copy tries in a child of its own may write anywhere. */
    madvise(handover, sizeof *handover, MADV_DONTFORK);
    signal(SIGUSR2, SIG_DFL);
    sigprocmask(SIG_SETMASK, &usual, NULL);
    serve_as_copy(session, handover);
}
