/* A compiled source in this process: its arguments, its loading and its call. */
#include <dlfcn.h>
#include <fenv.h>
#include <link.h>
#include <sys/stat.h>

#include "native/entry.h"
#include "native/native.h"

/* A pointer is passed as itself, and a scalar by its address. */
struct native_program {
    void *library;
    nlink_t tasks; /* before it was loaded */
    void (*entry)(void *const *arguments);
    void **arguments;
    uint64_t scalars[];
};

static struct native_program *bind_arguments(const struct ks_source_request *request,
                                             unsigned char *(*address_of)(struct ks_buffer *buffer))
{
    size_t count = 0;

    for (size_t index = 0; index < request->launch_count; index++) {
        count += request->launches[index].argument_count;
    }

    struct native_program *program =
        calloc(1, sizeof *program + count * (sizeof(uint64_t) + sizeof(void *)));
    if (program == NULL) {
        return NULL;
    }
    program->arguments = (void **)(program->scalars + count);

    for (size_t index = 0, slot = 0; index < request->launch_count; index++) {
        for (size_t place = 0; place < request->launches[index].argument_count; place++, slot++) {
            const struct ks_argument *argument = &request->launches[index].arguments[place];

            program->scalars[slot] = argument->value;
            program->arguments[slot] = &program->scalars[slot];
            if (argument->kind == KS_ARGUMENT_BUFFER) {
                const struct ks_view *view = &request->views[argument->value];

                program->arguments[slot] = address_of(view->buffer) + view->offset;
            }
        }
    }
    return program;
}

/* The libraries that the program has loaded stay for good: libgomp, for example, crashes if it is
 * unloaded after a parallel region. */
static void keep_dependencies(void *library)
{
    struct link_map *map = NULL;

    (void)dlinfo(library, RTLD_DI_LINKMAP, &map);
    while (map != NULL && (map = map->l_next) != NULL) {
        (void)dlopen(map->l_name, RTLD_NOW | RTLD_NOLOAD | RTLD_NODELETE);
    }
}

/* A number that grows with this process's threads. */
static nlink_t count_tasks(void)
{
    struct stat folder;

    return stat("/proc/self/task", &folder) == 0 ? folder.st_nlink : 0;
}

static enum ks_status open_library(struct native_program *program, const char *path,
                                   struct ks_message *message)
{
    fenv_t environment;

    program->tasks = count_tasks();

    /* Loading what -ffast-math has built would flush denormals to zero for every later case. */
    (void)fegetenv(&environment);
    program->library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    (void)fesetenv(&environment);

    void *entry = program->library != NULL ? dlsym(program->library, NATIVE_ENTRY) : NULL;

    if (entry == NULL) {
        return ks_say(message, KS_FAILED, "cannot load the compiled program: %s", dlerror());
    }
    keep_dependencies(program->library);
    memcpy(&program->entry, &entry, sizeof entry);
    return KS_OK;
}

enum ks_status native_load(const struct ks_source_request *request, const char *const *last_flags,
                           unsigned char *(*address_of)(struct ks_buffer *buffer),
                           struct native_program **loaded, struct ks_message *message)
{
    struct native_program *program = bind_arguments(request, address_of);
    struct native_entry entry;

    if (program == NULL) {
        return ks_say(message, KS_DECLINED, "out of host memory");
    }

    enum ks_status status = native_compile_with_entry(
        request, &(struct native_build){.last_flags = last_flags}, &entry, message);

    status = status == KS_OK ? open_library(program, entry.path, message) : status;
    if (status == KS_OK) {
        *loaded = program;
    } else {
        native_unload(program);
    }
    return status;
}

void native_run(const struct native_program *program)
{
    program->entry(program->arguments);
}

void *native_library(const struct native_program *program)
{
    return program->library;
}

void native_unload(struct native_program *program)
{
    /* Threads that it has left behind may still run its code. */
    if (program->library != NULL && count_tasks() <= program->tasks) {
        (void)dlclose(program->library);
    }
    free(program);
}
