/* `best_of`: names the fastest case of each combination that the named keys leave.
 *
 * A winner out of dozens is partly luck, so the leaders are first measured again, interleaved.
 * Those measurements are printed, and add no row to the CSV. */
#ifndef KS_RUN_BEST_H
#define KS_RUN_BEST_H

#include "core/run/ledger.h"

/* Cases `first` to before `end` are those of one sweep. A case that fails when it is measured
 * again is reported, and sets `has_failure`. */
enum ks_status ks_best_print(struct ks_supervisor *supervisor, const struct ks_ledger *ledger,
                             size_t first, size_t end, bool *has_failure, struct ks_message *error);

#endif
