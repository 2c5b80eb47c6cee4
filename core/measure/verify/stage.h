/* What goes onto the device before a verified run. */
#ifndef KS_VERIFY_STAGE_H
#define KS_VERIFY_STAGE_H

#include "core/measure/worker/trial.h"

enum ks_pass { KS_PASS_FIRST, KS_PASS_LAST, KS_PASS_COUNT };

/* Uploads the inputs, and poisons outputs, scratch and guard zones. Without `trial->answer` it also
 * seeds the inputs and works out the expected values, unless the shelf has them. The last pass
 * leaves guard zones alone, and a built-in workload's `in` buffers too, so that damage done
 * meanwhile shows. Adds the time that the inputs took to upload to `seconds`. */
enum ks_status ks_stage(struct ks_trial *trial, enum ks_pass pass, double *seconds);

unsigned char ks_guard_byte(size_t array, size_t offset);

/* The value that a kernel file's outputs start as, repeated to fill 64 bits. The reference's
 * outputs start the same, so an element that neither writes compares equal. */
uint64_t ks_poison(enum ks_dtype scalar, enum ks_pass pass);

#endif
