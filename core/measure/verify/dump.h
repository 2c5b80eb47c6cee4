/* `--dump`: buffers and expected values as NumPy files. */
#ifndef KS_VERIFY_DUMP_H
#define KS_VERIFY_DUMP_H

#include "core/measure/verify/input_sets.h"

/* A winner's job gets a row only if something is amiss, and so dumps only a wrong run. */
static inline const char *ks_routine_folder(const struct ks_order *order)
{
    return order->is_winner ? "" : order->dump_folder;
}

enum ks_dump_kind {
    KS_DUMP_IN, /* these two are what the device holds */
    KS_DUMP_OUT,
    KS_DUMP_EXPECTED, /* the rest is from the staged expectation */
    KS_DUMP_FAILED_IN,
    KS_DUMP_LATEST /* inputs, under a name that stays only if their run never ends */
};

/* These write or remove a file for each input or each output. They do nothing if `folder` is
 * empty. */
enum ks_status ks_dump(const struct ks_instance *instance, enum ks_dump_kind kind,
                       const char *folder);
void ks_dump_remove(const struct ks_instance *instance, enum ks_dump_kind kind, const char *folder);

#endif
