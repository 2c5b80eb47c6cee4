/* A backend that takes kernel files and nothing else: it compiles their C with `cc -O2`, without OpenMP.
 * docs/backends.md explains it.
 *
 *     cc -shared -fPIC $(pkg-config --cflags ksweep) serial.c -o serial.so
 *     runner blur.kernel --set 'backend=cpu-omp, ./serial.so'
 */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dlfcn.h>
#include <ksweep/backend.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_FLAGS = 256, MOST_ARGUMENTS = 16 * 32 };

/* A buffer's pointer is the address of its memory, and the device has no state. So neither
 * `struct ks_buffer` nor `struct ks_device` needs a definition. */
struct ks_kernel {
    void *library;
    void (*run)(void **arguments);
    void *arguments[MOST_ARGUMENTS]; /* the address of a buffer, or of an entry in `scalars` */
    uint64_t scalars[MOST_ARGUMENTS];
};

static enum ks_status count_devices(uint32_t *count, struct ks_message *message)
{
    (void)message;
    *count = 1;
    return KS_OK;
}

static enum ks_status describe_device(uint32_t index, struct ks_device_info *info,
                                      struct ks_message *message)
{
    (void)index, (void)message;
    (void)snprintf(info->name, sizeof info->name, "one core of the host");
    return KS_OK;
}

static enum ks_status open_device(uint32_t index, struct ks_device **device,
                                  struct ks_message *message)
{
    (void)index, (void)message;
    *device = NULL;
    return KS_OK;
}

static void close_device(struct ks_device *device)
{
    (void)device;
}

static enum ks_status allocate(struct ks_device *device, uint64_t bytes, struct ks_buffer **buffer,
                               struct ks_message *message)
{
    (void)device;
    *buffer = malloc(bytes);
    return *buffer != NULL ? KS_OK : ks_say(message, KS_DECLINED, "out of memory");
}

static enum ks_status write_buffer(struct ks_device *device, struct ks_buffer *buffer,
                                   uint64_t offset, uint64_t bytes, const void *source,
                                   struct ks_message *message)
{
    (void)device, (void)message;
    memcpy((char *)buffer + offset, source, bytes);
    return KS_OK;
}

static enum ks_status read_buffer(struct ks_device *device, struct ks_buffer *buffer,
                                  uint64_t offset, uint64_t bytes, void *destination,
                                  struct ks_message *message)
{
    (void)device, (void)message;
    memcpy(destination, (char *)buffer + offset, bytes);
    return KS_OK;
}

static void release(struct ks_device *device, struct ks_buffer *buffer)
{
    (void)device;
    free(buffer);
}

static enum ks_status prepare(struct ks_device *device, const struct ks_request *request,
                              struct ks_kernel **kernel, struct ks_message *message)
{
    (void)device, (void)kernel;
    return ks_say(message, KS_DECLINED, "%s is not supported: this backend takes only kernel files",
                  request->kernel);
}

/* Writes the request's text to `file`, and then a function `ks_run` that makes the request's
 * launches. Also fills in the kernel's arguments. */
static void write_program(FILE *file, const struct ks_source_request *request,
                          struct ks_kernel *kernel)
{
    size_t slot = 0;

    (void)fprintf(file, "%svoid ks_run(void **ks_arguments) {\n", request->text);
    for (size_t number = 0; number < request->launch_count; number++) {
        const struct ks_launch *launch = &request->launches[number];

        (void)fprintf(file, "%s(", launch->function);
        for (size_t index = 0; index < launch->argument_count; index++, slot++) {
            const struct ks_argument *argument = &launch->arguments[index];

            kernel->scalars[slot] = argument->value;
            kernel->arguments[slot] = &kernel->scalars[slot];
            if (argument->kind == KS_ARGUMENT_BUFFER) {
                const struct ks_view *view = &request->views[argument->value];

                kernel->arguments[slot] = (char *)view->buffer + view->offset;
            }
            (void)fprintf(file, "%s%s(%s *)ks_arguments[%zu]", index > 0 ? ", " : "",
                          argument->kind == KS_ARGUMENT_SCALAR ? "*" : "",
                          ks_dtype_describe(argument->dtype).in[KS_LANGUAGE_C], slot);
        }
        (void)fputs(");\n", file);
    }
    (void)fputs("}\n", file);
    rewind(file);
}

/* Returns whether the program compiled. The compiler's messages go to the request's log. */
static int compile(const struct ks_source_request *request, FILE *program, FILE *log,
                   const char *output)
{
    const char *words[16 + MOST_FLAGS] = {"cc", "-O2",    "-shared", "-fPIC", "-xc",
                                          "-",  "-xnone", "-lm",     "-o",    output};
    posix_spawn_file_actions_t actions;
    pid_t child = 0;
    int status = -1;

    for (size_t index = 0; index < request->flag_count && index < MOST_FLAGS; index++) {
        words[10 + index] = request->flags[index];
    }
    (void)posix_spawn_file_actions_init(&actions);
    (void)posix_spawn_file_actions_adddup2(&actions, fileno(program), STDIN_FILENO);
    (void)posix_spawn_file_actions_adddup2(&actions, fileno(log), STDERR_FILENO);
    if (posix_spawnp(&child, words[0], &actions, NULL, (char **)words, environ) == 0) {
        (void)waitpid(child, &status, 0);
    }
    (void)posix_spawn_file_actions_destroy(&actions);

    rewind(log);
    for (int letter = 0; (letter = getc(log)) != EOF;) {
        (void)putc(letter, request->log);
    }
    return status == 0;
}

static enum ks_status prepare_source(struct ks_device *device,
                                     const struct ks_source_request *request,
                                     struct ks_kernel **prepared, struct ks_message *message)
{
    char output[] = "/tmp/serial-XXXXXX";
    struct ks_kernel *kernel = calloc(1, sizeof *kernel);
    FILE *program = tmpfile();
    FILE *log = tmpfile();

    (void)device;
    if (kernel == NULL || program == NULL || log == NULL || close(mkstemp(output)) != 0) {
        abort(); /* the runner reports the crash, and goes on with a new worker */
    }

    write_program(program, request, kernel);
    if (compile(request, program, log, output)) {
        kernel->library = dlopen(output, RTLD_NOW);
    }
    (void)unlink(output);
    (void)fclose(program);
    (void)fclose(log);

    if (kernel->library == NULL) {
        free(kernel);
        return ks_say(message, KS_FAILED, "%s did not compile or load", request->path);
    }
    *(void **)&kernel->run = dlsym(kernel->library, "ks_run");
    *prepared = kernel;
    return KS_OK;
}

static enum ks_status launch(struct ks_device *device, struct ks_kernel *kernel,
                             struct ks_message *message)
{
    (void)device, (void)message;
    kernel->run(kernel->arguments);
    return KS_OK;
}

static void discard(struct ks_device *device, struct ks_kernel *kernel)
{
    (void)device;
    (void)dlclose(kernel->library);
    free(kernel);
}

const struct ks_backend ksweep_backend = {
    .magic = KS_ABI_MAGIC,
    .abi_version = KS_ABI_VERSION,
    .size = sizeof(struct ks_backend),
    .name = "serial",
    .description = "kernel files in C, on one core",
    .count_devices = count_devices,
    .describe_device = describe_device,
    .open = open_device,
    .close = close_device,
    .allocate = allocate,
    .write = write_buffer,
    .read = read_buffer,
    .release = release,
    .prepare = prepare,
    .launch = launch,
    .discard = discard,
    .prepare_source = prepare_source,
    .language = KS_LANGUAGE_C,
};
