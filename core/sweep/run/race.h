/* In a search, a configuration gets less time the further it is behind the leader. `leader` is the
 * time of the fastest so far, in seconds, or 0. */
#ifndef KS_RUN_RACE_H
#define KS_RUN_RACE_H

#include "core/measure/protocol.h"

void ks_race_limit(struct ks_effort *effort, double leader);

/* Says so in the message of a result that those limits cut short. */
void ks_race_explain(struct ks_result *result, double leader);

#endif
