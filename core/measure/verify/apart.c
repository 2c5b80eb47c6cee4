#include "core/measure/verify/apart.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/measure/verify/helper.h"
#include "core/util/clock.h"
#include "workloads/parts.h"

/* The child exits with this plus its ending, which is no code that programs commonly use. */
enum { FIRST_EXIT_CODE = 213 };

/* A child that mostly waits takes little CPU time, so it also has a limit this many times longer. */
enum { PATIENCE = 20 };

/* A program has stalled if it hardly works in so many naps in a row. */
enum { IDLE_NAPS = 10, NAP_MICROSECONDS = 20000 };
static const double IDLE_SECONDS = 2e-4;

#define LARGEST_STACK (UINT64_C(1) << 30)

static void end_abruptly(void)
{
    _exit(FIRST_EXIT_CODE + KS_CRASHED);
}

static void *run_errand(void *context)
{
    const struct ks_errand *errand = context;
    const enum ks_ending ending = ks_ending_of(errand->run(errand->context));
    const bool has_strayed = errand->session->result->outcome == KS_OUTCOME_WRONG;

    _exit(FIRST_EXIT_CODE + (int)(ending == KS_GAVE_UP && has_strayed ? KS_STRAYED : ending));
}

static void limit_time(double seconds)
{
    const long microseconds = (long)(1e6 * seconds);
    sigset_t none;

    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    signal(SIGPROF, SIG_DFL);
    signal(SIGALRM, SIG_DFL);
    setitimer(ITIMER_PROF,
              &(struct itimerval){.it_value = {microseconds / 1000000, microseconds % 1000000}},
              NULL);
    alarm(PATIENCE * (unsigned)(seconds + 1));
}

static void await_stall(void)
{
    double before = 0;

    for (int idle = 0; idle < IDLE_NAPS;) {
        usleep(NAP_MICROSECONDS);

        const double work =
            ks_seconds_on(CLOCK_PROCESS_CPUTIME_ID) - ks_seconds_on(CLOCK_THREAD_CPUTIME_ID);

        idle = ks_is_helper_running() && work - before < IDLE_SECONDS ? idle + 1 : 0;
        before = work;
    }
}

/* The errand gets a new thread. libgomp keeps a team for each thread, and would wait for ever for
 * the members of the caller's, which the child lacks. */
__attribute__((noreturn)) static void become_child(struct ks_errand *errand)
{
    const int nowhere = open("/dev/null", O_WRONLY);
    struct rlimit stack;
    pthread_attr_t attributes;
    pthread_t thread;

    prctl(PR_SET_PDEATHSIG, SIGKILL);
    prctl(PR_SET_DUMPABLE, 0);
    dup2(nowhere, STDOUT_FILENO);
    dup2(nowhere, STDERR_FILENO);
    atexit(end_abruptly);
    errand->session->socket = -1;
    mprotect(errand->spared, errand->spared_bytes, PROT_READ);

    /* A backend may have bound the caller to one CPU. */
    sched_setaffinity(0, sizeof(cpu_set_t), ks_parts_cpus());
    getrlimit(RLIMIT_STACK, &stack);
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, MIN(stack.rlim_cur, LARGEST_STACK));
    limit_time(errand->seconds);
    if (pthread_create(&thread, &attributes, run_errand, errand) != 0) {
        _exit(FIRST_EXIT_CODE + KS_LACKED_MEMORY);
    }
    await_stall();
    _exit(FIRST_EXIT_CODE + KS_STALLED);
}

pid_t ks_start_apart(struct ks_errand errand)
{
    fflush(NULL);

    const pid_t child = fork();

    if (child == 0) {
        become_child(&errand);
    }
    return child;
}

enum ks_ending ks_await_apart(pid_t child)
{
    int status = 0;

    if (child < 0) {
        return KS_LACKED_MEMORY;
    }
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    if (WIFSIGNALED(status)) {
        return WTERMSIG(status) == SIGPROF || WTERMSIG(status) == SIGALRM ? KS_TOO_SLOW
                                                                          : KS_CRASHED;
    }

    const int ending = WEXITSTATUS(status) - FIRST_EXIT_CODE;

    return ending >= KS_DONE && ending < KS_CRASHED ? (enum ks_ending)ending : KS_CRASHED;
}

void ks_stop_apart(pid_t child)
{
    if (child > 0) {
        kill(child, SIGKILL);
        ks_await_apart(child);
    }
}
