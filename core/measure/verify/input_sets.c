#include "core/measure/verify/input_sets.h"

#include <sys/param.h>

#include "core/measure/verify/checker.h"
#include "workloads/recipe.h"

/* The second copy of `inout` arrays may add this much, and a fifth of the problem's size. */
#define SPARE_BYTES (UINT64_C(80) << 20)

/* ---- Where the data lie -------------------------------------------------------------------- */

/* Points the expectations into `data`, if there is any yet. Returns the bytes that they take. */
static uint64_t lay_out(const struct ks_input_sets *sets)
{
    uint64_t end = 0;

    for (struct ks_input_set *set = sets->items; set < sets->items + sets->count; set++) {
        const struct ks_recipe *recipe = &set->instance->recipe;
        struct ks_expectation *last = &set->passes[KS_PASS_LAST];

        ks_place_expectation(sets->data, &end, recipe, sets->is_in_place, set->passes);
        *last = set->passes[KS_PASS_FIRST];
        if (sets->maker->has_two_inputs) {
            ks_place_expectation(sets->data, &end, recipe, sets->is_in_place, last);
            last->filling.pattern = KS_OTHER_RANDOM;
        }
        sets->maker->choose_poison(recipe, set->passes);
    }
    return end;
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
 * memory that the job takes without them, and `room` what is available or in the cache. */
static void choose_memory(struct ks_input_sets *sets, uint64_t need, uint64_t room)
{
    const struct ks_instance *first = sets->items->instance;
    const bool uses_cache = first->session->job->uses_cache;
    const int file = first->session->cache;
    const uint64_t held = ks_cache_bytes(file);
    const uint64_t size = ks_times(ks_recipe_bytes(&first->recipe), sets->count);
    const uint64_t second = ks_times(inout_bytes(&first->recipe), sets->count);
    const bool is_modest = second <= SPARE_BYTES + size / 5 && ks_plus(need, second) <= room / 2;
    const bool is_worth_caching =
        sets->maker->runs_programs ? need <= room : is_modest && size >= KS_HUGE_PAGE_BYTES;
    const bool keeps_spare = ks_plus(need, held) <= room / 2;

    sets->is_in_place = second > 0 && !is_modest && !sets->maker->runs_programs;
    sets->need = need;
    sets->entry = (struct ks_cache_entry){file, key_of(sets), lay_out(sets),
                                          .is_kept = first->session->job->will_recur};
    if (uses_cache && !keeps_spare) {
        ks_cache_stop_keeping(file, sets->entry.key.problem);
    }
    if (uses_cache && is_worth_caching &&
        (ks_cache_find(&sets->entry) || ks_cache_add(&sets->entry, keeps_spare))) {
        sets->data = sets->entry.start;
        lay_out(sets);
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
    sets->items->instance->session->expectations =
        sets->entry.is_filled ? KS_MADE_FOR_CACHE : KS_MADE_FOR_ITSELF;
    sets->is_made = true;
    return ks_patterns_finish(sets->items->instance);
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
    struct ks_input_sets *sets = set->all;

    if (sets->is_made) {
        return KS_OK;
    }
    if (sets->data == NULL) {
        KS_TRY(ks_allocate_on_host(lay_out(sets), (void **)&sets->data, set->instance->error));
        lay_out(sets);
    }
    ks_enter(set->instance->session, KS_PHASE_RUNNER);

    const enum ks_status status = sets->is_in_place ? make_in_place(set, role) : make_all(sets);

    ks_enter(set->instance->session, KS_PHASE_JOB);
    return status;
}

/* ---- Using them ---------------------------------------------------------------------------- */

enum ks_status ks_input_sets_open(struct ks_input_sets *sets, struct ks_arena *arena,
                                  struct ks_instance *instances)
{
    const struct ks_job *job = instances->session->job;
    const int file = instances->session->cache;
    const uint64_t room = ks_plus(ks_available_host_memory(""), ks_cache_bytes(file));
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
        instances[index].set = &sets->items[index];
    }

    choose_memory(sets, need.host, room);
    need.host -= MIN(need.host, sets->entry.present_bytes);
    KS_TRY(
        ks_memory_admit(&need, room - MIN(room, ks_cache_bytes(file)), device, instances->error));

    /* Other data wait for the first run, since the backend may yet decline the job. */
    if (!sets->maker->runs_programs) {
        return KS_OK;
    }

    enum ks_status status = provide(sets->items, KS_IN);

    /* A tool has its own evidence. */
    status = status == KS_OK && job->tool == KS_NO_TOOL ? ks_demand_proof(instances) : status;
    instances->session->result->is_problems_fault = status != KS_OK;
    return status;
}

void ks_input_sets_close(struct ks_input_sets *sets)
{
    ks_patterns_drop(&sets->begun);
    ks_checker_close(sets);
    for (size_t index = 0; index < sets->count * KS_PASS_COUNT; index++) {
        ks_cache_close(
            &sets->items[index / KS_PASS_COUNT].passes[index % KS_PASS_COUNT].doubt.entry);
    }
    if (sets->entry.start == NULL) {
        free(sets->data);
    }
    ks_cache_close(&sets->entry);
}

enum ks_status ks_stage(struct ks_instance *instance, struct ks_expectation *expectation,
                        double *seconds)
{
    struct ks_input_set *set = instance->set;
    const struct ks_clock *clock = instance->session->clock;

    /* The guards go first, so that a backend which cannot write fails before any data are made. */
    KS_TRY(set->staged == NULL ? ks_stage_guards(instance) : KS_OK);
    KS_TRY(provide(set, KS_IN));

    const double start = clock->now();

    KS_TRY(ks_stage_inputs(instance, expectation, set->staged));
    *seconds += clock->now() - start;
    KS_TRY(provide(set, KS_OUT));
    KS_TRY(ks_stage_poison(instance, expectation, set->staged));
    KS_TRY(ks_stage_once(instance, expectation));
    set->staged = expectation;

    if (expectation->criteria->has_work) {
        instance->recipe.bytes_moved = expectation->criteria->bytes_moved;
        instance->recipe.flops = expectation->criteria->flops;
    }
    return KS_OK;
}

enum ks_status ks_input_sets_restock(const struct ks_instance *instance, struct ks_stock *stock,
                                     size_t count, double seconds)
{
    struct ks_restocking restocking = {stock, count, seconds, .problem = instance->problem};

    return stock->count < count ? instance->set->all->maker->make_sets(instance, &restocking)
                                : KS_OK;
}
