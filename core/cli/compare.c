/* runner compare */
#include "core/analysis/results/number.h"
#include "core/analysis/results/reader.h"
#include "core/cli/command.h"
#include "core/cli/derived.h"
#include "core/present/document/comparison.h"

static const struct ks_flag flags[] = {
    {"by", 0, "KEY",
     "within one file: backend, dtype, cache, host, device, a parameter or an option"},
    {"baseline", 0, "VALUE", "the value of --by's key to compare with; a regression then exits 1"},
    {"threshold", 0, "PCT", "the change that counts, in percent (default: 5)"},
    {"strict", 0, NULL, "exit 1 also if the verdict is inconclusive"},
    {"output", 'o', "FILE", "write the pairs as .csv, .md, .json or .html; - is stdout"},
    {"csv-style", 0, "STYLE", "plain, or semicolon (with decimal commas)"},
    {"force", 0, NULL, "overwrite a file that is not an earlier, unedited comparison"},
};

enum { FORMS = 1 << KS_FORM_CSV | 1 << KS_FORM_MARKDOWN | 1 << KS_FORM_JSON | 1 << KS_FORM_HTML };

static enum ks_status parse_threshold(const struct ks_invocation *invocation, double *threshold,
                                      struct ks_message *error)
{
    const char *given = ks_flag_value(invocation, "threshold");
    char *text = ks_trim(ks_arena_copy(invocation->arena, given != NULL ? given : "5"));
    char *percent = strchr(text, '%');
    struct ks_label digits;

    if (percent != NULL && percent[1] == '\0') {
        *percent = '\0';
    }
    if (ks_number_respell(ks_trim(text), '.', &digits) != KS_SPELLING_NUMBER ||
        digits.text[0] == '-') {
        return ks_fail(error, "--threshold takes a percentage such as 5 or 2.5, not '%s'", text);
    }
    *threshold = strtod(digits.text, NULL) / 100;
    return KS_OK;
}

static enum ks_status check_usage(const struct ks_invocation *invocation, struct ks_message *error)
{
    const bool has_key = ks_flag_value(invocation, "by") != NULL;

    if (has_key && invocation->operand_count != 1) {
        return ks_fail(error, "--by compares within one file; join several with 'runner merge'");
    }
    if (!has_key && invocation->operand_count != 2) {
        return ks_fail(error, "compare takes two files, OLD.csv NEW.csv, or one and --by KEY");
    }
    if (!has_key && ks_flag_value(invocation, "baseline") != NULL) {
        return ks_fail(error, "--baseline needs --by; of two files, the first is the baseline");
    }
    return KS_OK;
}

static enum ks_status load(struct ks_comparison *comparison, struct ks_series_set *set,
                           struct ks_arena *table_arena, const char *path, struct ks_message *error)
{
    struct ks_table *table = NULL;

    KS_TRY(ks_table_read(table_arena, path, &table, error));
    KS_TRY(ks_series_collect(set, table, error));
    ks_series_finish(set);

    const struct ks_notes notes = ks_results_warn(table_arena, &table, 1, set, stderr);

    for (size_t index = 0; index < notes.count; index++) {
        *KS_APPEND(comparison->arena, comparison->notes.lines, comparison->notes.count) =
            ks_arena_format(comparison->arena, "Warning about %s: %s.", path, notes.lines[index]);
    }
    return set->count > 0 ? KS_OK : ks_fail(error, "%s has no rows", path);
}

static enum ks_status match_two_files(struct ks_comparison *comparison,
                                      const struct ks_invocation *invocation,
                                      struct ks_message *error)
{
    char *const *paths = invocation->operands;
    const bool keeps_tables = ks_flag_value(invocation, "output") != NULL;
    struct ks_series_set sets[2] = {{.arena = comparison->arena}, {.arena = comparison->arena}};

    /* Only an output needs the tables as well as the series. Without an output, one table is in
     * memory at a time. */
    for (size_t index = 0; index < KS_COUNT(sets); index++) {
        struct ks_arena table_arena;

        ks_arena_init(&table_arena);

        const enum ks_status status =
            load(comparison, &sets[index], keeps_tables ? comparison->arena : &table_arena,
                 paths[index], error);

        ks_arena_free(&table_arena);
        KS_TRY(status);
    }
    return ks_match_files(comparison, &sets[0], paths[0], &sets[1], paths[1], error);
}

static enum ks_status match(struct ks_comparison *comparison,
                            const struct ks_invocation *invocation, struct ks_message *error)
{
    struct ks_series_set set = {.arena = invocation->arena};
    const char *key = ks_flag_value(invocation, "by");
    const char *baseline = ks_flag_value(invocation, "baseline");

    if (key == NULL) {
        return match_two_files(comparison, invocation, error);
    }

    KS_TRY(load(comparison, &set, invocation->arena, invocation->operands[0], error));
    return ks_match_by(comparison, &set, key, baseline, error);
}

static enum ks_status write_output(const struct ks_comparison *comparison, enum ks_form form,
                                   enum ks_csv_style style, const struct ks_invocation *invocation,
                                   struct ks_message *error)
{
    enum ks_status status = KS_OK;
    struct ks_memory_file file;

    ks_memory_open(&file);
    if (form == KS_FORM_MARKDOWN) {
        ks_comparison_write_comment(comparison, file.stream);
    } else if (form == KS_FORM_JSON) {
        ks_comparison_write_json(comparison, file.stream);
    } else if (form == KS_FORM_HTML) {
        ks_comparison_write_page(comparison, file.stream);
    } else {
        struct ks_output output = ks_output_into(file.stream);
        struct ks_csv_writer writer = {.output = &output, .style = style};

        status = ks_comparison_write_csv(comparison, &writer, error);
    }
    return ks_derived_finish_sealed(invocation, form, &file, status, error);
}

static enum ks_status run(struct ks_invocation *invocation, struct ks_message *error)
{
    struct ks_comparison comparison = {.arena = invocation->arena};
    const bool is_strict = ks_flag_value(invocation, "strict") != NULL;
    enum ks_csv_style style = KS_CSV_PLAIN;
    enum ks_form form = KS_FORM_CSV;

    KS_TRY(check_usage(invocation, error));
    KS_TRY(ks_form_choose(invocation, "output", FORMS, &form, error));
    KS_TRY(parse_threshold(invocation, &comparison.threshold, error));
    KS_TRY(ks_csv_style_parse(ks_flag_value(invocation, "csv-style"), &style, error));

    KS_TRY(match(&comparison, invocation, error));
    if (is_strict && !comparison.is_gate) {
        return ks_fail(error, "--strict needs a gate: name the baseline of --by with --baseline");
    }
    KS_TRY(ks_comparison_judge(&comparison, error));

    if (ks_flag_value(invocation, "output") != NULL) {
        KS_TRY(write_output(&comparison, form, style, invocation, error));
    }
    comparison.notes.count = 0; /* they have been printed as warnings already */
    ks_comparison_print(&comparison, ks_derived_messages(invocation));

    const enum ks_conclusion conclusion = ks_conclusion_of(&comparison);

    if (conclusion == KS_REGRESSION || (conclusion == KS_INCONCLUSIVE && is_strict)) {
        invocation->exit_code = KS_EXIT_FAILURES;
    }
    return KS_OK;
}

const struct ks_command ks_compare_command = {
    .name = "compare",
    .usage = "OLD.csv NEW.csv | FILE.csv --by KEY",
    .summary = "Says which cases became faster or slower, beyond the noise between rounds.",
    .flags = flags,
    .flag_count = KS_COUNT(flags),
    .run = run,
};
