#include "core/measure/supervisor/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/measure/supervisor/signals.h"
#include "core/measure/worker/serve.h"
#include "core/util/clock.h"
#include "core/util/terminal.h"
#include "core/util/text.h"

/* This is long enough for a driver, a profiler or a sanitizer to finish. */
static const double EXIT_SECONDS = 5;

/* The supervisor waits in slices. After each slice it checks whether the worker has ended, which
 * the socket does not show while a forked child holds the socket open. A slice that lasts far
 * longer was a suspension. */
static const double SLICE_SECONDS = 0.1;
static const double SUSPENSION_SECONDS = 0.5;

enum { CANNOT_EXECUTE = 127, MOST_LAST_WORDS = 16, PIPE_BYTES = 64 * 1024 };
enum { MOST_WRAPPING_WORDS = 32, TRANSCRIPT_BYTES = 8 << 20 };

/* Passes some of the text that waits in a worker's pipe on to stderr, without its escape codes.
 * Returns whether there was any. */
static bool relay(const struct ks_worker *worker)
{
    static bool is_within_line;
    static char text[PIPE_BYTES + 1];
    const ssize_t bytes = read(worker->output, text, PIPE_BYTES);

    if (bytes <= 0) {
        return false;
    }

    text[bytes] = '\0';
    for (char *zero = text; (zero = strchr(zero, '\0')) < text + bytes;) {
        *zero = ' ';
    }

    if (worker->transcript != NULL) {
        fputs(ftell(worker->transcript) < TRANSCRIPT_BYTES ? ks_sanitize_text(text, "\t\n") : "",
              worker->transcript);
        return true;
    }

    /* A terminal may be showing the bar of progress. */
    if (!is_within_line && ks_stderr_takes_escapes()) {
        fputs(KS_CLEAR_LINE, stderr);
    }
    is_within_line = text[bytes - 1] != '\n';
    fputs(ks_sanitize_text(text, "\t\n"), stderr);
    return true;
}

/* ---- Starting and ending ------------------------------------------------------------------- */

/* The descriptors that connect the two processes. The worker holds end 0 of the lifeline, and end 1
 * of the socket and the output. */
struct links {
    int socket[2];
    int output[2];
    int lifeline[2];
};

/* Returns only if that fails. */
static void execute(const char *const *wrapper)
{
    const char *words[MOST_WRAPPING_WORDS + 3] = {0};
    char runner[PATH_MAX] = "";
    size_t count = 0;

    if (wrapper == NULL) {
        execl("/proc/self/exe", program_invocation_name, KS_WORKER_FLAG, (char *)NULL);
        return;
    }
    (void)!readlink("/proc/self/exe", runner, sizeof runner - 1);
    for (; count < MOST_WRAPPING_WORDS && wrapper[count] != NULL; count++) {
        words[count] = wrapper[count];
    }
    words[count++] = runner;
    words[count] = KS_WORKER_FLAG;
    execvp(words[0], (char *const *)words);
}

__attribute__((noreturn)) static void
become_worker(pid_t supervisor, int cache, const char *const *wrapper, const struct links *links)
{
    /* The worker dies with the supervisor, and ignores stop signals: a signal meant for the whole
     * job must not look like a crash. A process group of its own lets the supervisor reach whatever
     * the backend starts. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setpgid(0, 0);
    signal(SIGINT, SIG_IGN);
    signal(SIGTERM, SIG_IGN);
    signal(SIGTTOU, SIG_IGN);

    /* A supervisor that is killed cannot end that group, so the closing of the lifeline sends
     * SIGKILL. */
    const int lifeline = fcntl(links->lifeline[0], F_DUPFD, KS_WORKER_CACHE + 1);
    const int moved_cache = fcntl(cache, F_DUPFD_CLOEXEC, KS_WORKER_CACHE + 1);

    fcntl(lifeline, F_SETOWN, -getpid());
    fcntl(lifeline, F_SETSIG, SIGKILL);
    fcntl(lifeline, F_SETFL, O_ASYNC);

    /* Whatever a backend prints is relayed to stderr, and never lands in a CSV on stdout. */
    dup2(links->output[1], STDOUT_FILENO);
    dup2(links->output[1], STDERR_FILENO);
    dup2(links->socket[1], KS_WORKER_SOCKET);
    fcntl(KS_WORKER_SOCKET, F_SETFD, 0);
    dup2(moved_cache, KS_WORKER_CACHE);
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);

    if (getppid() == supervisor) {
        execute(wrapper);
    }
    _exit(CANNOT_EXECUTE);
}

static void close_links(struct ks_worker *worker)
{
    close(worker->socket);
    close(worker->output);
    close(worker->lifeline);
}

enum ks_status ks_worker_start(struct ks_worker *worker, bool is_local, int cache,
                               struct ks_worker_setup setup, struct ks_message *error)
{
    const pid_t supervisor = getpid();
    struct links links = {{-1, -1}, {-1, -1}, {-1, -1}};

    *worker = (struct ks_worker){.is_running = is_local, .transcript = setup.transcript};
    if (is_local) {
        worker->local = ks_session_open(-1, cache, ks_system_clock());
        return KS_OK;
    }

    const bool is_linked =
        socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, links.socket) == 0 &&
        pipe2(links.output, O_CLOEXEC) == 0 && pipe2(links.lifeline, O_CLOEXEC) == 0;

    worker->process = is_linked ? fork() : -1;
    if (worker->process == 0) {
        become_worker(supervisor, cache, setup.wrapper, &links);
    }

    const int cause = errno;

    worker->socket = links.socket[0];
    worker->output = links.output[0];
    worker->lifeline = links.lifeline[1];
    close(links.socket[1]);
    close(links.output[1]);
    close(links.lifeline[0]);
    if (worker->process < 0) {
        close_links(worker);
        return ks_fail(error, "cannot start a worker: %s", strerror(cause));
    }
    fcntl(worker->output, F_SETFL, O_NONBLOCK);
    setpgid(worker->process, 0); /* the child does this too, and either may come first */
    worker->is_running = true;
    return KS_OK;
}

/* Returns the wait status, which is the worker's own if it was already ending. */
static int kill_and_reap(struct ks_worker *worker)
{
    int status = 0;

    kill(-worker->process, SIGKILL);
    while (waitpid(worker->process, &status, 0) < 0 && errno == EINTR) {
    }

    /* The rest of its group has become the supervisor's children, and may hold much memory. */
    while (waitpid(-worker->process, NULL, 0) > 0) {
    }
    for (int count = 0; count < MOST_LAST_WORDS && relay(worker); count++) {
    }
    close_links(worker);
    worker->is_running = false;
    return status;
}

/* ---- Waiting ------------------------------------------------------------------------------- */

static bool has_ended(const struct ks_worker *worker)
{
    siginfo_t ending = {0};

    return waitid(P_PID, (id_t)worker->process, &ending, WEXITED | WNOHANG | WNOWAIT) == 0 &&
           ending.si_pid != 0;
}

/* Relays the worker's output until it replies or ends, a stop signal comes, or `left` seconds have
 * run out. Returns whether the worker replied or ended. */
static bool await_news(const struct ks_worker *worker, double *left)
{
    enum { SOCKET, OUTPUT };
    int output = worker->output;

    while (ks_stop_signal() == 0) {
        struct pollfd links[] = {
            [SOCKET] = {worker->socket, POLLIN, 0}, [OUTPUT] = {output, POLLIN, 0}};
        const double start = ks_now();

        ks_poll(links, KS_COUNT(links), fmin(*left, SLICE_SECONDS));
        if (links[OUTPUT].revents != 0 && !relay(worker)) {
            output = -1; /* the backend has closed the pipe */
        }

        const double waited = ks_now() - start;

        /* A worker learns of a suspension by SIGCONT, which a cgroup's freezer does not send. */
        if (waited > SUSPENSION_SECONDS) {
            kill(-worker->process, SIGCONT);
        }
        *left -= waited > SUSPENSION_SECONDS ? SLICE_SECONDS : waited;
        if (links[SOCKET].revents != 0 || has_ended(worker)) {
            return true;
        }
        if (*left <= 0) {
            break;
        }
    }
    return false;
}

static void report_death(struct ks_worker *worker, struct ks_result *result)
{
    const int status = kill_and_reap(worker);

    result->outcome = KS_OUTCOME_CRASHED;
    if (WIFSIGNALED(status)) {
        ks_say(&result->message, KS_OK, "the worker was ended by signal %d (%s)%s",
               WTERMSIG(status), strsignal(WTERMSIG(status)),
               WTERMSIG(status) == SIGKILL ? ", perhaps for lack of memory" : "");
    } else {
        ks_say(&result->message, KS_OK, "the worker exited with status %d", WEXITSTATUS(status));
    }
}

static bool is_serving_locally;

/* A kernel's exit(0), or Fortran's STOP, must not pass for the runner's success. */
static void refuse_early_exit(int code, void *unused)
{
    (void)unused;
    if (is_serving_locally && code == 0) {
        fflush(NULL);
        fputs("runner: the case's own code ended the process, by exit or STOP\n", stderr);
        _exit(EXIT_FAILURE);
    }
}

static void serve_locally(struct ks_worker *worker, const struct ks_order *order,
                          struct ks_reply *reply)
{
    static bool is_guarded;

    is_guarded = is_guarded || on_exit(refuse_early_exit, NULL) == 0;
    fflush(stdout);

    const int saved = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);

    dup2(STDERR_FILENO, STDOUT_FILENO);
    is_serving_locally = true;
    ks_serve_order(worker->local, order, reply);
    is_serving_locally = false;
    dup2(saved, STDOUT_FILENO);
    close(saved);
}

void ks_worker_send(const struct ks_worker *worker, const struct ks_order *order)
{
    kill(-worker->process, SIGCONT);
    send(worker->socket, order, sizeof *order, MSG_NOSIGNAL);
}

static void report_silence(struct ks_worker *worker, double seconds, struct ks_result *result)
{
    kill_and_reap(worker);
    result->outcome = KS_OUTCOME_TIMEOUT;
    ks_say(&result->message, KS_OK, "%s %s",
           result->was_cut_short ? "stopped after" : "not finished within the timeout of",
           ks_format_seconds(seconds).text);
}

enum ks_status ks_worker_await(struct ks_worker *worker, double timeout, struct ks_reply *reply,
                               struct ks_message *error)
{
    struct ks_result *result = &reply->result;
    double left = timeout;

    memset(reply, 0, sizeof *reply);
    while (reply->next.phase != KS_PHASE_DONE) {
        const struct ks_announcement now = reply->next;
        const bool is_limited = now.phase == KS_PHASE_LIMITED && now.allowance < left;
        double apart = is_limited ? now.allowance : INFINITY;
        const bool has_news =
            await_news(worker, is_limited || now.phase == KS_PHASE_RUNNER ? &apart : &left);

        if (ks_stop_signal() != 0) {
            kill_and_reap(worker);
            return ks_fail(error, "stopped by a signal");
        }
        if (has_news && recv(worker->socket, reply, sizeof *reply, MSG_DONTWAIT) > 0) {
            left = reply->next.phase == KS_PHASE_JOB_AGAIN ? timeout : left;
            continue;
        }

        result->is_problems_fault = now.phase >= KS_PHASE_SETUP;
        result->was_cut_short = is_limited && !has_news;
        if (has_news) {
            report_death(worker, result);
        } else {
            report_silence(worker, is_limited ? now.allowance : timeout, result);
        }
        ks_append(result->message.text, sizeof result->message.text, "%s",
                  ks_phase_note(now.phase));
        if (now.is_making_pattern) {
            result->lost_pattern = now.pattern;
        } else {
            ks_blame_pattern(now.pattern, result, &result->message);
        }
        break;
    }
    return KS_OK;
}

enum ks_status ks_worker_ask(struct ks_worker *worker, const struct ks_order *order, double timeout,
                             struct ks_reply *reply, struct ks_message *error)
{
    if (worker->local != NULL) {
        serve_locally(worker, order, reply);
        return KS_OK;
    }
    ks_worker_send(worker, order);
    return ks_worker_await(worker, timeout, reply, error);
}

void ks_worker_suspend(const struct ks_worker *worker)
{
    if (worker->is_running && worker->local == NULL) {
        kill(-worker->process, SIGSTOP);
    }
}

void ks_worker_stop(struct ks_worker *worker)
{
    if (!worker->is_running) {
        return;
    }
    if (worker->local != NULL) {
        ks_session_close(worker->local);
        *worker = (struct ks_worker){0};
        return;
    }

    kill(-worker->process, SIGCONT);
    shutdown(worker->socket, SHUT_WR);
    await_news(worker, &(double){EXIT_SECONDS});
    kill_and_reap(worker);
}

void ks_worker_stop_if_unsound(struct ks_worker *worker, const struct ks_result *result)
{
    if (result->outcome == KS_OUTCOME_CRASHED || result->outcome == KS_OUTCOME_WRONG) {
        ks_worker_stop(worker);
    }
}
