/* Reads what a sanitizer or Oclgrind has printed. */
#ifndef KS_CHECK_TOOL_REPORT_H
#define KS_CHECK_TOOL_REPORT_H

#include "core/sweep/check/findings.h"

enum ks_reading { KS_SAYS_NOTHING, KS_SAYS_FAULT, KS_SAYS_IT_CANNOT_TELL };

/* Only the first finding counts, since the others may follow from it. For a fault, this sets the
 * kind, the message, the report, and what it can of the place and the buffer. If the tool cannot
 * tell, the message says why. */
enum ks_reading ks_read_tool_report(struct ks_arena *arena, enum ks_tool tool, const char *report,
                                    const struct ks_sources *sources,
                                    const struct ks_recipe *recipe, struct ks_fault *fault);

#endif
