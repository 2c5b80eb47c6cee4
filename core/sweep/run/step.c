#include "core/sweep/run/step.h"

#include <inttypes.h>
#include <math.h>

#include "core/sweep/plan/case.h"
#include "core/sweep/run/candidates.h"
#include "core/sweep/run/command_line.h"
#include "core/sweep/run/dissent.h"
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

static struct ks_label key_of_problem(const struct ks_case *subject)
{
    struct ks_label key;

    snprintf(key.text, sizeof key.text, "%p %p %d", (void *)subject->variant,
             (const void *)subject->point->extent, (int)subject->point->problem.dtype);
    return key;
}

static void tell_of_trouble(struct ks_steps *steps, const struct ks_case *subject,
                            const struct ks_result *result)
{
    const struct ks_study *study = subject->point->study;
    const bool has_failed =
        result->outcome > KS_OUTCOME_SKIPPED && (steps->silenced >> result->outcome & 1) == 0;
    const bool has_new_advice =
        result->outcome == KS_OUTCOME_OK && result->advice.text[0] != '\0' &&
        ks_map_add(steps->execution->supervisor->arena, &steps->advice, result->advice.text);

    if (has_failed || has_new_advice || result->is_suspect) {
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
    struct ks_arena *arena = execution->supervisor->arena;
    struct ks_result *result = facts->result;

    if (result->is_output_failure) {
        return ks_fail(error, "%s", result->message.text);
    }
    if (result->outcome == KS_OUTCOME_OK && result->advice.text[0] != '\0') {
        ks_note(&result->message, "warning: %s", result->advice.text);
    } else if (result->outcome == KS_OUTCOME_WRONG && result->dissent.place != 0) {
        ks_weigh_dissent(arena,
                         KS_MAP_ITEM(arena, &steps->dissenters, key_of_problem(facts->subject).text,
                                     struct ks_dissenters),
                         &facts->subject->point->problem, result);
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
    const struct ks_label key = key_of_problem(subject);
    const struct ks_result *known = ks_map_get(&steps->hopeless, key.text);

    if (known != NULL) {
        *result = *known;
        return KS_OK;
    }
    KS_TRY(ks_supervisor_run(supervisor, subject->variant->target, order,
                             point->study->measuring.timeout, reply, error));
    if (result->is_problems_fault) {
        *ks_map_slot(supervisor->arena, &steps->hopeless, key.text) =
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

enum ks_status ks_step_confirm(struct ks_steps *steps, size_t case_index, bool is_known_weak,
                               struct ks_message *error)
{
    const struct ks_rows *rows = steps->execution->rows;
    const struct ks_case *subject = &rows->plan->cases[case_index];
    struct ks_reply reply;
    const struct ks_result *result = &reply.result;
    const struct ks_row_facts facts = {subject, rows->by_case[case_index].count + 1, time(NULL),
                                       &reply.result};
    struct ks_order order;

    ks_progress_start(&steps->progress, 1, steps->execution->is_quiet);
    steps->progress.stage = "winner";
    ks_progress_step(&steps->progress, ks_candidate_text(subject).text);
    ks_step_order(steps, subject, 0, &order);
    order.is_winner = true;
    KS_TRY(run_order(steps, subject, &order, &reply, error));
    ks_progress_clear(&steps->progress);
    if (result->outcome == KS_OUTCOME_OK && !steps->execution->is_quiet) {
        fprintf(stderr, "[%s] the winner was right in %s: %s\n", subject->point->study->experiment,
                ks_count_of(rows->arena, result->further_runs, "further run"),
                ks_case_text(subject).text);
    }
    return result->outcome != KS_OUTCOME_OK || ((result->warnings & KS_WEAK) != 0 && !is_known_weak)
               ? ks_step_record(steps, &facts, &reply.samples, NAN, error)
               : KS_OK;
}
