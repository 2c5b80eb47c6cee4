/* The expectations of a built-in workload: its `seed` and its `reference`, which are exact. */
#include "core/measure/verify/maker.h"
#include "workloads/parts.h"
#include "workloads/recipe.h"

static struct ks_cache_key key(const struct ks_instance *instance)
{
    const struct ks_problem *problem = &instance->problem;
    const struct ks_workload *workload = problem->workload;
    uint64_t hash = ks_hash(0, workload->name, strlen(workload->name));

    for (size_t index = 0; index < workload->parameter_count; index++) {
        const char *text = problem->parameters[index].text;

        text = text == NULL || workload->parameters[index].keeps_answer ? "" : text;
        hash = ks_hash(hash, text, strlen(text) + 1);
    }
    return (struct ks_cache_key){.problem = hash};
}

/* Every index gets a poison, since another job on these buffers may have more scratch. */
static void choose_poison(const struct ks_recipe *recipe, struct ks_expectation *passes)
{
    static const unsigned char masks[] = {[KS_PASS_FIRST] = 0xff, [KS_PASS_LAST] = 0x5a};

    (void)recipe;
    for (size_t pass = 0; pass < KS_PASS_COUNT; pass++) {
        memset(passes[pass].poison, masks[pass], sizeof passes[pass].poison);
        passes[pass].masks_outputs = true;
    }
}

static enum ks_status seed(const struct ks_instance *instance, const struct ks_problem *problem,
                           void *const *data)
{
    const struct ks_workload *workload = problem->workload;

    return workload->seed == NULL || workload->seed(problem, &instance->recipe, data)
               ? KS_OK
               : ks_decline(instance->error, "out of host memory for the inputs");
}

/* The reference works in place, so the inputs are seeded where it will leave the outputs. */
static enum ks_status make_inputs(struct ks_instance *instance, const struct ks_expectation *passes)
{
    const struct ks_recipe *recipe = &instance->recipe;

    KS_TRY(seed(instance, &instance->problem, passes->outputs));
    for (size_t index = 0; index < recipe->array_count; index++) {
        if (passes->inputs[index] != NULL && passes->inputs[index] != passes->outputs[index]) {
            ks_copy_in_parts(passes->inputs[index], passes->outputs[index],
                             ks_array_bytes(&recipe->arrays[index]));
        }
    }
    return KS_OK;
}

static enum ks_status make_outputs(struct ks_instance *instance,
                                   const struct ks_expectation *passes)
{
    struct ks_recipe *recipe = &instance->recipe;
    struct ks_criteria *criteria = passes->criteria;

    if (!instance->problem.workload->reference(&instance->problem, recipe, passes->outputs)) {
        return ks_decline(instance->error, "out of host memory for the reference");
    }
    for (size_t index = 0; index < recipe->array_count; index++) {
        criteria->compared[index] = recipe->arrays[index].compared;
    }
    criteria->proves = true;
    criteria->has_work = true;
    criteria->bytes_moved = recipe->bytes_moved;
    criteria->flops = recipe->flops;
    return KS_OK;
}

static enum ks_status make_sets(const struct ks_instance *instance,
                                struct ks_restocking *restocking)
{
    while (ks_restocking_add(restocking, instance)) {
        KS_TRY(seed(instance, &restocking->problem, restocking->inputs));
    }
    return KS_OK;
}

const struct ks_maker ks_built_in_maker = {
    .key = key,
    .choose_poison = choose_poison,
    .make_inputs = make_inputs,
    .make_outputs = make_outputs,
    .make_sets = make_sets,
};
