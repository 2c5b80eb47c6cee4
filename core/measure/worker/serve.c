#include "core/measure/worker/serve.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/socket.h>

#include "core/measure/worker/job.h"
#include "core/util/text.h"

static enum ks_status carry_out(struct ks_session *session, const struct ks_order *order,
                                struct ks_reply *reply)
{
    struct ks_message *message = &reply->result.message;

    if (order->kind == KS_ORDER_RUN) {
        return ks_job_run(session, &order->job, &reply->result, &reply->samples);
    }

    KS_TRY(ks_session_load(session, order->path, message));
    if (order->kind == KS_ORDER_OPEN) {
        return ks_session_open(session, order->device, message);
    }
    return ks_session_describe(session, &reply->description, message);
}

void ks_serve_order(struct ks_session *session, const struct ks_order *order,
                    struct ks_reply *reply)
{
    static const enum ks_outcome outcomes[] = {
        [KS_OK] = KS_OUTCOME_OK,
        [KS_DECLINED] = KS_OUTCOME_SKIPPED,
        [KS_FAILED] = KS_OUTCOME_ERROR,
        [KS_DEVICE_LOST] = KS_OUTCOME_CRASHED,
    };
    struct ks_result *result = &reply->result;

    memset(reply, 0, sizeof *reply);
    reply->kind = KS_REPLY_DONE;

    const size_t status = carry_out(session, order, reply);

    ks_keep_plain_locale();
    if (result->outcome == KS_OUTCOME_OK) {
        result->outcome = status < KS_COUNT(outcomes) ? outcomes[status] : KS_OUTCOME_ERROR;
    }
    result->warnings = result->outcome == KS_OUTCOME_OK ? result->warnings : 0;
    result->message.text[sizeof result->message.text - 1] = '\0';
    if (status != KS_OK && result->message.text[0] == '\0') {
        ks_say(&result->message, KS_OK, "the backend gave status %zu and no reason", status);
    }

    /* A backend's text may be anything, and goes into a terminal and a cell. */
    ks_sanitize_text(result->message.text, "");
    fflush(stdout);
}

static size_t reply_bytes(const struct ks_order *order, const struct ks_reply *reply)
{
    if (order->kind == KS_ORDER_DESCRIBE) {
        return sizeof *reply;
    }
    return order->job.wants_samples ? offsetof(struct ks_reply, samples.items) +
                                          reply->samples.count * sizeof(struct ks_timed_sample)
                                    : offsetof(struct ks_reply, samples);
}

int ks_serve(void)
{
    struct ks_session session = {.socket = KS_WORKER_SOCKET, .shelf = KS_WORKER_SHELF};
    struct ks_order order;
    struct ks_reply reply;

    prctl(PR_SET_NAME, "runner");
    setvbuf(stdout, NULL, _IOLBF, 0); /* stdout is a pipe, and the lines before a crash matter */
    fcntl(session.socket, F_SETFD, FD_CLOEXEC);
    fcntl(session.shelf, F_SETFD, FD_CLOEXEC);

    while (recv(session.socket, &order, sizeof order, 0) == sizeof order) {
        ks_serve_order(&session, &order, &reply);
        send(session.socket, &reply, reply_bytes(&order, &reply), MSG_NOSIGNAL);
    }
    ks_session_close(&session);
    return 0;
}
