/* A recipe's program: the launches, loops and macros of a kernel file, worked out for one problem. */
#include <inttypes.h>
#include <sys/param.h>

#include "core/input/kernel/model.h"
#include "workloads/recipe.h"

/* Inner loops may make no launch, so the turns have a limit of their own. */
enum { MOST_TURNS = KS_MAX_LOOPS * KS_MAX_CALLS };

#define TOO_MANY_CALLS "takes a run past the limit of 100,000 launches"

struct walk {
    struct ks_problem problem;
    struct ks_recipe *recipe;
    const struct ks_call_spec *specs[KS_MAX_LAUNCHES]; /* by the program's launch */

    int64_t counters[KS_MAX_LOOPS];
    size_t buffers[KS_MAX_ARRAYS]; /* the array that each name stands for */
    unsigned called;               /* a bit for each launch that has had a call */
    uint64_t turns;
};

enum ks_status ks_plan_count(const struct ks_problem *problem, struct ks_recipe *recipe,
                             const struct ks_expression *expression, int64_t least, uint64_t *count)
{
    struct ks_label complaint;
    int64_t value = 0;

    if (expression->text == NULL) {
        return KS_OK;
    }
    KS_TRY(ks_expression_value(expression, problem, &value, &recipe->fault));
    if (value < least) {
        snprintf(complaint.text, sizeof complaint.text,
                 "must be at least %" PRId64 " but is %" PRId64, least, value);
        return ks_expression_fail(expression, problem, complaint.text, &recipe->fault);
    }
    *count = (uint64_t)value;
    return KS_OK;
}

/* ---- One launch ---------------------------------------------------------------------------- */

static enum ks_status add_argument(const struct walk *walk, const struct ks_argument_spec *spec,
                                   bool has_values, struct ks_argument *argument);

static enum ks_status add_struct(const struct walk *walk, const struct ks_argument_spec *spec,
                                 bool has_values, uint64_t *number)
{
    struct ks_unrolled *unrolled = walk->recipe->program.unrolled;
    struct ks_argument members[KS_MAX_MEMBERS];
    char data[KS_MAX_MEMBERS * sizeof(uint64_t)] = {0};
    uint64_t alignment = 1;
    uint64_t end = 0;

    for (size_t index = 0; index < spec->member_count; index++) {
        KS_TRY(add_argument(walk, &spec->members[index], has_values, &members[index]));

        const uint64_t bytes = ks_dtype_describe(members[index].dtype).bytes;

        end = roundup(end, bytes);
        memcpy(data + end, &members[index].value, bytes);
        end += bytes;
        alignment = MAX(alignment, bytes);
    }
    if (unrolled != NULL) {
        struct obstack *stack = &unrolled->arena->stack;

        end = roundup(end, alignment);

        const struct ks_struct made = {
            obstack_copy(stack, members, spec->member_count * sizeof *members), spec->member_count,
            obstack_copy(stack, data, end), end};

        *number = unrolled->struct_count;
        *KS_APPEND(unrolled->arena, unrolled->structs, unrolled->struct_count) = made;
    }
    return KS_OK;
}

/* Without `has_values`, every scalar is 0. */
static enum ks_status add_argument(const struct walk *walk, const struct ks_argument_spec *spec,
                                   bool has_values, struct ks_argument *argument)
{
    struct ks_recipe *recipe = walk->recipe;

    *argument =
        (struct ks_argument){spec->text, spec->kind, ks_dtype_in(&walk->problem, spec->dtype), 0};
    if (spec->kind == KS_ARGUMENT_BUFFER || spec->kind == KS_ARGUMENT_RESULT) {
        argument->dtype = recipe->arrays[spec->buffer].dtype;
        argument->value = walk->buffers[spec->buffer];
        return KS_OK;
    }
    if (ks_is_struct(argument)) {
        return add_struct(walk, spec, has_values, &argument->value);
    }
    if (!has_values) {
        return KS_OK;
    }
    return spec->kind == KS_ARGUMENT_LOCAL
               ? ks_plan_count(&walk->problem, recipe, &spec->value, 1, &argument->value)
               : ks_expression_store(&spec->value, &walk->problem, argument->dtype,
                                     &argument->value, &recipe->fault);
}

/* An extent that depends on a counter may shrink to 0. */
static enum ks_status add_geometry(const struct walk *walk, const struct ks_call_spec *spec,
                                   struct ks_launch *launch)
{
    const struct ks_problem *problem = &walk->problem;

    for (size_t axis = 0; axis < 3; axis++) {
        const bool counts_groups = spec->groups->text != NULL;
        const struct ks_expression *extent = &(counts_groups ? spec->groups : spec->grid)[axis];
        uint64_t group = 1;
        uint64_t count = 1;

        KS_TRY(ks_plan_count(problem, walk->recipe, &spec->group[axis], 1, &group));
        KS_TRY(ks_plan_count(problem, walk->recipe, extent, extent->counters == 0, &count));
        launch->group[axis] = spec->group->text != NULL ? group : 0;
        launch->grid[axis] = ks_times(counts_groups ? count : ks_divide_up(count, group), group);
    }
    return KS_OK;
}

static enum ks_status add_launch(const struct walk *walk, const struct ks_call_spec *spec,
                                 bool has_values, struct ks_launch *launch,
                                 struct ks_argument *arguments)
{
    const struct ks_language_info *language = &ks_languages[walk->problem.language];

    *launch = (struct ks_launch){.function = spec->function, .arguments = arguments};
    for (size_t index = 0; index < spec->argument_count; index++) {
        if (spec->arguments[index].kind != KS_ARGUMENT_LOCAL || language->takes_local_arguments) {
            KS_TRY(add_argument(walk, &spec->arguments[index], has_values,
                                &arguments[launch->argument_count++]));
        }
    }
    if (language->takes_shared_and_symbols) {
        launch->symbols = spec->symbols;
        launch->symbol_count = spec->symbol_count;
        KS_TRY(has_values ? ks_plan_count(&walk->problem, walk->recipe, &spec->shared, 0,
                                          &launch->shared_bytes)
                          : KS_OK);
    }
    return has_values && !language->is_on_host ? add_geometry(walk, spec, launch) : KS_OK;
}

/* A launch of no work-items is left out. */
static enum ks_status add_call(struct walk *walk, const struct ks_call_spec *spec)
{
    struct ks_program *program = &walk->recipe->program;
    struct ks_unrolled *unrolled = program->unrolled;
    struct ks_argument arguments[KS_MAX_ARGUMENTS];
    struct ks_call call = {.when = spec->when};
    const uint64_t *grid = call.launch.grid;

    while (walk->specs[call.origin] != spec) {
        call.origin++;
    }
    KS_TRY(add_launch(walk, spec, true, &call.launch, arguments));
    if (!ks_languages[walk->problem.language].is_on_host &&
        MIN(MIN(grid[0], grid[1]), grid[2]) == 0) {
        return KS_OK;
    }

    const size_t bytes = call.launch.argument_count * sizeof *arguments;

    program->call_counts[spec->when]++;
    if ((walk->called >> call.origin & 1) == 0) {
        walk->called |= 1U << call.origin;
        call.launch.arguments = memcpy(program->arguments[call.origin], arguments, bytes);
        program->launches[call.origin] = call.launch;
    }
    if (unrolled != NULL) {
        call.launch.arguments = obstack_copy(&unrolled->arena->stack, arguments, bytes);
        *KS_APPEND(unrolled->arena, unrolled->calls, unrolled->call_count) = call;
    }
    return KS_OK;
}

/* ---- Loops --------------------------------------------------------------------------------- */

static enum ks_status admit_swaps(const struct walk *walk, const struct ks_loop_spec *loop)
{
    for (size_t index = 0; index < loop->move_count; index++) {
        struct ks_array *to = &walk->recipe->arrays[loop->moves[index].to];
        const struct ks_array *from = &walk->recipe->arrays[loop->moves[index].from];

        if (to->dtype != from->dtype || to->count != from->count) {
            return ks_fail_at(&walk->recipe->fault, loop,
                              "%s is %s[%" PRIu64 "] and %s is %s[%" PRIu64
                              "], so they cannot swap",
                              to->name, ks_dtype_describe(to->dtype).name, to->count, from->name,
                              ks_dtype_describe(from->dtype).name, from->count);
        }
        if (to->is_kept) {
            return ks_fail_at(&walk->recipe->fault, loop,
                              "%s cannot swap, since it keeps what is made once; use when = before",
                              to->name);
        }

        /* Scratch that may end up with a result is poisoned for each verified run. */
        to->carries_over &= to->role != KS_SCRATCH || to->is_zeroed;
    }
    return KS_OK;
}

static void swap(struct walk *walk, const struct ks_loop_spec *loop)
{
    size_t moved[KS_MAX_ARRAYS];

    for (size_t index = 0; index < loop->move_count; index++) {
        moved[index] = walk->buffers[loop->moves[index].from];
    }
    for (size_t index = 0; index < loop->move_count; index++) {
        walk->buffers[loop->moves[index].to] = moved[index];
    }
}

static enum ks_status walk_loop(struct walk *walk, const struct ks_loop_spec *loop, bool is_brief);

static enum ks_status walk_turn(struct walk *walk, const struct ks_loop_spec *loop, bool is_brief)
{
    for (const struct ks_loop_item *item = loop->items; item < loop->items + loop->item_count;
         item++) {
        if (!ks_is_item_for(item, walk->problem.language)) {
            continue;
        }
        if (item->loop != NULL) {
            KS_TRY(walk_loop(walk, item->loop, is_brief));
        } else if (is_brief) {
            walk->recipe->program.call_counts[KS_WHEN_TIMED]++;
        } else {
            KS_TRY(add_call(walk, item->launch));
        }
    }
    swap(walk, loop);
    return KS_OK;
}

/* A sweep plans every case before it starts. So unless the calls are wanted, only those of the
 * first and the last turn are worked out, and the others are counted. */
static enum ks_status walk_loop(struct walk *walk, const struct ks_loop_spec *loop, bool is_brief)
{
    const struct ks_program *program = &walk->recipe->program;
    uint64_t count = 0;

    KS_TRY(ks_plan_count(&walk->problem, walk->recipe, &loop->count, 0, &count));
    KS_TRY(admit_swaps(walk, loop));
    for (uint64_t turn = 0; turn < count; turn++) {
        walk->counters[loop->counter] = (int64_t)turn;
        KS_TRY(walk_turn(walk, loop,
                         is_brief || (program->unrolled == NULL && turn > 0 && turn + 1 < count)));
        if (count > KS_MAX_CALLS || program->call_counts[KS_WHEN_TIMED] > KS_MAX_CALLS ||
            ++walk->turns > MOST_TURNS) {
            return ks_expression_fail(&loop->count, &walk->problem, TOO_MANY_CALLS,
                                      &walk->recipe->fault);
        }
    }
    return KS_OK;
}

/* ---- The whole program --------------------------------------------------------------------- */

static void note_once(struct ks_recipe *recipe, const struct ks_call_spec *spec)
{
    for (size_t index = 0; index < spec->argument_count + spec->symbol_count; index++) {
        const bool is_symbol = index >= spec->argument_count;
        const struct ks_argument_spec *argument = &spec->arguments[is_symbol ? 0 : index];

        if (is_symbol || argument->kind == KS_ARGUMENT_BUFFER ||
            argument->kind == KS_ARGUMENT_RESULT) {
            struct ks_array *array =
                &recipe->arrays[is_symbol ? spec->symbols[index - spec->argument_count]
                                          : argument->buffer];

            recipe->program.once_reads_inputs |= ks_is_input(array->role);
            array->is_kept = array->role == KS_SCRATCH;
            array->carries_over &= !array->is_kept;
        }
    }
}

enum ks_status ks_plan_macros(const struct ks_problem *problem, struct ks_recipe *recipe)
{
    const struct ks_names *names =
        &((const struct ks_kernel_file *)problem->workload->context)->names;
    struct ks_program *program = &recipe->program;

    ks_append(program->macros, sizeof program->macros, "#define KS_T %s\n",
              ks_dtype_describe(problem->dtype).in[problem->language]);
    for (size_t index = 0; index < names->tunable_count; index++) {
        if (problem->parameters[index].text != NULL) {
            ks_append(program->macros, sizeof program->macros, "#define %s %s\n",
                      names->tunables[index].name, problem->parameters[index].text);
        }
    }

    for (size_t index = 0; index < names->defines.count; index++) {
        const struct ks_formula *define = &names->defines.items[index];
        int64_t value = 0;

        if (ks_has_language(define->languages, problem->language)) {
            KS_TRY(ks_expression_value(&define->value, problem, &value, &recipe->fault));
            ks_append(program->macros, sizeof program->macros,
                      value < 0 ? "#define %s (%" PRId64 ")\n" : "#define %s %" PRId64 "\n",
                      define->name, value);
        }
    }
    return KS_OK;
}

/* Each launch first gets its types alone, since its loop may make no turn. */
enum ks_status ks_plan_program(const struct ks_problem *problem, struct ks_recipe *recipe,
                               const struct ks_loop_spec *whole,
                               const struct ks_call_spec *launches, size_t count)
{
    struct ks_program *program = &recipe->program;
    struct walk walk = {*problem, .recipe = recipe};

    walk.problem.counters = walk.counters;
    for (size_t index = 0; index < recipe->array_count; index++) {
        walk.buffers[index] = index;
    }
    for (const struct ks_call_spec *spec = launches; spec < launches + count; spec++) {
        if (ks_has_language(spec->languages, problem->language)) {
            const size_t index = program->launch_count++;

            walk.specs[index] = spec;
            add_launch(&walk, spec, false, &program->launches[index], program->arguments[index]);
            if (spec->when == KS_WHEN_ONCE) {
                note_once(recipe, spec);
            }
        }
    }

    ks_recipe_step(recipe, NULL, problem);
    for (const struct ks_loop_item *item = whole->items; item < whole->items + whole->item_count;
         item++) {
        KS_TRY(item->loop != NULL ? walk_loop(&walk, item->loop, false)
                                  : add_call(&walk, item->launch));
        if (program->call_counts[KS_WHEN_TIMED] > KS_MAX_CALLS) {
            return ks_fail_at(&recipe->fault, item->launch, "this launch " TOO_MANY_CALLS);
        }
    }
    for (size_t index = 0; index < recipe->array_count; index++) {
        recipe->arrays[index].ends_in =
            walk.buffers[index] != index ? walk.buffers[index] : recipe->arrays[index].ends_in;
    }
    return ks_plan_macros(problem, recipe);
}
