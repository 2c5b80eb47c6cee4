#include "libraries.h"

#include <dlfcn.h>

#define CUDA_MAJOR (CUDA_VERSION / 1000)

struct symbol {
    const char *name;
    size_t offset;
};

#define QUOTE(name)      #name
#define SYMBOL(function) {QUOTE(function), offsetof(struct cuda_api, function)},

static const struct symbol driver_symbols[] = {CUDA_DRIVER_FUNCTIONS(SYMBOL){NULL, 0}};
static const struct symbol nvrtc_symbols[] = {CUDA_NVRTC_FUNCTIONS(SYMBOL){NULL, 0}};

#define NVML_SYMBOL(function)                                                                      \
    {                                                                                              \
#function, offsetof(struct cuda_nvml, function)                                            \
    }

static const struct symbol nvml_symbols[] = {
    NVML_SYMBOL(nvmlInit_v2),
    NVML_SYMBOL(nvmlShutdown),
    NVML_SYMBOL(nvmlDeviceGetHandleByPciBusId_v2),
    NVML_SYMBOL(nvmlDeviceGetClockInfo),
    NVML_SYMBOL(nvmlDeviceGetTemperature),
    NVML_SYMBOL(nvmlDeviceGetFieldValues),
    NVML_SYMBOL(nvmlDeviceGetCurrentClocksThrottleReasons),
    {NULL, 0},
};

/* Returns the name of a symbol that the library lacks, or NULL. */
static const char *resolve(void *library, const struct symbol *symbols, void *table)
{
    const char *missing = NULL;

    for (; symbols->name != NULL; symbols++) {
        void *address = dlsym(library, symbols->name);

        memcpy((char *)table + symbols->offset, &address, sizeof address);
        missing = address == NULL ? symbols->name : missing;
    }
    return missing;
}

enum ks_status cuda_say(const struct cuda_api *api, enum ks_status status, const char *what,
                        CUresult result, struct ks_message *message)
{
    const char *name = NULL;
    const char *meaning = NULL;

    if (api->cuGetErrorName(result, &name) != CUDA_SUCCESS ||
        api->cuGetErrorString(result, &meaning) != CUDA_SUCCESS) {
        return ks_say(message, status, "%s: CUDA error %d", what, (int)result);
    }
    return ks_say(message, status, "%s: %s (%s)", what, meaning, name);
}

static enum ks_status start_driver(const struct cuda_api *api, struct ks_message *message)
{
    const CUresult result = api->cuInit(0);

    if (result == CUDA_ERROR_NO_DEVICE) {
        return ks_say(message, KS_DECLINED,
                      "the NVIDIA driver found no GPU (or CUDA_VISIBLE_DEVICES hides them all)");
    }
    if (result == CUDA_ERROR_STUB_LIBRARY) {
        return ks_say(message, KS_DECLINED,
                      "no NVIDIA driver is loaded: libcuda.so.1 is the toolkit's stub");
    }
    if (result != CUDA_SUCCESS) {
        return cuda_say(api, KS_DECLINED, "the NVIDIA driver did not start", result, message);
    }
    return KS_OK;
}

static enum ks_status load_driver(struct cuda_api *api, struct ks_message *message)
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    if (library == NULL) {
        (void)ks_say(message, KS_DECLINED, "no NVIDIA driver is installed (%s)", dlerror());
        return KS_DECLINED;
    }

    /* A driver runs the code of every toolkit up to its own major version. */
    const char *missing = resolve(library, driver_symbols, api);
    int version = 0;
    if (api->cuDriverGetVersion != NULL && api->cuDriverGetVersion(&version) == CUDA_SUCCESS &&
        version > 0 && version / 1000 < CUDA_MAJOR) {
        return ks_say(message, KS_DECLINED,
                      "the NVIDIA driver supports CUDA %d.%d, and this backend was built with CUDA "
                      "%d: update the driver, or build with an older toolkit",
                      version / 1000, version % 1000 / 10, CUDA_MAJOR);
    }
    if (missing != NULL) {
        return ks_say(message, KS_DECLINED, "the NVIDIA driver is too old: it lacks %s", missing);
    }
    return start_driver(api, message);
}

/* NVRTC loads its library of builtins by name alone, and may not search its own folder. So they are
 * loaded from that folder first, after which the name finds them. If they lie elsewhere, NVRTC's
 * own search decides. */
static void load_builtins(void *nvrtc, struct cuda_api *api)
{
    char *folder = api->nvrtc_folder;
    char path[PATH_MAX + 64];
    int major = 0;
    int minor = 0;

    if (dlinfo(nvrtc, RTLD_DI_ORIGIN, folder) == 0 &&
        api->nvrtcVersion(&major, &minor) == NVRTC_SUCCESS) {
        (void)snprintf(path, sizeof path, "%s/libnvrtc-builtins.so.%d.%d", folder, major, minor);
        (void)dlopen(path, RTLD_NOW);
    }
}

static enum ks_status load_nvrtc(struct cuda_api *api, struct ks_message *message)
{
    char name[32];

    (void)snprintf(name, sizeof name, "libnvrtc.so.%d", CUDA_MAJOR);
    void *library = dlopen(name, RTLD_NOW);
    if (library == NULL) {
        return ks_say(message, KS_DECLINED,
                      "NVRTC was not found: add the library folder of a CUDA %d toolkit to "
                      "LD_LIBRARY_PATH (%s)",
                      CUDA_MAJOR, dlerror());
    }

    const char *missing = resolve(library, nvrtc_symbols, api);
    if (missing != NULL) {
        return ks_say(message, KS_DECLINED, "%s lacks %s", name, missing);
    }
    load_builtins(library, api);
    return KS_OK;
}

enum ks_status cuda_load(struct cuda_api *api, struct ks_message *message)
{
    const enum ks_status status = load_driver(api, message);

    return status != KS_OK ? status : load_nvrtc(api, message);
}

bool cuda_load_nvml(struct cuda_nvml *nvml)
{
    void *library = dlopen("libnvidia-ml.so.1", RTLD_NOW);

    return library != NULL && resolve(library, nvml_symbols, nvml) == NULL;
}
