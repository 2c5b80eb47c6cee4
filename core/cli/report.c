/* runner report */
#include "core/present/document/report.h"
#include "core/cli/command.h"
#include "core/cli/derived.h"
#include "core/present/charts/plot.h"
#include "core/present/workbook/workbook.h"

static const struct ks_flag flags[] = {
    {"output", 'o', "FILE", "its name chooses: .xlsx, .md, .json, .svg, .png, or else a page"},
    {"force", 0, NULL, "overwrite an output that is not an earlier report"},
};

static enum ks_status write_page(struct ks_report *report, FILE *page, struct ks_message *error)
{
    const bool has_charts = ks_report_draw(report, error) == KS_OK;

    if (!has_charts) {
        fprintf(stderr, "runner: warning: the report has tables but no charts: %s\n", error->text);
    }
    ks_report_write_page(report, has_charts ? NULL : error->text, page);
    return KS_OK;
}

/* The last form's empty ending matches every name. */
static const struct form {
    const char *ending;
    const char *signature; /* a workbook has a seal instead */
    bool needs_charts;
    enum ks_status (*write)(struct ks_report *report, FILE *stream, struct ks_message *error);
} forms[] = {
    {".xlsx", NULL, false, ks_workbook_write},
    {".md", KS_REPORT_DIGEST_SIGNATURE, true, ks_report_write_digest},
    {".json", KS_REPORT_JSON_SIGNATURE, false, ks_report_write_json},
    {".svg", KS_PICTURE_SIGNATURE, true, ks_picture_write_svg},
    {".png", KS_PICTURE_SIGNATURE, true, ks_picture_write_png},
    {"", KS_REPORT_PAGE_SIGNATURE, true, write_page},
};

static enum ks_status write_form(const struct ks_invocation *invocation, struct ks_report *report,
                                 struct ks_message *error)
{
    const struct form *form = forms;
    struct ks_memory_file file;

    while (!ks_derived_is_named(invocation, form->ending)) {
        form++;
    }
    if (form->needs_charts) {
        ks_report_plan_charts(report);
    }

    const bool is_earlier_output = form->signature != NULL
                                       ? ks_derived_is_signed(invocation, form->signature)
                                       : ks_workbook_is_ours(ks_flag_value(invocation, "output"));

    ks_memory_open(&file);
    return ks_derived_finish(invocation, is_earlier_output, &file,
                             form->write(report, file.stream, error), error);
}

static enum ks_status run(struct ks_invocation *invocation, struct ks_message *error)
{
    struct ks_report report = {.arena = invocation->arena,
                               .table_count = invocation->operand_count};

    KS_TRY(ks_derived_read(invocation, &ks_report_command, &report.tables, error));
    KS_TRY(ks_report_arrange(&report, error));
    if (report.set.count == 0) {
        return ks_fail(error, "%s has no rows", invocation->operands[0]);
    }
    report.notes =
        ks_results_warn(report.arena, report.tables, report.table_count, &report.set, stderr);
    KS_TRY(write_form(invocation, &report, error));

    if (ks_derived_messages(invocation) == stdout) {
        printf("Wrote %s\n", ks_flag_value(invocation, "output"));
    }
    return KS_OK;
}

const struct ks_command ks_report_command = {
    .name = "report",
    .usage = "FILE.csv... -o FILE",
    .summary = "Makes a page of charts and tables, or a workbook, Markdown, JSON or a picture.",
    .flags = flags,
    .flag_count = KS_COUNT(flags),
    .run = run,
};
