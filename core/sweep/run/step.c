#include "core/sweep/run/step.h"

#include <inttypes.h>
#include <math.h>

#include "core/sweep/plan/case.h"
#include "core/sweep/run/candidates.h"
#include "core/sweep/run/command_line.h"
#include "core/util/clock.h"

void ks_step_order(const struct ks_steps *steps, const struct ks_case *subject, size_t rows_before,
                   struct ks_order *order)
{
    const struct ks_execution *execution = steps->execution;

    ks_case_order(subject, order);
    if (execution->dump_folder != NULL) {
        snprintf(order->dump_folder, sizeof order->dump_folder, "%s/%" PRIu64,
                 execution->dump_folder, execution->rows->tally.total + rows_before + 1);
    }
}

static void tell_of_trouble(const struct ks_steps *steps, const struct ks_case *subject,
                            const struct ks_result *result)
{
    const struct ks_study *study = subject->point->study;
    const bool has_failed =
        result->outcome > KS_OUTCOME_SKIPPED && (steps->silenced >> result->outcome & 1) == 0;

    if (has_failed || result->is_suspect) {
        fprintf(stderr, "%s: [%s] %s: %s\n", ks_outcome_names[result->outcome], study->experiment,
                ks_case_text(subject).text, result->message.text);
    }
    if (has_failed && result->outcome != KS_OUTCOME_ERROR && study->workload->sources != NULL) {
        ks_print_how_to_repeat(steps->execution->supervisor, subject);
    }
}

enum ks_status ks_step_record(struct ks_steps *steps, const struct ks_row_facts *facts,
                              const struct ks_timed_samples *samples, double search_start,
                              struct ks_message *error)
{
    const struct ks_execution *execution = steps->execution;
    struct ks_result *result = facts->result;

    if (result->is_output_failure) {
        return ks_fail(error, "%s", result->message.text);
    }
    if (result->outcome == KS_OUTCOME_OK && !result->is_unlike_copy) {
        KS_TRY(ks_hold_against_baselines(&steps->baselines, facts->subject, result, error));
    }
    result->figures[KS_COLUMN_SEARCH_S] = ks_now() - search_start;

    /* The CSV may be going to the same terminal. */
    ks_progress_clear(&steps->progress);
    KS_TRY(ks_rows_write(execution->rows, facts, error));
    tell_of_trouble(steps, facts->subject, result);
    return execution->samples != NULL && result->outcome == KS_OUTCOME_OK
               ? ks_sample_file_write(execution->samples, execution->rows, facts, samples, error)
               : KS_OK;
}

static enum ks_status run_order(struct ks_steps *steps, const struct ks_case *subject,
                                struct ks_order *order, struct ks_reply *reply,
                                struct ks_message *error)
{
    struct ks_supervisor *supervisor = steps->execution->supervisor;
    const struct ks_point *point = subject->point;
    struct ks_result *result = &reply->result;
    char key[256];

    snprintf(key, sizeof key, "%p %p %d", (void *)subject->variant, (const void *)point->extent,
             (int)point->problem.dtype);

    const struct ks_result *known = ks_map_get(&steps->hopeless, key);

    if (known != NULL) {
        *result = *known;
        return KS_OK;
    }
    KS_TRY(ks_supervisor_run(supervisor, subject->variant->target, order,
                             point->study->measuring.timeout, reply, error));
    if (result->is_problems_fault) {
        *ks_map_slot(supervisor->arena, &steps->hopeless, key) =
            memcpy(KS_NEW(supervisor->arena, struct ks_result, 1), result, sizeof *result);
    }
    return KS_OK;
}

enum ks_status ks_step_run(struct ks_steps *steps, size_t case_index, uint64_t round,
                           struct ks_message *error)
{
    const struct ks_rows *rows = steps->execution->rows;
    const struct ks_case *subject = &rows->plan->cases[case_index];
    struct ks_reply reply;
    const struct ks_row_facts facts = {subject, round, time(NULL), &reply.result};
    struct ks_order order;

    if (ks_rows_find(rows, case_index, round) != NULL) {
        return KS_OK;
    }
    ks_progress_step(&steps->progress, subject->point->study->measuring.budget.is_set
                                           ? ks_candidate_text(subject).text
                                           : ks_case_text(subject).text);
    ks_step_order(steps, subject, 0, &order);
    KS_TRY(run_order(steps, subject, &order, &reply, error));
    return ks_step_record(steps, &facts, &reply.samples, NAN, error);
}
