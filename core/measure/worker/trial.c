#include "core/measure/worker/trial.h"

#include <fenv.h>
#include <malloc.h>
#include <math.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/measure/verify/program.h"
#include "core/measure/verify/shelf.h"
#include "core/measure/worker/memory.h"
#include "core/measure/worker/transfer.h"
#include "core/util/clock.h"
#include "core/util/text.h"
#include "workloads/recipe.h"

static void view_settings(const struct ks_named_value *values, size_t count,
                          struct ks_setting *settings)
{
    for (size_t index = 0; index < count; index++) {
        settings[index] = (struct ks_setting){values[index].name, values[index].value};
    }
}

static enum ks_status configure(const struct ks_trial *trial)
{
    struct ks_setting options[KS_MAX_OPTIONS];

    if (trial->backend->configure == NULL) {
        return KS_OK;
    }
    view_settings(trial->job->options, trial->job->option_count, options);
    return trial->backend->configure(trial->device, options, trial->job->option_count,
                                     trial->message);
}

static bool is_hosted(const struct ks_trial *trial, size_t array)
{
    return array < trial->recipe.array_count && ks_is_hosted(&trial->recipe.arrays[array]);
}

static enum ks_status allocate_buffer(struct ks_trial *trial, uint64_t bytes)
{
    const size_t index = trial->buffer_count;

    KS_TRY(is_hosted(trial, index)
               ? ks_transfer_allocate(trial, index, bytes)
               : trial->backend->allocate(trial->device, bytes, &trial->buffers[index],
                                          trial->message));
    trial->buffer_count++;
    return KS_OK;
}

static enum ks_status allocate_on_device(struct ks_trial *trial)
{
    for (size_t index = 0; index < trial->recipe.array_count; index++) {
        const uint64_t bytes = ks_array_bytes(&trial->recipe.arrays[index]);

        KS_TRY(allocate_buffer(trial, ks_lead_bytes(&trial->recipe) + bytes + KS_GUARD_BYTES));
    }
    if (!trial->job->is_cold || trial->set > 0) {
        return KS_OK;
    }
    if (trial->session->info.cache_bytes == 0) {
        return ks_decline(trial->message, "cache = cold needs the size of the device's cache, "
                                          "which the backend does not give");
    }
    return allocate_buffer(trial, ks_eviction_bytes(&trial->session->info));
}

enum ks_status ks_trial_allocate(const struct ks_trial *trial, uint64_t bytes, void **memory)
{
    const uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);

    *memory = calloc(1, bytes);
    if (*memory == NULL) {
        return ks_decline(trial->message, "cannot allocate %s of host memory",
                          ks_format_bytes(bytes).text);
    }

    /* Huge pages make the first touch several times faster. */
    if (bytes >= KS_HUGE_PAGE_BYTES) {
        madvise((char *)*memory + -(uintptr_t)*memory % page, bytes - 2 * page, MADV_HUGEPAGE);
    }
    return KS_OK;
}

static enum ks_status allocate_on_host(struct ks_trial *trial)
{
    for (size_t index = 0; index < trial->recipe.array_count; index++) {
        const struct ks_array *array = &trial->recipe.arrays[index];

        if (array->role != KS_SCRATCH && trial->recipe.program.code == NULL &&
            trial->shelf.start == NULL) {
            KS_TRY(ks_trial_allocate(trial, ks_array_bytes(array), &trial->host[index]));
        }
        if (array->is_judged) {
            KS_TRY(ks_trial_allocate(trial, ks_array_bytes(array), &trial->judged[index]));
        }
    }
    trial->chunk = malloc(KS_CHUNK_BYTES);
    return trial->chunk != NULL ? KS_OK : ks_decline(trial->message, "out of host memory");
}

void ks_trial_bind(const struct ks_trial *trial, const struct ks_step *step,
                   struct ks_bound_request *bound)
{
    for (size_t index = 0; index < step->parameter_count; index++) {
        bound->parameters[index].name = step->parameters[index].name;
        bound->parameters[index].value = step->parameters[index].value;
    }
    for (size_t index = 0; index < step->array_count; index++) {
        bound->buffers[index] = trial->buffers[step->arrays[index]];
        bound->buffer_bytes[index] = ks_array_bytes(&trial->recipe.arrays[step->arrays[index]]);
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

static enum ks_status prepare(struct ks_trial *trial)
{
    if (trial->recipe.program.code != NULL) {
        KS_TRY(ks_program_prepare(trial, &trial->kernels[0]));
        trial->kernel_count++;
        ks_note(trial->notes, "%s", trial->message->text);
    }
    for (size_t index = 0; index < trial->recipe.step_count; index++) {
        struct ks_bound_request bound;

        ks_trial_bind(trial, &trial->recipe.steps[index], &bound);
        trial->message->text[0] = '\0';
        KS_TRY(trial->backend->prepare(trial->device, &bound.request, &trial->kernels[index],
                                       trial->message));
        trial->kernel_count++;
        ks_note(trial->notes, "%s", trial->message->text);
    }
    trial->message->text[0] = '\0';
    return KS_OK;
}

enum ks_status ks_trials_open(struct ks_trial *trials, size_t count)
{
    KS_TRY(configure(trials));
    for (size_t set = 0; set < count; set++) {
        KS_TRY(allocate_on_device(&trials[set]));
    }
    for (size_t set = 0; set < count; set++) {
        KS_TRY(prepare(&trials[set]));
        KS_TRY(allocate_on_host(&trials[set]));
    }
    return KS_OK;
}

static void release(struct ks_trial *trial)
{
    for (size_t index = 0; index < trial->buffer_count; index++) {
        if (is_hosted(trial, index) && trial->recipe.arrays[index].place == KS_IN_PAGEABLE_MEMORY) {
            free(trial->hosted);
            trial->hosted = NULL;
        } else {
            trial->backend->release(trial->device, trial->buffers[index]);
        }
    }
    if (trial->shelf.start != NULL) {
        ks_shelf_close(trial);
    }
    for (size_t index = 0; index < KS_MAX_ARRAYS; index++) {
        free(trial->host[index]);
        free(trial->judged[index]);
    }
    free(trial->chunk);
}

void ks_trials_close(struct ks_trial *trials, size_t count)
{
    for (const struct ks_trial *trial = trials; trial < trials + count; trial++) {
        for (size_t index = 0; index < trial->kernel_count; index++) {
            trial->backend->discard(trial->device, trial->kernels[index]);
        }
    }
    for (size_t set = 0; set < count; set++) {
        release(&trials[set]);
    }
    fesetenv(FE_DFL_ENV);

    /* malloc keeps freed blocks of up to 32 MiB, and an idle worker should hold none. */
    malloc_trim(0);
}

void ks_trial_warn(struct ks_trial *trial, const char *warning)
{
    if (warning[0] != '\0') {
        ks_note(trial->notes, "warning: %s", warning);
        trial->result->is_suspect = true;
    }
}

enum ks_status ks_trial_launch(const struct ks_trial *trial)
{
    const struct ks_recipe *recipe = &trial->recipe;

    if (recipe->is_transfer) {
        return ks_transfer_run(trial);
    }
    for (uint64_t loop = recipe->loops; loop > 0; loop--) {
        if (recipe->program.code != NULL) {
            KS_TRY(trial->backend->launch(trial->device, trial->kernels[0], trial->message));
        }
        for (size_t step = 0; step < recipe->step_count; step++) {
            for (uint64_t count = recipe->steps[step].count; count > 0; count--) {
                KS_TRY(trial->backend->launch(trial->device, trial->kernels[step], trial->message));
            }
        }
    }
    return recipe->is_awaited ? ks_trial_wait(trial) : KS_OK;
}

bool ks_trial_has_timer(const struct ks_trial *trial)
{
    return trial->backend->start_timer != NULL && !trial->recipe.is_awaited;
}

enum ks_status ks_trial_wait(const struct ks_trial *trial)
{
    if (trial->backend->synchronize == NULL) {
        return KS_OK;
    }
    return trial->backend->synchronize(trial->device, trial->message);
}

enum ks_status ks_trial_run(const struct ks_trial *trial, double *seconds)
{
    const double start = ks_now();

    KS_TRY(ks_trial_launch(trial));
    KS_TRY(ks_trial_wait(trial));
    *seconds = ks_now() - start;
    return KS_OK;
}

uint64_t ks_chunk_length(uint64_t offset, uint64_t bytes)
{
    return bytes - offset < KS_CHUNK_BYTES ? bytes - offset : KS_CHUNK_BYTES;
}

enum ks_status ks_trial_evict(const struct ks_trial *trial)
{
    struct ks_buffer *buffer = trial->buffers[trial->recipe.array_count];
    const uint64_t bytes = ks_eviction_bytes(&trial->session->info);

    if (trial->backend->evict_caches != NULL) {
        KS_TRY(trial->backend->evict_caches(trial->device, buffer, bytes, trial->message));
        return ks_trial_wait(trial);
    }

    /* The buffer is written in chunks, since a large memcpy would bypass the cache. */
    memset(trial->chunk, 1, KS_CHUNK_BYTES);
    for (uint64_t offset = 0; offset < bytes; offset += KS_CHUNK_BYTES) {
        KS_TRY(trial->backend->write(trial->device, buffer, offset, ks_chunk_length(offset, bytes),
                                     trial->chunk, trial->message));
    }
    return KS_OK;
}

struct ks_sensors ks_trial_sense(const struct ks_trial *trial)
{
    struct ks_sensors sensors = {sizeof sensors, NAN, NAN, NAN, NAN, NULL};

    if (trial->backend->read_sensors != NULL && !trial->job->is_check) {
        trial->backend->read_sensors(trial->device, &sensors);
    }
    return sensors;
}

enum ks_status ks_trial_write(const struct ks_trial *trial, size_t array, int64_t offset,
                              uint64_t bytes, const void *source)
{
    if (is_hosted(trial, array)) {
        memcpy((char *)trial->hosted + offset, source, bytes);
        return KS_OK;
    }
    return trial->backend->write(trial->device, trial->buffers[array],
                                 ks_lead_bytes(&trial->recipe) + offset, bytes, source,
                                 trial->message);
}

enum ks_status ks_trial_read_into(const struct ks_trial *trial, size_t array, int64_t offset,
                                  uint64_t bytes, void *destination)
{
    if (is_hosted(trial, array)) {
        memcpy(destination, (char *)trial->hosted + offset, bytes);
        return KS_OK;
    }
    return trial->backend->read(trial->device, trial->buffers[array],
                                ks_lead_bytes(&trial->recipe) + offset, bytes, destination,
                                trial->message);
}

enum ks_status ks_trial_read(const struct ks_trial *trial, size_t array, uint64_t offset,
                             uint64_t bytes)
{
    return ks_trial_read_into(trial, array, (int64_t)offset, bytes, trial->chunk);
}
