/* `runner check BACKEND`: verifies every kernel that a backend accepts, and the ABI's rules. */
#include <fnmatch.h>
#include <inttypes.h>

#include "core/cli/check.h"
#include "core/sweep/plan/case.h"
#include "core/sweep/run/progress.h"
#include "core/sweep/run/tally.h"
#include "core/util/grid.h"
#include "core/util/text.h"
#include "workloads/registry.h"

enum { SEEDS = 3 };

/* The shapes, by rank: one element, lengths around vectors, blocks and tiles, and a shape large
 * enough for a team of threads. */
static const char *const awkward_shapes[] = {
    [1] = "1, 2, 7, 63, 64, 65, 1023, 1025, 4097, 65537, 1000003",
    [2] = "1x1, 1x67, 67x1, 7x9, 8x8, 16x64, 17x33, 65x129, 3x4099, 521x1031",
    [3] = "1x1x1, 1x2x67, 67x2x1, 7x5x9, 8x8x8, 17x9x33, 33x31x35, 67x71x73",
};

static void add_list(struct ks_arena *arena, struct ks_section *section, const char *key,
                     const char *list)
{
    ks_entry_add_list(arena, ks_section_add(arena, section, key, "check", 0), list, 0);
}

static void add_section(struct ks_ini *ini, const struct ks_workload *workload)
{
    struct ks_arena *arena = ini->arena;
    struct ks_section *section = KS_APPEND(arena, ini->sections, ini->section_count);

    section->name = workload->name;
    add_list(arena, section, "dtype", "all");
    add_list(arena, section, workload->rank == 1 ? "elements" : "shape",
             workload->checked_shapes != NULL ? workload->checked_shapes
                                              : awkward_shapes[workload->rank]);

    for (size_t index = 0; index < workload->parameter_count; index++) {
        const struct ks_parameter_info *parameter = &workload->parameters[index];
        const char *words = parameter->words;
        char *list = ks_arena_copy(arena, words != NULL ? words : parameter->default_value);

        for (char *space = strchr(list, ' '); space != NULL; space = strchr(space, ' ')) {
            *space = ',';
        }
        add_list(arena, section, parameter->name,
                 parameter->checked != NULL ? parameter->checked : list);
    }
}

static enum ks_status make_ini(const struct ks_invocation *invocation, struct ks_ini *ini,
                               struct ks_message *error)
{
    size_t count = 0;
    const char **patterns = ks_flag_values(invocation, "workload", &count);
    bool *has_match = KS_NEW(ini->arena, bool, count);

    KS_TRY(ks_apply_overrides(invocation, ini, error));
    if (ks_section_entry(&ini->overrides, "workload") != NULL) {
        return ks_fail(error, "check takes its workloads from --workload, not from --set");
    }
    KS_TRY(ks_ini_override(ini, ks_arena_format(ini->arena, "backend=%s", invocation->operands[0]),
                           error));

    for (const struct ks_workload *const *workload = ks_workloads; *workload != NULL; workload++) {
        bool is_wanted = count == 0;

        for (size_t index = 0; index < count; index++) {
            if (fnmatch(patterns[index], (*workload)->name, FNM_CASEFOLD) == 0) {
                is_wanted = has_match[index] = true;
            }
        }
        if (is_wanted) {
            add_section(ini, *workload);
        }
    }

    for (size_t index = 0; index < count; index++) {
        if (!has_match[index]) {
            return ks_fail(error, "--workload '%s' matches no workload", patterns[index]);
        }
    }
    return KS_OK;
}

static void print_failure(const struct ks_invocation *invocation, const struct ks_case *subject,
                          uint64_t seed, const struct ks_result *result)
{
    const struct ks_point *point = subject->point;
    const struct ks_variant *variant = subject->variant;

    printf("%s: %s: %s\n", ks_outcome_names[result->outcome], point->study->workload->name,
           result->message.text);
    printf("  %s check %s --workload %s --set dtype=%s --set %s=%s --set seed=%" PRIu64,
           ks_shell_word(invocation->arena, invocation->words[0]),
           ks_shell_path(invocation->arena, invocation->operands[0]), point->study->workload->name,
           ks_dtype_describe(point->problem.dtype).name, point->study->extents.entry->key,
           point->extent->text, seed);

    for (size_t index = 0; index < point->problem.workload->parameter_count; index++) {
        if (point->problem.parameters[index].text != NULL) {
            printf(" --set %s=%s", point->problem.workload->parameters[index].name,
                   point->problem.parameters[index].text);
        }
    }
    for (size_t index = 0; index < variant->option_count; index++) {
        if (!variant->options[index].is_default) {
            printf(" --set %s=%s", variant->options[index].column, variant->options[index].value);
        }
    }
    putchar('\n');
}

struct score {
    uint64_t passed;
    uint64_t failed;
    uint64_t declined;
};

struct checking {
    const struct ks_invocation *invocation;
    struct ks_supervisor *supervisor;
    const struct ks_plan *plan;
    struct ks_tally tally;
    struct ks_progress progress;
    struct score *scores; /* by study */
    bool varies_seed;
    bool has_blamed_timer;
};

static enum ks_status check_case(struct checking *checking, size_t index, struct ks_message *error)
{
    const struct ks_plan *plan = checking->plan;
    const struct ks_case *subject = &plan->cases[index];
    const struct ks_study *study = subject->point->study;
    struct score *score = &checking->scores[study - plan->studies.items];
    struct ks_order order;
    struct ks_job *job = &order.job;
    struct ks_reply reply;
    struct ks_result *result = &reply.result;

    ks_case_order(subject, &order);
    order.tasks = (KS_MEASURE & ~KS_SAMPLE) | KS_CHECK;

    /* The seed changes with the size and the dtype, which covers several seeds at no cost. */
    if (checking->varies_seed) {
        job->seed +=
            ((uint64_t)(subject->point->extent - study->extents.items) + job->dtype) % SEEDS;
    }

    ks_progress_step(&checking->progress, ks_case_text(subject).text);
    KS_TRY(ks_supervisor_run(checking->supervisor, subject->variant->target, &order,
                             study->measuring.timeout, &reply, error));

    /* A bad timer counts as a single failure. The other cases still say whether the kernels are
     * right. */
    if ((result->warnings & KS_TIMER) != 0 && !checking->has_blamed_timer) {
        checking->has_blamed_timer = true;
        result->outcome = KS_OUTCOME_ERROR;
    }
    ks_tally_count(&checking->tally, result->outcome, subject->variant->target->title,
                   result->message.text);

    if (result->outcome == KS_OUTCOME_OK) {
        score->passed++;
    } else if (result->outcome == KS_OUTCOME_SKIPPED) {
        score->declined++;
    } else {
        score->failed++;
        ks_progress_clear(&checking->progress);
        print_failure(checking->invocation, subject, job->seed, result);
        fflush(stdout);
    }
    return KS_OK;
}

static void print_scores(const struct checking *checking)
{
    const struct ks_tally *tally = &checking->tally;
    struct ks_grid grid = {.arena = tally->arena};

    ks_grid_add(&grid, KS_LEFT, "workload");
    ks_grid_add(&grid, KS_RIGHT, "passed");
    ks_grid_add(&grid, KS_RIGHT, "failed");
    ks_grid_add(&grid, KS_RIGHT, "declined");
    for (size_t index = 0; index < checking->plan->studies.count; index++) {
        const struct score *score = &checking->scores[index];

        ks_grid_end_row(&grid);
        ks_grid_add(&grid, KS_LEFT, checking->plan->studies.items[index].workload->name);
        ks_grid_add(&grid, KS_RIGHT, ks_arena_format(grid.arena, "%" PRIu64, score->passed));
        ks_grid_add(&grid, KS_RIGHT, ks_arena_format(grid.arena, "%" PRIu64, score->failed));
        ks_grid_add(&grid, KS_RIGHT, ks_arena_format(grid.arena, "%" PRIu64, score->declined));
    }

    ks_grid_print(&grid, "", stdout);
    ks_tally_print_reasons(tally, "declined");
    printf("%" PRIu64 " passed, %" PRIu64 " failed, %" PRIu64 " declined\n",
           tally->counts[KS_OUTCOME_OK], ks_tally_failures(tally),
           tally->counts[KS_OUTCOME_SKIPPED]);
}

enum ks_status ks_check_backend(struct ks_invocation *invocation, struct ks_supervisor *supervisor,
                                struct ks_message *error)
{
    const struct ks_plan_request request = {0};
    struct ks_ini ini = {.arena = invocation->arena};
    struct checking checking = {.invocation = invocation, .supervisor = supervisor};
    enum ks_status status = KS_OK;
    struct ks_plan plan;

    KS_TRY(make_ini(invocation, &ini, error));
    KS_TRY(ks_plan_make(&ini, supervisor, &request, &plan, error));

    checking.varies_seed = ks_section_entry(&ini.overrides, "seed") == NULL;
    checking.scores = KS_NEW(invocation->arena, struct score, plan.studies.count);
    checking.plan = &plan;
    checking.tally.arena = invocation->arena;

    ks_progress_start(&checking.progress, plan.case_count, ks_flag_value(invocation, "quiet"));
    for (size_t index = 0; status == KS_OK && index < plan.case_count; index++) {
        status = check_case(&checking, index, error);
    }
    ks_progress_clear(&checking.progress);
    KS_TRY(status);

    print_scores(&checking);
    invocation->exit_code = ks_exit_code_of(&checking.tally);
    return KS_OK;
}
