/* `--dump`: the device's buffers as NumPy files. */
#ifndef KS_VERIFY_DUMP_H
#define KS_VERIFY_DUMP_H

#include "core/measure/instance.h"

/* Writes NAME.in.npy for KS_IN, or NAME.out.npy for KS_OUT, for each array of that role and each
 * `inout` array. Does nothing if `folder` is empty. */
enum ks_status ks_dump(const struct ks_instance *instance, enum ks_role role, const char *folder);

#endif
