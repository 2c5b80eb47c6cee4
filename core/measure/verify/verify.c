#include "core/measure/verify/verify.h"

#include <inttypes.h>

#include "core/measure/verify/shortcut.h"
#include "core/util/text.h"
#include "workloads/recipe.h"
#include "workloads/scalars.h"

static enum ks_status compare(const struct ks_instance *instance)
{
    const enum ks_status status = ks_compare_buffers(instance, instance->set->staged);

    if (status != KS_OK && instance->set != instance->set->all->items) {
        ks_note(instance->error, "those inputs have seed = %" PRIu64, instance->problem.seed);
    }
    return status;
}

static enum ks_status run_within(const struct ks_instance *instance, double allowance,
                                 double *seconds)
{
    if (allowance == 0) {
        return ks_instance_run(instance, seconds);
    }
    ks_announce(instance->session, (struct ks_announcement){KS_PHASE_LIMITED, allowance});

    const enum ks_status status = ks_instance_run(instance, seconds);

    ks_enter(instance->session, KS_PHASE_JOB);
    return status;
}

enum ks_status ks_verify_first(const struct ks_rotation *rotation, double allowance,
                               const char *dump_folder)
{
    struct ks_result *result = rotation->session->result;
    double upload_seconds = 0;

    for (size_t index = 0; index < rotation->count; index++) {
        struct ks_instance *instance = &rotation->instances[index];
        const char *folder = index == 0 ? dump_folder : "";
        double seconds = 0;

        instance->set->staged = NULL;
        KS_TRY(ks_stage(instance, KS_PASS_FIRST, &upload_seconds));
        KS_TRY(ks_dump(instance, KS_IN, folder));
        KS_TRY(run_within(instance, allowance, &seconds));
        KS_TRY(ks_dump(instance, KS_OUT, folder));
        KS_TRY(compare(instance));
        if (index == 0) {
            result->figures[KS_COLUMN_FIRST_US] = 1e6 * seconds;
        }
    }
    result->figures[KS_COLUMN_SETUP_US] += 1e6 * upload_seconds;
    result->verified = rotation->instances->set->staged->criteria->verified;
    return KS_OK;
}

/* Adds a note that people must see. */
static void warn(struct ks_result *result, const char *note)
{
    ks_note(&result->message, "warning: %s", note);
    result->is_suspect = true;
}

struct census {
    uint64_t abnormal; /* infinite, NaN or denormal */
    uint64_t nonzero;
};

static void count_values(enum ks_dtype dtype, const void *values, uint64_t count,
                         struct census *census)
{
    const double smallest = ks_float_traits_of(dtype).smallest_normal;

    for (uint64_t index = 0; index < count; index++) {
        const double size = fabs(ks_load_float(dtype, values, index));

        census->abnormal += !isfinite(size) || (size > 0 && size < smallest);
        census->nonzero += size != 0;
    }
}

/* `inout` data carry over from one timed run to the next, and floats may decay into a state in
 * which a run is faster or slower. */
static enum ks_status warn_of_decay(const struct ks_instance *instance, size_t index)
{
    const struct ks_array *array = &instance->recipe.arrays[index];
    const uint64_t bytes = ks_array_bytes(array);
    unsigned char *chunk = instance->session->chunk;
    struct census once = {0, 0};
    struct census now = {0, 0};
    struct ks_message note;

    count_values(array->dtype, instance->set->staged->outputs[index], array->count, &once);
    for (uint64_t offset = 0; offset < bytes; offset += KS_CHUNK_BYTES) {
        const uint64_t length = ks_chunk_length(offset, bytes);

        KS_TRY(ks_buffer_read(instance, index, (int64_t)offset, length, chunk));
        count_values(array->dtype, chunk, length / ks_dtype_describe(array->dtype).bytes, &now);
    }

    /* Values that have decayed to zero were denormal on the way. A few decayed values prove
     * nothing, hence the margins. */
    if (now.abnormal > once.abnormal + array->count / 100 ||
        now.nonzero < once.nonzero - once.nonzero / 2) {
        ks_say(
            &note, KS_OK,
            "repeated runs drove %s to infinity, NaN, denormals or zero, which may change the time",
            array->name);
        warn(instance->session->result, note.text);
    }
    return KS_OK;
}

/* Lowers `fastest` to this run's time. */
static enum ks_status run_last(struct ks_instance *instance, double *fastest)
{
    const struct ks_input_set *set = instance->set;
    const char *weakness = set->passes[KS_PASS_LAST].criteria->weakness.text;
    double seconds = 0;

    /* New inputs would hide any damage to those of the timed runs. */
    KS_TRY(set->all->maker->has_two_inputs ? ks_compare_untouched(instance, set->staged) : KS_OK);
    for (size_t array = 0; array < instance->recipe.array_count; array++) {
        KS_TRY(instance->recipe.arrays[array].may_decay ? warn_of_decay(instance, array) : KS_OK);
    }
    if (weakness[0] != '\0') {
        warn(instance->session->result, weakness);
    }

    KS_TRY(ks_stage(instance, KS_PASS_LAST, &seconds));
    KS_TRY(ks_instance_run(instance, &seconds));
    *fastest = fmin(*fastest, seconds);
    return compare(instance);
}

enum ks_status ks_verify_last(const struct ks_rotation *rotation)
{
    struct ks_session *session = rotation->session;
    double fresh = session->result->figures[KS_COLUMN_FIRST_US] / 1e6;
    enum ks_status status = KS_OK;

    for (size_t index = 0; index < rotation->count; index++) {
        KS_TRY(ks_refuse_late_work(&rotation->instances[index]));
    }
    for (size_t index = 0; index < rotation->count && status == KS_OK; index++) {
        status = run_last(&rotation->instances[index], &fresh);
    }
    if (session->result->outcome == KS_OUTCOME_WRONG) {
        ks_note(&session->error, "the first run was right, a later one was not");
    }
    return status == KS_OK ? ks_refuse_shortcuts(rotation->instances, rotation->run_seconds, fresh)
                           : status;
}
