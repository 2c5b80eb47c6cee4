/* Compiles programs with NVRTC for the device in hand. A gpu_module is a CUmodule. */
#include "cuda_layer.h"

/* The first with atomicAdd on doubles. */
#define OLDEST_ARCHITECTURE 60
#define MOST_ARCHITECTURES  256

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
                                 nvrtcResult result, struct ks_message *message)
{
    size_t bytes = 0;

    (void)api->nvrtcGetProgramLogSize(program, &bytes);
    char *log = calloc(bytes + 1, 1);
    if (log == NULL) {
        return gpu_out_of_host_memory(message);
    }
    (void)api->nvrtcGetProgramLog(program, log);

    const bool is_a_limit = strstr(log, "uses too much shared data") != NULL;
    const enum ks_status status =
        ks_say(message, is_a_limit ? KS_DECLINED : KS_FAILED, "a kernel did not compile (%s): %s",
               api->nvrtcGetErrorString(result), log);
    free(log);
    return status;
}

static enum ks_status load(struct gpu_context *context, nvrtcProgram program,
                           struct gpu_module **module, struct ks_message *message)
{
    const struct cuda_api *api = &context->api;
    const bool is_ptx = context->compiles_to_ptx;
    size_t bytes = 0;

    nvrtcResult result = (is_ptx ? api->nvrtcGetPTXSize : api->nvrtcGetCUBINSize)(program, &bytes);
    char *image = malloc(bytes + 1);
    if (image == NULL) {
        return gpu_out_of_host_memory(message);
    }
    if (result == NVRTC_SUCCESS) {
        result = (is_ptx ? api->nvrtcGetPTX : api->nvrtcGetCUBIN)(program, image);
    }

    CUmodule loaded = NULL;
    const enum ks_status status = result != NVRTC_SUCCESS
                                      ? report_log(api, program, result, message)
                                      : cuda_check(context, api->cuModuleLoadData(&loaded, image),
                                                   "loading a kernel", message);
    free(image);
    *module = (struct gpu_module *)loaded;
    return status;
}

enum ks_status cuda_compile(struct gpu_context *context, const char *source,
                            struct gpu_module **module, struct ks_message *message)
{
    const struct cuda_api *api = &context->api;
    nvrtcProgram program = NULL;
    char target[64];

    (void)snprintf(target, sizeof target, "--gpu-architecture=%s_%d",
                   context->compiles_to_ptx ? "compute" : "sm", context->architecture);
    const char *const options[] = {target, "--std=c++17"};

    nvrtcResult result = api->nvrtcCreateProgram(&program, source, "ksweep.cu", 0, NULL, NULL);
    if (result != NVRTC_SUCCESS) {
        return ks_say(message, KS_FAILED, "nvrtcCreateProgram: %s",
                      api->nvrtcGetErrorString(result));
    }

    result = api->nvrtcCompileProgram(program, sizeof options / sizeof *options, options);
    const enum ks_status status = result == NVRTC_SUCCESS
                                      ? load(context, program, module, message)
                                      : report_log(api, program, result, message);
    (void)api->nvrtcDestroyProgram(&program);
    return status;
}

void cuda_unload(struct gpu_context *context, struct gpu_module *module)
{
    (void)context->api.cuModuleUnload((CUmodule)module);
}
