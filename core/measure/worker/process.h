/* A worker as a process of its own. */
#ifndef KS_WORKER_PROCESS_H
#define KS_WORKER_PROCESS_H

/* The main of `runner --worker`: serves orders until the supervisor hangs up. */
int ks_serve(void);

#endif
