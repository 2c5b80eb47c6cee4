#include "library.h"

#include "plugins/gpu/families.h"
#include "shim.h"

struct prepared {
    cub_algorithm *algorithm;
    struct cub_call call;
};

void cuda_choose_library(struct gpu_context *context, const struct ks_setting *options,
                         uint64_t option_count)
{
    context->wants_cub = strcmp(ks_setting_value(options, option_count, "library"), "cub") == 0;
}

static enum ks_status enqueue(struct gpu_context *context, void *state, struct ks_message *message)
{
    struct prepared *prepared = state;
    const char *problem = prepared->algorithm(&prepared->call);

    if (problem == NULL) {
        return KS_OK;
    }

    /* As in cuda_check: only a sticky error fails the next call too. */
    const bool is_lost = context->api.cuStreamSynchronize(context->stream) != CUDA_SUCCESS;
    return ks_say(message, is_lost ? KS_DEVICE_LOST : KS_FAILED, "running CUB: %s", problem);
}

static bool is_primitive(const char *kernel)
{
    const struct gpu_entry *entry = gpu_primitives_family;

    while (entry->kernel != NULL && strcmp(entry->kernel, kernel) != 0) {
        entry++;
    }
    return entry->kernel != NULL;
}

/* Returns NULL, or why CUB cannot take the request. Asking for the size of its scratch memory also
 * shows whether it has code for this GPU. */
static const char *consult_cub(struct gpu_context *context, struct gpu_plan *plan,
                               struct prepared *prepared)
{
    const struct ks_request *request = plan->request;

    prepared->algorithm = cub_shim_find(request->kernel, request->dtype);
    if (prepared->algorithm == NULL) {
        return cub_shim_find("sort", KS_U32) == NULL ? "not built"
                                                     : "not for this kernel and dtype";
    }
    if (request->elements > CUB_SHIM_MOST_ELEMENTS) {
        return "only for under 2^31 elements";
    }

    prepared->call.count = (int32_t)request->elements;
    prepared->call.stream = context->stream;
    for (uint64_t index = 0; index < gpu_smaller(request->buffer_count, CUB_SHIM_MOST_BUFFERS);
         index++) {
        prepared->call.buffers[index] = request->buffers[index]->address;
    }
    return prepared->algorithm(&prepared->call);
}

static void add_step(struct gpu_plan *plan, struct prepared prepared)
{
    const struct ks_buffer *scratch = gpu_scratch(plan, prepared.call.scratch_bytes);
    if (scratch == NULL) {
        return;
    }

    struct prepared *state = malloc(sizeof *state);
    if (state == NULL) {
        plan->status = gpu_out_of_host_memory(plan->message);
        return;
    }
    *state = prepared;
    state->call.scratch = scratch->address;
    gpu_add_step(plan, (struct gpu_step){enqueue, free, state});
}

bool cuda_offer_to_library(struct gpu_context *context, struct gpu_plan *plan)
{
    struct prepared prepared = {0};

    if (!is_primitive(plan->request->kernel)) {
        return false;
    }
    if (!context->wants_cub) {
        gpu_note(plan, "library=none");
        return false;
    }

    const char *obstacle = plan->group_size_is_auto ? consult_cub(context, plan, &prepared)
                                                    : "chooses its own work_group";
    if (obstacle != NULL) {
        gpu_note(plan, "library=none (CUB: %s)", obstacle);
        return false;
    }

    add_step(plan, prepared);
    gpu_note(plan, "library=cub");
    return true;
}
