/* The worker's side of the protocol. */
#ifndef KS_WORKER_SERVE_H
#define KS_WORKER_SERVE_H

#include "core/measure/session.h"

/* `socket` is -1 in the supervisor's own process. Closing releases the jobs and the device. */
struct ks_session *ks_session_open(int socket, int cache, const struct ks_clock *clock);
void ks_session_close(struct ks_session *session);

void ks_serve_order(struct ks_session *session, const struct ks_order *order,
                    struct ks_reply *reply);

/* The worker's end of the socket. Receiving fails once the supervisor has hung up. */
bool ks_receive_order(struct ks_order *order);
void ks_send_reply(const struct ks_order *order, const struct ks_reply *reply);

#endif
