/* Progress on stderr: a bar on a terminal, and a line now and then in a log. */
#ifndef KS_RUN_PROGRESS_H
#define KS_RUN_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

struct ks_progress {
    bool is_quiet;
    bool is_terminal;
    uint64_t total;
    const char *stage; /* or "" */
    uint64_t begun;
    uint64_t kept; /* of those, the ones from before the start */
    double start;
    double deadline; /* or INFINITY */
    double last_shown;
};

void ks_progress_start(struct ks_progress *progress, uint64_t total, bool is_quiet);

/* For work that is partly done already, and that ends by the deadline. */
void ks_progress_resume(struct ks_progress *progress, uint64_t done, double deadline);

/* Gives the next step a line in a log, however recent the last one is. */
void ks_progress_show_next(struct ks_progress *progress);

/* Call it as each step begins. */
void ks_progress_step(struct ks_progress *progress, const char *what);

/* Takes the bar away, so that other text can be printed. */
void ks_progress_clear(const struct ks_progress *progress);

#endif
