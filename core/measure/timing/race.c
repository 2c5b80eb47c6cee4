#include "core/measure/timing/race.h"

/* These are multiples of the leader's time. BEHIND is indexed by the count of samples so far, which
 * is 0 in the warm-up. */
static const double BEHIND[] = {3, 1.5, 1.25, 1.1};
static const double HOPELESS = 100;

/* A first run also wakes threads, faults pages in and loads code. A driver that compiles in this
 * process may do most of its compiling only now, so it is allowed a multiple of the time that it
 * has spent compiling so far. */
static const double STARTING_SECONDS = 1;
static const double LATE_COMPILING = 20;

bool ks_race_is_lost(const struct ks_effort *effort, double fastest, size_t samples)
{
    const size_t last = KS_COUNT(BEHIND) - 1;

    return effort->leader_seconds > 0 &&
           fastest > effort->leader_seconds * BEHIND[samples < last ? samples : last];
}

enum ks_status ks_race_first_run(const struct ks_trial *trial, double compile_seconds,
                                 double *seconds)
{
    const double leader = trial->job->effort.leader_seconds;
    const bool may_compile = trial->backend->language == KS_LANGUAGE_OPENCL ||
                             trial->backend->language == KS_LANGUAGE_NONE;

    if (leader == 0) {
        return ks_trial_run(trial, seconds);
    }
    ks_session_race(trial->session, HOPELESS * leader + STARTING_SECONDS +
                                        (may_compile ? LATE_COMPILING * compile_seconds : 0));

    const enum ks_status status = ks_trial_run(trial, seconds);

    ks_session_notify(trial->session, KS_REPLY_RESUME);
    return status;
}
