/* A worker's device, its clock, and its line to the supervisor: what every task works with. */
#ifndef KS_MEASURE_SESSION_H
#define KS_MEASURE_SESSION_H

#include <sys/socket.h>

#include "core/measure/clock.h"
#include "core/measure/memory.h"
#include "core/measure/protocol.h"

struct ks_session {
    int socket; /* the supervisor's, or -1 if there is none */
    int cache;  /* the descriptor of the reference cache */
    const struct ks_clock *clock;
    void (*flush_predictor)(bool on_all_cpus); /* a test supplies its own */

    struct ks_backend backend; /* a copy, with what an older table lacks left NULL */
    struct ks_device *device;
    bool is_open;
    struct ks_device_info info;
    uint64_t target; /* as in the order that opened the device */
    struct ks_held_job *jobs[KS_MAX_HELD_JOBS];
    bool ends_with_job; /* the process exits in place of releasing job 0 */

    /* These belong to the task in hand. */
    const struct ks_job *job;
    struct ks_message error; /* the reason for any status but KS_OK */
    struct ks_result *result;
    FILE *log; /* for all that a compiler says */

    /* These are as announced. */
    enum ks_pattern pattern;
    bool is_making_pattern;
    bool is_reusing;

    /* Whether this process has made expectations, and whether the cache got them. */
    enum { KS_MADE_NONE, KS_MADE_FOR_ITSELF, KS_MADE_FOR_CACHE } expectations;

    enum { KS_TIMER_UNTRIED, KS_TIMER_WAS_SOUND, KS_TIMER_WAS_OFF } timer; /* in the latest job */
    double last_timed; /* when the latest samples ended */

    _Alignas(16) unsigned char chunk[KS_CHUNK_BYTES]; /* a piece of a buffer, on its way */
};

static inline void ks_announce(const struct ks_session *session, struct ks_announcement next)
{
    next.is_reusing = session->is_reusing;
    next.pattern = session->pattern;
    next.is_making_pattern = session->is_making_pattern;
    if (session->socket >= 0) {
        send(session->socket, &next, sizeof next, MSG_NOSIGNAL);
    }
}

static inline void ks_enter(const struct ks_session *session, enum ks_phase phase)
{
    ks_announce(session, (struct ks_announcement){.phase = phase});
}

static inline void ks_announce_reuse(struct ks_session *session, bool is_reusing)
{
    if (session->is_reusing != is_reusing) {
        session->is_reusing = is_reusing;
        ks_enter(session, KS_PHASE_JOB);
    }
}

/* Gives the result the warning `weak`, with its reason. */
static inline void ks_mark_weak(const struct ks_session *session, const char *reason)
{
    ks_note(&session->result->advice, "%s", reason);
    session->result->warnings |= reason[0] != '\0' ? KS_WEAK : 0;
}

/* Fails, and marks the result `wrong`. The session's error must say why. */
static inline enum ks_status ks_mark_wrong(const struct ks_session *session)
{
    session->result->outcome = KS_OUTCOME_WRONG;
    return KS_FAILED;
}

#endif
