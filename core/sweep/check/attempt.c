#include "core/sweep/check/attempt.h"

#include <float.h>
#include <math.h>

#include "core/measure/verify/evidence.h"
#include "core/sweep/check/source_lines.h"
#include "core/sweep/check/tool_report.h"
#include "core/sweep/plan/case.h"
#include "core/util/clock.h"
#include "core/util/memory_file.h"
#include "workloads/recipe.h"

/* A small job has hung if it takes this long, and this many times as long as any other. */
static const double HANGING_SECONDS = 6;
static const double SLOWDOWN = 10;

/* After so many hangs, every other job with no tool is taken to hang too. */
enum { MOST_HANGS = 2 };

/* A job that is larger than the file's own may just have much more to do. */
static const double LARGER_SECONDS = 1;
enum { FEW_ELEMENTS = 256 };

/* Oclgrind takes about a second for so many simple work-items. */
enum { MOST_SIMULATED_ITEMS = 20000 };

struct run {
    struct ks_order order;
    struct ks_result result;
    const char *transcript;
};

const struct ks_variant_option *ks_threads_option(const struct ks_variant *variant)
{
    for (size_t index = 0; index < variant->option_count; index++) {
        if (strcmp(variant->options[index].name, "threads") == 0) {
            return &variant->options[index];
        }
    }
    return NULL;
}

/* ---- Running ------------------------------------------------------------------------------- */

static void make_order(const struct ks_attempts *attempts, struct ks_probe probe,
                       struct ks_shape shape, struct ks_order *order)
{
    const struct ks_variant *variant = attempts->subject.variant;
    const struct ks_variant_option *threads = ks_threads_option(variant);
    struct ks_job *job = &order->job;

    ks_case_order(&attempts->subject, order);
    order->tasks =
        KS_PREPARE | KS_VERIFY | KS_RELEASE | (ks_wraps_worker(probe.tool) ? 0 : KS_CONFIRM);
    job->shape = shape;
    job->inputs = 1;
    job->is_cold = false;
    job->is_extreme = probe.is_extreme;
    job->is_quick &= ks_is_same_shape(&shape, &attempts->shapes.problem.shape) && !probe.is_extreme;
    job->will_recur = ks_shape_is_quick(&attempts->shapes, shape);
    job->tool = probe.tool;
    job->tool_threads = probe.threads > 0 ? probe.threads : 1;

    ks_shape_is_taken(&attempts->shapes, shape);
    job->is_abridged = ks_tools[probe.tool].abridging_flag != NULL &&
                       ks_count_work_items(attempts->shapes.recipe) > MOST_SIMULATED_ITEMS;

    /* Under a tool, the option is for a reference on the device. */
    if (threads != NULL && probe.threads > 0) {
        snprintf(job->options[threads - variant->options].value, KS_VALUE_BYTES, "%u",
                 probe.tool == KS_NO_TOOL ? probe.threads : 1);
    }
}

/* Each such job gets a new worker, so that the tool remembers no earlier buffers and has said all
 * that it will. Oclgrind has only one device. */
static enum ks_status run_wrapped(struct ks_attempts *attempts, struct ks_order *order,
                                  double timeout, struct ks_reply *reply)
{
    const struct ks_tool_info *tool = &ks_tools[order->job.tool];
    struct ks_supervisor *supervisor = attempts->supervisor;
    struct ks_target target = *attempts->subject.variant->target;
    const char *words[KS_COUNT(tool->wrapper) + 1] = {0};
    struct ks_worker worker = {0};
    size_t count = 0;

    for (; tool->wrapper[count] != NULL; count++) {
        words[count] = tool->wrapper[count];
    }
    words[count] = order->job.is_abridged ? tool->abridging_flag : NULL;
    target.index = tool->address_step > 0 ? 0 : target.index;
    supervisor->setup.wrapper = words;

    enum ks_status status = ks_supervisor_open(supervisor, &target, &worker,
                                               attempts->subject.point->study->measuring.timeout,
                                               &reply->result, &attempts->error);

    supervisor->setup.wrapper = NULL;
    if (status == KS_OK && worker.is_running) {
        status = ks_supervisor_order(supervisor, &worker, order, timeout, reply, &attempts->error);
    }
    ks_worker_stop(&worker);
    return status;
}

static const char *take_transcript(struct ks_supervisor *supervisor)
{
    FILE *file = supervisor->setup.transcript;
    const long bytes = file != NULL ? ftell(file) : 0;
    char *text = KS_NEW(supervisor->arena, char, bytes + 1);

    if (bytes > 0) {
        rewind(file);
        text[fread(text, 1, (size_t)bytes, file)] = '\0';
        rewind(file);
    }
    return text;
}

static void carry_out(struct ks_attempts *attempts, double timeout, struct run *run)
{
    struct ks_supervisor *supervisor = attempts->supervisor;
    struct ks_reply reply = {.result.outcome = KS_OUTCOME_TIMEOUT};

    run->order.effort.max_seconds = timeout / 2;
    if (attempts->status == KS_OK) {
        attempts->status = ks_wraps_worker(run->order.job.tool)
                               ? run_wrapped(attempts, &run->order, timeout, &reply)
                               : ks_supervisor_run(supervisor, attempts->subject.variant->target,
                                                   &run->order, timeout, &reply, &attempts->error);
    }
    if (reply.result.is_output_failure) {
        attempts->status = ks_fail(&attempts->error, "%s", reply.result.message.text);
    }
    run->result = reply.result;
    run->transcript = take_transcript(supervisor);
}

static enum ks_reading read_report(struct ks_attempts *attempts, const struct run *run,
                                   struct ks_fault *fault)
{
    return ks_read_tool_report(attempts->supervisor->arena, run->order.job.tool, run->transcript,
                               attempts->shapes.problem.workload->sources, attempts->shapes.recipe,
                               fault);
}

/* ---- With no tool -------------------------------------------------------------------------- */

static bool is_larger(const struct ks_attempts *attempts, const struct ks_shape *shape)
{
    bool is_beyond = false;

    for (size_t axis = 0; axis < shape->rank; axis++) {
        is_beyond |= shape->extent[axis] > attempts->shapes.problem.shape.extent[axis] + 1;
    }
    return is_beyond && ks_shape_elements(shape) > FEW_ELEMENTS;
}

static double timeout_of(const struct ks_attempts *attempts, const struct ks_shape *shape)
{
    const double most = attempts->subject.point->study->measuring.timeout;

    if (attempts->slowest == 0 || !ks_shape_is_quick(&attempts->shapes, *shape)) {
        return most;
    }
    return fmin(most, is_larger(attempts, shape) ? LARGER_SECONDS + 2 * attempts->slowest
                                                 : HANGING_SECONDS + SLOWDOWN * attempts->slowest);
}

static void blame(struct ks_attempt *attempt, const char *kind, const struct run *run)
{
    attempt->verdict = KS_FAULTY;
    attempt->pattern = run->result.pattern;
    attempt->fault.kind = kind;
    snprintf(attempt->fault.buffer, sizeof attempt->fault.buffer, "%s", run->result.buffer);
    snprintf(attempt->fault.report, sizeof attempt->fault.report, "%s", run->transcript);
}

/* An error is loud, so it hides nothing. It is a fault only at the file's own shape. With no
 * reference, what fails in its place is the kernel itself. */
static void judge_plain(const struct ks_attempts *attempts, const struct run *run,
                        struct ks_attempt *attempt)
{
    static const char *const kinds[KS_OUTCOME_COUNT] = {[KS_OUTCOME_WRONG] = "wrong result",
                                                        [KS_OUTCOME_CRASHED] = "crash",
                                                        [KS_OUTCOME_TIMEOUT] = "hang",
                                                        [KS_OUTCOME_ERROR] = KS_ERROR_KIND};
    const struct ks_result *result = &run->result;
    const bool is_own_shape = ks_is_same_shape(&attempt->shape, &attempts->shapes.problem.shape);
    const bool is_error =
        result->outcome == KS_OUTCOME_ERROR ||
        (result->is_problems_fault &&
         strstr(result->message.text, ks_phase_note(KS_PHASE_DEFAULT_CONFIGURATION)) == NULL);

    attempt->is_trivial = strstr(result->message.text, KS_CANNOT_FAIL) != NULL;
    if (attempt->is_trivial && attempts->is_shape_given) {
        return;
    }
    if (result->outcome == KS_OUTCOME_OK) {
        attempt->verdict = KS_PASSED;
        attempt->caution = (result->warnings & KS_WEAK) != 0 ? result->advice : attempt->caution;
    } else if (result->outcome == KS_OUTCOME_TIMEOUT && is_larger(attempts, &attempt->shape)) {
        attempt->verdict = KS_OUT_OF_TIME;
    } else if (result->outcome != KS_OUTCOME_SKIPPED && (is_own_shape || !is_error)) {
        blame(attempt, kinds[is_error ? KS_OUTCOME_ERROR : result->outcome], run);
    }
    attempt->has_hung = result->outcome == KS_OUTCOME_TIMEOUT;
}

/* ---- Under a tool -------------------------------------------------------------------------- */

/* A sanitized build rounds in its own way. So a wrong result counts only if it comes with large
 * numbers in new memory, twice, and not with zeros there. */
static bool needs_zeros(struct ks_attempts *attempts, const struct run *run, double timeout)
{
    struct run again = {.order = run->order};

    again.order.job.tool = KS_ASAN_ZEROED;
    carry_out(attempts, timeout, &again);
    if (again.result.outcome != KS_OUTCOME_OK) {
        return false;
    }
    again.order.job.tool = KS_ASAN;
    carry_out(attempts, timeout, &again);
    return again.result.outcome == KS_OUTCOME_WRONG;
}

static void judge_under_tool(struct ks_attempts *attempts, const struct run *run, double timeout,
                             struct ks_attempt *attempt)
{
    const struct ks_tool_info *tool = &ks_tools[attempt->probe.tool];
    const struct ks_result *result = &run->result;
    struct ks_fault *fault = &attempt->fault;
    const enum ks_reading reading = read_report(attempts, run, fault);
    const bool has_run = result->outcome == KS_OUTCOME_OK ||
                         (result->outcome == KS_OUTCOME_WRONG && !result->is_problems_fault);

    if (reading == KS_SAYS_FAULT) {
        attempt->verdict = KS_FAULTY;
    } else if (reading == KS_SAYS_NOTHING && result->outcome == KS_OUTCOME_TIMEOUT) {
        attempt->verdict = KS_OUT_OF_TIME;
    } else if (reading == KS_SAYS_IT_CANNOT_TELL || !has_run) {
        const struct ks_message cause = fault->message;

        ks_say(&fault->message, KS_OK, "%s could not run it: %s", tool->title, cause.text);
    } else if (tool->all_clear != NULL && strstr(run->transcript, tool->all_clear) == NULL) {
        ks_say(&fault->message, KS_OK, "%s did not say that it found nothing", tool->title);
    } else if (attempt->probe.tool == KS_ASAN && result->outcome == KS_OUTCOME_WRONG &&
               needs_zeros(attempts, run, timeout)) {
        blame(attempt, KS_UNINITIALISED, run);
        fault->report[0] = '\0';
        ks_say(&fault->message, KS_OK,
               "the result is right only if new memory on the heap or the stack holds zeros: %s",
               result->message.text);
    } else {
        attempt->verdict = KS_PASSED;
        ks_note(&attempt->caution, "%s",
                run->order.job.is_abridged ? "of a large grid, only the first and the last group"
                                           : "");
        ks_note(&attempt->caution, "%s",
                (result->warnings & KS_QUICK_CHECK) != 0 ? "some only on random inputs" : "");
    }
}

/* ---- The reference's own faults ------------------------------------------------------------ */

static bool is_reference_faulty(struct ks_attempts *attempts, struct ks_shape shape)
{
    struct ks_fault *fault = KS_NEW(attempts->supervisor->arena, struct ks_fault, 1);
    struct run run;

    make_order(attempts, (struct ks_probe){.tool = KS_ASAN}, shape, &run.order);
    run.order.job.runs_reference = true;
    run.order.tasks &= ~KS_CONFIRM;
    carry_out(attempts, HANGING_SECONDS + SLOWDOWN * attempts->slowest, &run);
    return read_report(attempts, &run, fault) == KS_SAYS_FAULT;
}

/* A reference that reads out of bounds shows nothing but wrong expectations. One that has a fault
 * at every shape excuses none. */
static bool is_beyond_reference(struct ks_attempts *attempts, struct ks_shape shape)
{
    const struct ks_shapes *shapes = &attempts->shapes;
    const struct ks_shape own = shapes->problem.shape;

    return shapes->problem.workload->sources->has_reference && !ks_is_same_shape(&shape, &own) &&
           is_reference_faulty(attempts, shape) &&
           !is_reference_faulty(attempts,
                                ks_shape_is_quick(shapes, own) ? own : ks_round_shape(shapes));
}

/* ---- An attempt ---------------------------------------------------------------------------- */

static void make(struct ks_attempts *attempts, double seconds, struct ks_attempt *attempt)
{
    const bool is_plain = attempt->probe.tool == KS_NO_TOOL;
    const double timeout = is_plain ? timeout_of(attempts, &attempt->shape) : seconds;
    const double start = ks_now();
    struct ks_fault *fault = &attempt->fault;
    struct run run;

    make_order(attempts, attempt->probe, attempt->shape, &run.order);
    carry_out(attempts, timeout, &run);
    attempt->verdict = KS_LEFT_OUT;
    fault->message = run.result.message;
    fault->shape = attempt->shape;
    if (is_plain) {
        judge_plain(attempts, &run, attempt);
        attempts->slowest = fmax(attempts->slowest, attempt->has_hung ? DBL_MIN : ks_now() - start);
    } else {
        judge_under_tool(attempts, &run, timeout, attempt);
    }

    if (attempt->verdict == KS_FAULTY && fault->place.line == 0) {
        fault->place = ks_place_of_function(attempts->supervisor->arena,
                                            &attempts->shapes.recipe->program, fault->buffer);
    }
    if (attempt->verdict == KS_FAULTY && is_beyond_reference(attempts, attempt->shape)) {
        attempt->verdict = KS_LEFT_OUT;
        ks_say(&fault->message, KS_OK, "the reference does not take %s",
               ks_format_shape(&attempt->shape).text);
    }
    attempt->verdict = attempts->status == KS_OK ? attempt->verdict : KS_OUT_OF_TIME;
}

const struct ks_attempt *ks_attempt(struct ks_attempts *attempts, struct ks_probe probe,
                                    struct ks_shape shape, double seconds)
{
    struct ks_arena *arena = attempts->supervisor->arena;

    for (size_t index = 0; index < attempts->count; index++) {
        const struct ks_attempt *known = attempts->items[index];

        if (known->probe.tool == probe.tool && known->probe.threads == probe.threads &&
            known->probe.is_extreme == probe.is_extreme &&
            ks_is_same_shape(&known->shape, &shape)) {
            return known;
        }
    }

    struct ks_attempt *attempt = KS_NEW(arena, struct ks_attempt, 1);

    attempt->probe = probe;
    attempt->shape = shape;
    if (probe.tool == KS_NO_TOOL && attempts->hangs >= MOST_HANGS) {
        attempt->verdict = KS_OUT_OF_TIME;
        attempt->has_hung = true;
    } else {
        make(attempts, seconds, attempt);
        attempts->hangs += attempt->has_hung && attempt->verdict == KS_FAULTY;
    }
    return *KS_APPEND(arena, attempts->items, attempts->count) = attempt;
}
