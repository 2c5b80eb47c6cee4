/* The worker's side of the protocol. */
#ifndef KS_WORKER_SERVE_H
#define KS_WORKER_SERVE_H

#include "core/measure/worker/tasks.h"

struct ks_server {
    struct ks_session session;
    struct ks_held_jobs jobs;
};

/* `socket` is -1 in the supervisor's own process. Closing releases the jobs and the device. */
struct ks_server *ks_server_open(int socket, int cache, const struct ks_clock *clock);
void ks_server_close(struct ks_server *server);

void ks_serve_order(struct ks_server *server, const struct ks_order *order, struct ks_reply *reply);

/* The main of `runner --worker`: serves orders until the supervisor hangs up. */
int ks_serve(void);

#endif
