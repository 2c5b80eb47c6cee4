#include "core/sweep/run/dissent.h"

#include <math.h>

/* NULL for the default. */
static const char *configuration_of(struct ks_arena *arena, const struct ks_problem *problem)
{
    const char *text = NULL;

    for (size_t index = 0; index < problem->workload->parameter_count; index++) {
        const struct ks_parameter_info *tunable = &problem->workload->parameters[index];
        const char *value = problem->parameters[index].text;

        if (value != NULL && strcmp(value, tunable->default_value) != 0) {
            text = ks_join(arena, text, " ", ks_join(arena, tunable->name, "=", value));
        }
    }
    return text;
}

static bool do_agree(const struct ks_dissent *first, const struct ks_dissent *second)
{
    bool agree = first->place == second->place;

    for (size_t sum = 0; sum < KS_COUNT(first->sums); sum++) {
        agree &= fabs(first->sums[sum] - second->sums[sum]) <= first->slack + second->slack;
    }
    return agree;
}

/* Configurations that agree may also share a bug, such as a missing remainder loop. So their rows
 * stay `wrong`, and only a reference can settle it. */
void ks_weigh_dissent(struct ks_arena *arena, struct ks_dissenters *known,
                      const struct ks_problem *problem, struct ks_result *result)
{
    const char *configuration = configuration_of(arena, problem);

    if (configuration == NULL) {
        ks_note(&result->message, "the default configuration differs from its own earlier result");
        return;
    }
    for (const struct ks_dissenter *other = known->items; other < known->items + known->count;
         other++) {
        if (do_agree(&other->dissent, &result->dissent) &&
            strcmp(other->configuration, configuration) != 0) {
            ks_note(&result->message,
                    "it agrees with %s against the default configuration, " KS_SUSPECT_THE_DEFAULT
                    ", and add a [reference]",
                    other->configuration);
            return;
        }
    }
    ks_note(&result->message, "the expected values are only the default configuration's");
    *KS_APPEND(arena, known->items, known->count) =
        (struct ks_dissenter){configuration, result->dissent};
}
