#include "core/run/progress.h"

#include <inttypes.h>
#include <math.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "core/util/clock.h"
#include "core/util/terminal.h"
#include "core/util/text.h"

enum { BAR_WIDTH = 20, LOG_INTERVAL_SECONDS = 10 };

void ks_progress_start(struct ks_progress *progress, uint64_t total, bool is_quiet)
{
    *progress = (struct ks_progress){
        .is_quiet = is_quiet,
        .is_terminal = ks_stderr_takes_escapes(),
        .total = total,
        .start = ks_now(),
    };
}

void ks_progress_step(struct ks_progress *progress, const char *what)
{
    const uint64_t done = progress->begun++;
    const double now = ks_now();
    const int filled = (int)(done * BAR_WIDTH / progress->total);
    struct winsize window = {0};
    char line[512] = "";

    if (progress->is_quiet ||
        (!progress->is_terminal && done > 0 && now - progress->last_shown < LOG_INTERVAL_SECONDS)) {
        return;
    }
    progress->last_shown = now;

    ks_append(line, sizeof line, "[%-*.*s] %" PRIu64 "/%" PRIu64, BAR_WIDTH, filled,
              "####################", done + 1, progress->total);
    if (done > 0) {
        const double left =
            (now - progress->start) / (double)done * (double)(progress->total - done);

        ks_append(line, sizeof line, ", %s left", ks_format_seconds(ceil(left)).text);
    }
    ks_append(line, sizeof line, "  %s", what);

    if (progress->is_terminal) {
        ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
        fprintf(stderr, "\r%.*s\033[K", window.ws_col > 0 ? window.ws_col - 1 : 79, line);
    } else {
        fprintf(stderr, "%s\n", line);
    }
}

void ks_progress_clear(const struct ks_progress *progress)
{
    if (progress->is_terminal && !progress->is_quiet) {
        fputs(KS_CLEAR_LINE, stderr);
    }
}
