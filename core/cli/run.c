/* `runner run`: from an experiment file to a CSV and a summary. */
#include <inttypes.h>

#include "core/cli/bundled.h"
#include "core/cli/commands.h"
#include "core/cli/supervised.h"
#include "core/experiment/ini.h"
#include "core/kernel/file.h"
#include "core/plan/workloads.h"
#include "core/run/best.h"
#include "core/run/destination.h"
#include "core/run/dry_run.h"
#include "core/run/execute.h"
#include "core/run/summary.h"
#include "core/supervisor/signals.h"

static const struct ks_flag flags[] = {
    {"output", 'o', "FILE", "default: a new file in results/; - is stdout; %h host, %s shard"},
    {"set", 0, "KEY=VALUE", "overrides the key in every section; may be repeated"},
    {"section", 0, "GLOB", "only these sections; may be repeated"},
    {"dry-run", 'n', NULL, "list the cases and the most memory that one needs; measure nothing"},
    {"force", 0, NULL, "overwrite the output"},
    {"resume", 0, NULL, "keep the output's rows and run what is missing"},
    {"shard", 0, "K/N|auto", "this part of the plan, K from 1; auto asks Slurm or MPI"},
    {"csv-style", 0, "plain|semicolon", "semicolon: ';', decimal commas and a BOM"},
    {"dump", 0, "DIR", "write each buffer as DIR/ROW/BUFFER.in.npy and .out.npy"},
    KS_IN_PROCESS_FLAG,
    {"quiet", 'q', NULL, "print only failures and the CSV's path"},
};

static bool has(const struct ks_invocation *invocation, const char *flag)
{
    return ks_flag_value(invocation, flag) != NULL;
}

static bool is_stdout(const char *path)
{
    return path != NULL && strcmp(path, "-") == 0;
}

static enum ks_status read_source(const struct ks_invocation *invocation, struct ks_source *source,
                                  struct ks_message *error)
{
    if (invocation->operand_count > 1) {
        return ks_fail(error, "run takes one experiment file, but '%s' follows '%s'",
                       invocation->operands[1], invocation->operands[0]);
    }
    KS_TRY(ks_apply_overrides(invocation, source, error));

    if (invocation->operand_count == 1) {
        source->file = ks_find_file(source->arena, invocation->operands[0]);
        if (!ks_is_kernel_file(source->file)) {
            return ks_ini_read(source, error);
        }
    } else if (ks_section_entry(&source->overrides, "workload") == NULL) {
        return ks_fail(error, "give an experiment file, a kernel file, or --set workload=NAME");
    }

    /* A section without a name takes that of each workload. */
    struct ks_section *section = KS_APPEND(source->arena, source->sections, source->section_count);

    section->name = "";
    if (source->file != NULL) {
        ks_section_name_workload(source->arena, section, source->file);
    }
    return KS_OK;
}

static enum ks_status read_destination(const struct ks_invocation *invocation,
                                       struct ks_destination *destination, struct ks_message *error)
{
    destination->pattern = ks_flag_value(invocation, "output");
    destination->existing = has(invocation, "resume")  ? KS_EXISTING_KEEP
                            : has(invocation, "force") ? KS_EXISTING_REPLACE
                                                       : KS_EXISTING_REFUSE;

    if (has(invocation, "resume") && has(invocation, "force")) {
        return ks_fail(error, "--resume keeps the output and --force discards it; give one");
    }
    if (has(invocation, "resume") &&
        (destination->pattern == NULL || is_stdout(destination->pattern))) {
        return ks_fail(error, "--resume needs -o FILE");
    }
    if (has(invocation, "shard")) {
        return ks_shard_parse(ks_flag_value(invocation, "shard"), &destination->shard, error);
    }
    return KS_OK;
}

static void print_how_to_resume(const struct ks_invocation *invocation, const struct ks_rows *rows,
                                const struct ks_ledger *ledger)
{
    struct ks_arena *arena = invocation->arena;
    const char *pattern = ks_flag_value(invocation, "output");

    fprintf(stderr, "stopped after %" PRIu64 " of %" PRIu64 " rows", ledger->done,
            ledger->plan->row_count);
    if (!rows->output.is_file) {
        fputc('\n', stderr);
        return;
    }

    fprintf(stderr, "; to go on:\n  %s run", ks_shell_word(arena, invocation->words[0]));
    for (size_t index = 0; index < invocation->operand_count; index++) {
        fprintf(stderr, " %s", ks_shell_word(arena, invocation->operands[index]));
    }
    for (const struct ks_setting *flag = invocation->flags;
         flag < invocation->flags + invocation->flag_count; flag++) {
        if (ks_word_index("output force resume", ' ', flag->name) < 0) {
            fprintf(stderr, " --%s%s%s", flag->name, *flag->value != '\0' ? " " : "",
                    *flag->value != '\0' ? ks_shell_word(arena, flag->value) : "");
        }
    }
    fprintf(stderr, " -o %s --resume\n",
            ks_shell_word(arena, pattern != NULL ? pattern : rows->output.path));
}

static enum ks_status summarise(struct ks_supervisor *supervisor, const struct ks_ledger *ledger,
                                bool *has_failure, struct ks_message *error)
{
    const struct ks_plan *plan = ledger->plan;

    for (size_t first = 0, end = 0; first < plan->case_count; first = end) {
        const struct ks_sweep *sweep = plan->cases[first].point->sweep;

        while (end < plan->case_count && plan->cases[end].point->sweep == sweep) {
            end++;
        }
        if (sweep->best_of.count > 0) {
            KS_TRY(ks_best_print(supervisor, ledger, first, end, has_failure, error));
        } else {
            ks_summary_print_sweep(ledger, first, end);
        }
    }
    ks_summary_print_totals(ledger);
    return KS_OK;
}

static enum ks_status measure(struct ks_invocation *invocation,
                              const struct ks_execution *execution, struct ks_message *error)
{
    const char *path = execution->rows->output.path;
    const enum ks_status status = ks_execute(execution, error);
    bool has_failure = false;

    if (ks_stop_signal() != 0) {
        print_how_to_resume(invocation, execution->rows, execution->ledger);
    }
    KS_TRY(ks_output_close(&execution->rows->output, status, error));

    if (!is_stdout(path) && !execution->is_quiet) {
        KS_TRY(summarise(execution->supervisor, execution->ledger, &has_failure, error));
    }
    if (!is_stdout(path)) {
        printf("%s\n", path);
    }
    invocation->exit_code = has_failure ? KS_EXIT_FAILURES : ks_exit_code_of(execution->ledger);
    return KS_OK;
}

static enum ks_status run_supervised(struct ks_invocation *invocation,
                                     struct ks_supervisor *supervisor, struct ks_message *error)
{
    const bool is_quiet = has(invocation, "quiet");
    struct ks_source source = {.arena = invocation->arena};
    struct ks_destination destination = {0};
    struct ks_plan_request request = {.notes = is_quiet ? NULL : stderr};
    enum ks_csv_style style = KS_CSV_PLAIN;
    struct ks_plan plan;

    KS_TRY(ks_csv_style_parse(ks_flag_value(invocation, "csv-style"), &style, error));
    KS_TRY(read_destination(invocation, &destination, error));
    KS_TRY(read_source(invocation, &source, error));

    request.sections = ks_flag_values(invocation, "section", &request.section_count);
    request.shard = destination.shard;
    KS_TRY(ks_plan_make(&source, supervisor, &request, &plan, error));
    if (has(invocation, "dry-run")) {
        ks_dry_run(invocation->arena, &plan, !is_quiet);
        return KS_OK;
    }

    struct ks_ledger ledger;
    struct ks_rows rows;
    const struct ks_execution execution = {supervisor, &ledger, &rows,
                                           ks_flag_value(invocation, "dump"), is_quiet};

    ks_ledger_init(&ledger, invocation->arena, &plan);
    ks_rows_init(&rows, invocation->arena, &plan, &destination.shard, style);
    destination.experiment_file = source.file;
    KS_TRY(ks_destination_open(&destination, &rows, &ledger, error));
    return measure(invocation, &execution, error);
}

static enum ks_status run(struct ks_invocation *invocation, struct ks_message *error)
{
    return ks_supervise(invocation, run_supervised, error);
}

const struct ks_command ks_run_command = {
    .name = "run",
    .usage = "[FILE.ini|FILE.kernel] [options]",
    .summary =
        "Measures the cases of an experiment, or a kernel of your own. 'run' may be left out.",
    .flags = flags,
    .flag_count = KS_COUNT(flags),
    .run = run,
};
