/* Finds out whether a kernel's time depends on its data being new. In a batch, every run meets the
 * same inputs, which a branch predictor can learn, and whatever the run before it left in the carried
 * arrays.
 *
 * A run after a load must be timed alone, and then it also pays for the clock, for waking threads
 * and for the caches that the load has stirred. So it is held against a single run that pays the
 * same, after a load of the old data. What that one takes beyond a run in a batch is the overhead,
 * which the samples leave out. */
#include <math.h>
#include <sys/param.h>
#include <unistd.h>

#include "core/measure/timing/timing.h"
#include "core/measure/verify/input_sets.h"
#include "core/util/statistics.h"
#include "core/util/text.h"
#include "workloads/recipe.h"

/* Two times are alike if neither is this many times the other. */
static const double ALIKE = 1.1;

/* The samples have left the pace that was tested if they differ from it by this factor. */
static const double MOVED = 1.25;

/* A core's predictor learns some ten thousand branches, and so hardly helps with this many elements
 * for each core. A stock has several times as many. */
enum { LEARNABLE_ELEMENTS = 1 << 17, MOST_LEARNING_CORES = 8 };
enum { STOCK_ELEMENTS = 1 << 20, MOST_SETS = 4096, STOCK_BYTES = 256 << 20 };

/* Larger inputs are learnt only by a kernel that reads little of them, as a search does. Its run is
 * short, and far slower with cold caches. */
static const double SHORT_RUN_SECONDS = 1e-3;
static const double FAR = 4;

/* A single run's overhead is at most that of waking threads and of filling the caches at this many
 * bytes a second. Any more would be a disturbance. */
static const double WAKING_SECONDS = 100e-6;
static const double FILLING_RATE = 5e9;

/* A predictor needs this many runs to learn, but they may not delay a case for long. */
enum { LEARNING_RUNS = 24 };
static const double LEARNING_SECONDS = 0.5e-3;

/* Noise only adds time, so a difference must stand through further rounds, as far as time allows:
 * a second round, and then more, of which a difference of FAR times needs few. */
enum { MOST_ROUNDS = 9, MOST_SINGLES = 9 };
static const double SECOND_ROUND_SECONDS = 1;
static const double ROUNDS_SECONDS = 0.1;
static const double FAR_ROUNDS_SECONDS = 0.01;

/* A user's setup may be slow, so the making of sets stops after these times. */
static const double ROUND_MAKING_SECONDS = 5e-3;
static const double STOCK_MAKING_SECONDS = 0.1;

/* About this many bytes of a set are made and loaded in a second. */
static const double MAKING_RATE = 1e9;

static bool are_alike(double seconds, double other, double factor)
{
    return seconds < factor * other && other < factor * seconds;
}

/* ---- Which arrays are loaded --------------------------------------------------------------- */

static uint64_t largest_input(const struct ks_recipe *recipe)
{
    uint64_t most = 0;

    for (size_t index = 0; index < recipe->array_count; index++) {
        most =
            ks_is_input(recipe->arrays[index].role) ? MAX(most, recipe->arrays[index].count) : most;
    }
    return most;
}

static bool may_renew_inputs(const struct ks_rotation *rotation)
{
    const struct ks_recipe *recipe = &rotation->instances->recipe;

    return rotation->session->job->may_renew_inputs && largest_input(recipe) > 0 &&
           ks_stock_set_bytes(recipe, true) <= STOCK_BYTES / 3;
}

static bool has_few_inputs(const struct ks_rotation *rotation)
{
    const bool is_cpu = rotation->session->info.kind == KS_DEVICE_CPU;
    const uint64_t cores = is_cpu ? MIN(sysconf(_SC_NPROCESSORS_ONLN), MOST_LEARNING_CORES) : 1;

    return may_renew_inputs(rotation) &&
           largest_input(&rotation->instances->recipe) <= cores * LEARNABLE_ELEMENTS;
}

static enum ks_status find_if_sparse(const struct ks_rotation *rotation, double run_seconds,
                                     bool *is_sparse)
{
    const struct ks_instance *instance = rotation->instances;
    const double far = FAR * run_seconds + WAKING_SECONDS;
    double cold = rotation->session->result->figures[KS_COLUMN_FIRST_US] / 1e6;

    *is_sparse = may_renew_inputs(rotation) && rotation->session->info.kind == KS_DEVICE_CPU &&
                 run_seconds < SHORT_RUN_SECONDS && cold > far;

    /* The first run may have been slow for other reasons, such as compiling. */
    if (*is_sparse) {
        KS_TRY(ks_load_set(instance, true, instance->set->staged->inputs));
        KS_TRY(ks_instance_run(instance, &cold));
        *is_sparse = cold > far;
    }
    return KS_OK;
}

/* Gives the name of zeroed scratch that the latest run has not left as zeros, or NULL. */
static enum ks_status find_used_scratch(const struct ks_instance *instance, const char **name)
{
    unsigned char *chunk = instance->session->chunk;

    *name = NULL;
    for (size_t index = 0; index < instance->recipe.array_count; index++) {
        const struct ks_array *array = &instance->recipe.arrays[index];
        const uint64_t bytes =
            array->role == KS_SCRATCH && ks_is_carried(array) ? ks_array_bytes(array) : 0;

        for (uint64_t offset = 0; *name == NULL && offset < bytes; offset += KS_CHUNK_BYTES) {
            const uint64_t length = ks_chunk_length(offset, bytes);

            KS_TRY(ks_buffer_read(instance, index, (int64_t)offset, length, chunk));
            *name = chunk[0] != 0 || memcmp(chunk, chunk + 1, length - 1) != 0 ? array->name : NULL;
        }
    }
    return KS_OK;
}

/* ---- Loading ------------------------------------------------------------------------------- */

static size_t sets_to_outlast_learning(const struct ks_recipe *recipe)
{
    return MIN(ks_divide_up(STOCK_ELEMENTS, largest_input(recipe)) + 1, MOST_SETS);
}

static enum ks_status open_stock(struct ks_rotation *rotation)
{
    const struct ks_instance *instance = rotation->instances;
    const size_t sets =
        MAX(sets_to_outlast_learning(&instance->recipe), (size_t)MOST_ROUNDS * MOST_SINGLES);

    /* The loads would hide any damage that the runs so far have done to the inputs. */
    KS_TRY(ks_compare_untouched(instance, instance->set->staged));
    return ks_stock_open(&rotation->new_data.stock, instance, true,
                         MIN(sets, STOCK_BYTES / ks_stock_set_bytes(&instance->recipe, true)));
}

enum ks_status ks_load_first_data(const struct ks_rotation *rotation)
{
    for (size_t index = 0; rotation->new_data.is_used && index < rotation->count; index++) {
        const struct ks_instance *instance = &rotation->instances[index];

        KS_TRY(ks_load_set(instance, rotation->new_data.stock.has_inputs,
                           instance->set->staged->inputs));
    }
    return KS_OK;
}

/* `seconds` is what a single run on new data takes, and `overhead` what it would save in a batch.
 * That is taken off as a share, which leaves every sample above zero. */
static enum ks_status use_new_data(struct ks_rotation *rotation, double seconds, double overhead)
{
    struct ks_new_data *new_data = &rotation->new_data;
    const struct ks_instance *instance = rotation->instances;

    new_data->is_used = true;
    new_data->scale = 1 - fmax(overhead, 0) / seconds;
    new_data->gap = fmax(-overhead, 0);
    new_data->run_seconds = seconds - overhead;
    return new_data->stock.has_inputs
               ? ks_input_sets_restock(instance, &new_data->stock,
                                       sets_to_outlast_learning(&instance->recipe),
                                       STOCK_MAKING_SECONDS)
               : KS_OK;
}

/* ---- Single runs --------------------------------------------------------------------------- */

/* Single runs after one kind of load. Noise only adds time, so they are compared by their fast ones.
 * But a sample is a mean, so their overhead is found from their means. */
struct singles {
    double fast; /* the lower quartile of the best round */
    double means[MOST_ROUNDS];
};

/* Each time is that of one run. */
struct trial {
    struct ks_rotation *rotation;
    bool uses_timer;
    size_t singles; /* of each kind in a round, if there are that many sets */
    struct ks_stock old_data;

    size_t rounds;
    double batched[MOST_ROUNDS]; /* on old data */
    struct singles on_old;
    struct singles on_new;
};

static struct trial start_trial(struct ks_rotation *rotation, bool has_inputs, double run_seconds)
{
    const double seconds =
        run_seconds +
        (double)ks_stock_set_bytes(&rotation->instances->recipe, has_inputs) / MAKING_RATE;

    return (struct trial){
        .rotation = rotation,
        .uses_timer = ks_has_timer(rotation) && rotation->session->timer != KS_TIMER_WAS_OFF,
        .singles = seconds < 0.1e-3 ? MOST_SINGLES
                   : seconds < 2e-3 ? 3
                                    : 1,
        .on_old.fast = INFINITY,
        .on_new.fast = INFINITY,
    };
}

static double seconds_of(const struct trial *trial, const struct ks_timed_sample *batch)
{
    return trial->uses_timer && ks_clocks_agree(batch) ? batch->seconds : batch->wall_seconds;
}

static double median_of(const struct trial *trial, const double by_round[MOST_ROUNDS])
{
    double copy[MOST_ROUNDS];

    return ks_median(memcpy(copy, by_round, sizeof copy), trial->rounds);
}

/* Loads `old_data` before each run, or new data if that is NULL. New data come last in a round, so
 * theirs is the `turn_seconds` that stays. */
static enum ks_status time_singles(const struct trial *trial, struct ks_stock *old_data,
                                   struct singles *singles)
{
    struct ks_rotation *rotation = trial->rotation;
    const double start = rotation->session->clock->now();
    const size_t unseen = rotation->new_data.stock.count - rotation->new_data.stock.next;
    const size_t count = unseen > 0 ? MIN(unseen, trial->singles) : trial->singles;
    double times[MOST_SINGLES];

    for (size_t index = 0; index < count; index++) {
        struct ks_timed_sample run;

        KS_TRY(old_data != NULL ? ks_stock_load_next(old_data, rotation->instances)
                                : ks_load_new_data(rotation));
        KS_TRY(ks_time_batch(rotation, 1, &run));
        times[index] = seconds_of(trial, &run);
        singles->means[trial->rounds - 1] += times[index] / (double)count;
    }
    ks_sort_numbers(times, count);
    singles->fast = fmin(singles->fast, times[count / 4]);
    rotation->new_data.turn_seconds = (rotation->session->clock->now() - start) / (double)count;
    return KS_OK;
}

/* The least overhead of a single run: the wall clock's own time, if that clock is used. */
static double clock_seconds(const struct trial *trial)
{
    double (*const now)(void) = trial->rotation->session->clock->now;
    double times[MOST_SINGLES];

    for (size_t index = 0; index < MOST_SINGLES; index++) {
        const double start = now();

        times[index] = now() - start;
    }
    return trial->uses_timer ? 0 : fmin(ks_median(times, MOST_SINGLES), trial->on_new.fast / 2);
}

/* ---- Old data against new ------------------------------------------------------------------ */

static enum ks_status make_round(struct trial *trial, double run_seconds)
{
    struct ks_rotation *rotation = trial->rotation;
    struct ks_stock *stock = &rotation->new_data.stock;
    const uint64_t runs = (uint64_t)fmin(2 * LEARNING_SECONDS / run_seconds, 2 * LEARNING_RUNS);
    struct ks_timed_sample batch = {0};

    ks_enter(rotation->session, KS_PHASE_JOB_AGAIN);
    if (stock->has_inputs) {
        KS_TRY(ks_input_sets_restock(rotation->instances, stock, stock->count + trial->singles,
                                     ROUND_MAKING_SECONDS));
    }

    /* The first batch learns the old data again, and the second is timed. */
    if (runs > 0) {
        KS_TRY(ks_stock_load_next(&trial->old_data, rotation->instances));
        KS_TRY(ks_time_batch(rotation, (runs + 1) / 2, &batch));
        KS_TRY(ks_time_batch(rotation, (runs + 1) / 2, &batch));
    }
    trial->rounds++;
    KS_TRY(time_singles(trial, &trial->old_data, &trial->on_old));

    /* A long run has no overhead that matters. */
    trial->batched[trial->rounds - 1] =
        runs > 0 ? seconds_of(trial, &batch) : trial->on_old.means[trial->rounds - 1];
    return time_singles(trial, NULL, &trial->on_new);
}

/* A device's timer sees the gap between two launches only in a batch. */
static double gap_of(const struct trial *trial)
{
    double batched = INFINITY;

    for (size_t round = 0; round < trial->rounds; round++) {
        batched = fmin(batched, trial->batched[round]);
    }
    return trial->uses_timer ? fmax(batched - trial->on_old.fast, 0) : 0;
}

static bool differs_by(const struct trial *trial, double factor)
{
    return !are_alike(trial->on_old.fast + gap_of(trial), trial->on_new.fast + gap_of(trial),
                      factor);
}

static bool needs_round(const struct trial *trial, double elapsed)
{
    const double limit = trial->rounds == 1       ? SECOND_ROUND_SECONDS
                         : differs_by(trial, FAR) ? FAR_ROUNDS_SECONDS
                                                  : ROUNDS_SECONDS;

    return differs_by(trial, ALIKE) && trial->rounds < MOST_ROUNDS && elapsed < limit;
}

static enum ks_status make_rounds(struct trial *trial, bool has_inputs, double run_seconds)
{
    struct ks_rotation *rotation = trial->rotation;
    const struct ks_clock *clock = rotation->session->clock;
    const double start = clock->now();

    /* The old data come from as many places as the new, so that both loads stir the caches alike. */
    const size_t copies = has_inputs ? trial->singles : 1;

    KS_TRY(has_inputs ? open_stock(rotation) : KS_OK);
    KS_TRY(ks_stock_open(&trial->old_data, rotation->instances, has_inputs, copies));
    while (trial->old_data.count < copies) {
        KS_TRY(ks_stock_add_current(&trial->old_data, rotation->instances));
    }

    do {
        KS_TRY(make_round(trial, run_seconds));
    } while (needs_round(trial, clock->now() - start));
    return ks_stock_load_next(&trial->old_data, rotation->instances);
}

/* Old data that are far slower, as denormals are, tell nothing of the overhead on new ones. */
static double overhead_of(const struct trial *trial)
{
    const struct ks_rotation *rotation = trial->rotation;
    const uint64_t cached =
        MIN(ks_recipe_bytes(&rotation->instances->recipe), rotation->session->info.cache_bytes);
    const double on_new = median_of(trial, trial->on_new.means);
    double overheads[MOST_ROUNDS] = {0};

    if (trial->on_old.fast > FAR * trial->on_new.fast) {
        return clock_seconds(trial);
    }
    for (size_t round = 0; round < trial->rounds; round++) {
        const double on_old = trial->on_old.means[round];

        overheads[round] = (on_old - trial->batched[round]) * fmin(on_new / on_old, 1);
    }
    return fmin(fmax(median_of(trial, overheads), -gap_of(trial)),
                WAKING_SECONDS + (double)cached / FILLING_RATE);
}

/* `batch` is how the runs have been going. New data are also used if a run on them takes under
 * `most_seconds`. */
static enum ks_status try_new_data(struct ks_rotation *rotation,
                                   const struct ks_timed_sample *batch, double most_seconds)
{
    struct ks_new_data *new_data = &rotation->new_data;
    const bool is_carrying = ks_is_carrying(&rotation->instances->recipe);
    const double first = rotation->session->result->figures[KS_COLUMN_FIRST_US] / 1e6;
    bool has_inputs = has_few_inputs(rotation);

    new_data->tested_seconds = batch->wall_seconds;
    if (!has_inputs && !is_carrying) {
        KS_TRY(find_if_sparse(rotation, batch->wall_seconds, &has_inputs));
    }

    /* The first run was on new data, and is all the evidence that a large case usually needs. */
    if (!has_inputs && (!is_carrying || are_alike(first, batch->wall_seconds, ALIKE))) {
        return KS_OK;
    }

    struct trial trial = start_trial(rotation, has_inputs, batch->wall_seconds);
    const size_t count = rotation->count;

    /* Several sets with buffers of their own are tested on the first. */
    rotation->count = 1;
    rotation->next = 0;

    const enum ks_status status = make_rounds(&trial, has_inputs, batch->wall_seconds);

    rotation->count = count;
    ks_stock_close(&trial.old_data);
    KS_TRY(status);
    if (!differs_by(&trial, ALIKE) && trial.on_new.fast + gap_of(&trial) >= most_seconds) {
        ks_stock_close(&new_data->stock);
        return KS_OK;
    }
    ks_say(&new_data->note, KS_OK, "timed on new data (%s on old)",
           ks_format_seconds(seconds_of(&trial, batch)).text);
    return use_new_data(rotation, median_of(&trial, trial.on_new.means), overhead_of(&trial));
}

enum ks_status ks_test_new_data(struct ks_rotation *rotation, const struct ks_timed_sample *batch)
{
    return rotation->new_data.tested_seconds == 0 ? try_new_data(rotation, batch, 0) : KS_OK;
}

/* Floats may have passed through the denormals during the samples, and be harmless zeros by now. */
enum ks_status ks_retest_new_data(struct ks_rotation *rotation,
                                  const struct ks_timed_sample *median)
{
    return !rotation->new_data.is_used && ks_is_carrying(&rotation->instances->recipe) &&
                   !are_alike(median->wall_seconds, rotation->new_data.tested_seconds, MOVED)
               ? try_new_data(rotation, median, median->seconds / 2)
               : KS_OK;
}

/* ---- Kernels that cannot run on old data --------------------------------------------------- */

enum ks_status ks_admit_batches(struct ks_rotation *rotation)
{
    struct ks_session *session = rotation->session;
    struct ks_new_data *new_data = &rotation->new_data;
    const char *scratch = NULL;

    if (new_data->is_required || !ks_is_carrying(&rotation->instances->recipe)) {
        return KS_OK;
    }
    KS_TRY(new_data->tested_seconds == 0 ? find_used_scratch(rotation->instances, &scratch)
                                         : KS_OK);
    if (scratch == NULL && !session->job->needs_new_data) {
        ks_announce_reuse(session, true);
        return KS_OK;
    }

    const bool has_inputs = has_few_inputs(rotation);
    struct trial trial =
        start_trial(rotation, has_inputs, session->result->figures[KS_COLUMN_FIRST_US] / 1e6);

    new_data->is_required = true;
    if (scratch != NULL) {
        ks_say(&new_data->note, KS_OK, "timed on new data (a run does not leave %s as zeros)",
               scratch);
    } else {
        ks_say(&new_data->note, KS_OK, "timed on new data (it fails on old)");
    }
    if (has_inputs) {
        KS_TRY(open_stock(rotation));
        KS_TRY(ks_input_sets_restock(rotation->instances, &new_data->stock, trial.singles,
                                     ROUND_MAKING_SECONDS));
    }
    trial.rounds = 1;
    KS_TRY(time_singles(&trial, NULL, &trial.on_new));
    return use_new_data(rotation, trial.on_new.fast, clock_seconds(&trial));
}
