/* Learns from a compiler's errors how a unit must call its functions. C has no other way to ask for
 * a parameter's type, and no language tells whether a name is declared. */
#ifndef KS_NATIVE_COMPLAINTS_H
#define KS_NATIVE_COMPLAINTS_H

#include "native/entry.h"

/* A bit for each launch whose function the log calls undeclared. */
unsigned native_find_undeclared(const struct ks_source_request *request, const char *log);

/* Adds the conversions that the log asks for. Returns whether there were new ones. */
bool native_add_conversions(const struct ks_source_request *request, const char *log,
                            struct native_wiring *wiring);

/* After the last attempt has failed: replaces the message, if the log has a likely cause. */
void native_explain(const struct ks_source_request *request, const char *log,
                    struct ks_message *message);

#endif
