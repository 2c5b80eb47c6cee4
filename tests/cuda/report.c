/* A backend that runs nothing, for `make gpu-report` (gpu_report.py). It plans each case as the cuda
 * backend would on an A100 (device 0) or an H100 (device 1), compiles its programs with the real NVRTC,
 * and appends a line for each launch to a file. Then it declines the case.
 *
 *     KS_REPORT_COMPILER  the path of real-nvrtc
 *     KS_REPORT_CACHE     a folder with sm_80/ and sm_90/, for sources and for the compiler's results
 *     KS_REPORT_LAUNCHES  the file
 */
#include <inttypes.h>
#include <limits.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "plugins/gpu/abi.h"
#include "plugins/gpu/plan.h"
#include "tests/cuda/cache.h"

/* A multiprocessor of either GPU, from the tables of the CUDA Programming Guide. It has four parts,
 * each with a quarter of the registers. */
enum {
    WARP = 32,
    MOST_WARPS = 64,
    MOST_BLOCKS = 32,
    PARTS = 4,
    REGISTERS_IN_PART = 16384,
    REGISTER_UNIT = 256,
    SHARED_UNIT = 128,
    RESERVED_SHARED_BYTES = 1024
};

static const struct model {
    const char *name;
    const char *architecture;
    uint32_t multiprocessors;
    uint64_t shared_kib;
    uint64_t cache_mib;
} models[] = {{"A100", "80", 108, 164, 40}, {"H100", "90", 132, 228, 50}};

struct gpu_context {
    const struct model *model;
};

struct gpu_module {
    char result_path[PATH_MAX + 8];
};

struct ks_buffer {
    char unused;
};

/* ---- Devices and buffers ------------------------------------------------------------------- */

static enum ks_status count_devices(uint32_t *count, struct ks_message *message)
{
    (void)message;
    *count = sizeof models / sizeof *models;
    return KS_OK;
}

static enum ks_status describe_device(uint32_t index, struct ks_device_info *info,
                                      struct ks_message *message)
{
    (void)message;
    (void)snprintf(info->name, sizeof info->name, "model of an %s", models[index].name);
    info->kind = KS_DEVICE_GPU;
    info->memory_bytes = info->largest_buffer_bytes = UINT64_C(80) << 30;
    return KS_OK;
}

static enum ks_status open_model(uint32_t index, struct gpu_context **context,
                                 struct gpu_traits *traits, struct ks_message *message)
{
    static struct gpu_context only;

    (void)message;
    only.model = &models[index];
    *context = &only;
    *traits = (struct gpu_traits){
        .kind = KS_DEVICE_GPU,
        .compute_units = only.model->multiprocessors,
        .resident_items = MOST_WARPS * WARP,
        .largest_group = 1024,
        .local_memory_bytes = 48 << 10,
        .cache_bytes = only.model->cache_mib << 20,
        .largest_group_count = {INT32_MAX, UINT16_MAX, UINT16_MAX},
        .has_f64 = true,
        .has_atomics64 = true,
        .has_float_atomics = true,
    };
    return KS_OK;
}

static void close_model(struct gpu_context *context)
{
    (void)context;
}

static enum ks_status allocate(struct gpu_context *context, uint64_t bytes,
                               struct ks_buffer **buffer, struct ks_message *message)
{
    static struct ks_buffer only;

    (void)context, (void)bytes, (void)message;
    *buffer = &only;
    return KS_OK;
}

static void release(struct gpu_context *context, struct ks_buffer *buffer)
{
    (void)context, (void)buffer;
}

static enum ks_status synchronize(struct gpu_context *context, struct ks_message *message)
{
    (void)context, (void)message;
    return KS_OK;
}

/* The runner's first write comes when all kernels of a case are prepared. */
static enum ks_status end_case(struct ks_device *device, struct ks_buffer *buffer, uint64_t offset,
                               uint64_t bytes, const void *source, struct ks_message *message)
{
    (void)device, (void)buffer, (void)offset, (void)bytes, (void)source;
    return ks_say(message, KS_DECLINED, "reported");
}

/* ---- Programs ------------------------------------------------------------------------------ */

static enum ks_status compile_job(const struct gpu_context *context, const char *source,
                                  struct gpu_module **module, struct ks_message *message)
{
    char folder[PATH_MAX / 2];
    char path[PATH_MAX];
    char *words[] = {getenv("KS_REPORT_COMPILER"), (char *)context->model->architecture, folder,
                     path, NULL};
    pid_t compiler = 0;
    int status = 0;

    (void)snprintf(folder, sizeof folder, "%s/sm_%s", getenv("KS_REPORT_CACHE"), words[1]);
    (void)snprintf(path, sizeof path, "%s/%016" PRIx64 ".cu", folder, cache_key(source));
    if (words[0] == NULL || !cache_keep(source, path) ||
        posix_spawn(&compiler, words[0], NULL, NULL, words, environ) != 0 ||
        waitpid(compiler, &status, 0) < 0 || status != 0) {
        return ks_say(message, KS_FAILED, "%s did not compile", path);
    }

    *module = malloc(sizeof **module);
    if (*module == NULL) {
        return gpu_out_of_host_memory(message);
    }
    (void)snprintf((*module)->result_path, sizeof(*module)->result_path, "%s.txt", path);
    return KS_OK;
}

/* The stand-in ends a source in the same way, so the tests compile each only once. */
static enum ks_status compile(struct gpu_context *context, const char *source,
                              struct gpu_module **module, struct ks_message *message)
{
    char *job = NULL;

    if (asprintf(&job, "%s\n", source) < 0) {
        return gpu_out_of_host_memory(message);
    }

    const enum ks_status status = compile_job(context, job, module, message);

    free(job);
    return status;
}

static void unload(struct gpu_context *context, struct gpu_module *module)
{
    (void)context;
    free(module);
}

/* ---- Launches ------------------------------------------------------------------------------ */

struct usage {
    uint64_t registers;
    uint64_t shared_bytes;
    uint64_t stack_bytes;
};

/* The number before `words` in a line of ptxas's report, or `otherwise`. */
static uint64_t number_before(const char *line, const char *words, uint64_t otherwise)
{
    const char *digits = strstr(line, words);

    while (digits != NULL && digits > line && digits[-1] != ' ') {
        digits--;
    }
    return digits != NULL ? strtoull(digits, NULL, 10) : otherwise;
}

static struct usage usage_of(const struct gpu_module *module, const char *function)
{
    FILE *report = fopen(module->result_path, "r");
    struct usage usage = {0};
    char entry[128];
    char line[512];
    bool is_inside = false;

    (void)snprintf(entry, sizeof entry, "entry function '%s'", function);
    while (report != NULL && usage.registers == 0 && fgets(line, sizeof line, report) != NULL) {
        is_inside |= strstr(line, entry) != NULL;
        if (is_inside) {
            usage.stack_bytes = number_before(line, " bytes stack frame", usage.stack_bytes);
            usage.shared_bytes = number_before(line, " bytes smem", 0);
            usage.registers = number_before(line, " registers", 0);
        }
    }
    if (report != NULL) {
        (void)fclose(report);
    }
    return usage;
}

static uint64_t round_up(uint64_t count, uint64_t unit)
{
    return gpu_divide_up(count, unit) * unit;
}

static void record(const struct model *model, const struct gpu_module *module,
                   const struct gpu_call *call, struct usage usage, uint64_t resident)
{
    const struct gpu_grid *grid = &call->grid;
    FILE *launches = fopen(getenv("KS_REPORT_LAUNCHES"), "a");

    if (launches == NULL) {
        return;
    }
    (void)fprintf(launches, "%s\t%s\t%" PRIu64 "\t%" PRIu64 "\t%" PRIu64 "\t%u\t%" PRIu64 "\t%f\n",
                  module->result_path, call->function, usage.registers, usage.stack_bytes,
                  usage.shared_bytes, grid->items[0] * grid->items[1] * grid->items[2], resident,
                  (double)(grid->groups[0] * grid->groups[1] * grid->groups[2]) /
                      (double)(resident * model->multiprocessors));
    (void)fclose(launches);
}

static enum ks_status bind_call(struct gpu_context *context, struct gpu_module *module,
                                const struct gpu_call *call, struct gpu_step *step,
                                struct gpu_plan *plan)
{
    const struct usage usage = usage_of(module, call->function);
    if (usage.registers == 0) {
        return ks_say(plan->message, KS_FAILED, "ptxas says nothing of %s", call->function);
    }

    const uint32_t *items = call->grid.items;
    const uint64_t threads = (uint64_t)items[0] * items[1] * items[2];
    const uint64_t warps = gpu_smaller(
        MOST_WARPS, PARTS * (REGISTERS_IN_PART / round_up(usage.registers * WARP, REGISTER_UNIT)));
    const uint64_t by_memory = (context->model->shared_kib << 10) /
                               round_up(usage.shared_bytes + RESERVED_SHARED_BYTES, SHARED_UNIT);
    const uint64_t resident =
        gpu_smaller(gpu_smaller(warps / gpu_divide_up(threads, WARP), by_memory), MOST_BLOCKS);

    enum ks_status status = gpu_admit_group(plan, threads, warps * WARP);
    if (status == KS_OK) {
        status = gpu_admit_grid(plan, &call->grid, resident);
    }
    if (status == KS_OK) {
        record(context->model, module, call, usage, resident);
    }
    *step = (struct gpu_step){.discard = free};
    return status;
}

static const struct gpu_layer layer = {
    .dialect = "dialect/cuda.cl",
    .open = open_model,
    .close = close_model,
    .allocate = allocate,
    .release = release,
    .compile = compile,
    .unload = unload,
    .bind = bind_call,
    .synchronize = synchronize,
};

static enum ks_status open_device(uint32_t index, struct ks_device **opened,
                                  struct ks_message *message)
{
    return gpu_abi_open(&layer, index, opened, message);
}

static const struct ks_option options[] = {
    {"work_group", "auto", 1, 1024, "auto", "threads in a block"},
};

#pragma GCC diagnostic ignored "-Woverride-init"
const struct ks_backend ksweep_backend = {
    GPU_ABI_FUNCTIONS(open_device),
    .name = "report",
    .description = "plans and compiles the cuda backend's kernels for GPUs that are not there",
    .options = options,
    .option_count = sizeof options / sizeof *options,
    .count_devices = count_devices,
    .describe_device = describe_device,
    .write = end_case,
};
