/* Gives each job of a kernel file a process of its own, so that nothing which a user's code does to
 * its process reaches another job. The worker stays as it was when its device opened, and forks
 * copies of itself, which serve the orders. Built-in jobs in a row share one copy. */
#ifndef KS_WORKER_ISOLATION_H
#define KS_WORKER_ISOLATION_H

#include "core/measure/session.h"

/* Serves all further orders of a session whose backend `may_fork`. It returns in the last copy,
 * when the supervisor hangs up. The worker ends as that copy ends, or as any copy crashes. */
void ks_serve_in_copies(struct ks_session *session);

#endif
