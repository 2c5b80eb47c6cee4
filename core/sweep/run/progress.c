#include "core/sweep/run/progress.h"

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
        .stage = "",
        .start = ks_now(),
        .deadline = INFINITY,
        .last_shown = -INFINITY,
    };
}

void ks_progress_resume(struct ks_progress *progress, uint64_t done, double deadline)
{
    progress->begun = progress->kept = done;
    progress->deadline = deadline;
}

void ks_progress_show_next(struct ks_progress *progress)
{
    progress->last_shown = -INFINITY;
}

void ks_progress_step(struct ks_progress *progress, const char *what)
{
    const uint64_t done = progress->begun++;
    const double now = ks_now();
    const double spent = now - progress->start;
    const double share = fmax((double)done / (double)progress->total,
                              spent / fmax(progress->deadline - progress->start, spent));
    struct winsize window = {0};
    char line[512] = "";

    if (progress->is_quiet ||
        (!progress->is_terminal && now - progress->last_shown < LOG_INTERVAL_SECONDS)) {
        return;
    }
    progress->last_shown = now;

    ks_append(line, sizeof line, "[%-*.*s] %s%s%" PRIu64 "/%" PRIu64, BAR_WIDTH,
              (int)(share * BAR_WIDTH), "####################", progress->stage,
              *progress->stage != '\0' ? " " : "", done + 1, progress->total);
    if (done > progress->kept) {
        const double left =
            fmin(spent / (double)(done - progress->kept) * (double)(progress->total - done),
                 fmax(progress->deadline - now, 0));

        ks_append(line, sizeof line, ", %s left", ks_format_seconds(ceil(left)).text);
    }
    ks_append(line, sizeof line, "%s%s", *what != '\0' ? "  " : "", what);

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
