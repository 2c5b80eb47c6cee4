/* runner merge */
#include "core/merge/merge.h"
#include "core/cli/commands.h"
#include "core/cli/derived.h"

static const struct ks_flag flags[] = {
    {"output", 'o', "FILE", "the merged file; - is stdout"},
    {"csv-style", 0, "STYLE", "plain, or semicolon (with decimal commas)"},
    {"force", 0, NULL, "overwrite the output"},
};

static enum ks_status run(struct ks_invocation *invocation, struct ks_message *error)
{
    struct ks_merge merge = {.layout = {.arena = invocation->arena}};
    struct ks_output output;
    struct ks_csv_writer writer = {.output = &output};
    struct ks_table **tables = NULL;

    KS_TRY(ks_csv_style_parse(ks_flag_value(invocation, "csv-style"), &writer.style, error));
    KS_TRY(ks_derived_read(invocation, &ks_merge_command, &tables, error));
    KS_TRY(ks_merge_tables(&merge, tables, invocation->operand_count, error));

    KS_TRY(ks_derived_open(&output, invocation, NULL, error));
    KS_TRY(ks_output_close(&output, ks_merge_write(&merge, &writer, error), error));

    ks_merge_warn_of_shards(&merge, stderr);
    fprintf(ks_derived_messages(invocation),
            "Merged %zu %s from %zu %s into %s; dropped %zu identical.\n", merge.row_count,
            merge.row_count == 1 ? "row" : "rows", invocation->operand_count,
            invocation->operand_count == 1 ? "file" : "files",
            strcmp(output.path, "-") == 0 ? "standard output" : output.path, merge.identical_count);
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
