/* Creates and destroys kernels. A new kernel is bound to its buffers, prepared by its family, and
 * then given threads. */
#include "plugins/cpu-omp/kernel.h"

#include "native/native.h"
#include "plugins/cpu-omp/choice.h"
#include "plugins/cpu-omp/device/topology.h"

static void bind_request(struct ks_kernel *kernel, const struct configuration *configuration,
                         const struct ks_request *request)
{
    kernel->dtype = request->dtype;
    kernel->isa = configuration->isa;
    kernel->pages = configuration->pages;
    kernel->shape = request->shape;
    kernel->elements = request->elements;
    kernel->most_threads = configuration->team.limit;
    kernel->buffers_made = (unsigned)request->buffer_count;

    for (uint64_t index = 0; index < request->buffer_count; index++) {
        kernel->buffer[index] = request->buffers[index]->data;
        kernel->buffer_bytes[index] = request->buffer_bytes[index];
        kernel->footprint_bytes += request->buffer_bytes[index];
    }
}

static enum ks_status decline_dtype(const struct ks_request *request, struct ks_message *message)
{
    return ks_say(message, KS_DECLINED, "%s on %s is not supported", request->kernel,
                  ks_dtype_describe(request->dtype).name);
}

static enum ks_status prepare_in_family(const struct kernel_type *type, struct ks_kernel *kernel,
                                        const struct ks_request *request,
                                        struct ks_message *message)
{
    if (type->state_bytes > 0) {
        kernel->state = kernel_scratch(kernel, 1, type->state_bytes, message);
        if (kernel->state == NULL) {
            return KS_DECLINED;
        }
    }

    const enum ks_status status = type->prepare(kernel, request, message);

    return status == KS_OK && kernel->task == NULL ? decline_dtype(request, message) : status;
}

static void describe_choices(const struct ks_kernel *kernel, const struct team *team,
                             struct ks_message *message)
{
    const struct ks_message note = *message;
    const int threads = kernel->team != NULL ? team->granted : 1;
    const int slow = team->bound_by_user || team->binding == BIND_NONE
                         ? 0
                         : topology_slow_threads(team->topology, threads);
    char placed[32] = "";

    if (slow > 0) {
        (void)snprintf(placed, sizeof placed, " (%d on slower cores)", slow);
    }
    (void)ks_say(message, KS_OK, "%d thread%s%s, %s, %s stores%s%s", threads,
                 threads == 1 ? "" : "s", team->bound_by_user ? " placed by OpenMP" : placed,
                 isa_names[kernel->isa], kernel->streaming ? "streaming" : "cached",
                 note.text[0] != '\0' ? ", " : "", note.text);
}

enum ks_status kernel_create(struct configuration *configuration, const struct ks_request *request,
                             struct ks_kernel **created, struct ks_message *message)
{
    const struct kernel_type *type = find_kernel_type(request->kernel);

    if (type == NULL || request->buffer_count > MOST_BUFFERS) {
        return ks_say(message, KS_DECLINED, "%s is not supported", request->kernel);
    }
    if ((unsigned)request->dtype >= DTYPE_COUNT) {
        return decline_dtype(request, message);
    }
    if (ks_accept_parameters(request, type->parameters, message) != KS_OK) {
        return KS_DECLINED;
    }

    struct ks_kernel *kernel = calloc(1, sizeof *kernel);

    if (kernel == NULL) {
        return ks_say(message, KS_DECLINED, "out of memory");
    }
    bind_request(kernel, configuration, request);

    const enum ks_status status = prepare_in_family(type, kernel, request, message);

    if (status != KS_OK) {
        kernel_destroy(kernel);
        return status;
    }

    choose(kernel, configuration, request);
    describe_choices(kernel, &configuration->team, message);
    describe_pages(&configuration->page_tally, message);
    *created = kernel;
    return KS_OK;
}

void kernel_destroy(struct ks_kernel *kernel)
{
    if (kernel->program != NULL) {
        native_unload(kernel->program);
    }
    while (kernel->scratch != NULL) {
        struct ks_buffer *scratch = kernel->scratch;

        kernel->scratch = scratch->next;
        buffer_destroy(scratch);
    }
    free(kernel);
}
