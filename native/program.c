/* A source gets a function that makes its launches, with each argument cast to its declared type. So
 * the compiler checks them, and one program serves every size. */
#include <dlfcn.h>
#include <fenv.h>
#include <inttypes.h>
#include <link.h>

#include "native/compiler.h"

#define ENTRY "ks_launches"

/* A pointer is passed as itself, and a scalar by its address. */
struct native_program {
    void *library;
    void (*entry)(void *const *arguments);
    void **arguments;
    uint64_t scalars[];
};

/* A sign may differ, since `i32 n` is fine for a size_t. */
static const char *const ENTRY_HEAD =
    "#pragma GCC diagnostic error \"-Wconversion\"\n"
    "#pragma GCC diagnostic error \"-Wfloat-conversion\"\n"
    "#pragma GCC diagnostic ignored \"-Wsign-conversion\"\n"
    "#ifdef __cplusplus\n"
    "extern \"C\"\n"
    "#else\n"
    "#pragma GCC diagnostic error \"-Wimplicit-function-declaration\"\n"
    "#pragma GCC diagnostic error \"-Wincompatible-pointer-types\"\n"
    "#pragma GCC diagnostic error \"-Wint-conversion\"\n"
    "#endif\n"
    "__attribute__((visibility(\"default\"))) void " ENTRY "(void *const *ks_given)\n{\n";

/* Each line is named after what it stands for, so that the compiler's errors are too. */
static void write_launch(FILE *text, const struct ks_launch *launch, size_t first)
{
    (void)fprintf(text, "#line 1 \"the call of %s with %" PRIu64 " arguments\"\n%s(\n",
                  launch->function, launch->argument_count, launch->function);
    for (size_t index = 0; index < launch->argument_count; index++) {
        const struct ks_argument *argument = &launch->arguments[index];

        (void)fprintf(text, "#line 1 \"argument %zu of %s (%s)\"\n%s(%s *)ks_given[%zu]%s\n",
                      index + 1, launch->function, argument->text,
                      argument->kind == KS_ARGUMENT_SCALAR ? "*" : "",
                      ks_dtype_describe(argument->dtype).in[KS_LANGUAGE_C], first + index,
                      index + 1 < launch->argument_count ? "," : "");
    }
    (void)fprintf(text, "#line 1 \"the call of %s with %" PRIu64 " arguments\"\n);\n",
                  launch->function, launch->argument_count);
}

/* NULL if there is no memory. */
static char *with_entry(const struct ks_source_request *request)
{
    char *whole = NULL;
    size_t bytes = 0;
    FILE *text = open_memstream(&whole, &bytes);

    if (text == NULL) {
        return NULL;
    }
    (void)fprintf(text, "%s%s", request->text, ENTRY_HEAD);
    for (size_t index = 0, first = 0; index < request->launch_count; index++) {
        write_launch(text, &request->launches[index], first);
        first += request->launches[index].argument_count;
    }
    (void)fputs("}\n", text);
    if (fclose(text) != 0) {
        free(whole);
        return NULL;
    }
    return whole;
}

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

/* The libraries that it has brought in stay for good: libgomp, for one, crashes if it is unloaded after
 * a parallel region. */
static void keep_dependencies(void *library)
{
    struct link_map *map = NULL;

    (void)dlinfo(library, RTLD_DI_LINKMAP, &map);
    while (map != NULL && (map = map->l_next) != NULL) {
        (void)dlopen(map->l_name, RTLD_NOW | RTLD_NOLOAD | RTLD_NODELETE);
    }
}

static enum ks_status open_library(struct native_program *program, const char *path,
                                   struct ks_message *message)
{
    fenv_t environment;

    /* Loading what -ffast-math has built would flush denormals to zero for every later case. */
    (void)fegetenv(&environment);
    program->library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    (void)fesetenv(&environment);

    void *entry = program->library != NULL ? dlsym(program->library, ENTRY) : NULL;

    if (entry == NULL) {
        return ks_say(message, KS_FAILED, "cannot load the compiled program: %s", dlerror());
    }
    keep_dependencies(program->library);
    memcpy(&program->entry, &entry, sizeof entry);
    return KS_OK;
}

enum ks_status native_load(struct native_compiler *compiler,
                           const struct ks_source_request *request, const char *last_flag,
                           unsigned char *(*address_of)(struct ks_buffer *buffer),
                           struct native_program **loaded, struct ks_message *message)
{
    struct native_program *program = bind_arguments(request, address_of);
    char *text = with_entry(request);
    char path[PATH_MAX];

    if (program == NULL || text == NULL) {
        free(program);
        free(text);
        return ks_say(message, KS_DECLINED, "out of host memory");
    }

    enum ks_status status = native_compile(compiler, request, text, last_flag, path, message);

    free(text);
    status = status == KS_OK ? open_library(program, path, message) : status;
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

void native_unload(struct native_program *program)
{
    if (program->library != NULL) {
        (void)dlclose(program->library);
    }
    free(program);
}
