/* Compiles programs with NVRTC for the device in hand. */
#include "cuda_layer.h"

/* This is the first architecture with atomicAdd on doubles. */
#define OLDEST_ARCHITECTURE 60
#define MOST_ARCHITECTURES  256
#define MOST_FLAGS          256 /* as in a kernel file */

enum ks_status cuda_choose_architecture(struct gpu_context *context, struct ks_message *message)
{
    const struct cuda_api *api = &context->api;
    const int major =
        cuda_attribute(api, context->device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
    const int minor =
        cuda_attribute(api, context->device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
    const int own = 10 * major + minor;
    int known[MOST_ARCHITECTURES];
    int count = 0;

    if (api->nvrtcGetNumSupportedArchs(&count) != NVRTC_SUCCESS || count > MOST_ARCHITECTURES ||
        api->nvrtcGetSupportedArchs(known) != NVRTC_SUCCESS) {
        return ks_say(message, KS_FAILED, "NVRTC did not list its architectures");
    }
    for (int index = 0; index < count; index++) {
        if (known[index] <= own && known[index] > context->architecture) {
            context->architecture = known[index];
        }
    }

    if (context->architecture < OLDEST_ARCHITECTURE) {
        return ks_say(message, KS_DECLINED,
                      "compute capability %d.%d is too old: the backend needs 6.0 when built with "
                      "CUDA 12, and 7.5 with CUDA 13",
                      major, minor);
    }
    context->compiles_to_ptx = context->architecture != own;
    return KS_OK;
}

static enum ks_status report_log(const struct cuda_api *api, nvrtcProgram program,
                                 nvrtcResult result, const struct ks_source_request *source,
                                 struct ks_message *message)
{
    size_t bytes = 0;

    (void)api->nvrtcGetProgramLogSize(program, &bytes);
    char *log = calloc(bytes + 1, 1);
    if (log == NULL) {
        return gpu_out_of_host_memory(message);
    }
    (void)api->nvrtcGetProgramLog(program, log);

    const char *limit = strstr(log, "uses too much shared data");

    if (source == NULL) {
        (void)ks_say(message, KS_OK, "a kernel did not compile (%s): %s",
                     api->nvrtcGetErrorString(result), log);
    } else if (limit != NULL) {
        (void)ks_say(message, KS_OK, "the kernel %.*s", (int)strcspn(limit, "\n"), limit);
    } else {
        (void)fputs(log, source->log);
        (void)ks_say(message, KS_OK, "%s did not compile", basename(source->path));
    }

    const enum ks_status status = limit != NULL ? KS_DECLINED : KS_FAILED;

    free(log);
    return status;
}

static enum ks_status load(struct gpu_context *context, nvrtcProgram program, CUmodule *loaded,
                           struct ks_message *message)
{
    const struct cuda_api *api = &context->api;
    const bool is_ptx = context->compiles_to_ptx;
    size_t bytes = 0;

    nvrtcResult result = (is_ptx ? api->nvrtcGetPTXSize : api->nvrtcGetCUBINSize)(program, &bytes);
    char *image = calloc(bytes + 1, 1);
    if (image == NULL) {
        return gpu_out_of_host_memory(message);
    }
    if (result == NVRTC_SUCCESS) {
        result = (is_ptx ? api->nvrtcGetPTX : api->nvrtcGetCUBIN)(program, image);
    }

    const enum ks_status status = result != NVRTC_SUCCESS
                                      ? report_log(api, program, result, NULL, message)
                                      : cuda_check(context, api->cuModuleLoadData(loaded, image),
                                                   "loading a kernel", message);
    free(image);
    return status;
}

static enum ks_status keep_names(const struct cuda_api *api, nvrtcProgram program,
                                 const struct cuda_compilation *compilation,
                                 struct gpu_module *module, struct ks_message *message)
{
    for (size_t index = 0; index < compilation->name_count; index++) {
        const char *lowered = NULL;

        if (api->nvrtcGetLoweredName(program, compilation->names[index], &lowered) !=
            NVRTC_SUCCESS) {
            return ks_say(message, KS_FAILED, "NVRTC has no name for %s",
                          compilation->names[index]);
        }
        module->names[index].asked = strdup(compilation->names[index]);
        module->names[index].lowered = strdup(lowered);
        module->name_count++;
        if (module->names[index].asked == NULL || module->names[index].lowered == NULL) {
            return gpu_out_of_host_memory(message);
        }
    }
    return KS_OK;
}

const char *cuda_lowered_name(const struct gpu_module *module, const char *asked)
{
    for (size_t index = 0; index < module->name_count; index++) {
        if (strcmp(module->names[index].asked, asked) == 0) {
            return module->names[index].lowered;
        }
    }
    return asked;
}

static nvrtcResult run_compiler(const struct gpu_context *context, nvrtcProgram program,
                                const struct cuda_compilation *compilation)
{
    const struct cuda_api *api = &context->api;
    const struct ks_source_request *source = compilation->source;
    char target[64];
    char headers[sizeof api->nvrtc_folder + 64];
    const char *options[3 + MOST_FLAGS] = {target, "--std=c++17", headers};
    int count = source != NULL ? 3 : 2;

    (void)snprintf(target, sizeof target, "--gpu-architecture=%s_%d",
                   context->compiles_to_ptx ? "compute" : "sm", context->architecture);
    (void)snprintf(headers, sizeof headers, "-I%s/../include", api->nvrtc_folder);
    for (size_t index = 0; source != NULL && index < source->flag_count && index < MOST_FLAGS;
         index++) {
        options[count++] = source->flags[index];
    }

    for (size_t index = 0; index < compilation->name_count; index++) {
        (void)api->nvrtcAddNameExpression(program, compilation->names[index]);
    }
    return api->nvrtcCompileProgram(program, count, options);
}

enum ks_status cuda_build(struct gpu_context *context, const struct cuda_compilation *compilation,
                          struct gpu_module **module, struct ks_message *message)
{
    const struct cuda_api *api = &context->api;
    nvrtcProgram program = NULL;

    struct gpu_module *made =
        calloc(1, sizeof *made + compilation->name_count * sizeof *made->names);
    if (made == NULL) {
        return gpu_out_of_host_memory(message);
    }

    nvrtcResult result =
        api->nvrtcCreateProgram(&program, compilation->text, "ksweep.cu", 0, NULL, NULL);
    if (result != NVRTC_SUCCESS) {
        free(made);
        return ks_say(message, KS_FAILED, "nvrtcCreateProgram: %s",
                      api->nvrtcGetErrorString(result));
    }

    result = run_compiler(context, program, compilation);
    enum ks_status status = result == NVRTC_SUCCESS
                                ? keep_names(api, program, compilation, made, message)
                                : report_log(api, program, result, compilation->source, message);
    if (status == KS_OK) {
        status = load(context, program, &made->handle, message);
    }
    (void)api->nvrtcDestroyProgram(&program);

    if (status == KS_OK) {
        *module = made;
    } else {
        cuda_unload(context, made);
    }
    return status;
}

enum ks_status cuda_compile(struct gpu_context *context, const char *source,
                            struct gpu_module **module, struct ks_message *message)
{
    return cuda_build(context, &(struct cuda_compilation){.text = source}, module, message);
}

void cuda_unload(struct gpu_context *context, struct gpu_module *module)
{
    if (module->handle != NULL) {
        (void)context->api.cuModuleUnload(module->handle);
    }
    for (size_t index = 0; index < module->name_count; index++) {
        free(module->names[index].asked);
        free(module->names[index].lowered);
    }
    free(module);
}
