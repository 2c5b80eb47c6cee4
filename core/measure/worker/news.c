/* What a session tells the supervisor during a job, and how it waits for its turn. */
#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

#include "core/measure/worker/session.h"

static void send_news(const struct ks_session *session, enum ks_reply_kind kind, double allowance)
{
    unsigned char news[offsetof(struct ks_reply, result)] = {0};

    memcpy(news + offsetof(struct ks_reply, kind), &kind, sizeof kind);
    memcpy(news + offsetof(struct ks_reply, allowance), &allowance, sizeof allowance);
    if (session->socket >= 0) {
        send(session->socket, news, sizeof news, MSG_NOSIGNAL);
    }
}

void ks_session_notify(const struct ks_session *session, enum ks_reply_kind kind)
{
    send_news(session, kind, 0);
}

void ks_session_race(const struct ks_session *session, double allowance)
{
    send_news(session, KS_REPLY_RACING, allowance);
}

enum ks_status ks_session_await_turn(const struct ks_session *session, struct ks_job *job)
{
    struct ks_order order;

    if (!job->is_ahead) {
        return KS_OK;
    }
    job->is_ahead = false;
    ks_session_notify(session, KS_REPLY_READY);
    if (TEMP_FAILURE_RETRY(recv(session->socket, &order, sizeof order, 0)) != sizeof order) {
        return KS_DECLINED;
    }
    *job = order.job;
    return KS_OK;
}
