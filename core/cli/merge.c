/* runner merge */
#include "core/analysis/results/merge.h"
#include "core/analysis/results/notes.h"
#include "core/cli/command.h"
#include "core/cli/derived.h"

static const struct ks_flag flags[] = {
    {"output", 'o', "FILE", "the merged file; - is stdout"},
    {"csv-style", 0, "STYLE", "plain, or semicolon (with decimal commas)"},
    {"force", 0, NULL, "overwrite the output"},
};

static enum ks_status write_merged(const struct ks_invocation *invocation, struct ks_merge *merge,
                                   enum ks_csv_style style, struct ks_message *error)
{
    struct ks_memory_file file;

    ks_memory_open(&file);

    struct ks_output output = ks_output_into(file.stream);
    struct ks_csv_writer writer = {.output = &output, .style = style};

    return ks_derived_finish(invocation, &file, ks_merge_write(merge, &writer, error), error);
}

static enum ks_status run(struct ks_invocation *invocation, struct ks_message *error)
{
    struct ks_merge merge = {.layout = {.arena = invocation->arena}};
    const char *path = ks_flag_value(invocation, "output");
    FILE *messages = ks_derived_messages(invocation);
    enum ks_csv_style style = KS_CSV_PLAIN;
    struct ks_table **tables = NULL;

    KS_TRY(ks_csv_style_parse(ks_flag_value(invocation, "csv-style"), &style, error));
    KS_TRY(ks_form_need_csv(invocation, "output", error));
    KS_TRY(ks_derived_read(invocation, &ks_merge_command, &tables, error));
    KS_TRY(ks_merge_tables(&merge, tables, invocation->operand_count, error));
    KS_TRY(write_merged(invocation, &merge, style, error));

    ks_results_warn(invocation->arena, tables, invocation->operand_count, NULL, stderr);
    fprintf(messages, "Merged %s from %s into %s; dropped %zu identical",
            ks_count_of(invocation->arena, merge.row_count, "row"),
            ks_count_of(invocation->arena, invocation->operand_count, "file"),
            strcmp(path, "-") == 0 ? "standard output" : path, merge.identical_count);
    if (merge.respelled_count > 0) {
        fprintf(messages, " and %zu respelled", merge.respelled_count);
    }
    fputs(".\n", messages);
    return KS_OK;
}

const struct ks_command ks_merge_command = {
    .name = "merge",
    .usage = "FILE.csv... -o FILE.csv",
    .summary = "Joins result files, such as the shards of one sweep.",
    .flags = flags,
    .flag_count = KS_COUNT(flags),
    .run = run,
};
