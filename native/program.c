/* A compiled source in this process: its arguments, its loading and its call. */
#include <dlfcn.h>
#include <fcntl.h>
#include <fenv.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "native/calls.h"
#include "native/entry.h"
#include "native/native.h"
#include "native/units.h"

#define COPY_PATH "/proc/self/fd/%d"

struct native_program {
    void *library;
    int copy;      /* the descriptor of its file, if that is a copy; or else -1 */
    nlink_t tasks; /* before it was loaded */
    native_entry_function *entry;
    struct native_calls *calls;
    void *buffers[];
};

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

static enum ks_status refuse_misfits(void *library, struct ks_message *message)
{
    for (int number = 0; number < KS_MAX_LAUNCHES; number++) {
        const char *(*find_misfit)(void) = NULL;
        char name[sizeof NATIVE_MISFIT + 16];

        (void)snprintf(name, sizeof name, NATIVE_MISFIT "_%d", number);

        const void *address = dlsym(library, name);

        memcpy(&find_misfit, &address, sizeof address);
        if (address != NULL && find_misfit() != NULL) {
            return ks_say(message, KS_FAILED, "%s", find_misfit());
        }
    }
    return KS_OK;
}

/* A file is loaded only once, so two programs from it would share their static variables. One whose
 * untimed calls may set those gets a copy. */
static void copy_if_loaded(struct native_program *program, char path[PATH_MAX])
{
    void *loaded = dlopen(path, RTLD_NOW | RTLD_NOLOAD);

    if (loaded == NULL) {
        return;
    }
    (void)dlclose(loaded);

    const int file = open(path, O_RDONLY | O_CLOEXEC);

    program->copy = memfd_create("program", MFD_CLOEXEC);
    while (sendfile(program->copy, file, NULL, INT32_MAX) > 0) {
    }
    (void)close(file);
    (void)snprintf(path, PATH_MAX, COPY_PATH, program->copy);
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
    return refuse_misfits(program->library, message);
}

enum ks_status native_load(const struct ks_source_request *request, const char *const *last_flags,
                           unsigned char *(*address_of)(struct ks_buffer *buffer),
                           struct native_program **loaded, struct ks_message *message)
{
    struct native_program *program =
        calloc(1, sizeof *program + request->view_count * sizeof *program->buffers);
    struct native_entry entry;

    if (program == NULL || (program->calls = native_calls_make(request)) == NULL) {
        free(program);
        return ks_say(message, KS_DECLINED, "out of host memory");
    }
    for (size_t index = 0; index < request->view_count; index++) {
        const struct ks_view *view = &request->views[index];

        program->buffers[index] = address_of(view->buffer) + view->offset;
    }

    enum ks_status status = native_build_sources(&(struct native_build){
        request, &(struct native_choices){.last_flags = last_flags}, &entry, message});

    program->copy = -1;
    if (status == KS_OK && request->call_count > 0 && request->calls->when == KS_WHEN_ONCE) {
        copy_if_loaded(program, entry.path);
    }
    status = status == KS_OK ? open_library(program, entry.path, message) : status;
    if (status == KS_OK) {
        *loaded = program;
    } else {
        native_unload(program);
    }
    return status;
}

void native_run(const struct native_program *program, enum ks_when when)
{
    program->entry(program->calls->words + program->calls->starts[when], program->buffers);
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

    /* While a copy stays loaded, no other may get its path. */
    char path[PATH_MAX];

    (void)snprintf(path, sizeof path, COPY_PATH, program->copy);
    if (program->copy >= 0 && dlopen(path, RTLD_NOW | RTLD_NOLOAD) == NULL) {
        (void)close(program->copy);
    }
    free(program->calls);
    free(program);
}
