#include "core/sweep/plan/plan.h"

#include "core/input/experiment/quantity.h"
#include "core/input/kernel/languages.h"
#include "core/sweep/plan/best_of.h"
#include "workloads/recipe.h"

enum { ANY_KIND = -1, NO_FAULT = KS_MAX_PARAMETERS + 1 };

/* A walk over the combinations of one study's parameters. */
struct walk {
    struct ks_arena *arena;
    struct ks_plan *plan;
    struct ks_recipe *recipe;
    struct ks_message *error;
    enum ks_status (*visit)(struct walk *walk);

    struct ks_point point; /* its parameters are `given` */
    struct ks_given given[KS_MAX_PARAMETERS];
    struct ks_value *values[KS_MAX_PARAMETERS]; /* behind each parameter that applies, else NULL */
    bool is_in_shard;
    uint64_t combinations; /* that were counted; sample_point counts them down again */
    uint64_t rows;         /* of all shards */

    /* For drawing a random subset of a large space. */
    uint64_t wanted;
    unsigned short random[3];
};

static enum ks_status refuse_size(const struct walk *walk)
{
    const struct ks_study *study = walk->point.study;

    return ks_fail_at(walk->error, study->section,
                      "[%s] takes the plan past the limit of 1,000,000 rows; narrow the lists%s",
                      study->experiment,
                      study->best_of.count > 0 && study->has_tunables &&
                              !ks_best_of_may_sample(study)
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
    const struct ks_workload *workload = walk->point.study->workload;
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

/* Gives the refusal to the values that led to no case. It is shown if no other combination uses
 * them. */
static void object_to_all(const struct walk *walk, size_t settled, const char *refusal)
{
    const struct ks_study *study = walk->point.study;

    walk->point.extent->value->objection = refusal;
    for (size_t index = 0; index < study->workload->parameter_count; index++) {
        struct ks_value *value =
            index < settled ? walk->values[index] : study->parameters[index].items[0].value;

        if (value != NULL) {
            value->objection = refusal;
        }
    }
}

/* Tries each value of parameter `index` and, with each, all the later parameters. A condition is
 * tried as soon as its tunables have values, so a failure cuts off all the combinations that would
 * follow. A condition that cannot be evaluated may have a guard that needs later tunables. So its
 * `index` is passed on as `fault`, and counts only for a combination that nothing cuts off. */
static enum ks_status walk_from(struct walk *walk, size_t index, size_t fault)
{
    const struct ks_study *study = walk->point.study;
    const struct ks_problem *problem = &walk->point.problem;
    const char *refusal = NULL;
    const enum ks_status status =
        study->has_tunables
            ? study->workload->sources->admits(problem, index, &refusal, walk->error)
            : KS_OK;

    if (status == KS_DECLINED) {
        object_to_all(walk, index, refusal);
        return KS_OK;
    }
    fault = status != KS_OK ? index : fault;
    if (index == study->workload->parameter_count) {
        return fault == NO_FAULT
                   ? visit_if_defined(walk)
                   : study->workload->sources->admits(problem, fault, &refusal, walk->error);
    }

    const struct ks_parameter_info *parameter = &study->workload->parameters[index];
    const struct ks_choices *choices = &study->parameters[index];

    walk->given[index] = (struct ks_given){0};
    walk->values[index] = NULL;
    if (!ks_parameter_applies(parameter, problem->language)) {
        return walk_from(walk, index + 1, fault);
    }
    if (!is_met(problem, &parameter->needs)) {
        if (choices->items[0].value->objection == NULL) {
            choices->items[0].value->objection =
                ks_arena_format(walk->arena, "it applies only with %s=%s", parameter->needs.name,
                                parameter->needs.value);
        }
        return walk_from(walk, index + 1, fault);
    }

    for (const struct ks_choice *choice = choices->items; choice < choices->items + choices->count;
         choice++) {
        walk->given[index] = (struct ks_given){choice->text, choice->number};
        walk->values[index] = choice->value;
        KS_TRY(walk_from(walk, index + 1, fault));
    }
    return KS_OK;
}

static void start_walk(struct walk *walk, const struct ks_study *study, size_t dtype)
{
    walk->point = (struct ks_point){.study = study};
    walk->point.problem.workload = study->workload;
    walk->point.problem.dtype = ks_dtype_named(study->dtypes.items[dtype].text);
    walk->point.problem.seed = study->measuring.seed;
    walk->point.problem.parameters = walk->given;
}

/* Of a kernel file's combinations, only a sample may become rows. */
static enum ks_status count_one(struct walk *walk)
{
    return ++walk->combinations > KS_MAX_ROWS && !walk->point.study->has_tunables
               ? refuse_size(walk)
               : KS_OK;
}

/* Checks the limit on rows before anything is expanded. A tile search counts as one case here, and
 * in full later. */
static enum ks_status count_rows(struct walk *walk, const struct ks_study *study)
{
    const uint64_t factor = ks_times(ks_times(study->extents.count, study->caches.count),
                                     ks_times(study->variants.count, study->measuring.rounds));

    /* Conditions depend on the shape, so only the walk itself can count the rows that they leave. */
    if (study->has_tunables) {
        return ks_study_check_combinations(study, walk->error);
    }

    walk->visit = count_one;
    walk->combinations = 0;
    for (size_t dtype = 0; dtype < study->dtypes.count; dtype++) {
        start_walk(walk, study, dtype);
        KS_TRY(walk_from(walk, 0, NO_FAULT));
    }
    walk->rows = ks_plus(walk->rows, ks_times(walk->combinations, factor));
    return walk->rows > KS_MAX_ROWS ? refuse_size(walk) : KS_OK;
}

/* Adds the walk's point on each variant whose device is of one of `kinds`, a set of bits. */
static enum ks_status add_cases(struct walk *walk, unsigned kinds)
{
    struct ks_plan *plan = walk->plan;
    const struct ks_study *study = walk->point.study;
    const size_t count = study->workload->parameter_count;
    struct ks_point *point = NULL;

    if (walk->is_in_shard) {
        point = KS_NEW(walk->arena, struct ks_point, 1);
        *point = walk->point;
        point->problem.parameters = memcpy(KS_NEW(walk->arena, struct ks_given, count), walk->given,
                                           count * sizeof *walk->given);
    }

    for (size_t index = 0; index < study->variants.count; index++) {
        const struct ks_variant *variant = &study->variants.items[index];
        const bool is_cpu = variant->target->info->kind == KS_DEVICE_CPU;

        if ((kinds & 1U << (is_cpu ? KS_DEVICE_CPU : KS_DEVICE_GPU)) == 0 ||
            variant->point_language != walk->point.problem.language) {
            continue;
        }
        walk->rows += study->measuring.rounds;
        if (point != NULL) {
            *KS_APPEND(walk->arena, plan->cases, plan->case_count) =
                (struct ks_case){point, variant};
            plan->row_count += study->measuring.rounds;
        }
    }
    return walk->rows > KS_MAX_ROWS ? refuse_size(walk) : KS_OK;
}

/* Replaces `search` in `slot` by `auto` and the tiles of each kind of device, except tiles that the
 * list names itself. */
static enum ks_status add_search(struct walk *walk, size_t slot)
{
    const struct ks_study *study = walk->point.study;
    const struct ks_choices *listed = &study->parameters[slot];
    struct ks_shape tiles[KS_MAX_TILES];
    struct ks_map kinds = {0}; /* by tile */
    const char **order = NULL;
    size_t count = 0;

    for (enum ks_device_kind kind = KS_DEVICE_CPU; kind <= KS_DEVICE_GPU; kind++) {
        const size_t found =
            study->workload->parameters[slot].search(&walk->point.problem, kind, tiles);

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

struct ks_shape ks_shape_of_extent(const struct ks_problem *problem, struct ks_setting extent)
{
    const struct ks_workload *workload = problem->workload;
    struct ks_shape asked;

    ks_parse_extent(extent.name, extent.value, &asked);
    if (ks_unit_of(extent.name) == KS_BYTES) {
        return workload->shape_for_size(problem, asked.extent[0]);
    }
    return asked.rank == workload->rank ? asked
                                        : ks_shape_of(workload->rank, ks_shape_elements(&asked));
}

/* Sets the problem's shape. Returns false if the extent is too small to give a shape. */
static bool take_shape(struct walk *walk)
{
    struct ks_problem *problem = &walk->point.problem;

    problem->shape =
        ks_shape_of_extent(problem, (struct ks_setting){walk->point.study->extents.entry->key,
                                                        walk->point.extent->text});
    problem->elements = ks_shape_elements(&problem->shape);
    if (problem->shape.rank == 0) {
        walk->point.extent->value->objection = ks_arena_format(
            walk->arena, "that is below one element of %s as %s (decimals take a point)",
            problem->workload->name, ks_dtype_describe(problem->dtype).name);
    }
    return problem->shape.rank > 0;
}

/* Plans a recipe for each language that will run the point, so that faults show before any worker
 * starts. */
static enum ks_status plan_recipes(struct walk *walk)
{
    const struct ks_study *study = walk->point.study;
    struct ks_problem problem = walk->point.problem;
    unsigned planned = 0;

    for (const struct ks_variant *variant = study->variants.items;
         variant < study->variants.items + study->variants.count; variant++) {
        problem.language = variant->language;
        if (variant->point_language != walk->point.problem.language ||
            ks_has_language(planned, problem.language)) {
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
    const struct ks_workload *workload = point->study->workload;
    const struct ks_entry *entry = point->study->extents.entry;
    struct ks_value *extent = point->extent->value;

    if (!point->study->has_tunables && !take_shape(walk)) {
        return KS_OK;
    }
    extent->is_used = true;

    KS_TRY(plan_recipes(walk));
    point->size_bytes = ks_recipe_bytes(walk->recipe);
    if (problem->elements > INT64_MAX || point->size_bytes > INT64_MAX) {
        extent->objection = "that is too large: its bytes overflow a 64-bit count";
        return ks_refuse_value(entry, extent, walk->error);
    }
    if (ks_unit_of(entry->key) == KS_BYTES) {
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

/* Each point has the same chance, except that the first is always taken: it is the default
 * configuration, if that is valid. */
static enum ks_status sample_point(struct walk *walk)
{
    const bool is_taken = walk->wanted == KS_MOST_SEARCHED ||
                          erand48(walk->random) * (double)walk->combinations < (double)walk->wanted;

    walk->combinations--;
    walk->wanted -= is_taken;
    return is_taken ? add_point(walk) : KS_OK;
}

static enum ks_status add_space(struct walk *walk)
{
    const uint64_t seed = ks_hash(0, &walk->point.problem.seed, sizeof(uint64_t));

    walk->visit = add_point;
    if (ks_best_of_may_sample(walk->point.study)) {
        walk->visit = count_one;
        walk->combinations = 0;
        KS_TRY(walk_from(walk, 0, NO_FAULT));
        walk->visit = sample_point;
        walk->wanted = KS_MOST_SEARCHED;
        memcpy(walk->random, &seed, sizeof walk->random);
    }
    return walk_from(walk, 0, NO_FAULT);
}

/* Variants whose languages have the same [tunables] sections share their points. */
static enum ks_status add_points(struct walk *walk)
{
    const struct ks_study *study = walk->point.study;
    unsigned walked = 0;

    if (study->has_tunables && !take_shape(walk)) {
        return KS_OK;
    }
    for (size_t index = 0; index < study->variants.count; index++) {
        const enum ks_language language = study->variants.items[index].point_language;

        walk->point.problem.language = language;
        KS_TRY(ks_has_language(walked, language) ? KS_OK : add_space(walk));
        walked |= 1U << language;
    }
    return KS_OK;
}

/* Returns the group's number. */
static uint64_t add_group(struct walk *walk, const struct ks_study *study, size_t dtype)
{
    struct ks_plan *plan = walk->plan;
    const char *group = ks_lower(ks_arena_format(
        walk->arena, "%s\n%s\n%s\n%s=%s\n", study->experiment, study->workload->name,
        study->dtypes.items[dtype].text, study->extents.entry->key, walk->point.extent->text));

    plan->group_digest = ks_hash(plan->group_digest, group, strlen(group));
    return plan->group_count++;
}

static enum ks_status add_study(struct walk *walk, const struct ks_study *study,
                                const struct ks_shard *shard)
{
    bool has_combinations = false;

    for (size_t dtype = 0; dtype < study->dtypes.count; dtype++) {
        start_walk(walk, study, dtype);
        walk->visit = count_one;
        walk->combinations = 0;
        KS_TRY(study->has_tunables ? KS_OK : walk_from(walk, 0, NO_FAULT));
        if (!study->has_tunables && walk->combinations == 0) {
            continue;
        }

        has_combinations = true;
        for (size_t extent = 0; extent < study->extents.count; extent++) {
            walk->point.extent = &study->extents.items[extent];
            walk->is_in_shard = ks_shard_takes(shard, add_group(walk, study, dtype));
            for (size_t cache = 0; cache < study->caches.count; cache++) {
                walk->point.is_cold = strcmp(study->caches.items[cache].text, "cold") == 0;
                KS_TRY(add_points(walk));
            }
        }
    }

    /* With no combination at all, a parameter is at fault, so the sizes are not blamed. */
    for (size_t extent = 0; !has_combinations && extent < study->extents.count; extent++) {
        study->extents.items[extent].value->is_used = true;
    }
    return KS_OK;
}

/* Counts each section's rows before it takes up the next section, whose lists may be just as
 * long. */
static enum ks_status choose_studies(struct walk *walk, struct ks_ini *ini,
                                     struct ks_supervisor *supervisor,
                                     const struct ks_plan_request *request)
{
    struct ks_scope scope = {
        .arena = ini->arena,
        .ini = ini,
        .layers = {&ini->overrides, NULL, &ini->defaults},
        .has_all_sections = request->section_count == 0,
        .supervisor = supervisor,
        .all = &(struct ks_targets){0},
        .notes = request->notes,
        .error = walk->error,
    };
    struct ks_studies *studies = &walk->plan->studies;
    bool *is_chosen = KS_NEW(ini->arena, bool, ini->section_count);

    for (size_t index = 0; index < request->section_count; index++) {
        KS_TRY(ks_ini_select(ini, request->sections[index], is_chosen, walk->error));
    }
    KS_TRY(ks_workloads_gather(ini, walk->error));
    KS_TRY(ks_keys_check(ini, walk->error));

    for (size_t index = 0, counted = 0; index < ini->section_count; index++) {
        scope.layers[KS_LAYER_SECTION] = &ini->sections[index];
        KS_TRY(ks_studies_add(&scope, scope.has_all_sections || is_chosen[index], studies));
        for (; counted < studies->count; counted++) {
            KS_TRY(count_rows(walk, &studies->items[counted]));
        }
    }
    return KS_OK;
}

enum ks_status ks_plan_make(struct ks_ini *ini, struct ks_supervisor *supervisor,
                            const struct ks_plan_request *request, struct ks_plan *plan,
                            struct ks_message *error)
{
    struct walk walk = {
        .arena = ini->arena,
        .plan = plan,
        .recipe = KS_NEW(ini->arena, struct ks_recipe, 1),
        .error = error,
    };

    *plan = (struct ks_plan){0};
    KS_TRY(choose_studies(&walk, ini, supervisor, request));

    walk.rows = 0;
    for (size_t index = 0; index < plan->studies.count; index++) {
        const struct ks_study *study = &plan->studies.items[index];

        KS_TRY(add_study(&walk, study, &request->shard));
        plan->rounds =
            study->measuring.rounds > plan->rounds ? study->measuring.rounds : plan->rounds;
    }
    KS_TRY(ks_refuse_unused_values(ini, error));
    KS_TRY(ks_refuse_unused_defaults(&plan->studies, error));
    return walk.rows > 0 ? KS_OK
                         : ks_fail(error, "no case is left: the workloads do not define these "
                                          "dtypes with these parameters");
}
