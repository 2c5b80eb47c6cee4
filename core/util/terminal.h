/* Whether escape codes may go to stderr. */
#ifndef KS_UTIL_TERMINAL_H
#define KS_UTIL_TERMINAL_H

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define KS_CLEAR_LINE "\r\033[K"

static inline bool ks_stderr_takes_escapes(void)
{
    const char *kind = getenv("TERM");

    return isatty(STDERR_FILENO) && (kind == NULL || strcmp(kind, "dumb") != 0);
}

#endif
