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
enum ks_status ks_verify_last(const struct ks_rotation *rotation, const struct ks_order *order);

enum ks_dump_kind {
    KS_DUMP_IN, /* these two are what the device holds */
    KS_DUMP_OUT,
    KS_DUMP_EXPECTED, /* the rest is from the staged expectation */
    KS_DUMP_FAILED_IN,
    KS_DUMP_LATEST /* inputs, under a name that stays only if their run never ends */
};

/* These write or remove a file for each input or each output. They do nothing if `folder` is empty. */
enum ks_status ks_dump(const struct ks_instance *instance, enum ks_dump_kind kind,
                       const char *folder);
void ks_dump_remove(const struct ks_instance *instance, enum ks_dump_kind kind, const char *folder);

#endif
