#include "core/sweep/run/execute.h"

#include "core/sweep/run/finals.h"
#include "core/sweep/run/tuning.h"

/* A case with a budget is never due here, because its search chooses which cases to run. */
static bool is_due(const struct ks_rows *rows, size_t case_index, uint64_t round)
{
    const struct ks_measuring *measuring = &rows->plan->cases[case_index].point->study->measuring;

    return !measuring->budget.is_set && round <= measuring->rounds &&
           ks_rows_find(rows, case_index, round) == NULL;
}

/* The backends of a point take turns to go first, so that neither always meets a warmer machine. */
static enum ks_status run_round(struct ks_steps *steps, uint64_t round, struct ks_message *error)
{
    const struct ks_rows *rows = steps->execution->rows;
    const struct ks_plan *plan = rows->plan;

    for (size_t first = 0, end = 0; first < plan->case_count; first = end) {
        while (end < plan->case_count && plan->cases[end].point == plan->cases[first].point) {
            end++;
        }
        for (size_t step = 0; step < end - first; step++) {
            const size_t index = round % 2 == 1 ? first + step : end - 1 - step;

            KS_TRY(is_due(rows, index, round) ? ks_step_run(steps, index, round, error) : KS_OK);
        }
    }
    return KS_OK;
}

static enum ks_status run_rounds(struct ks_steps *steps, struct ks_message *error)
{
    const struct ks_execution *execution = steps->execution;
    const struct ks_rows *rows = execution->rows;
    const struct ks_plan *plan = rows->plan;
    uint64_t due = 0;

    for (size_t index = 0; index < plan->case_count; index++) {
        for (uint64_t round = 1; round <= plan->cases[index].point->study->measuring.rounds;
             round++) {
            due += is_due(rows, index, round);
        }
    }

    ks_progress_start(&steps->progress, due, execution->is_quiet);
    for (uint64_t round = 1; round <= plan->rounds; round++) {
        steps->baselines = (struct ks_baselines){.supervisor = execution->supervisor};
        steps->hopeless = (struct ks_map){0};
        KS_TRY(run_round(steps, round, error));
        ks_supervisor_stop_workers(execution->supervisor);
    }
    return KS_OK;
}

static enum ks_status find_winners(struct ks_steps *steps, struct ks_message *error)
{
    const struct ks_rows *rows = steps->execution->rows;
    size_t count = 0;
    struct ks_candidates **all = ks_candidates_of(rows->arena, rows->plan, &count);

    for (size_t index = 0; index < count; index++) {
        KS_TRY(all[index]->study->measuring.budget.is_set ? ks_tune(steps, all[index], error)
                                                          : KS_OK);
        KS_TRY(ks_hold_finals(steps, all[index], error));
    }
    return KS_OK;
}

enum ks_status ks_execute(const struct ks_execution *execution, struct ks_message *error)
{
    struct ks_steps steps = {.execution = execution};
    enum ks_status status = run_rounds(&steps, error);

    status = status == KS_OK ? find_winners(&steps, error) : status;
    ks_supervisor_dismiss(execution->supervisor);
    ks_progress_clear(&steps.progress);
    return status;
}
