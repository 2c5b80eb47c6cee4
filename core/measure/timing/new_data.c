/* Decides whether a job is timed on new data, and on which. In a batch, every run meets the same
 * inputs, which a branch predictor can learn, and whatever the run before it left in the carried
 * arrays. */
#include <math.h>
#include <sys/param.h>

#include "core/measure/predictor.h"
#include "core/measure/timing/timing.h"
#include "core/measure/timing/trial.h"
#include "core/measure/verify/input_sets.h"
#include "core/util/text.h"
#include "workloads/recipe.h"

/* The samples have left the pace that was tested if they differ from it by this factor. */
static const double MOVED = 1.25;

/* A branch predictor saves at most about this much time by all that it can learn, as measured on a
 * Zen 5. So it hardly helps runs that take LEARNT_MARGIN times as long before their inputs recur. A
 * stock aims for twice that. */
static const double LEARNABLE_SECONDS = 0.15e-3;
static const double LEARNT_MARGIN = 15;

/* Larger sets take too long to make. A user's setup may be slow, so the making has a limit too. */
enum { LARGEST_SET_BYTES = 1 << 20, STOCK_BYTES = 96 << 20, MOST_SETS = 16384 };
static const double MAKING_SECONDS = 0.1;

/* ---- What the new data are ----------------------------------------------------------------- */

/* `seconds` is the time of the runs between two that have the same inputs. */
static bool may_be_learnt(const struct ks_rotation *rotation, double seconds)
{
    return rotation->session->job->may_renew_inputs &&
           seconds < LEARNT_MARGIN * LEARNABLE_SECONDS &&
           ks_stock_set_bytes(&rotation->instances->recipe, true) > 0;
}

static bool has_predictor(const struct ks_rotation *rotation)
{
    return rotation->session->info.kind == KS_DEVICE_CPU;
}

/* What a program has made once of its inputs would not suit others. */
static bool can_renew_inputs(const struct ks_recipe *recipe)
{
    return ks_stock_set_bytes(recipe, true) <= LARGEST_SET_BYTES &&
           !recipe->program.once_reads_inputs;
}

/* Inputs that could be learnt are made anew if they are small. Otherwise, or if some come out the
 * same, as those from a file do, the predictor is flushed. */
static enum ks_status choose_new_data(struct ks_rotation *rotation, double run_seconds)
{
    struct ks_stock *stock = &rotation->new_data.stock;
    const struct ks_instance *instance = rotation->instances;
    const struct ks_expectation *first = instance->set->staged;
    const uint64_t set_bytes = ks_stock_set_bytes(&instance->recipe, true);

    rotation->new_data.flushes = may_be_learnt(rotation, run_seconds) && has_predictor(rotation);
    if (!may_be_learnt(rotation, run_seconds) || !can_renew_inputs(&instance->recipe)) {
        return KS_OK;
    }

    /* The loads would hide any damage that the runs so far have done to the inputs. */
    KS_TRY(ks_compare_untouched(instance, first));
    KS_TRY(ks_stock_open(stock, instance, true, MIN(MOST_SETS, STOCK_BYTES / set_bytes)));
    KS_TRY(ks_input_sets_restock(instance, stock, 1, 0));
    rotation->new_data.flushes &= ks_stock_repeats_input(stock, &instance->recipe, first->inputs);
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
            *name = ks_is_zeros(chunk, length) ? NULL : array->name;
        }
    }
    return KS_OK;
}

/* ---- Loading ------------------------------------------------------------------------------- */

enum ks_status ks_load_first_data(const struct ks_rotation *rotation)
{
    for (size_t index = 0; rotation->new_data.is_used && index < rotation->count; index++) {
        const struct ks_instance *instance = &rotation->instances[index];

        KS_TRY(ks_load_set(instance, rotation->new_data.stock.has_inputs,
                           instance->set->staged->inputs));
    }
    return KS_OK;
}

static enum ks_status use_new_data(struct ks_rotation *rotation, const struct ks_finding *finding)
{
    struct ks_new_data *new_data = &rotation->new_data;
    const double seconds = fmax(finding->seconds - finding->overhead, 1e-9);
    const double sets = fmin(ceil(2 * LEARNT_MARGIN * LEARNABLE_SECONDS / seconds), MOST_SETS);

    new_data->is_used = true;
    new_data->overhead = finding->overhead;
    new_data->least_seconds = finding->least_seconds;
    new_data->run_seconds = seconds;
    new_data->flushes &= may_be_learnt(rotation, seconds);
    if (!new_data->stock.has_inputs || new_data->flushes) {
        return KS_OK;
    }

    KS_TRY(
        ks_input_sets_restock(rotation->instances, &new_data->stock, (size_t)sets, MAKING_SECONDS));
    new_data->flushes = has_predictor(rotation) && (double)new_data->stock.count < sets / 2;
    new_data->turn_seconds += new_data->flushes ? KS_FLUSH_SECONDS : 0;
    return KS_OK;
}

/* ---- Deciding ------------------------------------------------------------------------------ */

/* `batch` is how the runs have been going. New data are also used if a run on them takes under
 * `most_seconds`. */
static enum ks_status try_new_data(struct ks_rotation *rotation,
                                   const struct ks_timed_sample *batch, double most_seconds)
{
    struct ks_new_data *new_data = &rotation->new_data;
    const double first = rotation->session->result->figures[KS_COLUMN_FIRST_US] / 1e6;
    struct ks_finding finding;

    new_data->tested_seconds = batch->wall_seconds;
    KS_TRY(choose_new_data(rotation, batch->wall_seconds));

    /* The first run was on new data, and is often all the evidence that a large case needs. */
    if (!new_data->stock.has_inputs &&
        (!(new_data->flushes || ks_is_carrying(&rotation->instances->recipe)) ||
         ks_are_alike(first, batch->wall_seconds, KS_ALIKE))) {
        return KS_OK;
    }
    KS_TRY(ks_try_against_old_data(rotation, batch, &finding));
    if (!finding.differs && finding.seconds - finding.overhead >= most_seconds) {
        ks_stock_close(&new_data->stock);
        return KS_OK;
    }
    ks_say(&new_data->note, KS_OK, "timed on new data (%s on old)",
           ks_format_seconds(ks_clocks_agree(batch) ? batch->seconds : batch->wall_seconds).text);
    return use_new_data(rotation, &finding);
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
                   !ks_are_alike(median->wall_seconds, rotation->new_data.tested_seconds, MOVED)
               ? try_new_data(rotation, median, median->seconds / 2)
               : KS_OK;
}

/* ---- Kernels that cannot run on old data --------------------------------------------------- */

enum ks_status ks_admit_batches(struct ks_rotation *rotation)
{
    struct ks_session *session = rotation->session;
    struct ks_new_data *new_data = &rotation->new_data;
    const bool has_calls_before = ks_has_calls_before(&rotation->instances->recipe);
    const char *scratch = NULL;

    if (new_data->is_required ||
        !(has_calls_before || ks_is_carrying(&rotation->instances->recipe))) {
        return KS_OK;
    }
    KS_TRY(new_data->tested_seconds == 0 ? find_used_scratch(rotation->instances, &scratch)
                                         : KS_OK);
    if (scratch == NULL && !session->job->needs_new_data && !has_calls_before) {
        ks_announce_reuse(session, true);
        return KS_OK;
    }

    const double first = session->result->figures[KS_COLUMN_FIRST_US] / 1e6;
    struct ks_finding finding;

    new_data->is_required = true;
    if (has_calls_before) {
        ks_say(&new_data->note, KS_OK, "each run was timed alone, after its untimed launches");
    } else if (scratch != NULL) {
        ks_say(&new_data->note, KS_OK, "timed on new data (a run does not leave %s as zeros)",
               scratch);
    } else {
        ks_say(&new_data->note, KS_OK, "timed on new data (it fails on old)");
    }

    /* The first run may have been slow for many reasons, so it cannot show that nothing is learnt. */
    KS_TRY(choose_new_data(rotation, 0));
    KS_TRY(ks_try_without_old_data(rotation, first, &finding));
    return use_new_data(rotation, &finding);
}
