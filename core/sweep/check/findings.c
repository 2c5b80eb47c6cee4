#include "core/sweep/check/findings.h"

#include "core/input/kernel/languages.h"
#include "core/sweep/run/command_line.h"

bool ks_check_applies(enum ks_check check, enum ks_language language)
{
    if (check < KS_UNDER_TOOL) {
        return check != KS_ON_THREADS || ks_languages[language].is_on_host;
    }

    const struct ks_tool_info *tool = &ks_tools[check - KS_UNDER_TOOL];

    return tool->check != NULL && tool->language == language;
}

struct ks_backend_findings *ks_findings_of(struct ks_findings *findings, const char *title,
                                           enum ks_language language)
{
    for (size_t index = 0; index < findings->backend_count; index++) {
        if (strcmp(findings->backends[index].title, title) == 0) {
            return &findings->backends[index];
        }
    }

    struct ks_backend_findings *backend =
        KS_APPEND(findings->arena, findings->backends, findings->backend_count);

    backend->title = title;
    backend->language = language;
    return backend;
}

/* A race may be reported at either of its two lines. */
static struct ks_finding *find_alike(struct ks_findings *findings, const struct ks_case *subject,
                                     enum ks_check check, const struct ks_fault *fault)
{
    for (size_t index = 0; index < findings->fault_count; index++) {
        struct ks_finding *known = findings->faults[index];

        if (known->subject.variant->target == subject->variant->target && known->check == check &&
            strcmp(known->fault.kind, fault->kind) == 0 &&
            (known->fault.place.line == fault->place.line || strcmp(fault->kind, KS_RACE) == 0) &&
            strcmp(known->fault.place.file, fault->place.file) == 0) {
            return known;
        }
    }
    return *KS_APPEND(findings->arena, findings->faults, findings->fault_count) =
               KS_NEW(findings->arena, struct ks_finding, 1);
}

void ks_findings_add(struct ks_findings *findings, const struct ks_case *subject, size_t rank,
                     enum ks_check check, const struct ks_coverage *coverage,
                     const struct ks_fault *fault)
{
    const struct ks_variant *variant = subject->variant;
    struct ks_coverage *total =
        &ks_findings_of(findings, variant->target->title, variant->language)->checks[check];

    total->passed += coverage->passed;
    total->failed += coverage->failed;
    total->left_out += coverage->left_out;
    total->unreached += coverage->unreached;
    total->reason = total->reason.text[0] != '\0' ? total->reason : coverage->reason;
    ks_merge_notes(&total->caution, &coverage->caution);
    if (fault->kind == NULL) {
        return;
    }

    struct ks_finding *finding = find_alike(findings, subject, check, fault);

    if (finding->configurations++ == 0 || rank < finding->rank) {
        finding->fault = *fault;
        finding->check = check;
        finding->subject = *subject;
        finding->rank = rank;
    }
}

static int by_rank(const void *left, const void *right)
{
    const struct ks_finding *first = *(struct ks_finding *const *)left;
    const struct ks_finding *second = *(struct ks_finding *const *)right;

    return first->rank != second->rank ? (first->rank > second->rank ? 1 : -1)
                                       : (int)first->check - (int)second->check;
}

void ks_findings_finish(struct ks_findings *findings, struct ks_supervisor *supervisor)
{
    if (findings->fault_count > 0) {
        qsort(findings->faults, findings->fault_count, sizeof(struct ks_finding *), by_rank);
    }
    for (size_t index = 0; index < findings->fault_count; index++) {
        struct ks_finding *finding = findings->faults[index];

        finding->command =
            ks_command_to_check(supervisor, &finding->subject, &finding->fault.shape);
    }
}

bool ks_findings_have_passes(const struct ks_findings *findings)
{
    bool has = false;

    for (size_t index = 0; index < findings->backend_count * KS_CHECK_COUNT; index++) {
        has |= findings->backends[index / KS_CHECK_COUNT].checks[index % KS_CHECK_COUNT].passed > 0;
    }
    return has;
}
