#include "core/measure/verify/python.h"

#include <errno.h>
#include <fenv.h>
#include <inttypes.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/measure/verify/helper.h"
#include "core/util/memory_file.h"
#include "core/util/text.h"
#include "native/command.h"
#include "workloads/parts.h"

/* Its docstring gives the terms between the two processes. */
__asm__(".pushsection .rodata\n"
        "python_text: .incbin \"core/measure/verify/python_caller.py\"\n.byte 0\n"
        ".popsection");
extern __attribute__((visibility("hidden"))) const char python_text[];

/* An allowance is CPU time, and several interpreters may share the CPUs. */
enum { PATIENCE = 4, REPLY_BYTES = 1 << 16 };

struct ks_buffer {
    int file;
    char *data;
    uint64_t bytes;
};

/* The socket of this process's interpreter, which its children share; or -1. The interpreter ends
 * when they all have. */
static int server = -1;

/* A process that the interpreter has forked for one helper. */
struct ks_kernel {
    int socket;
};

static const char *interpreter(void)
{
    const char *named = getenv("PYTHON");

    return named != NULL && named[strspn(named, " ")] != '\0' ? named : "python3";
}

/* ---- Buffers ------------------------------------------------------------------------------- */

static enum ks_status allocate(struct ks_device *device, uint64_t bytes, struct ks_buffer **buffer,
                               struct ks_message *message)
{
    const int file = memfd_create("buffer", MFD_CLOEXEC);
    char *data = ftruncate(file, (off_t)bytes) == 0
                     ? mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE, file, 0)
                     : MAP_FAILED;

    (void)device;
    *buffer = data != MAP_FAILED ? malloc(sizeof **buffer) : NULL;
    if (*buffer == NULL) {
        munmap(data, bytes);
        close(file);
        return ks_decline(message, "out of host memory");
    }
    **buffer = (struct ks_buffer){file, data, bytes};
    return KS_OK;
}

static enum ks_status write_buffer(struct ks_device *device, struct ks_buffer *buffer,
                                   uint64_t offset, uint64_t bytes, const void *source,
                                   struct ks_message *message)
{
    (void)device, (void)message;
    memcpy(buffer->data + offset, source, bytes);
    return KS_OK;
}

static enum ks_status read_buffer(struct ks_device *device, struct ks_buffer *buffer,
                                  uint64_t offset, uint64_t bytes, void *destination,
                                  struct ks_message *message)
{
    (void)device, (void)message;
    memcpy(destination, buffer->data + offset, bytes);
    return KS_OK;
}

static void release(struct ks_device *device, struct ks_buffer *buffer)
{
    (void)device;
    munmap(buffer->data, buffer->bytes);
    close(buffer->file);
    free(buffer);
}

/* ---- The process --------------------------------------------------------------------------- */

/* NumPy has no bf16, and so sees its bits. */
static void write_type(FILE *text, enum ks_dtype dtype)
{
    fprintf(text, " %c%u", dtype == KS_BF16 ? 'u' : ks_dtype_describe(dtype).kind,
            ks_dtype_describe(dtype).bytes);
}

static void write_argument(FILE *text, const struct ks_source_request *request, const char *result,
                           const struct ks_argument *argument)
{
    if (argument->kind == KS_ARGUMENT_BUFFER || argument->kind == KS_ARGUMENT_RESULT) {
        const struct ks_view *view = &request->views[argument->value];

        fprintf(text, "\n%s", argument->kind == KS_ARGUMENT_BUFFER ? "buffer" : result);
        write_type(text, argument->dtype);
        fprintf(text, " %" PRIu64 " %" PRIu64 " %" PRIu64, argument->value, view->offset,
                view->bytes);
        return;
    }

    const struct ks_struct value = ks_value_of(request, argument);

    fputs(ks_is_struct(argument) ? "\nstruct" : "\nscalar", text);
    for (size_t index = 0; index < value.member_count; index++) {
        write_type(text, value.members[index].dtype);
        fprintf(text, " %" PRIu64, value.members[index].value);
    }
}

/* A backend may have bound the caller to one CPU. */
static enum ks_status start_server(struct ks_message *message)
{
    posix_spawn_file_actions_t actions;
    struct native_command command;
    int sockets[2] = {-1, -1};
    pid_t process = 0;

    native_command_init(&command, interpreter(), "-B -c");
    native_command_add(&command, python_text);

    int cause = socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets) == 0 ? 0 : errno;

    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, sockets[1], STDIN_FILENO);
    cause = cause != 0 ? cause
                       : posix_spawnp(&process, *command.words, &actions, NULL,
                                      (char *const *)command.words, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(sockets[1]);
    if (cause != 0) {
        close(sockets[0]);
        return ks_fail(message, "cannot start %s: %s; name an interpreter in PYTHON", interpreter(),
                       strerror(cause));
    }
    sched_setaffinity(process, sizeof(cpu_set_t), ks_parts_cpus());
    server = sockets[0];
    return KS_OK;
}

/* If this fails, the first run finds nobody at the other end of `socket`. */
static void send_terms(const struct ks_source_request *request, bool is_check, int socket)
{
    const struct ks_launch *launch = request->launches;
    const size_t bytes = (1 + request->view_count) * sizeof socket;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE((1 + KS_MAX_ARRAYS) * sizeof socket)] = {0};
    int files[1 + KS_MAX_ARRAYS] = {socket};
    struct ks_memory_file terms;

    ks_memory_open(&terms);
    fprintf(terms.stream, "%s\n%s", request->path, launch->function);
    for (size_t index = 0; index < launch->argument_count; index++) {
        write_argument(terms.stream, request, is_check ? "verdict" : "result",
                       &launch->arguments[index]);
    }
    ks_memory_close(&terms);
    for (size_t index = 0; index < request->view_count; index++) {
        files[1 + index] = request->views[index].buffer->file;
    }

    struct msghdr whole = {.msg_iov = &(struct iovec){terms.content, terms.bytes},
                           .msg_iovlen = 1,
                           .msg_control = control,
                           .msg_controllen = CMSG_SPACE(bytes)};
    struct cmsghdr *header = CMSG_FIRSTHDR(&whole);

    *header = (struct cmsghdr){
        .cmsg_len = CMSG_LEN(bytes), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(CMSG_DATA(header), files, bytes);
    sendmsg(server, &whole, MSG_NOSIGNAL);
    free(terms.content);
}

/* Nothing waits for the imports, so they count towards the first run. */
static enum ks_status start(struct ks_device *device, const struct ks_source_request *request,
                            struct ks_kernel **kernel, struct ks_message *message)
{
    int sockets[2];

    /* An interpreter says nothing on its own socket, unless it has ended. */
    if (server >= 0 && poll(&(struct pollfd){server, POLLIN, 0}, 1, 0) > 0) {
        close(server);
        server = -1;
    }
    KS_TRY(server < 0 ? start_server(message) : KS_OK);
    *kernel = malloc(sizeof **kernel);
    if (*kernel == NULL || socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets) != 0) {
        free(*kernel);
        return ks_decline(message, "cannot reach %s: %s", interpreter(), strerror(errno));
    }
    send_terms(request, ((struct ks_helper *)device)->phase == KS_PHASE_CHECKER, sockets[1]);
    close(sockets[1]);
    (*kernel)->socket = sockets[0];
    return KS_OK;
}

/* A child may have inherited the socket, and would keep it open. */
static void discard(struct ks_device *device, struct ks_kernel *kernel)
{
    (void)device;
    shutdown(kernel->socket, SHUT_RDWR);
    close(kernel->socket);
    free(kernel);
}

/* ---- A run --------------------------------------------------------------------------------- */

static enum ks_status run(struct ks_device *device, struct ks_kernel *kernel,
                          struct ks_message *message)
{
    struct ks_helper *helper = (struct ks_helper *)device;
    const int rounding = fegetround();
    const int limit =
        helper->allowance > 0 ? (int)fmin(1e3 * PATIENCE * helper->allowance, 1e9) : -1;
    char reply[REPLY_BYTES + 1];
    int ready = 0;

    send(kernel->socket, &rounding, sizeof rounding, MSG_NOSIGNAL);
    while ((ready = poll(&(struct pollfd){kernel->socket, POLLIN, 0}, 1, limit)) < 0 &&
           errno == EINTR) {
    }

    const ssize_t length = ready > 0 ? recv(kernel->socket, reply, REPLY_BYTES, 0) : 0;

    helper->has_objected =
        length > 0 && helper->phase == KS_PHASE_CHECKER && (*reply == 'A' || helper->may_raise);
    if (length <= 0) {
        return ks_fail(message, "%s %s", interpreter(),
                       ready > 0 ? "ended without a reply" : "took too long");
    }
    if (*reply == '0') {
        return KS_OK;
    }
    reply[length] = '\0';

    const char *traceback = strchrnul(reply, '\n');

    if (!helper->has_objected && strlen(traceback) > 1) {
        fputs(traceback, helper->instance.session->log);
    }
    return ks_fail(message, "%.*s", (int)(traceback - reply - 1), reply + 1);
}

const struct ks_backend ks_python = {.allocate = allocate,
                                     .write = write_buffer,
                                     .read = read_buffer,
                                     .release = release,
                                     .prepare_source = start,
                                     .launch = run,
                                     .launch_untimed = ks_launch_nothing,
                                     .discard = discard,
                                     .language = KS_LANGUAGE_C};
