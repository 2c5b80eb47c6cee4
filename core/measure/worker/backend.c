/* Loading a backend, and describing or opening its devices. */
#include <dlfcn.h>
#include <math.h>
#include <pthread.h>

#include "core/measure/worker/tasks.h"
#include "core/util/text.h"
#include "system/cgroup.h"
#include "workloads/parts.h"

#define TABLE_SYMBOL "ksweep_backend"

/* The table of ABI version 1 ends with this member; later members are optional. */
#define FIRST_TABLE_BYTES (offsetof(struct ks_backend, evict_caches) + sizeof(void (*)(void)))

static bool is_name(const char *text)
{
    return text != NULL && text[0] != '\0' && strlen(text) < KS_NAME_BYTES &&
           text[strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789-_")] == '\0';
}

static enum ks_status check_functions(const struct ks_backend *backend, const char *path,
                                      struct ks_message *message)
{
    const struct {
        const char *name;
        bool is_missing;
    } functions[] = {
        {"count_devices", backend->count_devices == NULL},
        {"describe_device", backend->describe_device == NULL},
        {"open", backend->open == NULL},
        {"close", backend->close == NULL},
        {"configure", backend->configure == NULL && backend->option_count > 0},
        {"allocate", backend->allocate == NULL},
        {"write", backend->write == NULL},
        {"read", backend->read == NULL},
        {"release", backend->release == NULL},
        {"prepare", backend->prepare == NULL},
        {"launch", backend->launch == NULL},
        {"discard", backend->discard == NULL},
        {"start_timer", backend->start_timer == NULL && backend->stop_timer != NULL},
        {"stop_timer", backend->stop_timer == NULL && backend->start_timer != NULL},
    };

    for (size_t index = 0; index < KS_COUNT(functions); index++) {
        if (functions[index].is_missing) {
            return ks_fail(message, "%s: its table lacks the function '%s'", path,
                           functions[index].name);
        }
    }
    return KS_OK;
}

static enum ks_status check_names(const struct ks_backend *backend, const char *path,
                                  struct ks_message *message)
{
    static const char rule[] = "a name of lower-case letters, digits, - and _";

    if (!is_name(backend->name)) {
        return ks_fail(message, "%s: the backend needs %s", path, rule);
    }
    if (backend->option_count > (backend->options != NULL ? KS_MAX_OPTIONS : 0)) {
        return ks_fail(message, "%s: option_count is above %d, or options is NULL", path,
                       KS_MAX_OPTIONS);
    }
    for (size_t index = 0; index < backend->option_count; index++) {
        const struct ks_option *option = &backend->options[index];

        if (!is_name(option->name) || option->default_value == NULL) {
            return ks_fail(message, "%s: option %zu needs a default, and %s", path, index, rule);
        }
    }
    return KS_OK;
}

/* This must run before any backend is loaded, since loading alone can bind this thread to one
 * CPU. */
static void allow_parts(void)
{
    cpu_set_t cpus;

    if (sched_getaffinity(0, sizeof cpus, &cpus) == 0) {
        ks_parts_allow(&cpus, (unsigned)fmin(CPU_COUNT(&cpus), cgroup_cpu_quota("")));
    }
}

static enum ks_status load(struct ks_session *session, const char *path)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    struct ks_message *message = &session->error;

    pthread_once(&once, allow_parts);

    /* The library is never closed: unloading libgomp after a parallel region crashes. */
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);

    if (library == NULL) {
        const char *cause = dlerror();

        /* The cause begins with the file at fault, which may be a library that the backend
         * needs. */
        return strncmp(cause, path, strlen(path)) == 0
                   ? ks_decline(message, "cannot load %s", cause)
                   : ks_decline(message, "cannot load %s: %s", path, cause);
    }

    const struct ks_backend *table = dlsym(library, TABLE_SYMBOL);

    if (table == NULL) {
        return ks_fail(message, "%s is not a ksweep backend: it does not export '%s'", path,
                       TABLE_SYMBOL);
    }
    if (table->magic != KS_ABI_MAGIC) {
        return ks_fail(message, "%s is not a ksweep backend: '%s' lacks the magic number", path,
                       TABLE_SYMBOL);
    }
    if (table->abi_version < 1 || table->abi_version > KS_ABI_VERSION) {
        return ks_fail(message, "%s is built for ABI version %u, and this runner has version %d",
                       path, table->abi_version, KS_ABI_VERSION);
    }
    if (table->size < FIRST_TABLE_BYTES) {
        return ks_fail(message, "%s: its table's size is %u, not sizeof(struct ks_backend)", path,
                       table->size);
    }

    memcpy(&session->backend, table, table->size < sizeof *table ? table->size : sizeof *table);
    if (session->backend.prepare_source == NULL ||
        (unsigned)session->backend.language >= KS_LANGUAGE_COUNT) {
        session->backend.language = KS_LANGUAGE_NONE;
    }
    KS_TRY(check_functions(&session->backend, path, message));
    return check_names(&session->backend, path, message);
}

static void copy_text(char *field, size_t capacity, const char *text)
{
    snprintf(field, capacity, "%s", text != NULL ? text : "");
    ks_sanitize_text(field, "");
}

#define COPY_TEXT(field, text) copy_text(field, sizeof(field), text)

static enum ks_status describe_device(const struct ks_backend *backend, uint32_t index,
                                      struct ks_device_info *info, struct ks_message *message)
{
    *info = (struct ks_device_info){.size = sizeof *info};
    KS_TRY(backend->describe_device(index, info, message));

    info->name[sizeof info->name - 1] = '\0';
    info->driver[sizeof info->driver - 1] = '\0';
    info->compiler[sizeof info->compiler - 1] = '\0';
    ks_sanitize_text(info->name, "");
    ks_sanitize_text(info->driver, "");
    ks_sanitize_text(info->compiler, "");
    info->uses_host_memory |= info->kind == KS_DEVICE_CPU;
    return KS_OK;
}

static enum ks_status describe(struct ks_session *session, struct ks_description *description)
{
    const struct ks_backend *backend = &session->backend;
    struct ks_message *message = &session->error;
    uint32_t count = 0;

    description->is_loaded = true;
    description->language = backend->language;
    COPY_TEXT(description->name, backend->name);
    COPY_TEXT(description->summary, backend->description);

    description->option_count = backend->option_count;
    for (size_t index = 0; index < backend->option_count; index++) {
        const struct ks_option *option = &backend->options[index];

        COPY_TEXT(description->options[index].name, option->name);
        COPY_TEXT(description->options[index].words, option->words);
        COPY_TEXT(description->options[index].default_value, option->default_value);
        COPY_TEXT(description->options[index].help, option->help);
        description->options[index].minimum = option->minimum;
        description->options[index].maximum = option->maximum;
    }

    KS_TRY(backend->count_devices(&count, message));
    if (count == 0) {
        return ks_decline(message, "it has no device on this machine");
    }

    count = count < KS_MAX_DEVICES ? count : KS_MAX_DEVICES;
    for (uint32_t index = 0; index < count; index++) {
        KS_TRY(describe_device(backend, index, &description->devices[index], message));
    }
    description->device_count = count;
    return KS_OK;
}

enum ks_status ks_load_backend(struct ks_session *session, const struct ks_order *order,
                               struct ks_description *description)
{
    struct ks_message *message = &session->error;
    uint32_t count = 0;

    KS_TRY(load(session, order->path));
    if (order->tasks == KS_DESCRIBE) {
        return describe(session, description);
    }

    KS_TRY(session->backend.count_devices(&count, message));
    if (order->device >= count) {
        return ks_decline(message, "device %u is gone", order->device);
    }
    KS_TRY(describe_device(&session->backend, order->device, &session->info, message));
    KS_TRY(session->backend.open(order->device, &session->device, message));
    session->is_open = true;
    session->target = order->target;
    return KS_OK;
}
