/* Loading a backend into a session, and opening one of its devices. */
#ifndef KS_WORKER_BACKEND_H
#define KS_WORKER_BACKEND_H

#include "core/measure/session.h"

/* Declines if the system cannot load the file, and fails if it is no sound backend. */
enum ks_status ks_backend_load(struct ks_session *session, const char *path);

enum ks_status ks_backend_describe(struct ks_session *session, struct ks_description *description);

enum ks_status ks_backend_open(struct ks_session *session, uint32_t device);
void ks_backend_close(struct ks_session *session);

#endif
