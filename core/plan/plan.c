#include "core/plan/plan.h"

#include <inttypes.h>

#include "core/experiment/quantity.h"
#include "core/plan/best_of.h"
#include "core/plan/rules.h"
#include "core/plan/workloads.h"
#include "core/util/text.h"
#include "workloads/recipe.h"

enum { ANY_KIND = -1, MOST_COMBINATIONS = 1000000000 };

/* A walk over the combinations of one sweep's parameters. */
struct walk {
    struct ks_arena *arena;
    struct ks_plan *plan;
    struct ks_recipe *recipe;
    struct ks_message *error;
    enum ks_status (*visit)(struct walk *walk);

    struct ks_point point; /* its parameters are `given` */
    struct ks_given given[KS_MAX_PARAMETERS];
    struct ks_value *values[KS_MAX_PARAMETERS]; /* that each came from; NULL if it does not apply */
    bool is_in_shard;
    uint64_t combinations; /* that were visited */
    uint64_t rows;         /* of all shards */

    /* Of a space that is sampled. */
    uint64_t unseen;
    uint64_t wanted;
    unsigned short random[3];
};

static enum ks_status refuse_size(const struct walk *walk)
{
    const struct ks_sweep *sweep = walk->point.sweep;

    return ks_fail_at(walk->error, sweep->section,
                      "[%s] takes the plan past the limit of 1,000,000 rows; narrow the lists%s",
                      sweep->experiment,
                      sweep->best_of.count > 0 && sweep->workload->sources != NULL &&
                              !ks_best_of_may_sample(sweep)
                          ? ", or set a budget of a time, or of up to 100000"
                          : "");
}

static bool is_met(const struct ks_problem *problem, const struct ks_setting *needs)
{
    return needs->name == NULL ||
           ks_word_index(needs->value, '|', ks_problem_text(problem, needs->name)) >= 0;
}

static enum ks_status visit_if_defined(struct walk *walk)
{
    const struct ks_workload *workload = walk->point.sweep->workload;
    const struct ks_problem *problem = &walk->point.problem;
    const char *objection = workload->undefined != NULL ? workload->undefined(problem) : NULL;

    for (size_t index = 0; index < workload->parameter_count; index++) {
        if (walk->values[index] != NULL) {
            walk->values[index]->is_used |= objection == NULL;
            walk->values[index]->objection = objection;
        }
    }
    return objection == NULL ? walk->visit(walk) : KS_OK;
}

/* Tells the values that lead to no case why, in case no other combination uses them. */
static void object_to_all(const struct walk *walk, size_t settled, const char *refusal)
{
    const struct ks_sweep *sweep = walk->point.sweep;

    walk->point.extent->value->objection = refusal;
    for (size_t index = 0; index < sweep->workload->parameter_count; index++) {
        struct ks_value *value =
            index < settled ? walk->values[index] : sweep->parameters[index].items[0].value;

        if (value != NULL) {
            value->objection = refusal;
        }
    }
}

/* Tries each value of parameter `index` and, with each, all the later parameters. A condition is
 * tried as soon as its tunables have values, which cuts off all that would follow. */
static enum ks_status walk_from(struct walk *walk, size_t index)
{
    const struct ks_sweep *sweep = walk->point.sweep;
    const struct ks_sources *sources = sweep->workload->sources;
    const struct ks_problem *problem = &walk->point.problem;
    const char *refusal = NULL;
    const enum ks_status status =
        sources != NULL ? sources->admits(problem, index, &refusal, walk->error) : KS_OK;

    if (status == KS_DECLINED) {
        object_to_all(walk, index, refusal);
        return KS_OK;
    }
    KS_TRY(status);
    if (index == sweep->workload->parameter_count) {
        return visit_if_defined(walk);
    }

    const struct ks_parameter_info *parameter = &sweep->workload->parameters[index];
    const struct ks_choices *choices = &sweep->parameters[index];

    walk->given[index] = (struct ks_given){0};
    walk->values[index] = NULL;
    if (!ks_parameter_applies(parameter, problem->language)) {
        return walk_from(walk, index + 1);
    }
    if (!is_met(problem, &parameter->needs)) {
        if (choices->items[0].value->objection == NULL) {
            choices->items[0].value->objection =
                ks_arena_format(walk->arena, "it applies only with %s=%s", parameter->needs.name,
                                parameter->needs.value);
        }
        return walk_from(walk, index + 1);
    }

    for (const struct ks_choice *choice = choices->items; choice < choices->items + choices->count;
         choice++) {
        walk->given[index] = (struct ks_given){choice->text, choice->number};
        walk->values[index] = choice->value;
        KS_TRY(walk_from(walk, index + 1));
    }
    return KS_OK;
}

static void start_walk(struct walk *walk, const struct ks_sweep *sweep, size_t dtype)
{
    walk->point = (struct ks_point){.sweep = sweep};
    walk->point.problem.workload = sweep->workload;
    walk->point.problem.dtype = ks_dtype_named(sweep->dtypes.items[dtype].text);
    walk->point.problem.seed = sweep->measuring.seed;
    walk->point.problem.parameters = walk->given;
}

/* The variants of languages that are kin share their points. */
static enum ks_language kin_of(const struct ks_sweep *sweep, const struct ks_variant *variant)
{
    const struct ks_sources *sources = sweep->workload->sources;

    return sources != NULL ? sources->kin[ks_sweep_language(sweep, variant)] : KS_LANGUAGE_NONE;
}

/* Conditions depend on the shape, so only the walk itself can count the rows that they leave. */
static enum ks_status check_combinations(const struct walk *walk, const struct ks_sweep *sweep)
{
    for (size_t variant = 0; variant < sweep->variants.count; variant++) {
        const enum ks_language language = ks_sweep_language(sweep, &sweep->variants.items[variant]);
        uint64_t count =
            ks_times(sweep->dtypes.count, ks_times(sweep->extents.count, sweep->caches.count));

        for (size_t index = 0; index < sweep->workload->parameter_count; index++) {
            if (ks_parameter_applies(&sweep->workload->parameters[index], language)) {
                count = ks_times(count, sweep->parameters[index].count);
            }
        }
        if (count > MOST_COMBINATIONS) {
            return ks_fail_at(
                walk->error, sweep->section,
                "[%s] is past the limit of 10^9 combinations before conditions; narrow the lists",
                sweep->experiment);
        }
    }
    return KS_OK;
}

static enum ks_status count_combination(struct walk *walk)
{
    return ++walk->combinations > KS_MAX_ROWS ? refuse_size(walk) : KS_OK;
}

/* Before anything is expanded. A tile search counts as one case here, and in full later. */
static enum ks_status count_rows(struct walk *walk, const struct ks_sweep *sweep)
{
    const uint64_t factor = ks_times(ks_times(sweep->extents.count, sweep->caches.count),
                                     ks_times(sweep->variants.count, sweep->measuring.rounds));

    if (sweep->workload->sources != NULL) {
        return check_combinations(walk, sweep);
    }

    walk->visit = count_combination;
    walk->combinations = 0;
    for (size_t dtype = 0; dtype < sweep->dtypes.count; dtype++) {
        start_walk(walk, sweep, dtype);
        KS_TRY(walk_from(walk, 0));
    }
    walk->rows = ks_plus(walk->rows, ks_times(walk->combinations, factor));
    return walk->rows > KS_MAX_ROWS ? refuse_size(walk) : KS_OK;
}

/* Adds the walk's point on each variant whose device is of one of `kinds`, a set of bits. */
static enum ks_status add_cases(struct walk *walk, unsigned kinds)
{
    struct ks_plan *plan = walk->plan;
    const struct ks_sweep *sweep = walk->point.sweep;
    const size_t count = sweep->workload->parameter_count;
    struct ks_point *point = NULL;

    if (walk->is_in_shard) {
        point = KS_NEW(walk->arena, struct ks_point, 1);
        *point = walk->point;
        point->problem.parameters = memcpy(KS_NEW(walk->arena, struct ks_given, count), walk->given,
                                           count * sizeof *walk->given);
    }

    for (size_t index = 0; index < sweep->variants.count; index++) {
        const struct ks_variant *variant = &sweep->variants.items[index];
        const bool is_cpu = variant->target->info->kind == KS_DEVICE_CPU;

        if ((kinds & 1U << (is_cpu ? KS_DEVICE_CPU : KS_DEVICE_GPU)) == 0 ||
            kin_of(sweep, variant) != walk->point.problem.language) {
            continue;
        }
        walk->rows += sweep->measuring.rounds;
        if (point != NULL) {
            *KS_APPEND(walk->arena, plan->cases, plan->case_count) =
                (struct ks_case){point, variant};
            plan->row_count += sweep->measuring.rounds;
        }
    }
    return walk->rows > KS_MAX_ROWS ? refuse_size(walk) : KS_OK;
}

/* Replaces `search` in `slot` by `auto` and the tiles of each kind of device, less those that the
 * list names itself. */
static enum ks_status add_search(struct walk *walk, size_t slot)
{
    const struct ks_sweep *sweep = walk->point.sweep;
    const struct ks_choices *listed = &sweep->parameters[slot];
    struct ks_shape tiles[KS_MAX_TILES];
    struct ks_map kinds = {0}; /* by tile */
    const char **order = NULL;
    size_t count = 0;

    for (enum ks_device_kind kind = KS_DEVICE_CPU; kind <= KS_DEVICE_GPU; kind++) {
        const size_t found =
            sweep->workload->parameters[slot].search(&walk->point.problem, kind, tiles);

        for (size_t index = 0; index <= found; index++) {
            const char *text = ks_arena_copy(
                walk->arena, index == 0 ? "auto" : ks_format_shape(&tiles[index - 1]).text);
            void **bits = ks_map_slot(walk->arena, &kinds, text);

            if (*bits == NULL) {
                *bits = KS_NEW(walk->arena, unsigned, 1);
                *KS_APPEND(walk->arena, order, count) = text;
            }
            *(unsigned *)*bits |= 1U << kind;
        }
    }
    for (size_t index = 0; index < listed->count; index++) {
        *ks_map_slot(walk->arena, &kinds, listed->items[index].text) = NULL;
    }

    for (size_t index = 0; index < count; index++) {
        const unsigned *bits = ks_map_get(&kinds, order[index]);

        walk->given[slot] = ks_given_of(order[index]);
        KS_TRY(bits != NULL ? add_cases(walk, *bits) : KS_OK);
    }
    walk->given[slot] = ks_given_of("search");
    return KS_OK;
}

static struct ks_shape shape_of(const struct ks_point *point)
{
    const struct ks_workload *workload = point->sweep->workload;
    struct ks_shape asked;

    ks_parse_shape(point->extent->text, &asked);
    if (strcmp(point->sweep->extents.entry->key, "size") == 0) {
        return workload->shape_for_size(&point->problem, asked.extent[0]);
    }
    return asked.rank == workload->rank ? asked
                                        : ks_shape_of(workload->rank, ks_shape_elements(&asked));
}

/* Returns whether the extent gives one. */
static bool take_shape(struct walk *walk)
{
    struct ks_problem *problem = &walk->point.problem;

    problem->shape = shape_of(&walk->point);
    problem->elements = ks_shape_elements(&problem->shape);
    if (problem->shape.rank == 0) {
        walk->point.extent->value->objection = ks_arena_format(
            walk->arena, "that is below one element of %s as %s (decimals take a point)",
            problem->workload->name, ks_dtype_describe(problem->dtype).name);
    }
    return problem->shape.rank > 0;
}

/* For each language that will run the point, so that no fault waits for a worker to find it. */
static enum ks_status plan_recipes(struct walk *walk)
{
    const struct ks_sweep *sweep = walk->point.sweep;
    struct ks_problem problem = walk->point.problem;
    unsigned planned = 0;

    for (const struct ks_variant *variant = sweep->variants.items;
         variant < sweep->variants.items + sweep->variants.count; variant++) {
        problem.language = ks_sweep_language(sweep, variant);
        if (kin_of(sweep, variant) != walk->point.problem.language ||
            (planned >> problem.language & 1) != 0) {
            continue;
        }
        planned |= 1U << problem.language;
        ks_recipe_plan(walk->recipe, &problem);
        if (walk->recipe->fault.text[0] != '\0') {
            return ks_fail(walk->error, "%s", walk->recipe->fault.text);
        }
    }
    return KS_OK;
}

static enum ks_status add_point(struct walk *walk)
{
    struct ks_point *point = &walk->point;
    struct ks_problem *problem = &point->problem;
    const struct ks_workload *workload = point->sweep->workload;
    const struct ks_entry *entry = point->sweep->extents.entry;
    struct ks_value *extent = point->extent->value;

    if (workload->sources == NULL && !take_shape(walk)) {
        return KS_OK;
    }
    extent->is_used = true;

    KS_TRY(plan_recipes(walk));
    point->size_bytes = ks_recipe_bytes(walk->recipe);
    if (problem->elements > INT64_MAX || point->size_bytes > INT64_MAX) {
        extent->objection = "that is too large: its bytes overflow a 64-bit count";
        return ks_refuse_value(entry, extent, walk->error);
    }
    if (strcmp(entry->key, "size") == 0) {
        point->size_bytes = strtoull(point->extent->text, NULL, 10);
    }

    for (size_t slot = 0; slot < workload->parameter_count; slot++) {
        if (workload->parameters[slot].search != NULL && walk->given[slot].text != NULL &&
            strcmp(walk->given[slot].text, "search") == 0) {
            return add_search(walk, slot);
        }
    }
    return add_cases(walk, ANY_KIND);
}

static enum ks_status count_unseen(struct walk *walk)
{
    walk->unseen++;
    return KS_OK;
}

/* Each has the same chance, but for the first, which is the default configuration if that is valid. */
static enum ks_status sample_point(struct walk *walk)
{
    const bool is_taken = walk->wanted == KS_MOST_SEARCHED ||
                          erand48(walk->random) * (double)walk->unseen < (double)walk->wanted;

    walk->unseen--;
    walk->wanted -= is_taken;
    return is_taken ? add_point(walk) : KS_OK;
}

static enum ks_status add_space(struct walk *walk)
{
    const uint64_t seed = ks_hash(0, &walk->point.problem.seed, sizeof(uint64_t));

    walk->visit = add_point;
    if (ks_best_of_may_sample(walk->point.sweep)) {
        walk->visit = count_unseen;
        walk->unseen = 0;
        KS_TRY(walk_from(walk, 0));
        walk->visit = sample_point;
        walk->wanted = KS_MOST_SEARCHED;
        memcpy(walk->random, &seed, sizeof walk->random);
    }
    return walk_from(walk, 0);
}

/* A built-in workload's shape may depend on its parameters. A kernel file's does not, and its
 * conditions need it first. */
static enum ks_status add_points(struct walk *walk)
{
    const struct ks_sweep *sweep = walk->point.sweep;
    unsigned walked = 0;

    if (sweep->workload->sources != NULL && !take_shape(walk)) {
        return KS_OK;
    }
    for (size_t index = 0; index < sweep->variants.count; index++) {
        const enum ks_language kin = kin_of(sweep, &sweep->variants.items[index]);

        walk->point.problem.language = kin;
        KS_TRY((walked >> kin & 1) == 0 ? add_space(walk) : KS_OK);
        walked |= 1U << kin;
    }
    return KS_OK;
}

/* Returns the group's number. */
static uint64_t add_group(struct walk *walk, const struct ks_sweep *sweep, size_t dtype)
{
    struct ks_plan *plan = walk->plan;
    const char *group = ks_lower(ks_arena_format(
        walk->arena, "%s\n%s\n%s\n%s=%s\n", sweep->experiment, sweep->workload->name,
        sweep->dtypes.items[dtype].text, sweep->extents.entry->key, walk->point.extent->text));

    plan->group_digest = ks_hash(plan->group_digest, group, strlen(group));
    return plan->group_count++;
}

static enum ks_status add_sweep(struct walk *walk, const struct ks_sweep *sweep,
                                const struct ks_shard *shard)
{
    bool has_combinations = false;

    for (size_t dtype = 0; dtype < sweep->dtypes.count; dtype++) {
        start_walk(walk, sweep, dtype);
        walk->visit = count_combination;
        walk->combinations = sweep->workload->sources != NULL;
        KS_TRY(sweep->workload->sources != NULL ? KS_OK : walk_from(walk, 0));
        has_combinations |= walk->combinations > 0;

        for (size_t extent = 0; walk->combinations > 0 && extent < sweep->extents.count; extent++) {
            walk->point.extent = &sweep->extents.items[extent];
            walk->is_in_shard = ks_shard_takes(shard, add_group(walk, sweep, dtype));
            for (size_t cache = 0; cache < sweep->caches.count; cache++) {
                walk->point.is_cold = strcmp(sweep->caches.items[cache].text, "cold") == 0;
                KS_TRY(add_points(walk));
            }
        }
    }

    /* Then it is a parameter that is at fault, not a size. */
    for (size_t extent = 0; !has_combinations && extent < sweep->extents.count; extent++) {
        sweep->extents.items[extent].value->is_used = true;
    }
    return KS_OK;
}

/* Counts each section's rows before it takes up the next, whose lists may be as long again. */
static enum ks_status choose_sweeps(struct walk *walk, struct ks_source *source,
                                    struct ks_supervisor *supervisor,
                                    const struct ks_plan_request *request)
{
    struct ks_target_search search = {.supervisor = supervisor, .notes = request->notes};
    struct ks_sweeps *sweeps = &walk->plan->sweeps;
    bool *is_chosen = KS_NEW(source->arena, bool, source->section_count);

    for (size_t index = 0; index < request->section_count; index++) {
        KS_TRY(ks_source_select(source, request->sections[index], is_chosen, walk->error));
    }
    KS_TRY(ks_workloads_gather(source, walk->error));
    KS_TRY(ks_keys_understand(source, request->notes, walk->error));

    for (size_t index = 0, counted = 0; index < source->section_count; index++) {
        const bool takes_all = request->section_count == 0;

        KS_TRY(ks_sweeps_add(source, &search, &source->sections[index],
                             takes_all || is_chosen[index], takes_all, sweeps, walk->error));
        for (; counted < sweeps->count; counted++) {
            KS_TRY(count_rows(walk, &sweeps->items[counted]));
        }
    }
    return KS_OK;
}

/* A kernel file's own default extent stands in no layer, and its conditions may leave it no case. */
static enum ks_status refuse_idle_defaults(const struct ks_plan *plan, struct ks_message *error)
{
    for (const struct ks_sweep *sweep = plan->sweeps.items;
         sweep < plan->sweeps.items + plan->sweeps.count; sweep++) {
        const struct ks_value *extent = sweep->extents.items[0].value;

        if (sweep->workload->sources != NULL && !extent->is_used) {
            return ks_fail(error, "%s: %s = %s: %s", sweep->workload->name,
                           sweep->extents.entry->key, extent->text, extent->objection);
        }
    }
    return KS_OK;
}

enum ks_status ks_plan_make(struct ks_source *source, struct ks_supervisor *supervisor,
                            const struct ks_plan_request *request, struct ks_plan *plan,
                            struct ks_message *error)
{
    struct walk walk = {
        .arena = source->arena,
        .plan = plan,
        .recipe = KS_NEW(source->arena, struct ks_recipe, 1),
        .error = error,
    };

    *plan = (struct ks_plan){0};
    KS_TRY(choose_sweeps(&walk, source, supervisor, request));

    walk.rows = 0;
    for (size_t index = 0; index < plan->sweeps.count; index++) {
        const struct ks_sweep *sweep = &plan->sweeps.items[index];

        KS_TRY(add_sweep(&walk, sweep, &request->shard));
        plan->rounds =
            sweep->measuring.rounds > plan->rounds ? sweep->measuring.rounds : plan->rounds;
    }
    KS_TRY(ks_refuse_idle_values(source, error));
    KS_TRY(refuse_idle_defaults(plan, error));
    return walk.rows > 0 ? KS_OK
                         : ks_fail(error, "no case is left: the workloads do not define these "
                                          "dtypes with these parameters");
}
