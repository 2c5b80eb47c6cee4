#include "core/measure/supervisor/signals.h"

#include <signal.h>

static volatile sig_atomic_t stop_signal;

static void note_signal(int number)
{
    stop_signal = number;
}

void ks_catch_stop_signals(void)
{
    const struct sigaction action = {.sa_handler = note_signal};

    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

int ks_stop_signal(void)
{
    return stop_signal;
}

void ks_poll(struct pollfd *descriptors, size_t count, double seconds)
{
    struct timespec limit = {0, 0};
    sigset_t stops;
    sigset_t before;

    if (seconds > 0) {
        limit.tv_sec = (time_t)seconds;
        limit.tv_nsec = (long)((seconds - (double)limit.tv_sec) * 1e9);
    }

    /* The signals are blocked from the test of the flag until ppoll waits, so that none slips in
     * between. */
    sigemptyset(&stops);
    sigaddset(&stops, SIGINT);
    sigaddset(&stops, SIGTERM);
    sigprocmask(SIG_BLOCK, &stops, &before);
    if (stop_signal == 0) {
        ppoll(descriptors, count, &limit, &before);
    }
    sigprocmask(SIG_SETMASK, &before, NULL);
}
