/* SIGINT and SIGTERM end a run in good order. */
#ifndef KS_SUPERVISOR_SIGNALS_H
#define KS_SUPERVISOR_SIGNALS_H

#include <stdbool.h>

void ks_catch_stop_signals(void);

/* The signal that has come, or 0. */
int ks_stop_signal(void);

/* Waits until `descriptor` can be read, `seconds` have passed or a stop signal has come, and says
 * whether it was the first. */
bool ks_wait_readable(int descriptor, double seconds);

#endif
