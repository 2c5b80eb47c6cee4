/* The fastest of many cases is partly lucky, so the leaders are measured again, interleaved, as
 * further rounds. */
#ifndef KS_RUN_FINALS_H
#define KS_RUN_FINALS_H

#include "core/sweep/run/candidates.h"
#include "core/sweep/run/step.h"

/* Every choice follows from the rows, so a run that is resumed goes on where it stopped. */
enum ks_status ks_hold_finals(struct ks_steps *steps, const struct ks_candidates *candidates,
                              struct ks_message *error);

#endif
