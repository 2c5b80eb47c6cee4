/* Decides whether a job is timed on new data, and on which. In a batch, every run meets the same
 * inputs, which a branch predictor can learn, and whatever the run before it left in the carried
 * arrays. */
#include <math.h>
#include <sys/param.h>
#include <unistd.h>

#include "core/measure/timing/timing.h"
#include "core/measure/timing/trial.h"
#include "core/measure/verify/input_sets.h"
#include "core/util/text.h"
#include "workloads/recipe.h"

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

/* A user's setup may be slow, so the making of sets stops after this time. */
static const double MAKING_SECONDS = 0.1;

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
    const double far = FAR * run_seconds + KS_WAKING_SECONDS;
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
    const size_t sets = MAX(sets_to_outlast_learning(&instance->recipe), KS_MOST_TRIAL_SETS);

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

/* The overhead is taken off as a share, which leaves every sample above zero. */
static enum ks_status use_new_data(struct ks_rotation *rotation, const struct ks_finding *finding)
{
    struct ks_new_data *new_data = &rotation->new_data;
    const struct ks_instance *instance = rotation->instances;

    new_data->is_used = true;
    new_data->scale = 1 - fmax(finding->overhead, 0) / finding->seconds;
    new_data->gap = fmax(-finding->overhead, 0);
    new_data->run_seconds = finding->seconds - finding->overhead;
    return new_data->stock.has_inputs
               ? ks_input_sets_restock(instance, &new_data->stock,
                                       sets_to_outlast_learning(&instance->recipe), MAKING_SECONDS)
               : KS_OK;
}

/* ---- Deciding ------------------------------------------------------------------------------ */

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
    if (!has_inputs && (!is_carrying || ks_are_alike(first, batch->wall_seconds, KS_ALIKE))) {
        return KS_OK;
    }

    struct ks_finding finding;

    KS_TRY(has_inputs ? open_stock(rotation) : KS_OK);
    KS_TRY(ks_try_against_old_data(rotation, batch->wall_seconds, &finding));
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

    const double first = session->result->figures[KS_COLUMN_FIRST_US] / 1e6;
    struct ks_finding finding;

    new_data->is_required = true;
    if (scratch != NULL) {
        ks_say(&new_data->note, KS_OK, "timed on new data (a run does not leave %s as zeros)",
               scratch);
    } else {
        ks_say(&new_data->note, KS_OK, "timed on new data (it fails on old)");
    }
    KS_TRY(has_few_inputs(rotation) ? open_stock(rotation) : KS_OK);
    KS_TRY(ks_try_without_old_data(rotation, first, &finding));
    return use_new_data(rotation, &finding);
}
