/* `runner check` on a kernel file: examines its configurations side by side, within a budget. */
#ifndef KS_CHECK_CHECK_H
#define KS_CHECK_CHECK_H

#include "core/sweep/check/configurations.h"
#include "core/sweep/check/findings.h"

/* Each configuration that was asked for may take about `seconds`. The optional ones get what is
 * left of the first `seconds`. */
enum ks_status ks_check_examinees(struct ks_supervisor *supervisor, struct ks_examinees examinees,
                                  double seconds, bool is_quiet, struct ks_findings *findings,
                                  struct ks_message *error);

#endif
