/* The verified runs of a job: one before its timed runs, and one after them, for each set of inputs.
 * `sets` has a set for each of the rotation's instances. */
#ifndef KS_VERIFY_VERIFY_H
#define KS_VERIFY_VERIFY_H

#include "core/measure/verify/input_sets.h"

/* Sets the figure `first_us`, and adds the time of the uploads to `setup_us`. The worker is stopped
 * if a run takes more than `allowance` seconds, unless that is 0. */
enum ks_status ks_verify_first(const struct ks_rotation *rotation, struct ks_input_set *sets,
                               double allowance, const char *dump_folder);

/* Also refuses timed runs that left work out. `timed` is the time of one of those. */
enum ks_status ks_verify_last(const struct ks_rotation *rotation, struct ks_input_set *sets,
                              double timed);

#endif
