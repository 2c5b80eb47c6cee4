/* Doubts the reference before a kernel is blamed. */
#ifndef KS_VERIFY_DOUBT_H
#define KS_VERIFY_DOUBT_H

#include "core/measure/instance.h"

/* Compares the buffers with the staged expectation, as ks_compare_buffers does. On a mismatch it
 * measures the reference's own error, and grants that too. It passes any result of wide integers
 * for which the reference proves unsound. */
enum ks_status ks_judge(const struct ks_instance *instance);

/* After the last pattern: refuses a check that the reference's error has left with nothing to
 * prove. */
enum ks_status ks_refuse_doubt(const struct ks_instance *instance);

#endif
