#include "core/sweep/check/exam.h"

#include "core/sweep/check/shrink.h"
#include "core/util/clock.h"

/* The share of the time for which a fault is shrunk, and again for its condition. */
static const double SHRINKING = 0.25;

struct ks_coverage *ks_exam_coverage(const struct ks_exam *exam)
{
    return &exam->found->coverage[exam->check];
}

bool ks_exam_is_over(const struct ks_exam *exam)
{
    return exam->found->faults[exam->check].kind != NULL;
}

void ks_exam_excuse(const struct ks_exam *exam, const char *reason)
{
    struct ks_coverage *coverage = ks_exam_coverage(exam);

    if (coverage->reason.text[0] == '\0') {
        ks_say(&coverage->reason, KS_OK, "%s", reason);
    }
}

/* The same fault with one thread, if it needs no more. */
static const struct ks_attempt *without_threads(struct ks_exam *exam,
                                                const struct ks_attempt *faulty)
{
    const struct ks_attempt *alone =
        faulty->probe.tool == KS_ASAN
            ? ks_attempt(&exam->attempts, (struct ks_probe){KS_ASAN, .threads = 1}, faulty->shape,
                         exam->seconds)
            : faulty;

    return alone->verdict == KS_FAULTY ? alone : faulty;
}

/* A hang takes too long to repeat, and a race shows more surely at a larger shape. */
void ks_exam_record_fault(struct ks_exam *exam, enum ks_check check,
                          const struct ks_attempt *faulty)
{
    const char *kind = faulty->fault.kind;
    const bool may_shrink = !exam->examinee->has_fixed_shape && !faulty->has_hung &&
                            strcmp(kind, KS_ERROR_KIND) != 0 && faulty->probe.tool != KS_TSAN;
    const double seconds = SHRINKING * exam->seconds;
    const struct ks_attempt *least =
        may_shrink ? ks_shrink(&exam->attempts, faulty, ks_now() + seconds) : faulty;
    struct ks_fault *fault = &exam->found->faults[check];

    *fault = least->fault;
    fault->threads =
        check == KS_ON_THREADS || faulty->probe.threads > 1 ? faulty->probe.threads : 0;
    exam->found->coverage[check].failed++;

    /* Under a tool, a condition is sought only if the results have suggested none. */
    if (may_shrink && (check == KS_ON_SHAPES || (strcmp(kind, KS_OUT_OF_BOUNDS) == 0 &&
                                                 exam->found->faults[KS_ON_SHAPES].kind == NULL))) {
        fault->condition = ks_suggest_condition(&exam->attempts, least, ks_now() + seconds);
    }
}

void ks_exam_record(struct ks_exam *exam, const struct ks_attempt *attempt)
{
    struct ks_coverage *coverage = ks_exam_coverage(exam);

    if (attempt->verdict == KS_FAULTY) {
        attempt = without_threads(exam, attempt);

        /* A result that changes with the threads says nothing about new memory. */
        if (attempt->probe.threads <= 1 || strcmp(attempt->fault.kind, KS_UNINITIALISED) != 0 ||
            exam->found->faults[KS_ON_THREADS].kind == NULL) {
            ks_exam_record_fault(exam, exam->check, attempt);
        }
    } else if (attempt->verdict == KS_LEFT_OUT) {
        coverage->left_out++;
        ks_exam_excuse(exam, attempt->fault.message.text);
    } else {
        coverage->passed += attempt->verdict == KS_PASSED;
        coverage->unreached += attempt->verdict == KS_OUT_OF_TIME;
    }
}

bool ks_exam_has_time(const struct ks_exam *exam, size_t number, size_t least)
{
    const bool has = (number == 0 && !exam->examinee->is_optional) ||
                     ks_now() < (number < least ? exam->deadline : exam->end);

    ks_exam_coverage(exam)->unreached += !has;
    return has;
}

const struct ks_attempt *ks_exam_plainly(struct ks_exam *exam, struct ks_shape shape)
{
    return ks_attempt(&exam->attempts, exam->plain, shape, 0);
}

const struct ks_attempt *ks_exam_as_in_a_sweep(struct ks_exam *exam, struct ks_shape shape)
{
    return ks_attempt(&exam->attempts, (struct ks_probe){0}, shape, 0);
}
