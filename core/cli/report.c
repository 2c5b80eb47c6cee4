/* runner report */
#include "core/present/document/report.h"
#include "core/cli/command.h"
#include "core/cli/derived.h"
#include "core/present/charts/plot.h"
#include "core/present/workbook/workbook.h"

static const struct ks_flag flags[] = {
    {"output", 'o', "FILE", "its ending chooses: .html, .xlsx, .md, .json, .svg or .png"},
    {"force", 0, NULL, "overwrite a file that is not an earlier, unedited report"},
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

static const struct writer {
    bool needs_charts;
    enum ks_status (*write)(struct ks_report *report, FILE *stream, struct ks_message *error);
} writers[KS_FORM_COUNT] = {
    [KS_FORM_HTML] = {true, write_page},
    [KS_FORM_MARKDOWN] = {true, ks_report_write_digest},
    [KS_FORM_JSON] = {false, ks_report_write_json},
    [KS_FORM_SVG] = {true, ks_picture_write_svg},
    [KS_FORM_PNG] = {true, ks_picture_write_png},
    [KS_FORM_WORKBOOK] = {false, ks_workbook_write},
};

static enum ks_status write_form(const struct ks_invocation *invocation, enum ks_form form,
                                 struct ks_report *report, struct ks_message *error)
{
    struct ks_memory_file file;

    if (writers[form].needs_charts) {
        ks_report_plan_charts(report);
    }
    ks_memory_open(&file);
    return ks_derived_finish_sealed(invocation, form, &file,
                                    writers[form].write(report, file.stream, error), error);
}

static enum ks_status run(struct ks_invocation *invocation, struct ks_message *error)
{
    struct ks_report report = {.arena = invocation->arena,
                               .table_count = invocation->operand_count};
    enum ks_form form = KS_FORM_HTML;
    unsigned offered = 0;

    for (size_t index = 0; index < KS_COUNT(writers); index++) {
        offered |= (unsigned)(writers[index].write != NULL) << index;
    }
    KS_TRY(ks_form_choose(invocation, "output", offered, &form, error));
    KS_TRY(ks_derived_read(invocation, &ks_report_command, &report.tables, error));
    KS_TRY(ks_report_arrange(&report, error));
    if (report.set.count == 0) {
        return ks_fail(error, "%s has no rows", invocation->operands[0]);
    }
    report.notes =
        ks_results_warn(report.arena, report.tables, report.table_count, &report.set, stderr);
    KS_TRY(write_form(invocation, form, &report, error));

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
