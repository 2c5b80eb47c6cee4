#include "core/measure/verify/helper.h"

#include <fenv.h>
#include <stdatomic.h>

#include "core/measure/verify/python.h"
#include "core/util/text.h"
#include "native/native.h"
#include "workloads/recipe.h"

/* A reference keeps to IEEE arithmetic, whatever the kernel's flags are. A strict one also stops
 * where C leaves its result undefined, which needs no sanitizer's library. */
static const char *const IEEE_FLAGS[] = {"-fno-fast-math", NULL};
static const char *const STRICT_FLAGS[] = {
    "-fno-fast-math",
    "-fsanitize=signed-integer-overflow,shift-exponent,float-cast-overflow,bounds",
    "-fsanitize-undefined-trap-on-error", NULL};

/* ---- The worker's own process as a backend ------------------------------------------------- */

static atomic_bool is_running;

bool ks_is_helper_running(void)
{
    return is_running;
}

static unsigned char *address_of(struct ks_buffer *buffer)
{
    return (unsigned char *)buffer;
}

static enum ks_status load_on_host(struct ks_device *device,
                                   const struct ks_source_request *request,
                                   struct ks_kernel **kernel, struct ks_message *message)
{
    return native_load(request, ((struct ks_helper *)device)->is_strict ? STRICT_FLAGS : IEEE_FLAGS,
                       address_of, (struct native_program **)kernel, message);
}

static enum ks_status run_on_host(struct ks_device *device, struct ks_kernel *kernel,
                                  struct ks_message *message)
{
    (void)message;
    feclearexcept(FE_INEXACT);
    is_running = true;
    native_run((struct native_program *)kernel, KS_WHEN_TIMED);
    is_running = false;
    ((struct ks_helper *)device)->was_exact = fetestexcept(FE_INEXACT) == 0;
    return KS_OK;
}

static void unload_from_host(struct ks_device *device, struct ks_kernel *kernel)
{
    (void)device;
    native_unload((struct native_program *)kernel);
}

/* Its buffers are pageable memory, its kernels are of type native_program, and its device is the
 * helper. */
static const struct ks_backend host = {.prepare_source = load_on_host,
                                       .launch = run_on_host,
                                       .launch_untimed = ks_launch_nothing,
                                       .discard = unload_from_host,
                                       .language = KS_LANGUAGE_C};

/* ---- Any helper ---------------------------------------------------------------------------- */

enum ks_status ks_helper_open(struct ks_helper *helper, const struct ks_instance *instance,
                              enum ks_helper_kind kind)
{
    const struct ks_sources *sources = instance->problem.workload->sources;
    const bool is_setup = kind == KS_SETUP;
    struct ks_instance *own = &helper->instance;
    struct ks_recipe *recipe = &own->recipe;
    struct ks_message unreported = {""};

    helper->phase = is_setup                 ? KS_PHASE_SETUP
                    : kind == KS_CHECKER     ? KS_PHASE_CHECKER
                    : sources->has_reference ? KS_PHASE_REFERENCE
                                             : KS_PHASE_DEFAULT_CONFIGURATION;
    KS_TRY(
        ks_instance_plan(own, instance->session, &instance->problem, sources->plan_helper[kind]));
    if (!ks_has_program(recipe)) {
        return KS_OK;
    }

    const bool is_python = recipe->program.code->is_python;

    ks_enter(instance->session, helper->phase);
    if (recipe->program.is_on_host) {
        own->backend = is_python ? &ks_python : &host;
        own->device = (struct ks_device *)helper;
    }
    for (struct ks_array *array = recipe->arrays; array < recipe->arrays + recipe->array_count;
         array++) {
        array->place =
            recipe->program.is_on_host && !is_python ? KS_IN_PAGEABLE_MEMORY : array->place;

        /* A setup may rewrite any input. */
        array->role = is_setup && ks_is_input(array->role) ? KS_INOUT : array->role;
    }

    /* Once the job has its buffers, the device has its options. */
    KS_TRY(instance->buffer_count == 0 ? ks_instance_configure(own) : KS_OK);
    KS_TRY(ks_buffers_open(own));
    return ks_instance_prepare(own, &unreported);
}

enum ks_status ks_helper_close(struct ks_helper *helper, enum ks_phase after, enum ks_status status)
{
    struct ks_instance *own = &helper->instance;

    if (status != KS_OK) {
        ks_append(own->error->text, sizeof own->error->text, "%s", ks_phase_note(helper->phase));
    }
    ks_instance_discard(own);
    ks_buffers_close(own);
    if (ks_has_program(&own->recipe)) {
        ks_enter(own->session, after);
    }
    return status;
}

enum ks_status ks_helper_stage(struct ks_helper *helper, const struct ks_expectation *expectation)
{
    KS_TRY(ks_stage_guards(&helper->instance));
    KS_TRY(ks_stage_inputs(&helper->instance, expectation, NULL));
    KS_TRY(ks_stage_poison(&helper->instance, expectation, NULL));
    return ks_stage_once(&helper->instance, expectation);
}

enum ks_status ks_helper_launch(const struct ks_helper *helper)
{
    return ks_instance_run_within(&helper->instance, helper->allowance, helper->phase,
                                  &(double){0});
}

enum ks_status ks_helper_run(struct ks_helper *helper, const struct ks_expectation *expectation)
{
    const struct ks_instance *own = &helper->instance;
    const bool is_setup = helper->phase == KS_PHASE_SETUP;
    void *const *results = is_setup ? expectation->inputs : expectation->outputs;

    if (!ks_has_program(&own->recipe)) {
        return is_setup ? KS_OK
                        : own->problem.workload->sources->read_expected(&own->problem, results,
                                                                        own->error);
    }
    KS_TRY(ks_helper_stage(helper, expectation));
    KS_TRY(ks_helper_launch(helper));
    for (size_t index = 0; index < own->recipe.array_count; index++) {
        const struct ks_array *array = &own->recipe.arrays[index];

        if (ks_is_output(array->role) && results[index] != NULL) {
            KS_TRY(ks_buffer_read(own, array->ends_in, 0, ks_array_bytes(array), results[index]));
        }
    }
    return helper->is_trusted ? KS_OK : ks_compare_untouched(own, expectation);
}

enum ks_status ks_fill_inputs(const struct ks_instance *instance, const struct ks_problem *problem,
                              const struct ks_expectation *expectation)
{
    const struct ks_recipe *recipe = &instance->recipe;

    for (size_t index = 0; index < recipe->array_count; index++) {
        KS_TRY(ks_is_input(recipe->arrays[index].role)
                   ? problem->workload->sources->fill_input(
                         problem, recipe, index, expectation->filling, expectation->inputs[index],
                         instance->error)
                   : KS_OK);
    }
    return KS_OK;
}
