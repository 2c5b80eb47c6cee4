#include "core/run/execute.h"

#include <inttypes.h>

#include "core/plan/case.h"
#include "core/run/progress.h"
#include "core/run/repeat.h"
#include "core/run/yardstick.h"

struct round {
    const struct ks_execution *execution;
    uint64_t number; /* from 0 */
    struct ks_yardsticks yardsticks;
    struct ks_progress *progress;
    struct ks_map
        hopeless; /* by problem and device: the result that all its configurations would get */
};

static enum ks_status run_job(struct round *round, const struct ks_case *subject,
                              const struct ks_job *job, struct ks_result *result,
                              struct ks_message *error)
{
    struct ks_supervisor *supervisor = round->execution->supervisor;
    const struct ks_point *point = subject->point;
    char key[256];

    snprintf(key, sizeof key, "%p %p %d", (void *)subject->variant, (const void *)point->extent,
             (int)job->dtype);

    const struct ks_result *known = ks_map_get(&round->hopeless, key);

    if (known != NULL) {
        *result = *known;
        return KS_OK;
    }
    KS_TRY(ks_supervisor_run(supervisor, subject->variant->target, job,
                             point->sweep->measuring.timeout, result, error));
    if (result->is_problems_fault) {
        *ks_map_slot(supervisor->arena, &round->hopeless, key) =
            memcpy(KS_NEW(supervisor->arena, struct ks_result, 1), result, sizeof *result);
    }
    return KS_OK;
}

static enum ks_status measure(struct round *round, struct ks_row_facts *facts,
                              struct ks_result *result, struct ks_message *error)
{
    const struct ks_execution *execution = round->execution;
    const struct ks_case *subject = facts->subject;
    struct ks_job job;

    ks_case_job(subject, &job);
    if (execution->dump_folder != NULL) {
        snprintf(job.dump_folder, sizeof job.dump_folder, "%s/%" PRIu64, execution->dump_folder,
                 execution->ledger->done + 1);
    }
    KS_TRY(run_job(round, subject, &job, result, error));
    if (result->is_output_failure) {
        return ks_fail(error, "%s", result->message.text);
    }
    if (result->outcome != KS_OUTCOME_OK) {
        return KS_OK;
    }

    double *figures = result->figures;

    KS_TRY(ks_yardstick_rate(&round->yardsticks, execution->supervisor, subject, result,
                             &figures[KS_COLUMN_COPY_GB_PER_S], error));
    figures[KS_COLUMN_PCT_OF_COPY] =
        100 * figures[KS_COLUMN_GB_PER_S] / figures[KS_COLUMN_COPY_GB_PER_S];
    return KS_OK;
}

static enum ks_status run_case(struct round *round, size_t index, struct ks_message *error)
{
    struct ks_ledger *ledger = round->execution->ledger;
    const struct ks_case *subject = &ledger->plan->cases[index];
    const struct ks_sweep *sweep = subject->point->sweep;
    struct ks_result result;
    struct ks_row_facts facts = {subject, round->number, time(NULL), .result = &result};

    if (round->number >= sweep->measuring.rounds || ledger->marks[index][round->number].is_done) {
        return KS_OK;
    }

    const struct ks_case_text identity = ks_case_text(subject);

    ks_progress_step(round->progress, identity.text);
    KS_TRY(measure(round, &facts, &result, error));

    /* The CSV may be going to the same terminal. */
    ks_progress_clear(round->progress);
    KS_TRY(ks_rows_write(round->execution->rows, &facts, error));

    struct ks_mark mark = {.outcome = result.outcome, .warnings = result.warnings};

    for (size_t figure = 0; figure < KS_KEPT_COUNT; figure++) {
        mark.figures[figure] = result.figures[ks_kept_columns[figure]];
    }
    ks_ledger_record(ledger, index, round->number, mark, result.message.text);

    const bool has_failed = result.outcome != KS_OUTCOME_OK && result.outcome != KS_OUTCOME_SKIPPED;

    if (has_failed || result.is_suspect) {
        fprintf(stderr, "%s: [%s] %s: %s\n", ks_outcome_names[result.outcome], sweep->experiment,
                identity.text, result.message.text);
    }
    if (has_failed && result.outcome != KS_OUTCOME_ERROR && sweep->workload->sources != NULL) {
        ks_print_how_to_repeat(round->execution->supervisor, subject);
    }
    return KS_OK;
}

/* The backends of a point take turns to go first, so that neither always meets a warmer machine. */
static enum ks_status run_round(struct round *round, struct ks_message *error)
{
    const struct ks_plan *plan = round->execution->ledger->plan;

    for (size_t first = 0, end = 0; first < plan->case_count; first = end) {
        while (end < plan->case_count && plan->cases[end].point == plan->cases[first].point) {
            end++;
        }
        for (size_t step = 0; step < end - first; step++) {
            KS_TRY(run_case(round, round->number % 2 == 0 ? first + step : end - 1 - step, error));
        }
    }
    return KS_OK;
}

enum ks_status ks_execute(const struct ks_execution *execution, struct ks_message *error)
{
    const struct ks_ledger *ledger = execution->ledger;
    struct ks_progress progress;
    enum ks_status status = KS_OK;

    ks_progress_start(&progress, ledger->plan->row_count - ledger->done, execution->is_quiet);
    for (uint64_t number = 0; status == KS_OK && number < ledger->plan->rounds; number++) {
        struct round round = {execution, number, {.arena = ledger->arena}, .progress = &progress};

        status = run_round(&round, error);
        ks_supervisor_dismiss(execution->supervisor);
    }
    ks_progress_clear(&progress);
    return status;
}
