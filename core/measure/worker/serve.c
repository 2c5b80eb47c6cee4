#include "core/measure/worker/serve.h"

#include "core/measure/predictor.h"
#include "core/measure/worker/tasks.h"
#include "core/util/text.h"

struct ks_session *ks_session_open(int socket, int cache, const struct ks_clock *clock)
{
    struct ks_session *session = calloc(1, sizeof *session);

    if (session == NULL) {
        ks_out_of_memory();
    }
    session->socket = socket;
    session->cache = cache;
    session->clock = clock;
    session->flush_predictor = ks_flush_predictor;
    return session;
}

void ks_session_close(struct ks_session *session)
{
    ks_release_job(session, 0);
    if (session->is_open) {
        session->backend.close(session->device);
    }
    free(session);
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
    reply->next.phase = KS_PHASE_DONE;
    session->error.text[0] = '\0';

    const bool loads = (order->tasks & (KS_DESCRIBE | KS_OPEN)) != 0;
    const size_t status = loads ? ks_load_backend(session, order, &reply->description)
                                : ks_do_tasks(session, order, reply);

    if (loads) {
        result->message = session->error;
    }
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

bool ks_receive_order(struct ks_order *order)
{
    return recv(KS_WORKER_SOCKET, order, sizeof *order, 0) == sizeof *order;
}

void ks_send_reply(const struct ks_order *order, const struct ks_reply *reply)
{
    const size_t bytes = order->tasks == KS_DESCRIBE
                             ? sizeof *reply
                             : offsetof(struct ks_reply, samples.items) +
                                   reply->samples.count * sizeof *reply->samples.items;

    send(KS_WORKER_SOCKET, reply, bytes, MSG_NOSIGNAL);
}
