#include "core/measure/timing/trial.h"

#include <math.h>
#include <sys/param.h>

#include "core/measure/predictor.h"
#include "core/measure/timing/timing.h"
#include "core/measure/verify/input_sets.h"
#include "core/util/statistics.h"

/* Noise only adds time, so a difference must stand through further rounds, as far as time allows:
 * a second round, and then more, of which a difference of FAR times needs few. */
enum { MOST_SINGLES = 9, MOST_ROUNDS = 9 };
static const double FAR = 4;
static const double SECOND_ROUND_SECONDS = 1;
static const double ROUNDS_SECONDS = 0.1;
static const double FAR_ROUNDS_SECONDS = 0.01;

/* A predictor needs this many runs to learn, but they may not delay a case for long. */
enum { LEARNING_RUNS = 24 };
static const double LEARNING_SECONDS = 0.5e-3;

/* A user's setup may be slow, so a round stops making sets after this time. */
static const double MAKING_SECONDS = 5e-3;

/* About how many bytes of a set are made and loaded in a second. */
static const double MAKING_RATE = 1e9;

/* A flush also costs any kernel the few branches of its own loops. */
static const double FLUSH_COST_SECONDS = 50e-9;

/* ---- Single runs --------------------------------------------------------------------------- */

/* Noise only adds time, so each time is that of one run in the best round. */
struct trial {
    struct ks_rotation *rotation;
    bool uses_timer;
    size_t singles; /* of each kind in a round, if there are that many sets */
    struct ks_stock old_data;
    double pause; /* before a run on old data: as long as a flush, so that threads sleep alike */

    size_t rounds;
    double batched; /* on old data */
    double on_old;
    double on_new;
};

static struct trial start_trial(struct ks_rotation *rotation, double run_seconds)
{
    const struct ks_new_data *new_data = &rotation->new_data;
    const uint64_t bytes =
        ks_stock_set_bytes(&rotation->instances->recipe, new_data->stock.has_inputs);
    const double pause = new_data->flushes ? KS_FLUSH_SECONDS : 0;
    const double seconds = run_seconds + pause + (double)bytes / MAKING_RATE;

    return (struct trial){
        .rotation = rotation,
        .uses_timer = ks_has_timer(rotation) && rotation->session->timer != KS_TIMER_WAS_OFF,
        .singles = seconds < 0.1e-3 ? MOST_SINGLES
                   : seconds < 2e-3 ? 3
                                    : 1,
        .pause = pause,
        .batched = INFINITY,
        .on_old = INFINITY,
        .on_new = INFINITY,
    };
}

static double seconds_of(const struct trial *trial, const struct ks_timed_sample *batch)
{
    return trial->uses_timer && ks_clocks_agree(batch) ? batch->seconds : batch->wall_seconds;
}

static enum ks_status start_round(struct trial *trial, double run_seconds)
{
    struct ks_rotation *rotation = trial->rotation;
    struct ks_stock *stock = &rotation->new_data.stock;

    /* Short rounds need no new `timeout`, and waking the supervisor could take a thread's CPU. */
    if (trial->rounds++ > 0 || run_seconds > LEARNING_SECONDS) {
        ks_enter(rotation->session, KS_PHASE_JOB_AGAIN);
    }
    return stock->has_inputs ? ks_input_sets_restock(rotation->instances, stock,
                                                     stock->next + trial->singles, MAKING_SECONDS)
                             : KS_OK;
}

static enum ks_status load_old_data(struct trial *trial)
{
    double (*const now)(void) = trial->rotation->session->clock->now;

    KS_TRY(ks_stock_load_next(&trial->old_data, trial->rotation->instances));
    for (const double end = now() + trial->pause; now() < end;) {
    }
    return KS_OK;
}

/* A driver that wakes its threads gives single runs a long tail, so their lower quartile counts. New
 * data come last in a round, so theirs is the `turn_seconds` that stays. */
static enum ks_status time_singles(struct trial *trial, bool is_new)
{
    struct ks_rotation *rotation = trial->rotation;
    const double start = rotation->session->clock->now();
    const size_t unseen = rotation->new_data.stock.count - rotation->new_data.stock.next;
    const size_t count = unseen > 0 ? MIN(unseen, trial->singles) : trial->singles;
    double *best = is_new ? &trial->on_new : &trial->on_old;
    double times[MOST_SINGLES];

    for (size_t index = 0; index < count; index++) {
        struct ks_timed_sample run;

        KS_TRY(is_new ? ks_load_new_data(rotation) : load_old_data(trial));
        KS_TRY(ks_time_batch(rotation, 1, &run));
        times[index] = seconds_of(trial, &run);
    }
    ks_sort_numbers(times, count);
    *best = fmin(*best, times[count / 4]);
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
    return trial->uses_timer ? 0 : fmin(ks_median(times, MOST_SINGLES), trial->on_new / 2);
}

enum ks_status ks_try_without_old_data(struct ks_rotation *rotation, double run_seconds,
                                       struct ks_finding *finding)
{
    struct trial trial = start_trial(rotation, run_seconds);

    KS_TRY(start_round(&trial, run_seconds));
    KS_TRY(time_singles(&trial, true));

    const double overhead = clock_seconds(&trial);

    *finding = (struct ks_finding){true, trial.on_new, overhead, overhead / 10};
    return KS_OK;
}

/* ---- Old data against new ------------------------------------------------------------------ */

/* The old data come from as many places as the new, so that both loads stir the caches alike. */
static enum ks_status keep_old_data(struct trial *trial)
{
    trial->old_data.count = 0;
    while (trial->old_data.count < trial->old_data.capacity) {
        KS_TRY(ks_stock_add_current(&trial->old_data, trial->rotation->instances));
    }
    return KS_OK;
}

/* Carried data may still be changing, as those of a solver are. So they are kept as the timed batch
 * left them, lest work that it had finished pass for overhead. */
static enum ks_status make_round(struct trial *trial, double run_seconds)
{
    struct ks_rotation *rotation = trial->rotation;
    const uint64_t runs = (uint64_t)fmin(round(LEARNING_SECONDS / run_seconds), LEARNING_RUNS);
    struct ks_timed_sample batch = {0};

    KS_TRY(start_round(trial, run_seconds));

    /* The first batch learns the old data again, and the second is timed. */
    if (runs > 0) {
        KS_TRY(trial->rounds > 1 ? load_old_data(trial) : KS_OK);
        KS_TRY(ks_time_batch(rotation, runs, &batch));
        KS_TRY(ks_time_batch(rotation, runs, &batch));
    }
    if (trial->rounds == 1 || (runs > 0 && ks_is_carrying(&rotation->instances->recipe))) {
        KS_TRY(keep_old_data(trial));
    }
    KS_TRY(time_singles(trial, false));

    /* A long run has no overhead that matters. */
    trial->batched = fmin(trial->batched, runs > 0 ? seconds_of(trial, &batch) : trial->on_old);
    return time_singles(trial, true);
}

/* A device's timer sees the gap between two launches only in a batch. */
static double gap_of(const struct trial *trial)
{
    return trial->uses_timer ? fmax(trial->batched - trial->on_old, 0) : 0;
}

static bool is_slower(const struct trial *trial, double seconds, double other, double factor)
{
    return seconds + gap_of(trial) >
           factor * (other + gap_of(trial)) +
               (trial->rotation->new_data.flushes ? FLUSH_COST_SECONDS : 0);
}

static bool differs_by(const struct trial *trial, double factor)
{
    return is_slower(trial, trial->on_new, trial->on_old, factor) ||
           is_slower(trial, trial->on_old, trial->on_new, factor);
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

    KS_TRY(ks_stock_open(&trial->old_data, rotation->instances, has_inputs,
                         has_inputs ? trial->singles : 1));
    do {
        KS_TRY(make_round(trial, run_seconds));
    } while (needs_round(trial, clock->now() - start));
    return ks_stock_load_next(&trial->old_data, rotation->instances);
}

/* Only carried data can make the old data the slower ones. If they are far slower, as denormals
 * are, they tell nothing of the overhead on new ones. */
static struct ks_finding finding_of(const struct trial *trial)
{
    const bool is_carrying = ks_is_carrying(&trial->rotation->instances->recipe);
    const double share = fmin(trial->on_new / trial->on_old, 1);
    const double overhead = share * fmax(trial->on_old - trial->batched, 0) - gap_of(trial);

    return (struct ks_finding){
        .differs = differs_by(trial, KS_ALIKE) && (share == 1 || is_carrying),
        .seconds = trial->on_new,
        .overhead = share < 1 / FAR ? clock_seconds(trial) : overhead,
        .least_seconds = trial->batched * (share < 1 ? share / 2 : 1),
    };
}

enum ks_status ks_try_against_old_data(struct ks_rotation *rotation,
                                       const struct ks_timed_sample *batch,
                                       struct ks_finding *finding)
{
    struct trial trial = start_trial(rotation, batch->wall_seconds);
    const size_t count = rotation->count;

    /* The timer may not have been judged yet. */
    trial.uses_timer &= rotation->session->timer == KS_TIMER_WAS_SOUND || ks_clocks_agree(batch);

    /* Of several sets with buffers of their own, the first stands for all. */
    rotation->count = 1;
    rotation->next = 0;

    const enum ks_status status = make_rounds(&trial, batch->wall_seconds);

    rotation->count = count;
    ks_stock_close(&trial.old_data);
    KS_TRY(status);
    *finding = finding_of(&trial);
    return KS_OK;
}
