/* Passes what a worker prints on to stderr, without its escape codes. */
#ifndef KS_SUPERVISOR_RELAY_H
#define KS_SUPERVISOR_RELAY_H

#include <stdbool.h>

/* Relays some of the text that waits in this pipe, which must not block. Returns whether there was
 * any. */
bool ks_relay(int pipe);

#endif
