#include "core/measure/instance.h"

#include <fenv.h>

#include "core/util/text.h"
#include "workloads/recipe.h"

enum ks_status ks_instance_plan(struct ks_instance *instance, struct ks_session *session,
                                const struct ks_problem *problem,
                                void (*plan)(const struct ks_problem *, struct ks_recipe *))
{
    const struct ks_message *fault = &instance->recipe.fault;

    instance->session = session;
    instance->backend = &session->backend;
    instance->device = session->device;
    instance->error = &session->error;
    instance->problem = *problem;
    instance->plan = plan;
    ks_recipe_clear(&instance->recipe);
    plan(&instance->problem, &instance->recipe);
    return fault->text[0] == '\0' ? KS_OK : ks_fail(instance->error, "%s", fault->text);
}

enum ks_status ks_instance_configure(const struct ks_instance *instance)
{
    const struct ks_job *job = instance->session->job;
    struct ks_setting options[KS_MAX_OPTIONS];

    if (instance->backend->configure == NULL) {
        return KS_OK;
    }
    for (size_t index = 0; index < job->option_count; index++) {
        options[index] = (struct ks_setting){job->options[index].name, job->options[index].value};
    }
    return instance->backend->configure(instance->device, options, job->option_count,
                                        instance->error);
}

void ks_instance_bind(const struct ks_instance *instance, const struct ks_step *step,
                      struct ks_bound_request *bound)
{
    for (size_t index = 0; index < step->parameter_count; index++) {
        bound->parameters[index].name = step->parameters[index].name;
        bound->parameters[index].value = step->parameters[index].value;
    }
    for (size_t index = 0; index < step->array_count; index++) {
        bound->buffers[index] = instance->buffers[step->arrays[index]];
        bound->buffer_bytes[index] = ks_array_bytes(&instance->recipe.arrays[step->arrays[index]]);
    }

    bound->request = (struct ks_request){
        .size = sizeof bound->request,
        .kernel = step->kernel,
        .dtype = step->dtype,
        .shape = step->shape,
        .elements = ks_shape_elements(&step->shape),
        .parameters = bound->parameters,
        .parameter_count = step->parameter_count,
        .buffers = bound->buffers,
        .buffer_bytes = bound->buffer_bytes,
        .buffer_count = step->array_count,
    };
}

static enum ks_status prepare_step(struct ks_instance *instance, const struct ks_step *step,
                                   struct ks_kernel **kernel)
{
    struct ks_bound_request bound;

    if (step->kernel == NULL) {
        return ks_program_prepare(instance, kernel);
    }
    ks_instance_bind(instance, step, &bound);
    return instance->backend->prepare(instance->device, &bound.request, kernel, instance->error);
}

enum ks_status ks_instance_prepare(struct ks_instance *instance, struct ks_message *notes)
{
    instance->error->text[0] = '\0';
    for (size_t index = 0; index < instance->recipe.step_count; index++) {
        KS_TRY(prepare_step(instance, &instance->recipe.steps[index], &instance->kernels[index]));
        instance->kernel_count++;
        ks_note(notes, "%s", instance->error->text);
        instance->error->text[0] = '\0';
    }
    return KS_OK;
}

void ks_instance_discard(struct ks_instance *instance)
{
    for (size_t index = 0; index < instance->kernel_count; index++) {
        instance->backend->discard(instance->device, instance->kernels[index]);
    }

    /* A kernel may have told this thread to take denormals for zero. */
    fesetenv(FE_DFL_ENV);
}

/* Copies the first array to the second, and waits. */
static enum ks_status transfer(const struct ks_instance *instance)
{
    const struct ks_array *source = instance->recipe.arrays;

    if (!ks_is_hosted(source)) {
        return instance->backend->read(instance->device, instance->buffers[0], 0,
                                       ks_array_bytes(source), instance->hosted[1],
                                       instance->error);
    }
    return instance->backend->write(instance->device, instance->buffers[1], 0,
                                    ks_array_bytes(source), instance->hosted[0], instance->error);
}

enum ks_status ks_instance_launch(const struct ks_instance *instance)
{
    const struct ks_recipe *recipe = &instance->recipe;

    if (recipe->is_transfer) {
        return transfer(instance);
    }
    for (uint64_t loop = recipe->loops; loop > 0; loop--) {
        for (size_t step = 0; step < recipe->step_count; step++) {
            for (uint64_t count = recipe->steps[step].count; count > 0; count--) {
                KS_TRY(instance->backend->launch(instance->device, instance->kernels[step],
                                                 instance->error));
            }
        }
    }
    return recipe->is_awaited ? ks_instance_wait(instance) : KS_OK;
}

enum ks_status ks_instance_wait(const struct ks_instance *instance)
{
    if (instance->backend->synchronize == NULL) {
        return KS_OK;
    }
    return instance->backend->synchronize(instance->device, instance->error);
}

enum ks_status ks_instance_run_untimed(const struct ks_instance *instance, enum ks_when when)
{
    if (instance->recipe.program.code == NULL || instance->backend->launch_untimed == NULL) {
        return KS_OK;
    }
    KS_TRY(instance->backend->launch_untimed(instance->device, *instance->kernels, when,
                                             instance->error));
    return instance->recipe.program.call_counts[when] > 0 ? ks_instance_wait(instance) : KS_OK;
}

static enum ks_status run_timed(const struct ks_instance *instance, double *seconds)
{
    const struct ks_clock *clock = instance->session->clock;
    const double start = clock->now();

    KS_TRY(ks_instance_launch(instance));
    KS_TRY(ks_instance_wait(instance));
    *seconds = clock->now() - start;
    return KS_OK;
}

enum ks_status ks_instance_run(const struct ks_instance *instance, double *seconds)
{
    KS_TRY(ks_instance_run_untimed(instance, KS_WHEN_BEFORE));
    return run_timed(instance, seconds);
}

enum ks_status ks_instance_run_within(const struct ks_instance *instance, double allowance,
                                      enum ks_phase after, double *seconds)
{
    if (allowance == 0) {
        return ks_instance_run(instance, seconds);
    }
    KS_TRY(ks_instance_run_untimed(instance, KS_WHEN_BEFORE));
    ks_announce(instance->session,
                (struct ks_announcement){KS_PHASE_LIMITED, .allowance = allowance});

    const enum ks_status status = run_timed(instance, seconds);

    ks_enter(instance->session, after);
    return status;
}
