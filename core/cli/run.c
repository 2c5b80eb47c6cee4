/* `runner run`, `tune` and `machine`: from an experiment file to a CSV and a summary. */
#include <inttypes.h>

#include "core/analysis/best/formats.h"
#include "core/analysis/machine/survey.h"
#include "core/analysis/results/reader.h"
#include "core/analysis/results/tags.h"
#include "core/cli/forms.h"
#include "core/cli/supervised.h"
#include "core/input/experiment/ini.h"
#include "core/input/kernel/file.h"
#include "core/measure/supervisor/signals.h"
#include "core/sweep/plan/bundled.h"
#include "core/sweep/plan/plan.h"
#include "core/sweep/run/execute.h"
#include "core/sweep/run/summary.h"

/* The first flag is for `tune` alone. */
static const struct ks_flag flags[] = {
    {"budget", 0, "COUNT|TIME",
     "as in 200 or 5min, for each backend, dtype and size; default: all"},
    {"output", 'o', "FILE", "default: a new file in results/; - is stdout; %h host, %s shard"},
    {"set", 0, "KEY=VALUE", "overrides the key in every section; may be repeated"},
    {"section", 0, "GLOB", "only these sections; may be repeated"},
    {"dry-run", 'n', NULL, "list the cases and the most memory that one needs; measure nothing"},
    {"force", 0, NULL, "overwrite the output, the samples and the dump"},
    {"resume", 0, NULL, "keep the output's rows and run what is missing"},
    {"shard", 0, "K/N|auto", "this part of the plan, K from 1; auto asks Slurm or MPI"},
    {"csv-style", 0, "plain|semicolon", "semicolon: ';', decimal commas and a BOM"},
    {"tag", 0, "KEY=VALUE", "a note for the column tags of every row; may be repeated"},
    {"samples", 0, "FILE", "also write a CSV with a row for each timed sample; %h and %s too"},
    {"dump", 0, "DIR",
     "write DIR/ROW/BUFFER.in.npy, .out.npy and, if wrong, .expected.npy; %h and %s too"},
    KS_IN_PROCESS_FLAG,
    {"quiet", 'q', NULL, "print only failures, winners and the CSV's path"},
};

static bool has(const struct ks_invocation *invocation, const char *flag)
{
    return ks_flag_value(invocation, flag) != NULL;
}

static bool is_tuning(const struct ks_invocation *invocation)
{
    return invocation->command == &ks_tune_command;
}

static bool is_machine(const struct ks_invocation *invocation)
{
    return invocation->command == &ks_machine_command;
}

static bool is_stdout(const char *path)
{
    return path != NULL && strcmp(path, "-") == 0;
}

static enum ks_status read_ini(const struct ks_invocation *invocation, struct ks_ini *ini,
                               struct ks_message *error)
{
    if (invocation->operand_count > 1) {
        return ks_fail(error, "%s takes one experiment file, but '%s' follows '%s'",
                       invocation->command->name, invocation->operands[1], invocation->operands[0]);
    }
    KS_TRY(ks_apply_overrides(invocation, ini, error));
    if (has(invocation, "budget")) {
        KS_TRY(ks_ini_override(
            ini, ks_arena_format(ini->arena, "budget=%s", ks_flag_value(invocation, "budget")),
            error));
    }

    if (invocation->operand_count == 1) {
        ini->file = ks_find_file(ini->arena, NULL, invocation->operands[0]);
        if (!ks_is_kernel_file(ini->file)) {
            return ks_ini_read(ini, error);
        }
    } else if (ks_section_entry(&ini->overrides, "workload") == NULL) {
        return ks_fail(error, "give an experiment file, a kernel file, or --set workload=NAME");
    }

    /* A section without a name takes the name of each workload. */
    struct ks_section *section = KS_APPEND(ini->arena, ini->sections, ini->section_count);

    section->name = "";
    if (ini->file != NULL) {
        ks_section_name_workload(ini->arena, section, ini->file);
    }
    return KS_OK;
}

static enum ks_status read_machine(const struct ks_invocation *invocation,
                                   struct ks_supervisor *supervisor, FILE *notes,
                                   struct ks_ini *ini, struct ks_message *error)
{
    if (invocation->operand_count > 0) {
        return ks_fail(error,
                       "machine takes no file, but '%s' follows it; the output is named with -o",
                       invocation->operands[0]);
    }
    ini->file = ks_bundled_experiment(ini->arena, "machine.ini");
    KS_TRY(ks_apply_overrides(invocation, ini, error));
    KS_TRY(ks_ini_read(ini, error));
    return ks_machine_tailor(ini, supervisor, notes, error);
}

static enum ks_status read_destination(const struct ks_invocation *invocation,
                                       struct ks_destination *destination, struct ks_message *error)
{
    destination->pattern = ks_flag_value(invocation, "output");
    destination->dump_pattern = ks_flag_value(invocation, "dump");
    destination->existing = has(invocation, "resume")  ? KS_EXISTING_KEEP
                            : has(invocation, "force") ? KS_EXISTING_REPLACE
                                                       : KS_EXISTING_REFUSE;

    KS_TRY(ks_form_need_csv(invocation, "output", error));
    KS_TRY(ks_form_need_csv(invocation, "samples", error));
    if (has(invocation, "resume") && has(invocation, "force")) {
        return ks_fail(error, "--resume keeps the output and --force discards it; give one");
    }
    if (has(invocation, "resume") &&
        (destination->pattern == NULL || is_stdout(destination->pattern))) {
        return ks_fail(error, "--resume needs -o FILE");
    }
    if (is_stdout(ks_flag_value(invocation, "samples"))) {
        return ks_fail(error, "--samples takes a file; only -o can be standard output");
    }
    if (has(invocation, "shard")) {
        return ks_shard_parse(ks_flag_value(invocation, "shard"), &destination->shard, error);
    }
    return KS_OK;
}

static bool has_best_of(const struct ks_plan *plan)
{
    for (size_t index = 0; index < plan->studies.count; index++) {
        if (plan->studies.items[index].best_of.count > 0) {
            return true;
        }
    }
    return false;
}

static void print_how_to_resume(const struct ks_invocation *invocation, const struct ks_rows *rows)
{
    struct ks_arena *arena = invocation->arena;
    const char *pattern = ks_flag_value(invocation, "output");

    fprintf(stderr, "stopped after %" PRIu64, rows->tally.total);
    if (!has_best_of(rows->plan)) {
        fprintf(stderr, " of %" PRIu64, rows->plan->row_count);
    }
    fputs(" rows", stderr);
    if (!rows->output.is_file) {
        fputc('\n', stderr);
        return;
    }

    fprintf(stderr, "; to go on:\n  %s %s", ks_shell_word(arena, invocation->words[0]),
            invocation->command->name);
    for (size_t index = 0; index < invocation->operand_count; index++) {
        fprintf(stderr, " %s", ks_shell_path(arena, invocation->operands[index]));
    }
    for (const struct ks_setting *flag = invocation->flags;
         flag < invocation->flags + invocation->flag_count; flag++) {
        if (ks_word_index("output force resume", ' ', flag->name) < 0) {
            /* A value that starts with a dash is safe only behind `=`. */
            const char *gap = *flag->value == '-' ? "=" : " ";

            fprintf(stderr, " --%s%s%s", flag->name, *flag->value != '\0' ? gap : "",
                    *flag->value != '\0' ? ks_shell_word(arena, flag->value) : "");
        }
    }
    fprintf(stderr, " -o %s --resume\n",
            ks_shell_path(arena, pattern != NULL ? pattern : rows->output.path));
}

static void print_how_to_report(const struct ks_invocation *invocation, const char *path)
{
    struct ks_arena *arena = invocation->arena;
    const size_t stem = strlen(path) - (ks_ends_with(path, ".csv") ? strlen(".csv") : 0);

    printf("For charts and findings: %s report %s -o %s\n",
           ks_shell_word(arena, invocation->words[0]), ks_shell_path(arena, path),
           ks_shell_path(arena, ks_arena_format(arena, "%.*s.html", (int)stem, path)));
}

/* Verdicts and cards come from the CSV, as they do for `best` and `report`. */
static enum ks_status read_back(const struct ks_output *output, struct ks_series_set *set,
                                struct ks_message *error)
{
    struct ks_arena *arena = set->arena;
    struct ks_table *table = NULL;

    if (output->copy != NULL) {
        rewind(output->copy);
        KS_TRY(ks_table_read_stream(arena, output->copy, output->path, stderr, &table, error));
    } else {
        KS_TRY(ks_table_read(arena, output->path, &table, error));
    }
    KS_TRY(ks_series_collect(set, table, error));
    ks_series_finish(set);
    return KS_OK;
}

/* Returns false if no row belongs on a card. */
static bool print_cards(const struct ks_series_set *set, FILE *stream)
{
    const struct ks_surveys surveys = ks_surveys_of(set);

    for (size_t index = 0; index < surveys.count; index++) {
        ks_card_print(set->arena, surveys.items[index], stream);
        fputc('\n', stream);
    }
    return surveys.count > 0;
}

/* A search expects failures. But a wrong result is a bug, and so is a contest in which every
 * candidate failed. */
static int exit_code_of_tuning(const struct ks_tally *tally, struct ks_contests contests)
{
    for (size_t index = 0; index < contests.count; index++) {
        const struct ks_contest *contest = contests.items[index];

        if (contest->ranking == NULL && contest->counts[KS_OUTCOME_SKIPPED] < contest->count) {
            return KS_EXIT_FAILURES;
        }
    }
    return tally->counts[KS_OUTCOME_WRONG] == 0 && tally->counts[KS_OUTCOME_OK] > 0
               ? KS_EXIT_OK
               : ks_exit_code_of(tally);
}

static enum ks_status measure(struct ks_invocation *invocation,
                              const struct ks_execution *execution, struct ks_message *error)
{
    const struct ks_rows *rows = execution->rows;
    const struct ks_tally *tally = &rows->tally;
    struct ks_output *output = &execution->rows->output;
    enum ks_status status = ks_execute(execution, error);
    struct ks_series_set set = {.arena = invocation->arena};

    if (ks_stop_signal() != 0) {
        print_how_to_resume(invocation, rows);
    }
    if (execution->samples != NULL) {
        status = ks_output_close(&execution->samples->output, status, error);
    }
    KS_TRY(ks_output_close(output, status, error));
    KS_TRY(has_best_of(rows->plan) || is_machine(invocation) ? read_back(output, &set, error)
                                                             : KS_OK);

    const struct ks_contests contests =
        has_best_of(rows->plan) ? ks_contests_find(&set) : (struct ks_contests){0};

    const bool has_cards = is_machine(invocation) && !execution->is_quiet &&
                           print_cards(&set, is_stdout(output->path) ? stderr : stdout);

    /* Scripts take the standard output of `run -q` for the path. */
    if (is_stdout(output->path) || execution->is_quiet) {
        ks_best_print_winners(invocation->arena, contests,
                              is_tuning(invocation) && !is_stdout(output->path) ? stdout : stderr);
    } else if (has_cards) {
        ks_summary_print_totals(rows);
    } else {
        ks_summary_print(rows, contests);
    }
    if (output->is_file && !execution->is_quiet && tally->counts[KS_OUTCOME_OK] > 0) {
        print_how_to_report(invocation, output->path);
    }
    if (is_tuning(invocation) && !execution->is_quiet) {
        ks_print_how_to_check(execution->supervisor, rows->plan, contests,
                              is_stdout(output->path) ? stderr : stdout);
    }
    if (!is_stdout(output->path)) {
        printf("%s\n", output->path);
    }
    invocation->exit_code =
        is_tuning(invocation) ? exit_code_of_tuning(tally, contests) : ks_exit_code_of(tally);
    return KS_OK;
}

static enum ks_status run_supervised(struct ks_invocation *invocation,
                                     struct ks_supervisor *supervisor, struct ks_message *error)
{
    const bool is_quiet = has(invocation, "quiet");
    struct ks_ini ini = {.arena = invocation->arena, .is_tuning = is_tuning(invocation)};
    struct ks_destination destination = {0};
    struct ks_plan_request request = {.notes = is_quiet ? NULL : stderr};
    enum ks_csv_style style = KS_CSV_PLAIN;
    size_t tag_count = 0;
    const char **tag_list = ks_flag_values(invocation, "tag", &tag_count);
    const char *tags = NULL;
    struct ks_plan plan;

    KS_TRY(ks_tags_join(invocation->arena, tag_list, tag_count, &tags, error));
    KS_TRY(ks_csv_style_parse(ks_flag_value(invocation, "csv-style"), &style, error));
    KS_TRY(read_destination(invocation, &destination, error));
    KS_TRY(is_machine(invocation) ? read_machine(invocation, supervisor, request.notes, &ini, error)
                                  : read_ini(invocation, &ini, error));

    request.sections = ks_flag_values(invocation, "section", &request.section_count);
    request.shard = destination.shard;
    KS_TRY(ks_plan_make(&ini, supervisor, &request, &plan, error));
    if (has(invocation, "dry-run")) {
        ks_dry_run(invocation->arena, &plan, !is_quiet);
        return KS_OK;
    }

    struct ks_rows rows;
    struct ks_sample_file samples;
    const char *samples_pattern = ks_flag_value(invocation, "samples");

    ks_rows_init(&rows, invocation->arena, &plan, &destination.shard, style, tags);

    const struct ks_execution execution = {
        .supervisor = supervisor,
        .rows = &rows,
        .samples = samples_pattern != NULL ? &samples : NULL,
        .dump_folder = ks_destination_path(&destination, &rows, destination.dump_pattern),
        .is_quiet = is_quiet,
    };

    destination.experiment_file = ini.file;
    destination.wants_copy = has_best_of(&plan) || is_machine(invocation);

    enum ks_status status =
        samples_pattern != NULL
            ? ks_sample_file_open(&samples, samples_pattern, &destination, &rows, error)
            : ks_destination_open(&destination, &rows, error);

    status = status == KS_OK ? measure(invocation, &execution, error) : status;
    if (rows.output.copy != NULL) {
        fclose(rows.output.copy);
    }
    return status;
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
    .flags = flags + 1,
    .flag_count = KS_COUNT(flags) - 1,
    .run = run,
};

const struct ks_command ks_tune_command = {
    .name = "tune",
    .usage = "FILE.kernel [options]",
    .summary = "Searches the values of a kernel's tunables for the fastest configuration.",
    .flags = flags,
    .flag_count = KS_COUNT(flags),
    .run = run,
};

const struct ks_command ks_machine_command = {
    .name = "machine",
    .usage = "[options]",
    .summary =
        "Measures what each device can do: bandwidth, latency, peak flops, transfers and launches.",
    .flags = flags + 1,
    .flag_count = KS_COUNT(flags) - 1,
    .run = run,
};
