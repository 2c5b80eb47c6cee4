/* The examination of one configuration while it is under way: what its checks share. */
#ifndef KS_CHECK_EXAM_H
#define KS_CHECK_EXAM_H

#include "core/sweep/check/attempt.h"
#include "core/sweep/check/examine.h"

/* They end with 1. */
static const unsigned ks_thread_counts[] = {3, 8, 2, 1};

struct ks_exam {
    const struct ks_examinee *examinee;
    struct ks_examination *found;
    struct ks_attempts attempts;
    double seconds;
    double deadline;

    struct ks_probe plain;  /* with one thread, so that shapes and threads are told apart */
    unsigned users_threads; /* or 0 */

    /* These belong to the check in hand. */
    enum ks_check check;
    double end;
};

/* ---- exam.c. All of these concern the check in hand. --------------------------------------- */

struct ks_coverage *ks_exam_coverage(const struct ks_exam *exam);
bool ks_exam_is_over(const struct ks_exam *exam);

/* Says whether there is time for the case with that number, and counts it if not. The first `least`
 * may take the time of later checks. */
bool ks_exam_has_time(const struct ks_exam *exam, size_t number, size_t least);

/* Keeps the first reason why a case, or the whole check, was left out. */
void ks_exam_excuse(const struct ks_exam *exam, const char *reason);

/* A fault is shrunk first. The second gives it to any check. */
void ks_exam_record(struct ks_exam *exam, const struct ks_attempt *attempt);
void ks_exam_record_fault(struct ks_exam *exam, enum ks_check check,
                          const struct ks_attempt *faulty);

/* Attempts with no tool: on the exam's `plain` probe, and on all threads. */
const struct ks_attempt *ks_exam_plainly(struct ks_exam *exam, struct ks_shape shape);
const struct ks_attempt *ks_exam_as_in_a_sweep(struct ks_exam *exam, struct ks_shape shape);

/* ---- plain_checks.c and tool_checks.c ------------------------------------------------------ */

/* `own` is the attempt at the file's own shape, or NULL. */
void ks_check_shapes(struct ks_exam *exam, const struct ks_attempt *own);
void ks_check_values(struct ks_exam *exam);
void ks_check_threads(struct ks_exam *exam);
void ks_check_under_tool(struct ks_exam *exam, enum ks_tool tool);

#endif
