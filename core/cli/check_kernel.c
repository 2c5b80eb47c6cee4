/* `runner check FILE.kernel`: from the file to its findings. */
#include "core/cli/check.h"
#include "core/cli/derived.h"
#include "core/input/experiment/quantity.h"
#include "core/input/kernel/languages.h"
#include "core/sweep/check/check.h"
#include "core/sweep/plan/bundled.h"
#include "core/sweep/run/destination.h"

static enum ks_status read_budget(const struct ks_invocation *invocation, double *seconds,
                                  struct ks_message *error)
{
    const char *given = ks_flag_value(invocation, "budget");
    const char *complaint = ks_parse_seconds(given != NULL ? given : "15s", seconds);

    return complaint == NULL ? KS_OK : ks_fail(error, "--budget: '%s' %s", given, complaint);
}

static enum ks_status make_ini(const struct ks_invocation *invocation, struct ks_ini *ini,
                               struct ks_message *error)
{
    KS_TRY(ks_apply_overrides(invocation, ini, error));
    if (ks_section_entry(&ini->overrides, "workload") != NULL) {
        return ks_fail(error, "check takes its kernel file as an operand, not from --set");
    }

    struct ks_section *section = KS_APPEND(ini->arena, ini->sections, ini->section_count);

    ini->file = ks_find_file(ini->arena, NULL, invocation->operands[0]);
    section->name = "";
    ks_section_name_workload(ini->arena, section, ini->file);
    ks_entry_add(ini->arena, ks_section_add(ini->arena, section, "dtype", "check", 0), "all", 0);
    return KS_OK;
}

/* A source that no backend ran must not pass in silence. */
static void add_unchecked_languages(struct ks_supervisor *supervisor, struct ks_findings *findings)
{
    unsigned checked = 0;

    for (size_t index = 0; index < findings->backend_count; index++) {
        checked |= 1U << findings->backends[index].language;
    }
    for (enum ks_language language = 1; language < (int)KS_LANGUAGE_COUNT; language++) {
        const char *reason = "no backend takes its source";

        if (findings->workload->sources->digests[language] == 0 ||
            ks_has_language(checked, language)) {
            continue;
        }
        for (size_t index = 0; index < supervisor->target_count; index++) {
            const struct ks_target *target = supervisor->targets[index];

            reason = target->library->language == language ? target->verdict.message.text : reason;
        }

        struct ks_backend_findings *backend =
            ks_findings_of(findings, ks_languages[language].backend, language);

        for (enum ks_check check = 0; check < KS_CHECK_COUNT; check++) {
            ks_say(&backend->checks[check].reason, KS_OK, "%s", reason);
        }
    }
}

static enum ks_status write_reports(struct ks_findings *findings, struct ks_message *error)
{
    struct ks_memory_file file;
    struct ks_output output;

    ks_memory_open(&file);
    ks_findings_print_reports(findings, file.stream);

    const char *text = ks_memory_keep(&file, findings->arena);

    if (*text == '\0') {
        return KS_OK;
    }
    KS_TRY(ks_open_in_results(findings->arena, findings->workload->sources->path, "-check", ".txt",
                              &output, error));
    KS_TRY(ks_output_close(&output, ks_output_write(&output, text, strlen(text), error), error));
    findings->report_path = output.path;
    return KS_OK;
}

static enum ks_status write_json(const struct ks_invocation *invocation,
                                 const struct ks_findings *findings, struct ks_message *error)
{
    struct ks_memory_file file;

    ks_memory_open(&file);
    ks_findings_print_json(findings, file.stream);
    return ks_derived_finish_sealed(invocation, KS_FORM_JSON, &file, KS_OK, error);
}

enum ks_status ks_check_kernel(struct ks_invocation *invocation, struct ks_supervisor *supervisor,
                               struct ks_message *error)
{
    const char *output = ks_flag_value(invocation, "output");
    struct ks_ini ini = {.arena = invocation->arena};
    struct ks_plan plan;
    double seconds = 0;

    KS_TRY(ks_form_choose(invocation, "output", 1U << KS_FORM_JSON, &(enum ks_form){KS_FORM_JSON},
                          error));
    KS_TRY(read_budget(invocation, &seconds, error));
    KS_TRY(make_ini(invocation, &ini, error));
    KS_TRY(ks_plan_make(&ini, supervisor, &(struct ks_plan_request){0}, &plan, error));

    struct ks_findings findings = {invocation->arena, .workload = plan.studies.items->workload};
    const struct ks_sources *sources = findings.workload->sources;

    KS_TRY(ks_check_examinees(supervisor, ks_examinees_of(invocation->arena, &plan, &ini.overrides),
                              seconds, ks_flag_value(invocation, "quiet") != NULL, &findings,
                              error));
    if (ks_section_entry(&ini.overrides, "backend") == NULL) {
        add_unchecked_languages(supervisor, &findings);
    }

    const enum ks_status status = write_reports(&findings, error);

    ks_findings_print(&findings, ks_derived_messages(invocation));
    KS_TRY(status);
    if (output != NULL) {
        KS_TRY(ks_output_refuse_input(output, (char *const *)sources->files, sources->file_count,
                                      error));
        KS_TRY(write_json(invocation, &findings, error));
    }
    invocation->exit_code = findings.fault_count > 0             ? KS_EXIT_FAILURES
                            : ks_findings_have_passes(&findings) ? KS_EXIT_OK
                                                                 : KS_EXIT_ALL_SKIPPED;
    return KS_OK;
}
