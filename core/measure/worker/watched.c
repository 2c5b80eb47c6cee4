#include "core/measure/worker/watched.h"

#include <inttypes.h>
#include <sys/param.h>

#include "core/measure/verify/helper.h"
#include "core/util/clock.h"
#include "native/sanitized.h"
#include "workloads/recipe.h"

/* ---- A sanitized program as a backend ------------------------------------------------------ */

/* Its buffers are pageable memory, its kernels are of type native_sanitized, and its device is the
 * instance. */
static const struct ks_instance *instance_of(struct ks_device *device)
{
    return (const struct ks_instance *)device;
}

/* The real device may run the reference. */
static enum ks_status configure(struct ks_device *device, const struct ks_setting *options,
                                uint64_t count, struct ks_message *message)
{
    const struct ks_session *session = instance_of(device)->session;

    return session->backend.configure != NULL
               ? session->backend.configure(session->device, options, count, message)
               : KS_OK;
}

static enum ks_status build(struct ks_device *device, const struct ks_source_request *request,
                            struct ks_kernel **kernel, struct ks_message *message)
{
    const struct ks_job *job = instance_of(device)->session->job;
    const struct ks_tool_info *tool = &ks_tools[job->tool];
    struct native_sanitizer sanitizer = {tool->compilers,
                                         tool->flags,
                                         tool->fine_flags,
                                         tool->host_flags,
                                         tool->variables,
                                         job->tool_threads,
                                         0};

    for (size_t index = 0; index < request->view_count; index++) {
        sanitizer.kept |= (uint32_t)instance_of(device)->recipe.arrays[index].is_kept << index;
    }
    return native_sanitized_build(request, &sanitizer, (struct native_sanitized **)kernel, message);
}

static enum ks_status launch(struct ks_device *device, struct ks_kernel *kernel,
                             struct ks_message *message)
{
    (void)device;
    return native_sanitized_run((struct native_sanitized *)kernel, message);
}

static void discard(struct ks_device *device, struct ks_kernel *kernel)
{
    (void)device;
    native_sanitized_free((struct native_sanitized *)kernel);
}

static const struct ks_backend sanitized = {
    .configure = configure,
    .prepare_source = build,
    .launch = launch,
    .launch_untimed = ks_launch_nothing, /* each run's process makes those calls too */
    .discard = discard,
    .language = KS_LANGUAGE_C};

enum ks_status ks_submit_to_tool(struct ks_instance *instance)
{
    const struct ks_job *job = instance->session->job;
    struct ks_recipe *recipe = &instance->recipe;

    if (ks_wraps_worker(job->tool)) {
        recipe->is_bare = true;
        return KS_OK;
    }
    if (job->runs_reference && (!recipe->program.is_on_host || recipe->program.code == NULL ||
                                recipe->program.code->is_python)) {
        return ks_decline(instance->error, "the reference is not compiled for the host");
    }
    instance->backend = &sanitized;
    instance->device = (struct ks_device *)instance;
    for (size_t index = 0; index < recipe->array_count; index++) {
        recipe->arrays[index].place = KS_IN_PAGEABLE_MEMORY;
    }
    return KS_OK;
}

/* ---- Bare runs ----------------------------------------------------------------------------- */

static void print_buffers(const struct ks_instance *instance)
{
    const uint64_t step = ks_tools[instance->session->job->tool].address_step;

    for (size_t index = 0; index < instance->recipe.array_count; index++) {
        const struct ks_array *array = &instance->recipe.arrays[index];
        const uint64_t address =
            step == 0 && instance->backend->address_of != NULL
                ? instance->backend->address_of(instance->device, instance->buffers[index])
                : step * (index + 1);

        if (address != 0) {
            fprintf(stderr, KS_BUFFER_LINE "%s has %" PRIu64 " bytes at 0x%" PRIx64 "\n",
                    array->name, ks_array_bytes(array), address);
        }
    }
}

static enum ks_status make_inputs(const struct ks_instance *instance,
                                  const struct ks_expectation *expectation)
{
    struct ks_helper setup = {.is_trusted = true};

    KS_TRY(ks_fill_inputs(instance, &instance->problem, expectation));

    enum ks_status status = ks_helper_open(&setup, instance, KS_SETUP);

    status = status == KS_OK ? ks_helper_run(&setup, expectation) : status;
    return ks_helper_close(&setup, KS_PHASE_JOB, status);
}

/* A buffer that has no defined start is left unwritten, so that the tool can tell. But the groups
 * that an abridged run leaves out would have written a part of it. Oclgrind takes only a buffer's
 * latest write for its data, so each is written whole. */
static enum ks_status write_buffers(const struct ks_instance *instance,
                                    const struct ks_expectation *expectation, const void *zeros,
                                    bool spares_kept)
{
    for (size_t index = 0; index < instance->recipe.array_count; index++) {
        const struct ks_array *array = &instance->recipe.arrays[index];
        const bool is_input = ks_is_input(array->role);

        if (array->count > 0 && !(spares_kept && array->is_kept) &&
            (is_input || array->is_zeroed || instance->session->job->is_abridged)) {
            KS_TRY(ks_buffer_write(instance, index, 0, ks_array_bytes(array),
                                   is_input ? expectation->inputs[index] : zeros));
        }
    }
    return KS_OK;
}

static enum ks_status run_pattern(const struct ks_instance *instance,
                                  const struct ks_expectation *expectation, const void *zeros)
{
    KS_TRY(make_inputs(instance, expectation));
    KS_TRY(write_buffers(instance, expectation, zeros, false));
    if (instance->recipe.program.call_counts[KS_WHEN_ONCE] > 0) {
        KS_TRY(ks_instance_run_untimed(instance, KS_WHEN_ONCE));
        KS_TRY(write_buffers(instance, expectation, zeros, true));
    }
    return ks_instance_run(instance, &(double){0});
}

enum ks_status ks_run_bare(const struct ks_instance *instance, double seconds)
{
    static const enum ks_pattern patterns[] = {KS_RANDOM, KS_RAMP, KS_SPIKE_LAST};
    const size_t count = KS_COUNT(patterns);
    const struct ks_recipe *recipe = &instance->recipe;
    struct ks_expectation expectation = {0};
    uint64_t end = 0;
    uint64_t largest = 0;
    char *data = NULL;

    for (size_t index = 0; index < recipe->array_count; index++) {
        largest = MAX(largest, ks_array_bytes(&recipe->arrays[index]));
    }
    ks_place_expectation(NULL, &end, recipe, true, &expectation);
    KS_TRY(ks_allocate_on_host(ks_plus(end, largest), (void **)&data, instance->error));
    ks_place_expectation(data, &(uint64_t){0}, recipe, true, &expectation);
    print_buffers(instance);

    const double start = ks_now();
    enum ks_status status = run_pattern(instance, &expectation, data + end);
    const bool has_time = (ks_now() - start) * (double)count < seconds;

    for (size_t index = 1; index < count && has_time && status == KS_OK; index++) {
        expectation.filling.pattern = patterns[index];
        ks_enter(instance->session, KS_PHASE_JOB_AGAIN);
        status = run_pattern(instance, &expectation, data + end);
    }
    free(data);
    return status;
}
