#include "core/measure/verify/reruns.h"

#include <fenv.h>
#include <float.h>
#include <sys/param.h>

#include "core/input/kernel/languages.h"
#include "core/measure/verify/bounds.h"
#include "core/measure/verify/helper.h"
#include "core/measure/verify/input_sets.h"
#include "workloads/data.h"
#include "workloads/recipe.h"

/* The reference runs once in each of these ways. Inputs that all rise show a sum that cancels, and
 * two opposite random moves cross any threshold that is near. */
enum way { ROUNDING_UP, ROUNDING_DOWN, RAISED, MOVED, MOVED_BACK, WAY_COUNT };

/* One element's error may be small by chance, so each float is granted what this share of them keep
 * within. */
static const double MOST = 0.9;

/* An integer output is granted an error only in this share of its elements; or, if it has that few
 * for its inputs, as a count has, of this share of its size. Any other just shows its inputs' last
 * places. */
static const double RARE = 0.01;

struct trial {
    const struct ks_instance *instance;
    const struct ks_expectation *expectation;
    enum way way;
    uint32_t moved_arrays;
};

/* ---- Moving the inputs --------------------------------------------------------------------- */

/* Whole numbers are labels, indices or masks, which have no error. */
static bool is_measured(const struct ks_array *array, const void *data)
{
    const double whole_from = 1 / ks_float_traits_of(array->dtype).epsilon;
    bool are_all_large = true;

    for (uint64_t index = 0; index < array->count; index++) {
        const double value = ks_load_float(array->dtype, data, index);

        if (isfinite(value) && value != floor(value)) {
            return true;
        }
        are_all_large &= fabs(value) >= whole_from;
    }
    return are_all_large;
}

/* An input that is coarser than a float output is exact for that output's purpose. A slight update
 * would drown in a move of its own array. */
static uint32_t find_moved_arrays(const struct ks_recipe *recipe,
                                  const struct ks_expectation *expectation)
{
    double finest = INFINITY;
    uint32_t moved = 0;

    for (const struct ks_array *array = recipe->arrays;
         array < recipe->arrays + recipe->array_count; array++) {
        if (ks_is_output(array->role) && ks_holds_floats(array)) {
            finest = fmin(finest, ks_float_traits_of(array->dtype).epsilon);
        }
    }
    finest = isfinite(finest) ? finest : ks_float_traits_of(KS_F32).epsilon;
    for (size_t index = 0; index < recipe->array_count; index++) {
        const struct ks_array *array = &recipe->arrays[index];

        moved |= (uint32_t)(ks_is_input(array->role) && ks_holds_floats(array) &&
                            ks_float_traits_of(array->dtype).epsilon <= finest &&
                            !expectation->criteria->bounds[index].is_of_update &&
                            is_measured(array, expectation->inputs[index]))
                 << index;
    }
    return moved;
}

/* A user's zeros stay. Those of a pattern move by next to nothing, which breaks their ties. */
static double move(const struct trial *trial, const struct ks_array *array, double value,
                   uint64_t draw)
{
    const double epsilon = ks_float_traits_of(array->dtype).epsilon;
    const double units = ks_is_float(array->dtype) ? 1.5 + 0x1.8p-32 * (double)(draw >> 32) : 1;
    const bool rises = trial->way == RAISED || (draw & 1) == (trial->way == MOVED);
    const double size = value != 0 || ks_is_random(trial->expectation) ? fabs(value) : FLT_EPSILON;
    const double moved = value + (rises ? units : -units) * epsilon * size;

    return fabs(moved) <= ks_float_traits_of(array->dtype).largest ? moved : value;
}

static enum ks_status move_input(const struct trial *trial, const struct ks_instance *helper,
                                 size_t index)
{
    const struct ks_array *array = &helper->recipe.arrays[index];
    const uint32_t bytes = ks_dtype_describe(array->dtype).bytes;
    const uint64_t stream = ks_stream(&helper->problem, "moves") + index;
    unsigned char *chunk = helper->session->chunk;

    for (uint64_t offset = 0; offset < ks_array_bytes(array); offset += KS_CHUNK_BYTES) {
        const uint64_t length = ks_chunk_length(offset, ks_array_bytes(array));

        for (uint64_t place = 0, element = offset / bytes; place < length / bytes;
             place++, element++) {
            const double value =
                ks_load_float(array->dtype, trial->expectation->inputs[index], element);

            ks_store_float(array->dtype, chunk, place,
                           move(trial, array, value, ks_draw(stream, element)));
        }
        KS_TRY(ks_buffer_write(helper, index, (int64_t)offset, length, chunk));
    }
    return KS_OK;
}

/* ---- One run ------------------------------------------------------------------------------- */

/* Rounding up and down show the worst case, far beyond the usual error. That error is about their
 * mean, in which the two biases cancel. `rint` follows the rounding too, but then one of the two
 * runs does not change. On a pattern, whose terms all round the same way, the worst case does
 * happen. */
static double error_of_rounding(const struct trial *trial, double up, double down)
{
    const double more = fmax(fabs(up), fabs(down));
    const double less = fmin(fabs(up), fabs(down));

    return ks_is_random(trial->expectation)
               ? fmin(fmin(more, 4 * less), 2 * fabs(up + down) + more / 16)
               : more;
}

/* Takes `count` of the run's results into the errors, from the element `first` on. After
 * ROUNDING_UP those hold its changes, with their signs. */
static void note_changes(const struct trial *trial, size_t index, const void *results,
                         uint64_t first, uint64_t count)
{
    const struct ks_recipe *recipe = &trial->instance->recipe;
    const struct ks_bound *bound = &trial->expectation->criteria->bounds[index];
    const double worst = ks_worst_rounding(recipe, index);
    double *errors = trial->expectation->doubt.errors[index] + first;
    double expected[KS_BLOCK];
    double got[KS_BLOCK];

    for (uint64_t start = 0; start < count; start += KS_BLOCK) {
        const uint64_t length = MIN(KS_BLOCK, count - start);

        ks_read_numbers(ks_expected_of(recipe, trial->expectation, index), first + start, length,
                        expected);
        ks_load_numbers(recipe->arrays[index].dtype, results, start, length, got);
        for (uint64_t place = 0; place < length; place++, errors++) {
            const double change =
                isfinite(got[place] - expected[place]) ? got[place] - expected[place] : 0;

            if (trial->way == ROUNDING_UP) {
                *errors = change;
            } else if (trial->way == ROUNDING_DOWN) {
                *errors = fmin(error_of_rounding(trial, *errors, change),
                               worst * (fabs(expected[place]) + bound->scale));
            } else {
                *errors = MAX(*errors, fabs(change));
            }
        }
    }
}

/* Integers take no error from the rounding, which would turn `lrint` into `floor`. */
static enum ks_status read_changes(const struct trial *trial, const struct ks_instance *helper,
                                   size_t index)
{
    const struct ks_array *array = &helper->recipe.arrays[index];
    const uint32_t bytes = ks_dtype_describe(array->dtype).bytes;

    if (trial->expectation->doubt.errors[index] == NULL ||
        (trial->way < RAISED && !ks_holds_floats(array))) {
        return KS_OK;
    }
    for (uint64_t offset = 0; offset < ks_array_bytes(array); offset += KS_CHUNK_BYTES) {
        const uint64_t length = ks_chunk_length(offset, ks_array_bytes(array));

        KS_TRY(ks_buffer_read(helper, array->ends_in, (int64_t)offset, length,
                              helper->session->chunk));
        note_changes(trial, index, helper->session->chunk, offset / bytes, length / bytes);
    }
    return KS_OK;
}

static enum ks_status run_with(const struct trial *trial, struct ks_helper *helper)
{
    const struct ks_instance *own = &helper->instance;

    KS_TRY(ks_helper_stage(helper, trial->expectation));
    for (size_t index = 0; index < own->recipe.array_count && trial->way >= RAISED; index++) {
        KS_TRY((trial->moved_arrays >> index & 1) != 0 ? move_input(trial, own, index) : KS_OK);
    }

    /* Threads that the reference starts take the rounding over. */
    fesetround(trial->way == ROUNDING_UP     ? FE_UPWARD
               : trial->way == ROUNDING_DOWN ? FE_DOWNWARD
                                             : FE_TONEAREST);

    const enum ks_status status = ks_helper_launch(helper);

    fesetenv(FE_DFL_ENV);
    KS_TRY(status);
    ks_enter(own->session, KS_PHASE_RUNNER);
    for (size_t index = 0; index < own->recipe.array_count; index++) {
        KS_TRY(read_changes(trial, own, index));
    }
    return KS_OK;
}

static enum ks_status run_trial(void *context)
{
    const struct trial *trial = context;
    struct ks_helper helper = {0};
    enum ks_status status = ks_helper_open(&helper, trial->instance, KS_REFERENCE);

    status = status == KS_OK ? run_with(trial, &helper) : status;
    return ks_helper_close(&helper, KS_PHASE_RUNNER, status);
}

/* Fails unless the reference gives the expected values again. Other guard zones show one that reads
 * them. */
static enum ks_status run_strictly(void *context)
{
    const struct trial *trial = context;
    struct ks_helper helper = {.is_strict = ks_is_reference_apart(trial->instance),
                               .instance.guard_mask = 0x55};
    enum ks_status status = ks_helper_open(&helper, trial->instance, KS_REFERENCE);

    status = status == KS_OK ? ks_helper_stage(&helper, trial->expectation) : status;
    status = status == KS_OK ? ks_helper_launch(&helper) : status;
    status =
        status == KS_OK ? ks_compare_buffers(&helper.instance, trial->expectation, NULL) : status;
    return ks_helper_close(&helper, KS_PHASE_RUNNER, status);
}

static bool succeeds(enum ks_status (*run)(void *context), struct trial trial)
{
    const struct ks_instance *instance = trial.instance;
    struct ks_doubt_summary *summary = trial.expectation->doubt.summary;
    enum ks_ending ending = KS_DONE;

    ks_enter(instance->session, KS_PHASE_JOB_AGAIN);
    ks_enter(instance->session, KS_PHASE_RUNNER);
    if (ks_is_reference_apart(instance)) {
        ending = ks_await_reference(instance, ks_start_reference(instance, run, &trial));
    }
    if (!ks_is_reference_apart(instance)) {
        ending = ks_ending_of(run(&trial));
    }
    if (ending == KS_LACKED_MEMORY && summary != NULL &&
        !trial.expectation->doubt.entry.is_filled) {
        summary->lacked_memory = true;
    }
    return ending == KS_DONE;
}

/* ---- All runs ------------------------------------------------------------------------------ */

/* A reference that overflows on the usual integers too, as a hash does, means to. */
static bool is_unsound(const struct ks_instance *instance, const struct ks_expectation *expectation)
{
    return expectation->filling.pattern == KS_WIDE && ks_is_reference_apart(instance) &&
           !succeeds(run_strictly, (struct trial){instance, .expectation = expectation}) &&
           succeeds(run_strictly, (struct trial){instance, .expectation = instance->set->passes});
}

static void run_all_ways(const struct ks_instance *instance, struct ks_expectation *expectation)
{
    const struct ks_recipe *recipe = &instance->recipe;
    struct trial trial = {instance, expectation, ROUNDING_UP,
                          find_moved_arrays(recipe, expectation)};
    bool rounds = false;

    /* A reference on the device may depend on the backend's options, which is no rounding. */
    if (!ks_is_reference_apart(instance) && !succeeds(run_strictly, trial)) {
        return;
    }
    for (size_t index = 0; index < recipe->array_count; index++) {
        rounds |=
            expectation->doubt.errors[index] != NULL && ks_holds_floats(&recipe->arrays[index]);
    }
    rounds &=
        ks_is_reference_apart(instance) || ks_languages[instance->problem.language].is_on_host;
    for (; rounds && trial.way < RAISED; trial.way++) {
        if (!succeeds(run_trial, trial)) {
            ks_cache_clear(&expectation->doubt.entry);
            break;
        }
    }
    for (trial.way = RAISED; trial.moved_arrays != 0 && trial.way < WAY_COUNT; trial.way++) {
        succeeds(run_trial, trial);
    }
}

static bool is_granted(const struct ks_recipe *recipe, const struct ks_bound *bound, size_t index,
                       const struct ks_survey *errors)
{
    const double count = (double)recipe->arrays[index].count;

    return (double)errors->numbers <= RARE * count ||
           (count <= RARE * (double)ks_largest_count(recipe) &&
            errors->largest <= RARE * bound->largest);
}

static void sum_up(const struct ks_recipe *recipe, const struct ks_expectation *expectation,
                   size_t index)
{
    const struct ks_array *array = &recipe->arrays[index];
    const struct ks_bound *bound = &expectation->criteria->bounds[index];
    struct ks_doubt_summary *summary = expectation->doubt.summary;
    struct ks_survey survey;

    ks_survey(&(struct ks_subject){array->count,
                                   {KS_F64, expectation->doubt.errors[index], 0},
                                   .gate = ks_expected_of(recipe, expectation, index),
                                   .ceiling = ks_holds_floats(array) ? bound->ceiling : INFINITY},
              &survey);

    const double rank = MOST * (double)(survey.numbers + survey.zeros) - (double)survey.zeros;

    summary->usual[index] = ks_holds_floats(array) ? ks_survey_size(&survey, rank) : 0;
    summary->most[index] = survey.largest;
    if (!ks_is_random(expectation) && expectation->filling.pattern != KS_WIDE) {
        summary->of_ties[index] =
            survey.largest <= (ks_holds_floats(array) ? KS_JUMP * bound->largest : 0) ? 0
            : ks_holds_floats(array) ? survey.largest / KS_JUMP
                                     : INFINITY;
    } else if (!ks_holds_floats(array) && !is_granted(recipe, bound, index, &survey)) {
        memset(expectation->doubt.errors[index], 0, array->count * sizeof(double));
    }
}

static uint64_t lay_out(const struct ks_recipe *recipe, struct ks_doubt *doubt)
{
    uint64_t end = 0;

    doubt->summary = ks_place(doubt->entry.start, &end, sizeof *doubt->summary);
    for (size_t index = 0; index < recipe->array_count; index++) {
        const struct ks_array *array = &recipe->arrays[index];

        if (ks_is_output(array->role) && !array->is_exact && !array->is_checked) {
            doubt->errors[index] =
                ks_place(doubt->entry.start, &end, ks_times(array->count, sizeof(double)));
        }
    }
    return end;
}

void ks_measure_doubt(const struct ks_instance *instance, struct ks_expectation *expectation)
{
    const struct ks_recipe *recipe = &instance->recipe;
    struct ks_doubt *doubt = &expectation->doubt;
    const uint64_t part = ks_part_of(instance, expectation->filling, true);

    doubt->is_known = true;
    if (!ks_open_part(instance, part, lay_out(recipe, doubt), &doubt->entry)) {
        return;
    }
    lay_out(recipe, doubt);
    if (doubt->entry.is_filled) {
        return;
    }

    /* A reference on the device could leave its own failure in the job's result. */
    const struct ks_result result = *instance->session->result;

    ks_cache_clear(&doubt->entry);
    doubt->summary->is_unsound = is_unsound(instance, expectation);
    if (!doubt->summary->is_unsound) {
        run_all_ways(instance, expectation);
    }
    for (size_t index = 0; index < recipe->array_count; index++) {
        if (doubt->errors[index] != NULL) {
            sum_up(recipe, expectation, index);
        }
    }
    ks_cache_publish(&doubt->entry);
    *instance->session->result = result;
    ks_enter(instance->session, KS_PHASE_JOB_AGAIN);
}
