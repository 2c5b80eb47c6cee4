#include "core/cli/supervised.h"

#include "core/measure/supervisor/signals.h"

enum ks_status ks_supervise(struct ks_invocation *invocation, ks_supervised_work *work,
                            struct ks_message *error)
{
    struct ks_supervisor supervisor = {
        .arena = invocation->arena,
        .in_process = ks_flag_value(invocation, "in-process") != NULL,
    };

    /* A kernel in this process cannot be dropped halfway, so with --in-process a signal just ends
     * the runner. */
    if (!supervisor.in_process) {
        ks_catch_stop_signals();
    }

    const enum ks_status status = work(invocation, &supervisor, error);

    ks_supervisor_dismiss(&supervisor);
    if (ks_stop_signal() != 0) {
        invocation->exit_code = KS_EXIT_SIGNAL + ks_stop_signal();
        return KS_OK;
    }
    return status;
}

int ks_exit_code_of(const struct ks_tally *tally)
{
    if (ks_tally_failures(tally) > 0) {
        return KS_EXIT_FAILURES;
    }
    return tally->total > 0 && tally->counts[KS_OUTCOME_OK] == 0 ? KS_EXIT_ALL_SKIPPED : KS_EXIT_OK;
}

enum ks_status ks_apply_overrides(const struct ks_invocation *invocation, struct ks_ini *ini,
                                  struct ks_message *error)
{
    size_t count = 0;
    const char **assignments = ks_flag_values(invocation, "set", &count);

    for (size_t index = 0; index < count; index++) {
        KS_TRY(ks_ini_override(ini, assignments[index], error));
    }
    return KS_OK;
}
