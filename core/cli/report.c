/* runner report */
#include "core/cli/commands.h"
#include "core/cli/derived.h"
#include "core/report/page.h"
#include "core/report/plot.h"

static const struct ks_flag flags[] = {
    {"output", 'o', "FILE", "the page; - is stdout"},
    {"force", 0, NULL, "overwrite an output that is not an earlier report"},
};

static enum ks_status write_page(struct ks_report *report, const char *chart_failure,
                                 struct ks_output *output, struct ks_message *error)
{
    char *text = NULL;
    size_t bytes = 0;
    FILE *page = open_memstream(&text, &bytes);

    if (page == NULL) {
        return ks_fail(error, "out of memory");
    }
    ks_page_write(report, chart_failure, page);

    const enum ks_status status = fclose(page) == 0 ? ks_output_write(output, text, bytes, error)
                                                    : ks_fail(error, "out of memory");

    free(text);
    return status;
}

static void warn_of_sources(const struct ks_series_set *set)
{
    size_t count = 0;

    for (size_t index = 0; index < set->count; index++) {
        count += set->series[index]->superseded_count > 0;
    }
    if (count > 0) {
        fprintf(stderr,
                "runner: warning: %zu %s rounds from different sources, and only those of the "
                "latest count; 'runner compare' holds two versions against each other\n",
                count, count == 1 ? "case has" : "cases have");
    }
}

static enum ks_status run(struct ks_invocation *invocation, struct ks_message *error)
{
    struct ks_report report = {.arena = invocation->arena,
                               .table_count = invocation->operand_count};
    struct ks_message failure = {""};
    struct ks_output output;

    KS_TRY(ks_derived_read(invocation, &ks_report_command, &report.tables, error));
    KS_TRY(ks_report_arrange(&report, error));
    if (report.set.count == 0) {
        return ks_fail(error, "%s has no rows", invocation->operands[0]);
    }
    ks_report_plan_charts(&report);

    const bool has_charts = ks_report_draw(&report, &failure) == KS_OK;

    KS_TRY(ks_derived_open(&output, invocation, KS_PAGE_SIGNATURE, error));
    KS_TRY(ks_output_close(
        &output, write_page(&report, has_charts ? NULL : failure.text, &output, error), error));

    warn_of_sources(&report.set);
    if (!has_charts) {
        fprintf(stderr, "runner: warning: the report has tables but no charts: %s\n", failure.text);
    }
    if (strcmp(output.path, "-") != 0) {
        printf("Wrote %s\n", output.path);
    }
    return KS_OK;
}

const struct ks_command ks_report_command = {
    .name = "report",
    .usage = "FILE.csv... -o FILE.html",
    .summary = "Makes one self-contained page of charts and tables.",
    .flags = flags,
    .flag_count = KS_COUNT(flags),
    .run = run,
};
