/* The worker's side of the protocol. */
#ifndef KS_WORKER_SERVE_H
#define KS_WORKER_SERVE_H

#include "core/measure/worker/session.h"

/* Carries out one order. */
void ks_serve_order(struct ks_session *session, const struct ks_order *order,
                    struct ks_reply *reply);

/* The main of `runner --worker`: serves orders until the supervisor hangs up. */
int ks_serve(void);

#endif
