#include "core/measure/timing/trial.h"

#include <math.h>
#include <sys/param.h>

#include "core/measure/timing/timing.h"
#include "core/measure/verify/input_sets.h"
#include "core/util/statistics.h"
#include "workloads/recipe.h"

/* Noise only adds time, so a difference must stand through further rounds, as far as time allows:
 * a second round, and then more, of which a difference of FAR times needs few. */
enum { MOST_SINGLES = 9, MOST_ROUNDS = KS_MOST_TRIAL_SETS / MOST_SINGLES };
static const double FAR = 4;
static const double SECOND_ROUND_SECONDS = 1;
static const double ROUNDS_SECONDS = 0.1;
static const double FAR_ROUNDS_SECONDS = 0.01;

/* A predictor needs this many runs to learn, but they may not delay a case for long. */
enum { LEARNING_RUNS = 24 };
static const double LEARNING_SECONDS = 0.5e-3;

/* A user's setup may be slow, so a round stops making sets after this time. */
static const double MAKING_SECONDS = 5e-3;

/* These are in bytes a second: about how fast sets are made and loaded, and how slowly a run may
 * fill the caches. */
static const double MAKING_RATE = 1e9;
static const double FILLING_RATE = 5e9;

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

static struct trial start_trial(struct ks_rotation *rotation, double run_seconds)
{
    const bool has_inputs = rotation->new_data.stock.has_inputs;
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

static enum ks_status start_round(struct trial *trial)
{
    struct ks_rotation *rotation = trial->rotation;
    struct ks_stock *stock = &rotation->new_data.stock;

    trial->rounds++;
    ks_enter(rotation->session, KS_PHASE_JOB_AGAIN);
    return stock->has_inputs ? ks_input_sets_restock(rotation->instances, stock,
                                                     stock->count + trial->singles, MAKING_SECONDS)
                             : KS_OK;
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

enum ks_status ks_try_without_old_data(struct ks_rotation *rotation, double run_seconds,
                                       struct ks_finding *finding)
{
    struct trial trial = start_trial(rotation, run_seconds);

    KS_TRY(start_round(&trial));
    KS_TRY(time_singles(&trial, NULL, &trial.on_new));
    *finding = (struct ks_finding){true, trial.on_new.fast, clock_seconds(&trial)};
    return KS_OK;
}

/* ---- Old data against new ------------------------------------------------------------------ */

static enum ks_status make_round(struct trial *trial, double run_seconds)
{
    struct ks_rotation *rotation = trial->rotation;
    const uint64_t runs = (uint64_t)fmin(2 * LEARNING_SECONDS / run_seconds, 2 * LEARNING_RUNS);
    struct ks_timed_sample batch = {0};

    KS_TRY(start_round(trial));

    /* The first batch learns the old data again, and the second is timed. */
    if (runs > 0) {
        KS_TRY(ks_stock_load_next(&trial->old_data, rotation->instances));
        KS_TRY(ks_time_batch(rotation, (runs + 1) / 2, &batch));
        KS_TRY(ks_time_batch(rotation, (runs + 1) / 2, &batch));
    }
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
    return !ks_are_alike(trial->on_old.fast + gap_of(trial), trial->on_new.fast + gap_of(trial),
                         factor);
}

static bool needs_round(const struct trial *trial, double elapsed)
{
    const double limit = trial->rounds == 1       ? SECOND_ROUND_SECONDS
                         : differs_by(trial, FAR) ? FAR_ROUNDS_SECONDS
                                                  : ROUNDS_SECONDS;

    return differs_by(trial, KS_ALIKE) && trial->rounds < MOST_ROUNDS && elapsed < limit;
}

static enum ks_status make_rounds(struct trial *trial, double run_seconds)
{
    struct ks_rotation *rotation = trial->rotation;
    const struct ks_clock *clock = rotation->session->clock;
    const double start = clock->now();
    const bool has_inputs = rotation->new_data.stock.has_inputs;

    /* The old data come from as many places as the new, so that both loads stir the caches alike. */
    const size_t copies = has_inputs ? trial->singles : 1;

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
                KS_WAKING_SECONDS + (double)cached / FILLING_RATE);
}

enum ks_status ks_try_against_old_data(struct ks_rotation *rotation, double run_seconds,
                                       struct ks_finding *finding)
{
    struct trial trial = start_trial(rotation, run_seconds);
    const size_t count = rotation->count;

    /* Of several sets with buffers of their own, the first stands for all. */
    rotation->count = 1;
    rotation->next = 0;

    const enum ks_status status = make_rounds(&trial, run_seconds);

    rotation->count = count;
    ks_stock_close(&trial.old_data);
    KS_TRY(status);
    *finding = (struct ks_finding){differs_by(&trial, KS_ALIKE),
                                   median_of(&trial, trial.on_new.means), overhead_of(&trial)};
    return KS_OK;
}
