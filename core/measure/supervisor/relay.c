#include "core/measure/supervisor/relay.h"

#include "core/util/terminal.h"
#include "core/util/text.h"

enum { PIPE_BYTES = 64 * 1024 };

bool ks_relay(int pipe)
{
    static bool is_within_line;
    static char text[PIPE_BYTES + 1];
    const ssize_t bytes = read(pipe, text, PIPE_BYTES);

    if (bytes <= 0) {
        return false;
    }

    text[bytes] = '\0';
    for (char *zero = text; (zero = strchr(zero, '\0')) < text + bytes;) {
        *zero = ' ';
    }

    /* A terminal may be showing the bar of progress. */
    if (!is_within_line && ks_stderr_takes_escapes()) {
        fputs(KS_CLEAR_LINE, stderr);
    }
    is_within_line = text[bytes - 1] != '\n';
    fputs(ks_sanitize_text(text, "\t\n"), stderr);
    return true;
}
