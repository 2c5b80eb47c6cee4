#include "core/measure/verify/input_sets.h"

#include <sys/param.h>

#include "core/measure/verify/stage.h"
#include "workloads/recipe.h"

enum { ALIGNMENT = 4096 }; /* of each array in an entry of the cache */

/* The second copy of `inout` arrays may add this much, and a fifth of the problem's size. */
#define SPARE_BYTES (UINT64_C(80) << 20)

/* ---- Where the data lie -------------------------------------------------------------------- */

struct layout {
    struct ks_input_sets *sets;
    struct ks_arena *arena; /* NULL to count the bytes, and place nothing */
    uint64_t bytes;
};

static enum ks_status place(struct layout *layout, uint64_t bytes, void **memory)
{
    struct ks_input_sets *sets = layout->sets;
    const uint64_t offset = layout->bytes;

    layout->bytes = ks_plus(offset, ks_times(ks_divide_up(bytes, ALIGNMENT), ALIGNMENT));
    if (layout->arena == NULL) {
        return KS_OK;
    }
    if (sets->entry.start != NULL) {
        *memory = sets->entry.start + offset;
        return KS_OK;
    }
    KS_TRY(ks_allocate_on_host(bytes, memory, sets->items->instance->error));
    *KS_APPEND(layout->arena, sets->blocks, sets->block_count) = *memory;
    return KS_OK;
}

static enum ks_status place_pass(struct layout *layout, const struct ks_recipe *recipe,
                                 struct ks_expectation *pass)
{
    KS_TRY(place(layout, sizeof *pass->criteria, (void **)&pass->criteria));
    for (size_t index = 0; index < recipe->array_count; index++) {
        const enum ks_role role = recipe->arrays[index].role;
        const uint64_t bytes = ks_array_bytes(&recipe->arrays[index]);

        KS_TRY(role != KS_SCRATCH ? place(layout, bytes, &pass->outputs[index]) : KS_OK);
        pass->inputs[index] = ks_is_input(role) ? pass->outputs[index] : NULL;
        if (role == KS_INOUT && !layout->sets->is_in_place) {
            KS_TRY(place(layout, bytes, &pass->inputs[index]));
        }
    }
    return KS_OK;
}

static enum ks_status place_sets(struct layout *layout)
{
    const struct ks_input_sets *sets = layout->sets;

    for (struct ks_input_set *set = sets->items; set < sets->items + sets->count; set++) {
        const struct ks_recipe *recipe = &set->instance->recipe;

        KS_TRY(place_pass(layout, recipe, &set->passes[KS_PASS_FIRST]));
        set->passes[KS_PASS_LAST] = set->passes[KS_PASS_FIRST];
        KS_TRY(sets->maker->has_two_inputs ? place_pass(layout, recipe, &set->passes[KS_PASS_LAST])
                                           : KS_OK);
        sets->maker->choose_poison(recipe, set->passes);
    }
    return KS_OK;
}

static struct ks_cache_key key_of(const struct ks_input_sets *sets)
{
    const struct ks_job *job = sets->items->instance->session->job;
    const uint64_t numbers[] = {job->dtype, job->seed, job->inputs};
    struct ks_cache_key key = sets->maker->key(sets->items->instance);

    key.problem = ks_hash(key.problem, numbers, sizeof numbers);
    key.problem = ks_hash(key.problem, &job->shape, sizeof job->shape);
    return key;
}

static uint64_t inout_bytes(const struct ks_recipe *recipe)
{
    uint64_t bytes = 0;

    for (size_t index = 0; index < recipe->array_count; index++) {
        if (recipe->arrays[index].role == KS_INOUT) {
            bytes = ks_plus(bytes, ks_array_bytes(&recipe->arrays[index]));
        }
    }
    return bytes;
}

/* Data that are quickly made again get a second copy and a place in the cache only within half of
 * the memory, since the baseline that follows the job needs the other half. `need` is all the host
 * memory that the job takes without them. */
static void choose_memory(struct ks_input_sets *sets, uint64_t need)
{
    const struct ks_instance *first = sets->items->instance;
    const bool uses_cache = first->session->job->uses_cache;
    const int file = first->session->cache;
    const uint64_t held = ks_cache_bytes(file);
    const uint64_t room = ks_plus(ks_available_host_memory(""), held);
    const uint64_t size = ks_times(ks_recipe_bytes(&first->recipe), sets->count);
    const uint64_t second = ks_times(inout_bytes(&first->recipe), sets->count);
    const bool is_modest = second <= SPARE_BYTES + size / 5 && ks_plus(need, second) <= room / 2;
    const bool is_worth_caching =
        sets->maker->runs_programs ? need <= room : is_modest && size >= KS_HUGE_PAGE_BYTES;
    const bool keeps_spare = ks_plus(need, held) <= room / 2;

    sets->is_in_place = second > 0 && !is_modest && !sets->maker->runs_programs;
    if (uses_cache && is_worth_caching) {
        struct layout counted = {.sets = sets};

        place_sets(&counted);
        ks_cache_open(&sets->entry, file, key_of(sets), counted.bytes, keeps_spare);
    }
    if (uses_cache && sets->entry.start == NULL && !keeps_spare) {
        ks_cache_empty(file);
    }
    sets->is_made = sets->entry.is_filled;
}

/* ---- Making them --------------------------------------------------------------------------- */

static enum ks_status make_all(struct ks_input_sets *sets)
{
    ks_cache_clear(&sets->entry);
    for (struct ks_input_set *set = sets->items; set < sets->items + sets->count; set++) {
        KS_TRY(sets->maker->make_inputs(set->instance, set->passes));
        KS_TRY(sets->maker->make_outputs(set->instance, set->passes));
    }
    ks_cache_publish(&sets->entry);
    sets->is_made = true;
    return KS_OK;
}

static enum ks_status make_in_place(struct ks_input_set *set, enum ks_role role)
{
    const struct ks_recipe *recipe = &set->instance->recipe;

    if (role == KS_OUT) {
        return set->all->maker->make_outputs(set->instance, set->passes);
    }
    for (size_t index = 0; set->was_made && index < recipe->array_count; index++) {
        if (set->passes->outputs[index] != NULL) {
            memset(set->passes->outputs[index], 0, ks_array_bytes(&recipe->arrays[index]));
        }
    }
    set->was_made = true;
    return set->all->maker->make_inputs(set->instance, set->passes);
}

/* Provides the set's inputs for KS_IN, and after those its outputs for KS_OUT. */
static enum ks_status provide(struct ks_input_set *set, enum ks_role role)
{
    if (set->all->is_made) {
        return KS_OK;
    }
    ks_enter(set->instance->session, KS_PHASE_RUNNER);

    const enum ks_status status =
        set->all->is_in_place ? make_in_place(set, role) : make_all(set->all);

    ks_enter(set->instance->session, KS_PHASE_JOB);
    return status;
}

/* ---- Using them ---------------------------------------------------------------------------- */

enum ks_status ks_input_sets_open(struct ks_input_sets *sets, struct ks_arena *arena,
                                  struct ks_instance *instances)
{
    const struct ks_job *job = instances->session->job;
    const struct ks_device_info *device = &instances->session->info;
    struct ks_memory_need need =
        ks_memory_need(&instances->recipe, device, job->is_cold, job->inputs);

    sets->maker =
        instances->problem.workload->sources != NULL ? &ks_kernel_file_maker : &ks_built_in_maker;
    sets->count = job->inputs;
    sets->items = KS_NEW(arena, struct ks_input_set, sets->count);
    for (size_t index = 0; index < sets->count; index++) {
        sets->items[index].all = sets;
        sets->items[index].instance = &instances[index];
    }

    choose_memory(sets, need.host);
    need.host -= MIN(need.host, sets->entry.present_bytes);
    KS_TRY(ks_memory_admit(&need, device, instances->error));
    KS_TRY(place_sets(&(struct layout){.sets = sets, .arena = arena}));

    /* Other data wait for the first run, since the backend may yet decline the job. */
    return sets->maker->runs_programs ? provide(sets->items, KS_IN) : KS_OK;
}

void ks_input_sets_close(struct ks_input_sets *sets)
{
    ks_cache_close(&sets->entry);
    for (size_t index = 0; index < sets->block_count; index++) {
        free(sets->blocks[index]);
    }
}

enum ks_status ks_input_set_stage(struct ks_input_set *set, struct ks_instance *instance,
                                  enum ks_pass pass, double *seconds)
{
    const struct ks_clock *clock = instance->session->clock;
    const struct ks_expectation *expectation = &set->passes[pass];
    const struct ks_criteria *criteria = expectation->criteria;

    /* The guards go first, so that a backend which cannot write fails before any data are made. */
    KS_TRY(set->staged == NULL ? ks_stage_guards(instance) : KS_OK);
    KS_TRY(provide(set, KS_IN));

    const double start = clock->now();

    KS_TRY(ks_stage_inputs(instance, expectation, set->staged));
    *seconds += clock->now() - start;
    KS_TRY(provide(set, KS_OUT));
    KS_TRY(ks_stage_poison(instance, expectation, set->staged));
    set->staged = expectation;

    if (criteria->has_work) {
        instance->recipe.bytes_moved = criteria->bytes_moved;
        instance->recipe.flops = criteria->flops;
    }
    return KS_OK;
}
