#include "core/measure/verify/checker.h"

#include "core/measure/verify/evidence.h"
#include "core/measure/verify/helper.h"
#include "core/util/text.h"
#include "workloads/recipe.h"

/* A check has no limit but `timeout`, since nothing tells a slow one from one that never ends. */
static const double ANY_SECONDS = 1e6;

/* What the check is shown as the kernel's outputs. */
struct showing {
    const struct ks_instance *instance;
    const struct ks_expectation *expectation;
    enum { FROM_THE_DEVICE, AS_EXPECTED, AS_STAGED } source;
    uint32_t poisoned; /* a bit for each output that is poison instead */
};

static uint32_t checked_arrays(const struct ks_recipe *recipe)
{
    uint32_t arrays = 0;

    for (size_t index = 0; index < recipe->array_count; index++) {
        arrays |= (uint32_t)recipe->arrays[index].is_checked << index;
    }
    return arrays;
}

/* It stays open for as long as the job that owns the buffers, since a winner is checked hundreds of
 * times. */
static enum ks_status open_checker(const struct ks_instance *instance)
{
    struct ks_helper **checker = &instance->set->all->checker;

    if (*checker != NULL) {
        return KS_OK;
    }
    KS_TRY(ks_allocate_on_host(sizeof **checker, (void **)checker, instance->error));

    const enum ks_status status = ks_helper_open(*checker, instance->set->instance, KS_CHECKER);

    if (status != KS_OK) {
        ks_helper_close(*checker, KS_PHASE_JOB, status);
        free(*checker);
        *checker = NULL;
    }
    return status;
}

void ks_checker_close(struct ks_input_sets *sets)
{
    if (sets->checker != NULL) {
        ks_instance_discard(&sets->checker->instance);
        ks_buffers_close(&sets->checker->instance);
        free(sets->checker);
    }
}

/* ---- One call ------------------------------------------------------------------------------ */

static enum ks_status copy_result(const struct ks_instance *instance, const struct ks_instance *own,
                                  size_t index)
{
    const struct ks_array *array = &instance->recipe.arrays[index];
    unsigned char *chunk = instance->session->chunk;

    for (uint64_t offset = 0; offset < ks_array_bytes(array); offset += KS_CHUNK_BYTES) {
        const uint64_t length = ks_chunk_length(offset, ks_array_bytes(array));

        KS_TRY(ks_buffer_read(instance, array->ends_in, (int64_t)offset, length, chunk));
        KS_TRY(ks_buffer_write(own, index, (int64_t)offset, length, chunk));
    }
    return KS_OK;
}

static enum ks_status load(const struct showing *showing, const struct ks_instance *own,
                           size_t index)
{
    const struct ks_expectation *expectation = showing->expectation;
    const struct ks_array *array = &own->recipe.arrays[index];

    if (index >= showing->instance->recipe.array_count || array->role == KS_IN) {
        return ks_buffer_fill(own, index, expectation->outputs[array->ends_in], 0);
    }
    if (showing->source == FROM_THE_DEVICE) {
        return copy_result(showing->instance, own, index);
    }

    const void *data = (showing->poisoned >> index & 1) != 0 ? NULL
                       : showing->source == AS_EXPECTED      ? expectation->outputs[index]
                                                             : expectation->inputs[index];

    return ks_buffer_fill(own, index, data, data == NULL ? expectation->poison[index] : 0);
}

static enum ks_status show(const struct showing *showing, struct ks_message *refusal)
{
    struct ks_helper *checker = showing->instance->set->all->checker;
    const struct ks_instance *own = &checker->instance;
    const size_t last = own->recipe.array_count - 1;
    const char *function = own->recipe.program.launches->function;
    int32_t verdict = 0;

    for (size_t index = 0; index < last; index++) {
        KS_TRY(own->recipe.arrays[index].count > 0 ? load(showing, own, index) : KS_OK);
    }
    KS_TRY(ks_buffer_write(own, last, 0, sizeof verdict, &verdict));
    ks_enter(own->session, KS_PHASE_CHECKER);

    /* Once it has accepted a right result, an exception is the fault of what it is shown. */
    checker->may_raise = showing->source == FROM_THE_DEVICE
                             ? own->problem.workload->sources->has_expected
                             : showing->source == AS_STAGED || showing->poisoned != 0 ||
                                   !ks_is_random(showing->expectation);

    const enum ks_status status = ks_helper_launch(checker);

    ks_enter(own->session, KS_PHASE_JOB);
    if (status != KS_OK && checker->has_objected) {
        return ks_say(refusal, KS_OK, "the check %s failed: %s", function, own->error->text);
    }
    if (status != KS_OK) {
        ks_append(own->error->text, sizeof own->error->text, "%s", ks_phase_note(KS_PHASE_CHECKER));
        return status;
    }
    KS_TRY(ks_buffer_read(own, last, 0, sizeof verdict, &verdict));
    return verdict == 0 ? KS_OK
                        : ks_say(refusal, KS_OK, "the check %s returned %d", function, verdict);
}

enum ks_status ks_check_result(const struct ks_instance *instance, struct ks_message *refusal)
{
    if (checked_arrays(&instance->recipe) == 0) {
        return KS_OK;
    }
    KS_TRY(open_checker(instance));
    return show(&(struct showing){instance, instance->set->staged, FROM_THE_DEVICE, 0}, refusal);
}

enum ks_status ks_check_expected(const struct ks_instance *instance,
                                 const struct ks_expectation *expectation,
                                 struct ks_message *refusal)
{
    return show(&(struct showing){instance, expectation, AS_EXPECTED, 0}, refusal);
}

/* ---- Whether it can fail ------------------------------------------------------------------- */

static enum ks_status demand_acceptance(void *context)
{
    struct ks_message refusal = {""};

    KS_TRY(show(context, &refusal));
    return refusal.text[0] == '\0' ? KS_OK : KS_FAILED;
}

/* Poison may be used as an index. So a check that crashes has refused it, and one that could take the
 * worker with it runs apart if it can. */
static enum ks_status try_showing(struct showing showing, bool *is_accepted)
{
    struct ks_session *session = showing.instance->session;
    struct ks_message refusal = {""};

    if (!showing.instance->set->all->checker->instance.recipe.program.code->is_python) {
        ks_enter(session, KS_PHASE_CHECKER);

        const enum ks_ending ending = ks_await_apart(ks_start_apart(
            (struct ks_errand){session, demand_acceptance, &showing, .seconds = ANY_SECONDS}));

        *is_accepted = ending == KS_DONE;
        if (ending != KS_STALLED && ending != KS_LACKED_MEMORY) {
            return KS_OK;
        }
    }
    KS_TRY(show(&showing, &refusal));
    *is_accepted = refusal.text[0] == '\0';
    return KS_OK;
}

/* A right result may leave an output as poison, as a compaction does that keeps nothing. */
static bool is_left_unwritten(const struct ks_array *array, const struct ks_expectation *pass,
                              size_t index)
{
    const uint64_t bytes = ks_dtype_describe(array->dtype).bytes;
    const char *data = pass->outputs[index];

    return memcmp(data, &pass->poison[index], bytes) == 0 &&
           memcmp(data, data + bytes, ks_array_bytes(array) - bytes) == 0;
}

/* Fails if the check accepts this in both passes. One may have inputs for which anything is right. */
static enum ks_status demand_refusal(struct showing showing, const struct ks_expectation *passes,
                                     const struct ks_array *array)
{
    const struct ks_instance *instance = showing.instance;
    const char *function = instance->set->all->checker->instance.recipe.program.launches->function;
    bool is_accepted = true;

    for (enum ks_pass pass = 0; pass < KS_PASS_COUNT && is_accepted; pass++) {
        showing.expectation = &passes[pass];
        ks_enter(instance->session, KS_PHASE_JOB_AGAIN);
        KS_TRY(try_showing(showing, &is_accepted));
    }
    if (!is_accepted) {
        return KS_OK;
    }
    return showing.poisoned == 0
               ? ks_fail(instance->error, KS_CANNOT_FAIL "%s accepts %s as it was before the run",
                         function, array->name)
               : ks_fail(instance->error,
                         KS_CANNOT_FAIL "%s accepts poison in %s; it must return 0, or false, only "
                                        "for a right result%s",
                         function, array->name,
                         ks_holds_floats(array) ? ", and a comparison with NaN is always false"
                                                : "");
}

enum ks_status ks_admit_checker(const struct ks_instance *instance,
                                const struct ks_expectation *passes)
{
    const struct ks_array *arrays = instance->recipe.arrays;
    const bool has_expected = instance->problem.workload->sources->has_expected;
    const uint32_t checked = checked_arrays(&instance->recipe);
    struct ks_message refusal = {""};

    if (checked == 0) {
        return KS_OK;
    }
    KS_TRY(open_checker(instance));
    for (enum ks_pass pass = 0; has_expected && pass < KS_PASS_COUNT; pass++) {
        KS_TRY(ks_check_expected(instance, &passes[pass], &refusal));
        if (refusal.text[0] != '\0') {
            return ks_fail(instance->error, "the check must return 0 for the result of %s, but %s",
                           ks_reference_name(instance), refusal.text + strlen("the check "));
        }
    }

    for (uint32_t rest = checked; has_expected && rest != 0; rest &= rest - 1) {
        const size_t index = (size_t)__builtin_ctz(rest);

        if (!is_left_unwritten(&arrays[index], &passes[KS_PASS_FIRST], index) ||
            !is_left_unwritten(&arrays[index], &passes[KS_PASS_LAST], index)) {
            KS_TRY(demand_refusal((struct showing){instance, NULL, AS_EXPECTED, rest & -rest},
                                  passes, &arrays[index]));
        }
    }

    const struct ks_array *first = &arrays[__builtin_ctz(checked)];

    KS_TRY(has_expected ? KS_OK
                        : demand_refusal((struct showing){instance, NULL, AS_STAGED, checked},
                                         passes, first));
    return demand_refusal((struct showing){instance, NULL, AS_STAGED, 0}, passes, first);
}
