#include "core/supervisor/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/supervisor/signals.h"
#include "core/util/clock.h"
#include "core/util/text.h"
#include "core/worker/serve.h"

/* Enough for a driver, a profiler or a sanitizer to wind up. */
static const double EXIT_SECONDS = 5;

enum { CANNOT_EXECUTE = 127 };

__attribute__((noreturn)) static void become_worker(pid_t supervisor, int socket)
{
    /* It dies with the supervisor, and only so: a signal meant for the whole job must not look
     * like a crash. A group of its own lets the supervisor reach whatever the backend starts. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setpgid(0, 0);
    signal(SIGINT, SIG_IGN);
    signal(SIGTERM, SIG_IGN);
    signal(SIGTTOU, SIG_IGN);

    /* Whatever a backend prints goes to stderr, never into a CSV on stdout. */
    dup2(socket, KS_WORKER_SOCKET);
    fcntl(KS_WORKER_SOCKET, F_SETFD, 0);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);

    if (getppid() == supervisor) {
        execl("/proc/self/exe", program_invocation_name, KS_WORKER_FLAG, (char *)NULL);
    }
    _exit(CANNOT_EXECUTE);
}

enum ks_status ks_worker_start(struct ks_worker *worker, bool is_local, struct ks_message *error)
{
    const pid_t supervisor = getpid();
    int ends[2];

    *worker = (struct ks_worker){.is_running = is_local, .is_local = is_local};
    if (is_local) {
        worker->session.socket = -1;
        return KS_OK;
    }
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0) {
        return ks_fail(error, "cannot start a worker: %s", strerror(errno));
    }

    worker->socket = ends[0];
    worker->process = fork();
    if (worker->process == 0) {
        become_worker(supervisor, ends[1]);
    }

    const int cause = errno;

    close(ends[1]);
    if (worker->process < 0) {
        close(ends[0]);
        return ks_fail(error, "cannot start a worker: %s", strerror(cause));
    }
    setpgid(worker->process, 0); /* whichever of the two comes first */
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
    close(worker->socket);
    worker->is_running = false;
    return status;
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

static void serve_locally(struct ks_worker *worker, const struct ks_order *order,
                          struct ks_reply *reply)
{
    fflush(stdout);

    const int saved = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);

    dup2(STDERR_FILENO, STDOUT_FILENO);
    ks_serve_order(&worker->session, order, reply);
    dup2(saved, STDOUT_FILENO);
    close(saved);
}

enum ks_status ks_worker_ask(struct ks_worker *worker, const struct ks_order *order, double timeout,
                             struct ks_reply *reply, struct ks_message *error)
{
    double left = timeout;
    enum ks_reply_kind phase = KS_REPLY_RESUME;

    if (worker->is_local) {
        serve_locally(worker, order, reply);
        return KS_OK;
    }

    memset(reply, 0, sizeof *reply);
    kill(-worker->process, SIGCONT);
    send(worker->socket, order, sizeof *order, MSG_NOSIGNAL);

    do {
        const bool is_paused = phase == KS_REPLY_PAUSE;
        const double start = ks_now();
        const bool has_news = ks_wait_readable(worker->socket, is_paused ? INT_MAX : left);

        left -= is_paused ? 0 : ks_now() - start;
        if (ks_stop_signal() != 0) {
            kill_and_reap(worker);
            return ks_fail(error, "stopped by a signal");
        }
        reply->result.is_problems_fault = phase >= KS_REPLY_SETUP;
        if (!has_news) {
            kill_and_reap(worker);
            reply->result.outcome = KS_OUTCOME_TIMEOUT;
            return ks_say(&reply->result.message, KS_OK, "not finished within the timeout of %s%s",
                          ks_format_seconds(timeout).text, ks_phase_remark(phase));
        }
        if (recv(worker->socket, reply, sizeof *reply, 0) <= 0) {
            report_death(worker, &reply->result);
            ks_append(reply->result.message.text, sizeof reply->result.message.text, "%s",
                      ks_phase_remark(phase));
            return KS_OK;
        }
        phase = reply->kind;
    } while (reply->kind != KS_REPLY_DONE);
    return KS_OK;
}

void ks_worker_suspend(const struct ks_worker *worker)
{
    if (worker->is_running && !worker->is_local) {
        kill(-worker->process, SIGSTOP);
    }
}

void ks_worker_stop(struct ks_worker *worker)
{
    if (!worker->is_running) {
        return;
    }
    if (worker->is_local) {
        ks_session_close(&worker->session);
        worker->is_running = false;
        return;
    }

    kill(-worker->process, SIGCONT);
    shutdown(worker->socket, SHUT_WR);
    ks_wait_readable(worker->socket, EXIT_SECONDS);
    kill_and_reap(worker);
}
