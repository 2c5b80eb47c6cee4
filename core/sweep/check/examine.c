#include "core/sweep/check/examine.h"

#include <sys/mman.h>

#include "core/sweep/check/exam.h"
#include "core/sweep/plan/case.h"
#include "core/util/clock.h"

/* The shapes get two shares of the time that is left, and each other check one. The values take so
 * little that they may borrow theirs. */
static void begin(struct ks_exam *exam, enum ks_check check)
{
    const enum ks_language language = exam->examinee->subject.variant->language;
    const double own = check == KS_ON_SHAPES ? 2 : 1;
    double shares = own;

    for (enum ks_check later = check + 1; later < KS_CHECK_COUNT; later++) {
        shares += ks_check_applies(later, language) && later != KS_ON_VALUES;
    }
    exam->check = check;
    exam->end = ks_now() + (exam->deadline - ks_now()) * own / shares;
}

/* A fault at the file's own shape is told only if no smaller one has explained it. */
static void record_own(struct ks_exam *exam, const struct ks_attempt *own)
{
    const struct ks_fault *faults = exam->found->faults;

    exam->check =
        own->verdict == KS_FAULTY && own->pattern > KS_OTHER_RANDOM ? KS_ON_VALUES : KS_ON_SHAPES;
    if (own->verdict != KS_FAULTY ||
        (faults[KS_ON_SHAPES].kind == NULL && faults[KS_ON_VALUES].kind == NULL &&
         faults[KS_ON_THREADS].kind == NULL)) {
        ks_exam_record(exam, own);
    }
    exam->found->coverage[KS_ON_VALUES].caution = own->caution;
}

static void make_checks(struct ks_exam *exam)
{
    const struct ks_shapes *shapes = &exam->attempts.shapes;
    const struct ks_sources *sources = shapes->problem.workload->sources;
    const struct ks_attempt *own =
        exam->examinee->is_optional ? NULL : ks_exam_as_in_a_sweep(exam, shapes->problem.shape);
    const bool cannot_run =
        own != NULL && own->verdict == KS_FAULTY && strcmp(own->fault.kind, KS_ERROR_KIND) == 0;

    for (enum ks_check check = 0; check < KS_CHECK_COUNT; check++) {
        if (!ks_check_applies(check, shapes->problem.language)) {
            continue;
        }
        begin(exam, check);
        if (cannot_run) {
            ks_exam_excuse(exam, "the error comes first");
        } else if (check == KS_ON_SHAPES) {
            ks_check_shapes(exam, own);
        } else if (check == KS_ON_VALUES) {
            ks_check_values(exam);
        } else if (check == KS_ON_THREADS) {
            ks_check_threads(exam);
        } else {
            ks_check_under_tool(exam, check - KS_UNDER_TOOL);
        }
    }
    if (own != NULL) {
        record_own(exam, own);
    }
    if (ks_is_same_shape(shapes->items, &shapes->problem.shape)) {
        ks_note(&exam->found->coverage[KS_ON_SHAPES].caution, "%s",
                exam->examinee->has_fixed_shape ? "only as --set says"
                                                : "the file takes no small shape but its own");
    }
    for (enum ks_check check = 0; check <= KS_ON_VALUES && !sources->has_reference; check++) {
        ks_note(&exam->found->coverage[check].caution,
                "with no [reference], the results are only compared with the default's");
    }
}

void ks_examine(struct ks_supervisor *supervisor, const struct ks_examinee *examinee,
                double seconds, struct ks_examination *examination)
{
    const struct ks_variant_option *threads = ks_threads_option(examinee->subject.variant);
    struct ks_exam exam = {
        examinee,
        examination,
        {supervisor, examinee->subject, .is_shape_given = examinee->has_fixed_shape},
        .seconds = seconds,
        .deadline = ks_now() + seconds};
    struct ks_shapes *shapes = &exam.attempts.shapes;

    exam.plain.threads = threads != NULL && threads->is_default;
    exam.users_threads =
        threads != NULL && !threads->is_default ? (unsigned)strtoul(threads->value, NULL, 10) : 0;
    ks_shapes_start(shapes, supervisor->arena, ks_case_problem(&examinee->subject));
    if (!examinee->has_fixed_shape) {
        ks_shapes_choose(shapes);
    }
    if (shapes->count == 0) {
        *KS_APPEND(supervisor->arena, shapes->items, shapes->count) = shapes->problem.shape;
    }

    supervisor->setup.transcript =
        supervisor->in_process ? NULL : fdopen(memfd_create("transcript", MFD_CLOEXEC), "w+");
    make_checks(&exam);
    ks_supervisor_dismiss(supervisor);
    if (supervisor->setup.transcript != NULL) {
        fclose(supervisor->setup.transcript);
    }
    examination->status = exam.attempts.status;
    examination->error = exam.attempts.error;
}
