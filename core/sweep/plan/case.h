/* A case as text, and as an order for a worker. */
#ifndef KS_PLAN_CASE_H
#define KS_PLAN_CASE_H

#include "core/sweep/plan/plan.h"

struct ks_case_text {
    char text[8192];
};

/* The `case` column, which with the experiment's name is a row's identity. */
struct ks_case_text ks_case_text(const struct ks_case *subject);

/* The case's value for a parameter or for the column of an option; "" if the key does not apply. */
const char *ks_case_setting(const struct ks_case *subject, const char *key);

/* The problem of the case's point, in the language of the case's backend. */
struct ks_problem ks_case_problem(const struct ks_case *subject);

/* ks_case_settings gives the `settings` column. ks_case_source gives the value of its `source=`
 * for a kernel file, and otherwise "". */
struct ks_case_text ks_case_settings(const struct ks_case *subject, bool was_compiled);
struct ks_label ks_case_source(const struct ks_case *subject, bool was_compiled);

/* The effort that the case's settings give to a problem of this size. */
struct ks_effort ks_case_effort(const struct ks_case *subject, uint64_t size_bytes);

/* The order that measures the case from start to end. */
void ks_case_order(const struct ks_case *subject, struct ks_order *order);

#endif
