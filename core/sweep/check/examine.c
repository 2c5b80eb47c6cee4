#include "core/sweep/check/examine.h"

#include <math.h>
#include <sys/mman.h>

#include "core/sweep/check/shrink.h"
#include "core/sweep/check/source_lines.h"
#include "core/sweep/plan/case.h"
#include "core/util/clock.h"
#include "system/programs.h"
#include "workloads/recipe.h"

/* How many shapes each check with no tool takes before later checks, and at most. */
enum { LEAST_SHAPES = 6, VALUES_SHAPES = 2, THREADS_SHAPES = 10 };

/* A kernel may start its threads only for so many elements. */
enum { THREADED_ELEMENTS = 20011, CROWD = 192 };

/* Shares of the time: to shrink a fault, and again for its condition; and for each look for rare
 * races. */
static const double SHRINKING = 0.25;
static const double RARE_RACES = 0.1;

static const unsigned thread_counts[] = {3, 8, 2, 1};

struct exam {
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

static struct ks_coverage *coverage_of(const struct exam *exam)
{
    return &exam->found->coverage[exam->check];
}

static bool is_over(const struct exam *exam)
{
    return exam->found->faults[exam->check].kind != NULL;
}

static void excuse(const struct exam *exam, const char *reason)
{
    struct ks_coverage *coverage = coverage_of(exam);

    if (coverage->reason.text[0] == '\0') {
        ks_say(&coverage->reason, KS_OK, "%s", reason);
    }
}

/* The same fault with one thread, if it needs no more. */
static const struct ks_attempt *without_threads(struct exam *exam, const struct ks_attempt *faulty)
{
    const struct ks_attempt *alone =
        faulty->probe.tool == KS_ASAN
            ? ks_attempt(&exam->attempts, (struct ks_probe){KS_ASAN, .threads = 1}, faulty->shape,
                         exam->seconds)
            : faulty;

    return alone->verdict == KS_FAULTY ? alone : faulty;
}

/* A hang takes too long to repeat, and a race shows more surely at a larger shape. */
static void record_fault(struct exam *exam, enum ks_check check, const struct ks_attempt *faulty)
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

static void record(struct exam *exam, const struct ks_attempt *attempt)
{
    struct ks_coverage *coverage = coverage_of(exam);

    if (attempt->verdict == KS_FAULTY) {
        attempt = without_threads(exam, attempt);

        /* A result that changes with the threads says nothing about new memory. */
        if (attempt->probe.threads <= 1 || strcmp(attempt->fault.kind, KS_UNINITIALISED) != 0 ||
            exam->found->faults[KS_ON_THREADS].kind == NULL) {
            record_fault(exam, exam->check, attempt);
        }
    } else if (attempt->verdict == KS_LEFT_OUT) {
        coverage->left_out++;
        excuse(exam, attempt->fault.message.text);
    } else {
        coverage->passed += attempt->verdict == KS_PASSED;
        coverage->unreached += attempt->verdict == KS_OUT_OF_TIME;
    }
}

/* Says whether there is time for the check's case with that number, and counts it if not. The first
 * `least` may take the time of later checks. */
static bool has_time(const struct exam *exam, size_t number, size_t least)
{
    const bool has = (number == 0 && !exam->examinee->is_optional) ||
                     ks_now() < (number < least ? exam->deadline : exam->end);

    coverage_of(exam)->unreached += !has;
    return has;
}

static const struct ks_attempt *plainly(struct exam *exam, struct ks_shape shape)
{
    return ks_attempt(&exam->attempts, exam->plain, shape, 0);
}

/* ---- With no tool -------------------------------------------------------------------------- */

/* The file's own shape runs as in a sweep, on all threads. */
static const struct ks_attempt *as_in_a_sweep(struct exam *exam, struct ks_shape shape)
{
    return ks_attempt(&exam->attempts, (struct ks_probe){0}, shape, 0);
}

/* A large shape that is not round leaves a remainder in every loop. */
static struct ks_shape beside_own(const struct ks_shapes *shapes)
{
    struct ks_shape shape = shapes->problem.shape;

    for (size_t axis = 0; axis < shape.rank; axis++) {
        shape.extent[axis] += axis % 2 == 0 || shape.extent[axis] == 1 ? 1 : -1;
    }
    return ks_nearest_shape(shapes, shape);
}

/* `own` is the attempt at the file's own shape, or NULL. If only a pattern fails there, the values
 * are to blame and not the shape. */
static void check_shapes(struct exam *exam, const struct ks_attempt *own)
{
    const struct ks_shapes *shapes = &exam->attempts.shapes;
    const struct ks_shape beside = beside_own(shapes);

    for (size_t index = 0; index < shapes->count && !is_over(exam); index++) {
        const struct ks_attempt *attempt =
            has_time(exam, index, LEAST_SHAPES) ? plainly(exam, shapes->items[index]) : NULL;

        if (attempt != NULL && attempt->verdict == KS_FAULTY &&
            attempt->pattern > KS_OTHER_RANDOM && own != NULL && own->verdict == KS_FAULTY) {
            record_fault(exam, KS_ON_VALUES, attempt);
            coverage_of(exam)->passed = 0;
            excuse(exam, "the kernel is wrong at its own shape");
            return;
        }
        if (attempt != NULL) {
            record(exam, attempt);
        }
    }
    if (own != NULL && own->verdict == KS_PASSED && !is_over(exam) &&
        !exam->examinee->has_fixed_shape && !ks_is_same_shape(&beside, &own->shape) &&
        ks_shape_is_taken(shapes, beside)) {
        if (ks_now() + exam->attempts.slowest < exam->end) {
            record(exam, plainly(exam, beside));
        } else {
            coverage_of(exam)->unreached++;
        }
    }
}

/* The next of the shapes that passes with no tool. After a fault few may, so it looks only so far. */
static const struct ks_shape *next_passing(struct exam *exam, size_t *index)
{
    const struct ks_shapes *shapes = &exam->attempts.shapes;

    for (size_t tries = 0; *index < shapes->count && tries < LEAST_SHAPES; tries++) {
        const struct ks_shape *shape = &shapes->items[(*index)++];

        if (plainly(exam, *shape)->verdict == KS_PASSED) {
            return shape;
        }
    }
    excuse(exam, "no small shape has passed");
    return NULL;
}

static bool is_own_reference(const struct ks_problem *problem)
{
    bool is = !problem->workload->sources->has_reference;

    for (size_t index = 0; index < problem->workload->parameter_count; index++) {
        const char *text = problem->parameters[index].text;

        is &= text == NULL || strcmp(text, problem->workload->parameters[index].default_value) == 0;
    }
    return is;
}

static void check_values(struct exam *exam)
{
    const struct ks_probe probe = {.threads = exam->plain.threads, .is_extreme = true};
    const struct ks_shape *shape = NULL;

    if (is_own_reference(&exam->attempts.shapes.problem)) {
        excuse(exam, "that needs a [reference]");
        return;
    }
    for (size_t number = 0, index = 0;
         number < VALUES_SHAPES && !is_over(exam) && has_time(exam, number, 1) &&
         (shape = next_passing(exam, &index)) != NULL;
         number++) {
        record(exam, ks_attempt(&exam->attempts, probe, *shape, 0));
    }
}

static void check_threads(struct exam *exam)
{
    const struct ks_shape *shape = NULL;

    if (exam->plain.threads == 0) {
        excuse(exam, exam->users_threads > 0 ? "--set has fixed their number"
                                             : "the backend has no option 'threads'");
        return;
    }
    for (size_t number = 0, index = 0;
         number < THREADS_SHAPES && !is_over(exam) && has_time(exam, number, 2) &&
         (shape = next_passing(exam, &index)) != NULL;
         number++) {
        for (const unsigned *count = thread_counts; *count > 1 && !is_over(exam); count++) {
            record(exam,
                   ks_attempt(&exam->attempts, (struct ks_probe){.threads = *count}, *shape, 0));
        }
    }
}

/* ---- Under a tool -------------------------------------------------------------------------- */

/* The first case is always made, and may take all the time. A later one leaves some to others.
 * Returns false if larger shapes would be too slow too. */
static bool watch(struct exam *exam, struct ks_probe probe, struct ks_shape shape)
{
    struct ks_coverage *coverage = coverage_of(exam);
    const size_t number = coverage->passed + coverage->left_out + coverage->unreached;

    if (is_over(exam) || !has_time(exam, number, 1)) {
        return true;
    }

    const double seconds = number > 0                    ? exam->end - ks_now()
                           : exam->examinee->is_optional ? exam->deadline - ks_now()
                                                         : exam->seconds;
    const struct ks_attempt *attempt = ks_attempt(&exam->attempts, probe, shape, seconds);

    record(exam, attempt);
    ks_note(&coverage->caution, "%s", attempt->caution.text);
    return attempt->verdict != KS_OUT_OF_TIME;
}

/* The numbers of threads take turns, unless there is only one shape. One thread has no race. */
static void watch_shape(struct exam *exam, enum ks_tool tool, struct ks_shape shape, size_t number)
{
    const size_t kinds = KS_COUNT(thread_counts) - (tool == KS_TSAN);
    const bool takes_all =
        exam->attempts.shapes.count == 1 && exam->users_threads == 0 && !ks_wraps_worker(tool);

    for (size_t turn = 0; turn < (takes_all ? kinds : 1); turn++) {
        const unsigned threads = exam->users_threads > (tool == KS_TSAN)
                                     ? exam->users_threads
                                     : thread_counts[(number + turn) % kinds];

        watch(exam, (struct ks_probe){tool, .threads = ks_wraps_worker(tool) ? 0 : threads}, shape);
    }
}

/* Two iterations that lie close together get different threads only in a very large team. But code
 * that asks OpenMP about its threads may have room for only so many. */
static void look_for_rare_races(struct exam *exam)
{
    const struct ks_shapes *shapes = &exam->attempts.shapes;
    const uint64_t rank = shapes->problem.shape.rank;
    const struct {
        struct ks_shape shape;
        unsigned threads;
        bool applies;
    } cases[] = {
        {ks_nearest_shape(shapes, ks_shape_of(rank, THREADED_ELEMENTS)), *thread_counts,
         !exam->examinee->has_fixed_shape},
        {*shapes->items, CROWD,
         !plainly(exam, *shapes->items)->has_hung &&
             !ks_sources_mention(shapes->arena, shapes->problem.workload->sources, "omp_get_")},
    };

    for (size_t index = 0; index < KS_COUNT(cases) && coverage_of(exam)->passed > 0; index++) {
        const struct ks_attempt *attempt =
            cases[index].applies && !is_over(exam) && ks_shape_is_quick(shapes, cases[index].shape)
                ? ks_attempt(&exam->attempts,
                             (struct ks_probe){KS_TSAN, .threads = cases[index].threads},
                             cases[index].shape, RARE_RACES * exam->seconds)
                : NULL;

        if (attempt != NULL && attempt->verdict <= KS_FAULTY) {
            record(exam, attempt);
        }
    }
}

static bool can_use(const struct exam *exam, const struct ks_tool_info *tool)
{
    struct ks_message reason = {""};

    if (exam->attempts.supervisor->in_process) {
        ks_say(&reason, KS_OK, "%s needs a worker, so leave out --in-process", tool->title);
    } else if (tool->program != NULL && system_program_stamp(tool->program) == 0) {
        ks_say(&reason, KS_OK, "%s is not in PATH; install %s", tool->program, tool->packages);
    } else if (exam->check > KS_UNDER_TOOL + KS_OCLGRIND_RACES &&
               ks_wraps_worker(exam->check - KS_UNDER_TOOL)) {
        for (enum ks_check earlier = KS_UNDER_TOOL; earlier < exam->check; earlier++) {
            const char *kind = exam->found->faults[earlier].kind;

            if (kind != NULL && (tool->address_step > 0 || strcmp(kind, KS_OUT_OF_BOUNDS) == 0)) {
                ks_say(&reason, KS_OK, "the fault above would mislead it");
            }
        }
    }
    excuse(exam, reason.text);
    return reason.text[0] == '\0';
}

/* A simulator starts with the second shape, which is small, so that it surely finishes one. */
static void check_under(struct exam *exam, enum ks_tool tool)
{
    const struct ks_shapes *shapes = &exam->attempts.shapes;
    const struct ks_shape own = shapes->problem.shape;
    const bool swaps = ks_tools[tool].abridging_flag != NULL && shapes->count > 1;

    for (size_t index = 0, number = 0;
         index < shapes->count && number < ks_tools[tool].shapes && !is_over(exam); index++) {
        const struct ks_shape shape = shapes->items[swaps && index < 2 ? 1 - index : index];
        const struct ks_attempt *plain =
            ks_now() < exam->end || number == 0 ? plainly(exam, shape) : NULL;

        if (plain == NULL || plain->is_trivial ||
            (plain->verdict != KS_LEFT_OUT && !plain->has_hung)) {
            watch_shape(exam, tool, shape, number++);
        }
    }
    if (exam->examinee->is_optional || ks_wraps_worker(tool)) {
        return;
    }
    if (!exam->examinee->has_fixed_shape && ks_shape_is_quick(shapes, own) &&
        !as_in_a_sweep(exam, own)->has_hung) {
        watch_shape(exam, tool, own, 1);
    }
    if (tool == KS_TSAN) {
        look_for_rare_races(exam);
    }
}

/* ---- All checks ---------------------------------------------------------------------------- */

/* The shapes get two shares of the time that is left, and each other check one. The values take so
 * little that they may borrow theirs. */
static void begin(struct exam *exam, enum ks_check check)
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
static void record_own(struct exam *exam, const struct ks_attempt *own)
{
    const struct ks_fault *faults = exam->found->faults;

    exam->check =
        own->verdict == KS_FAULTY && own->pattern > KS_OTHER_RANDOM ? KS_ON_VALUES : KS_ON_SHAPES;
    if (own->verdict != KS_FAULTY ||
        (faults[KS_ON_SHAPES].kind == NULL && faults[KS_ON_VALUES].kind == NULL &&
         faults[KS_ON_THREADS].kind == NULL)) {
        record(exam, own);
    }
    exam->found->coverage[KS_ON_VALUES].caution = own->caution;
}

static void make_checks(struct exam *exam)
{
    const struct ks_shapes *shapes = &exam->attempts.shapes;
    const struct ks_sources *sources = shapes->problem.workload->sources;
    const struct ks_attempt *own =
        exam->examinee->is_optional ? NULL : as_in_a_sweep(exam, shapes->problem.shape);
    const bool cannot_run =
        own != NULL && own->verdict == KS_FAULTY && strcmp(own->fault.kind, KS_ERROR_KIND) == 0;

    for (enum ks_check check = 0; check < KS_CHECK_COUNT; check++) {
        if (!ks_check_applies(check, shapes->problem.language)) {
            continue;
        }
        begin(exam, check);
        if (cannot_run) {
            excuse(exam, "the error comes first");
        } else if (check == KS_ON_SHAPES) {
            check_shapes(exam, own);
        } else if (check == KS_ON_VALUES) {
            check_values(exam);
        } else if (check == KS_ON_THREADS) {
            check_threads(exam);
        } else if (can_use(exam, &ks_tools[check - KS_UNDER_TOOL])) {
            check_under(exam, check - KS_UNDER_TOOL);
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
    struct exam exam = {examinee,
                        examination,
                        {supervisor, .subject = examinee->subject},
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
