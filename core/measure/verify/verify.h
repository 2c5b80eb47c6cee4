/* The verified runs of a job: one before its timed runs, and one after them, for each set of
 * inputs. */
#ifndef KS_VERIFY_VERIFY_H
#define KS_VERIFY_VERIFY_H

#include "core/measure/verify/input_sets.h"

/* Sets the figure `first_us`, and adds the time of the uploads to `setup_us`. The worker is stopped
 * if a run takes more than `allowance` seconds, unless that is 0. */
enum ks_status ks_verify_first(const struct ks_rotation *rotation, double allowance,
                               const char *dump_folder);

/* Also refuses timed runs that left work out. */
enum ks_status ks_verify_last(const struct ks_rotation *rotation);

/* Writes NAME.in.npy for KS_IN, or NAME.out.npy for KS_OUT, for each array of that role and each
 * `inout` array. Does nothing if `folder` is empty. */
enum ks_status ks_dump(const struct ks_instance *instance, enum ks_role role, const char *folder);

#endif
