/* The one way to report an error: return a status and leave its text in a ks_message, which the top
 * level prints. Both types are the ABI's, so a backend's errors are reported the same way. */
#ifndef KS_UTIL_ERROR_H
#define KS_UTIL_ERROR_H

#include <ksweep/backend.h>

/* The comma lets compilers and analysers see the status, which a variadic function hides. */
#define ks_fail(message, ...)    (ks_say(message, KS_FAILED, __VA_ARGS__), KS_FAILED)
#define ks_decline(message, ...) (ks_say(message, KS_DECLINED, __VA_ARGS__), KS_DECLINED)

/* Returns from the calling function if `call` does not give KS_OK. Resources are owned by an arena
 * or by a struct that the caller closes, so there is nothing to clean up on the way. */
#define KS_TRY(call)                                                                               \
    do {                                                                                           \
        const enum ks_status tried = (call);                                                       \
        if (tried != KS_OK) {                                                                      \
            return tried;                                                                          \
        }                                                                                          \
    } while (0)

#define KS_COUNT(array) (sizeof(array) / sizeof *(array))

#endif
