/* `--dry-run`. */
#include <inttypes.h>
#include <math.h>

#include "core/measure/memory.h"
#include "core/sweep/plan/case.h"
#include "core/sweep/run/summary.h"
#include "workloads/recipe.h"

void ks_dry_run(struct ks_arena *arena, const struct ks_plan *plan, bool lists_cases)
{
    struct ks_recipe *recipe = KS_NEW(arena, struct ks_recipe, 1);
    uint64_t most_host = 0;
    uint64_t most_device = 0;
    bool has_budget = false;

    for (const struct ks_case *subject = plan->cases; subject < plan->cases + plan->case_count;
         subject++) {
        const struct ks_point *point = subject->point;
        const struct ks_budget *budget = &point->study->measuring.budget;
        const struct ks_problem problem = ks_case_problem(subject);

        ks_recipe_plan(recipe, &problem);

        const struct ks_memory_need need = ks_memory_need(
            recipe, subject->variant->target->info, point->is_cold, point->study->measuring.inputs);

        most_host = need.host > most_host ? need.host : most_host;
        most_device = need.device > most_device ? need.device : most_device;
        has_budget |=
            budget->is_set && (budget->count < plan->case_count || isfinite(budget->seconds));
        if (lists_cases) {
            printf("[%s] %s\n", point->study->experiment, ks_case_text(subject).text);
        }
    }

    fputs(ks_count_of(arena, plan->case_count, "case"), stdout);
    if (plan->row_count != plan->case_count) {
        printf(", %" PRIu64 " rows", plan->row_count);
    }
    fputs(has_budget ? ", of which a search tries what its budget allows" : "", stdout);
    printf("; the largest needs %s of host memory and %s on its device\n",
           ks_format_bytes(most_host).text, ks_format_bytes(most_device).text);
}
