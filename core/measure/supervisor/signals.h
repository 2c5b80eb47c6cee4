/* SIGINT and SIGTERM end a sweep in good order. */
#ifndef KS_SUPERVISOR_SIGNALS_H
#define KS_SUPERVISOR_SIGNALS_H

#include <poll.h>
#include <stddef.h>

void ks_catch_stop_signals(void);

/* The signal that has come, or 0. */
int ks_stop_signal(void);

/* Like poll, but it also returns, with no event, if a stop signal has come or comes. */
void ks_poll(struct pollfd *descriptors, size_t count, double seconds);

#endif
