/* A worker, as the supervisor holds it: the runner started again, behind a socket. A zeroed struct
 * is a worker that is not running. */
#ifndef KS_SUPERVISOR_WORKER_H
#define KS_SUPERVISOR_WORKER_H

#include <sys/types.h>

#include "core/measure/protocol.h"

/* How workers are started. */
struct ks_worker_setup {
    const char *const
        *wrapper;     /* the words of a tool that runs the worker, up to a NULL; or NULL */
    FILE *transcript; /* gets the start of what it prints, in place of stderr; or NULL */
};

struct ks_worker {
    bool is_running;
    struct ks_session *local; /* `--in-process`: this stands in place of a process */
    pid_t process;
    int socket;
    int output;   /* the pipe from the worker's stdout and stderr */
    int lifeline; /* when this closes, the worker's process group is killed */
    FILE *transcript;
};

enum ks_status ks_worker_start(struct ks_worker *worker, bool is_local, int cache,
                               struct ks_worker_setup setup, struct ks_message *error);

/* A crash, an exit or `timeout` seconds of the backend's time is a reply like any other, after
 * which the worker is not running. Time in which the whole job was suspended does not count. Fails
 * only on a stop signal. */
enum ks_status ks_worker_ask(struct ks_worker *worker, const struct ks_order *order, double timeout,
                             struct ks_reply *reply, struct ks_message *error);

/* The two halves of ks_worker_ask, for a worker that is a process. */
void ks_worker_send(const struct ks_worker *worker, const struct ks_order *order);
enum ks_status ks_worker_await(struct ks_worker *worker, double timeout, struct ks_reply *reply,
                               struct ks_message *error);

/* Stops the worker's threads until the next order, since many runtimes spin while they wait. */
void ks_worker_suspend(const struct ks_worker *worker);

/* Lets a running worker close its device and exit, kills it if it will not, and reaps it. */
void ks_worker_stop(struct ks_worker *worker);

/* Stops the worker after a `crashed` or `wrong` result: a lost device needs a new process, and a
 * wrong kernel may have damaged more than its output. */
void ks_worker_stop_if_unsound(struct ks_worker *worker, const struct ks_result *result);

#endif
