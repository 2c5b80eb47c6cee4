/* A kernel file's CUDA source: its compilation, its __constant__ arrays and its launches. */
#include <inttypes.h>

#include "cuda_layer.h"
#include "plugins/gpu/programs.h"

/* ---- Compiling ----------------------------------------------------------------------------- */

static void write_checks(FILE *text, const struct ks_source_request *source,
                         const struct ks_launch *launch)
{
    const char *function = launch->function;

    (void)fprintf(text,
                  "#line 1 \"the call of %s\"\n"
                  "static_assert(ks_signature<decltype(&%s)>::ks_count == %" PRIu64
                  ", \"%s does not take %" PRIu64 " arguments\");\n",
                  function, function, launch->argument_count, function, launch->argument_count);

    for (size_t index = 0; index < launch->argument_count; index++) {
        const struct ks_argument *argument = &launch->arguments[index];
        const bool is_buffer = argument->kind == KS_ARGUMENT_BUFFER;
        const int kind = ks_is_struct(argument)                           ? 's'
                         : is_buffer && argument->dtype == KS_U8          ? 'b'
                         : ks_dtype_describe(argument->dtype).kind == 'f' ? 'f'
                                                                          : 'i';

        (void)fprintf(text,
                      "static_assert(ks_signature<decltype(&%s)>::ks_takes(%zu, %d, '%c', %" PRIu64
                      "), "
                      "\"argument %zu of %s (%s) is %s, which does not fit its parameter\");\n",
                      function, index, is_buffer || ks_is_pointer(argument), kind,
                      ks_value_of(source, argument).bytes, index + 1, function, argument->text,
                      gpu_describe_argument(source, argument).text);
    }
}

/* NULL if there is no memory. */
static char *with_checks(const struct ks_source_request *source)
{
    char *whole = NULL;
    size_t bytes = 0;
    FILE *text = open_memstream(&whole, &bytes);

    if (text == NULL) {
        return NULL;
    }
    (void)fprintf(text, "%s%s", source->text, gpu_embedded_file("dialect/cuda_arguments.cl"));
    for (size_t index = 0; index < source->launch_count; index++) {
        write_checks(text, source, &source->launches[index]);
    }
    if (fclose(text) != 0) {
        free(whole);
        return NULL;
    }
    return whole;
}

struct symbol_name {
    char text[128];
};

static struct symbol_name name_of(const struct ks_view *view)
{
    struct symbol_name name;

    (void)snprintf(name.text, sizeof name.text, "&%s", view->name);
    return name;
}

/* Only NVRTC knows what a template, or a name that is not extern "C", becomes in the module. */
static void ask_for_names(const struct ks_source_request *source,
                          struct cuda_compilation *compilation, const char **names,
                          struct symbol_name *symbols)
{
    for (const struct ks_launch *launch = source->launches;
         launch < source->launches + source->launch_count; launch++) {
        names[compilation->name_count++] = launch->function;
        for (size_t index = 0; index < launch->symbol_count; index++) {
            symbols[launch->symbols[index]] = name_of(&source->views[launch->symbols[index]]);
            names[compilation->name_count++] = symbols[launch->symbols[index]].text;
        }
    }
    compilation->names = names;
}

enum ks_status cuda_compile_source(struct gpu_context *context,
                                   const struct ks_source_request *source,
                                   struct gpu_module **module, struct ks_message *message)
{
    const char **names = calloc(source->launch_count * (1 + source->view_count), sizeof *names);
    struct symbol_name *symbols = calloc(source->view_count, sizeof *symbols);
    char *text = with_checks(source);
    struct cuda_compilation compilation = {.text = text, .source = source};
    enum ks_status status = KS_OK;

    if (names == NULL || symbols == NULL || text == NULL) {
        status = gpu_out_of_host_memory(message);
    } else {
        ask_for_names(source, &compilation, names, symbols);
        status = cuda_build(context, &compilation, module, message);
    }
    free(text);
    free(symbols);
    free(names);
    return status;
}

/* ---- __constant__ arrays ------------------------------------------------------------------- */

struct symbol_copy {
    CUdeviceptr symbol;
    CUdeviceptr buffer;
    size_t bytes;
    bool is_input;
    uint64_t writes; /* the context's count of writes at the last copy */
};

/* An input is copied only after the host has written, so never within a batch. */
static enum ks_status copy_symbol(struct gpu_context *context, void *state,
                                  struct ks_message *message)
{
    struct symbol_copy *copy = state;

    if (copy->is_input && copy->writes == context->writes) {
        return KS_OK;
    }
    copy->writes = context->writes;
    return cuda_check(
        context,
        context->api.cuMemcpyDtoDAsync(copy->symbol, copy->buffer, copy->bytes, context->stream),
        "copying to a __constant__ array", message);
}

static enum ks_status add_symbol(struct gpu_context *context, struct gpu_plan *plan,
                                 const struct gpu_module *module, const struct ks_view *view)
{
    struct symbol_copy copy = {0, view->buffer->address + view->offset, view->bytes,
                               view->is_input != 0, UINT64_MAX};
    size_t room = 0;
    const CUresult result = context->api.cuModuleGetGlobal(
        &copy.symbol, &room, module->handle, cuda_lowered_name(module, name_of(view).text));

    if (result != CUDA_SUCCESS) {
        return cuda_check(context, result, view->name, plan->message);
    }
    if (room < view->bytes) {
        return ks_say(plan->message, KS_FAILED,
                      "the buffer %s has %" PRIu64 " bytes, and its __constant__ array only %zu",
                      view->name, view->bytes, room);
    }

    struct symbol_copy *state = malloc(sizeof *state);
    if (state == NULL) {
        return gpu_out_of_host_memory(plan->message);
    }
    *state = copy;
    gpu_add_step(plan, (struct gpu_step){copy_symbol, free, state});
    return plan->status;
}

/* ---- Launches ------------------------------------------------------------------------------ */

/* A kernel gets more than 48 KiB of shared memory only if that is asked for. The limit is the
 * function's and not one launch's, so it is never lowered. */
static enum ks_status allow_shared_bytes(struct gpu_context *context, CUfunction function,
                                         uint64_t bytes, struct ks_message *message)
{
    const struct cuda_api *api = &context->api;
    const int limit =
        cuda_attribute(api, context->device, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
    int declared = 0;
    int allowed = 0;

    CUresult result =
        api->cuFuncGetAttribute(&declared, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, function);
    if (result == CUDA_SUCCESS && bytes + declared > (uint64_t)limit) {
        return ks_say(message, KS_DECLINED,
                      "a block needs %" PRIu64
                      " bytes of shared memory, past the device's limit of %d",
                      bytes + declared, limit);
    }
    if (result == CUDA_SUCCESS) {
        result = api->cuFuncGetAttribute(&allowed, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                         function);
    }
    if (result == CUDA_SUCCESS && bytes > (uint64_t)allowed) {
        result = api->cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                         (int)bytes);
    }
    return cuda_check(context, result, "asking for shared memory", message);
}

void cuda_add_source_call(struct gpu_context *context, struct gpu_plan *plan,
                          struct gpu_module *module, const struct gpu_source_call *call)
{
    const struct ks_launch *launch = call->launch;
    const struct ks_view *views = call->source->views;
    struct cuda_launch made = {.grid = call->grid, .shared_bytes = (unsigned)launch->shared_bytes};
    struct gpu_step step = {0};

    /* No later call of a launch needs an input copied again. */
    for (size_t index = 0; index < launch->symbol_count && plan->status == KS_OK; index++) {
        const struct ks_view *view = &views[launch->symbols[index]];

        if (call->first == NULL || !view->is_input) {
            plan->status = add_symbol(context, plan, module, view);
        }
    }
    if (plan->status == KS_OK) {
        plan->status =
            cuda_make_launch(context, module, cuda_lowered_name(module, launch->function), &made,
                             call->values, launch->argument_count, &step, plan);
    }
    if (plan->status == KS_OK) {
        gpu_add_step(plan, step);
    }
    if (plan->status == KS_OK && launch->shared_bytes > 0) {
        plan->status =
            allow_shared_bytes(context, made.function, launch->shared_bytes, plan->message);
    }
}
