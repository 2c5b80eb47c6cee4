#include "core/measure/worker/process.h"

#include <fcntl.h>
#include <sys/prctl.h>

#include "core/measure/worker/isolation.h"
#include "core/measure/worker/serve.h"

int ks_serve(void)
{
    struct ks_session *session =
        ks_session_open(KS_WORKER_SOCKET, KS_WORKER_CACHE, ks_system_clock());
    struct ks_order order;
    struct ks_reply reply;

    prctl(PR_SET_NAME, "runner");
    setvbuf(stdout, NULL, _IOLBF, 0); /* stdout is a pipe, and the lines before a crash matter */
    fcntl(KS_WORKER_SOCKET, F_SETFD, FD_CLOEXEC);
    fcntl(KS_WORKER_CACHE, F_SETFD, FD_CLOEXEC);

    while (ks_receive_order(&order)) {
        ks_serve_order(session, &order, &reply);
        ks_send_reply(&order, &reply);
        if (session->is_open && session->backend.may_fork) {
            ks_serve_in_copies(session);
            break;
        }
    }
    ks_session_close(session);
    return 0;
}
