/* The cpu-omp backend's side of the ABI: one device, its options and its buffers. */
#include <inttypes.h>
#include <omp.h>
#include <sys/mman.h>

#include "plugins/cpu-omp/device/topology.h"
#include "plugins/cpu-omp/queue.h"
#include "plugins/cpu-omp/source.h"

#define BIND_WORDS   "spread close none"     /* in the order of enum binding */
#define STORES_WORDS "auto cached streaming" /* in the order of enum stores */
#define PAGES_WORDS  "auto huge small"       /* in the order of enum pages */

#ifdef __clang__
#define COMPILER __VERSION__
#else
#define COMPILER "gcc " __VERSION__
#endif

struct ks_device {
    struct topology topology;
    struct topology node; /* the part that `cpu_node` names; its `machine` is NULL for `any` */
    int memory_node;      /* -1 for any */
    struct configuration configuration;
    struct queue queue;
    unsigned buffer_count;
};

static const struct ks_option options[] = {
    {"threads", "auto", 1, 4096, "auto",
     "auto: one a core within the CPU quota, or OMP_NUM_THREADS; fewer where that is faster"},
    {"bind", BIND_WORDS, 0, 0, "spread",
     "where threads go in the inherited CPU mask; OMP_PROC_BIND and OMP_PLACES override it"},
    {"isa", "auto avx512 avx2 portable", 0, 0, "auto",
     "the instruction set; auto: the widest that the CPU has"},
    {"stores", STORES_WORDS, 0, 0, "auto",
     "streaming stores bypass the caches; auto: when the data do not stay in the last one"},
    {"pages", PAGES_WORDS, 0, 0, "auto",
     "which pages buffers ask for; auto: huge ones from 64 KiB"},
    {"cpu_node", "any", 0, 1023, "any", "the NUMA node whose cores are used"},
    {"memory_node", "any", 0, 1023, "any",
     "the NUMA node of the buffers; any: that of the thread which uses each part"},
};

static enum ks_status count_devices(uint32_t *count, struct ks_message *message)
{
    (void)message;
    *count = 1;
    return KS_OK;
}

static enum ks_status load_topology(struct topology *topology, struct ks_message *message)
{
    return topology_load(topology)
               ? KS_OK
               : ks_say(message, KS_FAILED, "hwloc cannot read this machine's cores");
}

static enum ks_status describe_device(uint32_t index, struct ks_device_info *info,
                                      struct ks_message *message)
{
    struct topology topology;

    (void)index;
    if (load_topology(&topology, message) != KS_OK) {
        return KS_FAILED;
    }

    (void)snprintf(info->name, sizeof info->name, "%s (%d core%s)", topology_cpu_model(&topology),
                   topology.cores, topology.cores == 1 ? "" : "s");
    (void)snprintf(info->driver, sizeof info->driver, "OpenMP %d", _OPENMP);
    (void)snprintf(info->compiler, sizeof info->compiler, "%s", COMPILER);
    info->kind = KS_DEVICE_CPU;
    info->uses_host_memory = 1;
    info->memory_bytes = topology_memory_bytes(&topology);
    info->largest_buffer_bytes = info->memory_bytes;
    info->cache_bytes = topology_cache_bytes(&topology, BIND_CLOSE, topology.cores);

    topology_destroy(&topology);
    return KS_OK;
}

static enum ks_status open_device(uint32_t index, struct ks_device **opened,
                                  struct ks_message *message)
{
    struct ks_device *device = calloc(1, sizeof *device);

    (void)index;
    if (device == NULL) {
        return ks_say(message, KS_FAILED, "out of memory");
    }
    if (load_topology(&device->topology, message) != KS_OK) {
        free(device);
        return KS_FAILED;
    }

    device->queue.team = &device->configuration.team;
    *opened = device;
    return KS_OK;
}

/* Uses the whole topology, so that the calling thread gets all its CPUs back and not only the CPUs
 * of one node. */
static void dismiss_team(struct ks_device *device)
{
    device->configuration.team.topology = &device->topology;
    team_dismiss(&device->configuration.team);
}

static void leave_node(struct ks_device *device)
{
    dismiss_team(device);
    if (device->node.machine != NULL) {
        topology_destroy(&device->node);
        device->node.machine = NULL;
    }
}

static int node_named(const struct ks_setting *settings, uint64_t count, const char *option)
{
    const char *value = ks_setting_value(settings, count, option);

    return *value >= '0' && *value <= '9' ? (int)strtol(value, NULL, 10) : -1;
}

static void close_device(struct ks_device *device)
{
    leave_node(device);
    topology_destroy(&device->topology);
    free(device);
}

static enum ks_status choose_isa(const char *name, enum isa *chosen, struct ks_message *message)
{
    *chosen = isa_widest();
    if (strcmp(name, "auto") == 0) {
        return KS_OK;
    }

    for (int isa = 0; isa <= (int)isa_widest(); isa++) {
        if (strcmp(name, isa_names[isa]) == 0) {
            *chosen = isa;
            return KS_OK;
        }
    }
    return ks_say(message, KS_DECLINED, "this CPU does not have %s", name);
}

static enum ks_status configure(struct ks_device *device, const struct ks_setting *settings,
                                uint64_t count, struct ks_message *message)
{
    struct configuration *configuration = &device->configuration;
    const int threads = (int)strtol(ks_setting_value(settings, count, "threads"), NULL, 10);
    const int binding = ks_word_index(BIND_WORDS, ' ', ks_setting_value(settings, count, "bind"));
    const int cpu_node = node_named(settings, count, "cpu_node");

    leave_node(device);
    if (cpu_node >= 0 && !topology_of_node(&device->topology, cpu_node, &device->node)) {
        return ks_say(message, KS_DECLINED, "NUMA node %d has no CPU that this process may use",
                      cpu_node);
    }
    device->memory_node = node_named(settings, count, "memory_node");
    configuration->team =
        team_plan(cpu_node >= 0 ? &device->node : &device->topology, threads, binding);
    if (cpu_node >= 0 && configuration->team.bound_by_user) {
        return ks_say(message, KS_DECLINED,
                      "cpu_node cannot be kept while OMP_PROC_BIND or its kin places the threads");
    }
    if (threads > configuration->team.limit) {
        return ks_say(message, KS_DECLINED, "OMP_THREAD_LIMIT is %d, below threads = %d",
                      configuration->team.limit, threads);
    }

    configuration->stores =
        ks_word_index(STORES_WORDS, ' ', ks_setting_value(settings, count, "stores"));
    if (configuration->stores == STORES_STREAMING && !HAVE_STREAMING_STORES) {
        return ks_say(message, KS_DECLINED, "streaming stores are built for x86-64 only");
    }

    configuration->pages =
        ks_word_index(PAGES_WORDS, ' ', ks_setting_value(settings, count, "pages"));
    configuration->page_tally = (struct page_tally){0, 0};
    configuration->history = (struct history){0};

    const char *isa = ks_setting_value(settings, count, "isa");

    configuration->isa_is_auto = strcmp(isa, "auto") == 0;
    return choose_isa(isa, &configuration->isa, message);
}

/* Pages are left untouched until `prepare` knows which threads will use them. */
static enum ks_status allocate(struct ks_device *device, uint64_t bytes, struct ks_buffer **buffer,
                               struct ks_message *message)
{
    *buffer = buffer_create(bytes, device->buffer_count, device->configuration.pages);
    if (*buffer == NULL) {
        return ks_say(message, KS_DECLINED, "no memory for a buffer of %" PRIu64 " bytes", bytes);
    }
    if (device->memory_node >= 0 &&
        !topology_bind_memory(&device->topology, device->memory_node, (*buffer)->mapping,
                              (*buffer)->mapping_bytes)) {
        buffer_destroy(*buffer);
        return ks_say(message, KS_DECLINED, "memory cannot be bound to NUMA node %d",
                      device->memory_node);
    }

    device->buffer_count++;
    device->configuration.history.allocated_bytes += bytes;
    return KS_OK;
}

static enum ks_status write_buffer(struct ks_device *device, struct ks_buffer *buffer,
                                   uint64_t offset, uint64_t bytes, const void *source,
                                   struct ks_message *message)
{
    (void)message;
    buffer_place(buffer, &device->configuration.team);
    device->configuration.history.has_data = true;
    memcpy(buffer->data + offset, source, bytes);
    return KS_OK;
}

static enum ks_status read_buffer(struct ks_device *device, struct ks_buffer *buffer,
                                  uint64_t offset, uint64_t bytes, void *destination,
                                  struct ks_message *message)
{
    (void)device;
    (void)message;
    memcpy(destination, buffer->data + offset, bytes);
    return KS_OK;
}

static enum ks_status map(struct ks_device *device, struct ks_buffer *buffer,
                          void (*use)(void *address, void *context), void *context,
                          struct ks_message *message)
{
    (void)message;
    device->configuration.history.has_data = true;
    buffer_place(buffer, &device->configuration.team);
    use(buffer->data, context);
    return KS_OK;
}

static void release(struct ks_device *device, struct ks_buffer *buffer)
{
    buffer_destroy(buffer);

    /* With --in-process, other backends' threads would otherwise inherit the single core that the
     * calling thread is bound to. */
    if (--device->buffer_count == 0) {
        dismiss_team(device);
    }
}

static enum ks_status allocate_pinned(struct ks_device *device, uint64_t bytes,
                                      struct ks_buffer **buffer, void **address,
                                      struct ks_message *message)
{
    if (allocate(device, bytes, buffer, message) != KS_OK) {
        return KS_DECLINED;
    }
    if (mlock((*buffer)->data, bytes) != 0) {
        release(device, *buffer);
        return ks_say(message, KS_DECLINED,
                      "cannot lock %" PRIu64 " bytes of memory: see ulimit -l", bytes);
    }
    *address = (*buffer)->data;
    return KS_OK;
}

static enum ks_status prepare(struct ks_device *device, const struct ks_request *request,
                              struct ks_kernel **kernel, struct ks_message *message)
{
    return kernel_create(&device->configuration, request, kernel, message);
}

static enum ks_status prepare_source(struct ks_device *device,
                                     const struct ks_source_request *request,
                                     struct ks_kernel **kernel, struct ks_message *message)
{
    return source_create(&device->configuration, request, kernel, message);
}

static enum ks_status launch(struct ks_device *device, struct ks_kernel *kernel,
                             struct ks_message *message)
{
    (void)message;
    if (kernel->program != NULL) {
        queue_drain(&device->queue);
        source_run(kernel, KS_WHEN_TIMED);
    } else {
        queue_launch(&device->queue, kernel);
    }
    return KS_OK;
}

static enum ks_status launch_untimed(struct ks_device *device, struct ks_kernel *kernel,
                                     enum ks_when when, struct ks_message *message)
{
    (void)message;
    queue_drain(&device->queue);
    source_run(kernel, when);
    return KS_OK;
}

static enum ks_status synchronize(struct ks_device *device, struct ks_message *message)
{
    (void)message;
    queue_drain(&device->queue);
    return KS_OK;
}

static void discard(struct ks_device *device, struct ks_kernel *kernel)
{
    queue_drain(&device->queue);
    kernel_destroy(kernel);
}

static enum ks_status evict_caches(struct ks_device *device, struct ks_buffer *buffer,
                                   uint64_t bytes, struct ks_message *message)
{
    (void)message;
    queue_drain(&device->queue);
    buffer_churn(buffer, bytes, &device->configuration.team);
    return KS_OK;
}

const struct ks_backend ksweep_backend = {
    .magic = KS_ABI_MAGIC,
    .abi_version = KS_ABI_VERSION,
    .size = sizeof(struct ks_backend),
    .name = "cpu-omp",
    .description = "OpenMP threads and SIMD on the host's cores",
    .options = options,
    .option_count = sizeof options / sizeof *options,
    .count_devices = count_devices,
    .describe_device = describe_device,
    .open = open_device,
    .close = close_device,
    .configure = configure,
    .allocate = allocate,
    .write = write_buffer,
    .read = read_buffer,
    .release = release,
    .prepare = prepare,
    .launch = launch,
    .discard = discard,
    .synchronize = synchronize,
    .evict_caches = evict_caches,
    .prepare_source = prepare_source,
    .language = KS_LANGUAGE_C,
    .allocate_pinned = allocate_pinned,
    .map = map,
    .may_fork = 1,
    .launch_untimed = launch_untimed,
};
