/* The verified runs of a job: one before its timed runs, and one after them, for each set of
 * inputs. */
#ifndef KS_VERIFY_VERIFY_H
#define KS_VERIFY_VERIFY_H

#include "core/measure/verify/input_sets.h"

/* Sets the figure `first_us`, and adds the time of the uploads to `setup_us`. The worker is stopped
 * if a run takes more than `allowance` seconds, unless that is 0. */
enum ks_status ks_verify_first(const struct ks_rotation *rotation, double allowance,
                               const struct ks_order *order);

/* Also refuses timed runs that left work out. A kernel file's job then runs on its other patterns,
 * and many times more if the order names it the winner. */
enum ks_status ks_verify_last(const struct ks_rotation *rotation, const struct ks_order *order,
                              bool was_timed);

#endif
