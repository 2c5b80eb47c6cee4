#include "core/sweep/run/race.h"

/* These are multiples of the leader's time. BEHIND is indexed by the count of samples so far. */
static const double BEHIND[KS_CUTOFFS] = {3, 1.5, 1.25, 1.1};
static const double HOPELESS = 100;

void ks_race_limit(struct ks_effort *effort, double leader)
{
    effort->first_run_seconds = HOPELESS * leader;
    for (size_t samples = 0; samples < KS_CUTOFFS; samples++) {
        effort->cutoffs[samples] = BEHIND[samples] * leader;
    }
}

void ks_race_explain(struct ks_result *result, double leader)
{
    const double samples = result->figures[KS_COLUMN_SAMPLES];
    struct ks_message *message = &result->message;

    if (result->was_cut_short && result->outcome == KS_OUTCOME_OK) {
        ks_note(message, "pruned after %.0f sample%s: %.1f times the leader's time", samples,
                samples == 1 ? "" : "s", result->figures[KS_COLUMN_MEDIAN_US] / 1e6 / leader);
    } else if (result->was_cut_short && result->outcome == KS_OUTCOME_TIMEOUT) {
        ks_append(message->text, sizeof message->text,
                  ": its first run outlasted the leader's a hundredfold");
    }
}
