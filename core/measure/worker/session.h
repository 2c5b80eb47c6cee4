/* One backend and one of its devices, in the process that loads it. */
#ifndef KS_WORKER_SESSION_H
#define KS_WORKER_SESSION_H

#include "core/measure/worker/protocol.h"
#include "core/util/error.h"

/* Start with `socket` and `shelf` set, and the rest zero. */
struct ks_session {
    int socket;                /* the supervisor's, or -1 if there is none */
    int shelf;                 /* the shelf's descriptor */
    struct ks_backend backend; /* a copy, with what an older table lacks left NULL */
    struct ks_device *device;
    bool is_open;
    struct ks_device_info info;

    /* For kernel files: the device that runs their C helpers, and the answers to the latest
     * problem, by set of inputs. */
    struct ks_device *host;
    struct ks_answers *answers[KS_MAX_INPUTS];

    double last_timed; /* when the latest samples ended */
    enum { KS_TIMER_UNTRIED, KS_TIMER_WAS_SOUND, KS_TIMER_WAS_OFF } timer; /* in the latest case */
};

/* Declines if the system cannot load the file, and fails if it is no sound backend. */
enum ks_status ks_session_load(struct ks_session *session, const char *path,
                               struct ks_message *message);
enum ks_status ks_session_describe(const struct ks_session *session,
                                   struct ks_description *description, struct ks_message *message);
enum ks_status ks_session_open(struct ks_session *session, uint32_t device,
                               struct ks_message *message);
void ks_session_close(struct ks_session *session);

/* Tells the supervisor what the worker does next. */
void ks_session_notify(const struct ks_session *session, enum ks_reply_kind kind);

/* Asks the supervisor to stop this worker unless it reports again within `allowance` seconds. */
void ks_session_race(const struct ks_session *session, double allowance);

/* If the job is ahead, waits until no other worker is running, and replaces `job` by the
 * supervisor's latest version. Declines if the job is no longer wanted. */
enum ks_status ks_session_await_turn(const struct ks_session *session, struct ks_job *job);

#endif
