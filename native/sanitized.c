#include "native/sanitized.h"

#include <inttypes.h>
#include <sys/mman.h>
#include <sys/personality.h>
#include <sys/wait.h>
#include <unistd.h>

#include "native/calls.h"
#include "native/command.h"
#include "native/launcher/terms.h"
#include "native/units.h"
#include "system/programs.h"

__asm__(".pushsection .rodata\n"
        "launcher_text: .incbin \"native/launcher/terms.h\"\n"
        ".incbin \"native/launcher/main.c\"\n"
        ".ascii \"#ifdef KS_WATCHES_OPENMP\\n\"\n"
        ".incbin \"native/launcher/openmp.h\"\n"
        ".incbin \"native/launcher/naps.c\"\n"
        ".incbin \"native/launcher/orderings.c\"\n"
        ".asciz \"#endif\\n\"\n"
        ".popsection");
extern __attribute__((visibility("hidden"))) const char launcher_text[];

enum { MOST_FLAGS = 32, WORD_BYTES = 64 };

struct native_sanitized {
    struct native_sanitizer sanitizer;
    struct native_entry launcher;
    struct native_entry library;

    struct {
        char *data;
        uint64_t bytes;
    } buffers[LAUNCHER_MOST_BUFFERS];
    size_t buffer_count;

    char words[LAUNCHER_MOST_BUFFERS][WORD_BYTES]; /* for the launcher */
    struct native_calls *calls;
};

/* ---- Building ------------------------------------------------------------------------------ */

struct flags {
    const char *words[MOST_FLAGS + 1];
    size_t count;
};

static struct flags with(struct flags flags, const char *const *more)
{
    for (; *more != NULL && flags.count < MOST_FLAGS; more++) {
        flags.words[flags.count++] = *more;
    }
    return flags;
}

static struct native_choices choices_of(const struct native_sanitized *program,
                                        const struct flags *flags)
{
    const char *const *compilers = program->sanitizer.compilers;

    return (struct native_choices){flags->words,
                                   .compilers = {compilers[NATIVE_C], compilers[NATIVE_CXX]}};
}

/* Its key has the compiler's stamp, since the sanitizer's library may change with that. A sanitizer
 * must find the library of C++ in the launcher, if any source needs it. */
static enum ks_status build_launcher(struct ks_source_request request,
                                     struct native_sanitized *program, struct ks_message *message)
{
    const char *const common[] = {"-O1", "-D_GNU_SOURCE", "-rdynamic", "-Wl,--no-as-needed", "-ldl",
                                  NULL};
    const struct flags flags = with(with(with((struct flags){0}, program->sanitizer.flags), common),
                                    program->sanitizer.launcher_flags);
    struct native_choices choices = choices_of(program, &flags);
    const struct native_build build = {&request, &choices, &program->launcher, message};
    char *log = NULL;

    for (size_t index = 0; index < request.path_count; index++) {
        request.path = native_is_cxx(request.paths[index]) ? request.paths[index] : request.path;
    }
    request.flag_count = 0;
    choices.is_executable = true;

    const enum native_dialect dialect = native_main_dialect(request.path);
    const char *compiler =
        choices.compilers[dialect] != NULL ? choices.compilers[dialect] : native_compiler(dialect);

    if (native_find_program(&build, ks_hash(system_program_stamp(compiler), launcher_text,
                                            strlen(launcher_text)))) {
        return KS_OK;
    }

    enum ks_status status = native_cache_begin(build.entry, message);

    if (status == KS_OK) {
        status = native_compile(&build, &(struct native_unit){request.path, .text = launcher_text},
                                &log);
        status = native_end_build(&build, status, log);
    }
    return status == KS_FAILED ? ks_say(message, status, "%s cannot link its libraries", compiler)
                               : status;
}

static enum ks_status build_with(const struct ks_source_request *request, const struct flags *flags,
                                 struct native_sanitized *program, struct ks_message *message)
{
    const struct native_choices choices = choices_of(program, flags);

    return native_build_sources(
        &(struct native_build){request, &choices, &program->library, message});
}

/* The sanitizer's own functions are the launcher's. Unless it is optimised, an `inline` function of
 * C99 has no definition. */
static enum ks_status build_library(const struct ks_source_request *request,
                                    struct native_sanitized *program, struct ks_message *message)
{
    const char *const common[] = {"-Wl,-z,undefs", "-gdwarf-4", "-fno-omit-frame-pointer", NULL};
    const char *const for_c[] = {"-fgnu89-inline", NULL};
    const struct flags plain = with(with((struct flags){0}, program->sanitizer.flags), common);
    const struct flags fine = with(with(plain, program->sanitizer.fine_flags), for_c);
    struct ks_source_request unlogged = *request;

    unlogged.log = stderr;

    const enum ks_status status = build_with(&unlogged, &fine, program, message);

    return status != KS_FAILED ? status : build_with(request, &plain, program, message);
}

enum ks_status native_sanitized_build(const struct ks_source_request *request,
                                      const struct native_sanitizer *sanitizer,
                                      struct native_sanitized **built, struct ks_message *message)
{
    struct native_sanitized *program = calloc(1, sizeof *program);

    if (program == NULL || (program->calls = native_calls_make(request)) == NULL) {
        free(program);
        return ks_say(message, KS_DECLINED, "out of host memory");
    }
    program->sanitizer = *sanitizer;
    program->buffer_count = request->view_count;
    for (size_t index = 0; index < request->view_count; index++) {
        const struct ks_view *view = &request->views[index];

        program->buffers[index].data = (char *)view->buffer + view->offset;
        program->buffers[index].bytes = view->bytes;
        (void)snprintf(program->words[index], WORD_BYTES, "%c%" PRIu64 "%s",
                       (sanitizer->kept >> index & 1) != 0 ? 'k' : 'b', view->bytes, view->name);
    }

    enum ks_status status = build_launcher(*request, program, message);

    status = status == KS_OK ? build_library(request, program, message) : status;
    if (status == KS_OK) {
        *built = program;
    } else {
        native_sanitized_free(program);
    }
    return status;
}

void native_sanitized_free(struct native_sanitized *program)
{
    free(program->calls);
    free(program);
}

/* ---- Running ------------------------------------------------------------------------------- */

/* Moves the buffers into the file, or back. The calls follow them there. */
static bool move_buffers(const struct native_sanitized *program, FILE *file, bool is_back)
{
    bool is_moved = fseek(file, 0, SEEK_SET) == 0;

    for (size_t index = 0; index < program->buffer_count && is_moved; index++) {
        char *data = program->buffers[index].data;
        const size_t bytes = program->buffers[index].bytes;

        is_moved = (is_back ? fread(data, 1, bytes, file) : fwrite(data, 1, bytes, file)) == bytes;
    }

    const struct native_calls *calls = program->calls;

    return is_moved &&
           (is_back ||
            fwrite(calls, sizeof *calls + calls->count * sizeof *calls->words, 1, file) == 1);
}

/* The threads may outnumber the cores, so they sleep while they wait. Older sanitizers cannot cope
 * with all the addresses that a newer kernel chooses at random. */
static int run_launcher(const struct native_sanitized *program, int file)
{
    const int persona = personality(0xffffffff);
    struct native_command command;
    struct ks_message settings;
    char descriptor[WORD_BYTES];

    (void)ks_say(&settings, KS_OK,
                 "OMP_NUM_THREADS=%u OMP_WAIT_POLICY=passive OMP_PROC_BIND=false OMP_STACKSIZE=32M",
                 program->sanitizer.threads);
    (void)snprintf(descriptor, sizeof descriptor, "%d", file);
    native_command_init(&command, "env", settings.text);
    for (const char *const *variable = program->sanitizer.variables; *variable != NULL;
         variable++) {
        native_command_add(&command, *variable);
    }
    native_command_add(&command, program->launcher.path);
    native_command_add(&command, program->library.path);
    native_command_add(&command, descriptor);
    for (size_t index = 0; index < program->buffer_count; index++) {
        native_command_add(&command, program->words[index]);
    }

    (void)personality((unsigned)persona | ADDR_NO_RANDOMIZE);
    native_command_start(&command, "");
    (void)personality((unsigned)persona);
    (void)native_command_wait(&command);
    (void)fputs(command.err, stderr);
    native_command_close(&command);
    return command.status;
}

enum ks_status native_sanitized_run(const struct native_sanitized *program,
                                    struct ks_message *message)
{
    FILE *file = fdopen(memfd_create("buffers", 0), "w+");
    enum ks_status status = KS_OK;

    if (file == NULL || setvbuf(file, NULL, _IONBF, 0) != 0 ||
        !move_buffers(program, file, false)) {
        status = ks_say(message, KS_DECLINED, "out of host memory");
    } else if (run_launcher(program, fileno(file)) != W_EXITCODE(LAUNCHER_FINISHED, 0) ||
               !move_buffers(program, file, true)) {
        status = ks_say(message, KS_FAILED, "the sanitized program ended early");
    }
    if (file != NULL) {
        (void)fclose(file);
    }
    return status;
}
