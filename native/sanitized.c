#include "native/sanitized.h"

#include <inttypes.h>
#include <sys/mman.h>
#include <sys/personality.h>
#include <sys/wait.h>
#include <unistd.h>

#include "native/command.h"
#include "native/entry.h"
#include "native/launcher/terms.h"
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

    char words[LAUNCHER_MOST_BUFFERS + LAUNCHER_MOST_ARGUMENTS][WORD_BYTES]; /* for the launcher */
    size_t word_count;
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

/* Its key has the compiler's stamp, since the sanitizer's library may change with that. */
static enum ks_status build_launcher(struct ks_source_request request, const char *compiler,
                                     struct native_sanitized *program, struct ks_message *message)
{
    const char *const common[] = {"-O1", "-D_GNU_SOURCE", "-rdynamic", "-Wl,--no-as-needed", "-ldl",
                                  NULL};
    const struct flags flags = with(with(with((struct flags){0}, program->sanitizer.flags), common),
                                    program->sanitizer.launcher_flags);
    struct ks_message key;

    (void)ks_say(&key, KS_OK, "%" PRIx64,
                 ks_hash(system_program_stamp(compiler), launcher_text, strlen(launcher_text)));
    request.flag_count = 0;

    const enum ks_status status =
        native_compile(&request, key.text, launcher_text,
                       &(struct native_build){flags.words, compiler, .is_executable = true},
                       &program->launcher, message);

    return status == KS_FAILED ? ks_say(message, status, "%s cannot link its libraries", compiler)
                               : status;
}

/* The sanitizer's own functions are the launcher's. Unless it is optimised, an `inline` function of
 * C99 has no definition. */
static enum ks_status build_library(const struct ks_source_request *request, const char *compiler,
                                    struct native_sanitized *program, struct ks_message *message)
{
    const char *const common[] = {"-Wl,-z,undefs", "-gdwarf-4", "-fno-omit-frame-pointer", NULL};
    const char *const for_c[] = {native_is_cxx(request->path) ? NULL : "-fgnu89-inline", NULL};
    const struct flags plain = with(with((struct flags){0}, program->sanitizer.flags), common);
    const struct flags fine = with(with(plain, program->sanitizer.fine_flags), for_c);
    struct ks_source_request unlogged = *request;

    unlogged.log = stderr;

    const enum ks_status status = native_compile_with_entry(
        &unlogged, &(struct native_build){fine.words, .compiler = compiler}, &program->library,
        message);

    return status != KS_FAILED
               ? status
               : native_compile_with_entry(
                     request, &(struct native_build){plain.words, .compiler = compiler},
                     &program->library, message);
}

static void spell_words(const struct ks_source_request *request, struct native_sanitized *program)
{
    for (const struct ks_view *view = request->views; view < request->views + request->view_count;
         view++) {
        program->buffers[program->buffer_count].data = (char *)view->buffer + view->offset;
        program->buffers[program->buffer_count++].bytes = view->bytes;
        (void)snprintf(program->words[program->word_count++], WORD_BYTES, "b%" PRIu64 "%s",
                       view->bytes, view->name);
    }
    for (const struct ks_launch *launch = request->launches;
         launch < request->launches + request->launch_count; launch++) {
        for (size_t index = 0; index < launch->argument_count; index++) {
            const struct ks_argument *argument = &launch->arguments[index];

            (void)snprintf(program->words[program->word_count++], WORD_BYTES, "%c%" PRIu64,
                           argument->kind == KS_ARGUMENT_BUFFER ? 'p' : 's', argument->value);
        }
    }
}

enum ks_status native_sanitized_build(const struct ks_source_request *request,
                                      const struct native_sanitizer *sanitizer,
                                      struct native_sanitized **built, struct ks_message *message)
{
    const bool is_cxx = native_is_cxx(request->path);
    const char *named = sanitizer->compilers[is_cxx];
    const char *compiler = named != NULL ? named : native_compiler(is_cxx);
    struct native_sanitized *program = calloc(1, sizeof *program);

    if (program == NULL) {
        return ks_say(message, KS_DECLINED, "out of host memory");
    }
    program->sanitizer = *sanitizer;
    spell_words(request, program);

    enum ks_status status = build_launcher(*request, compiler, program, message);

    status = status == KS_OK ? build_library(request, compiler, program, message) : status;
    if (status == KS_OK) {
        *built = program;
    } else {
        free(program);
    }
    return status;
}

/* ---- Running ------------------------------------------------------------------------------- */

/* Moves the buffers into the file, or back. */
static bool move_buffers(const struct native_sanitized *program, FILE *file, bool is_back)
{
    bool is_moved = fseek(file, 0, SEEK_SET) == 0;

    for (size_t index = 0; index < program->buffer_count && is_moved; index++) {
        char *data = program->buffers[index].data;
        const size_t bytes = program->buffers[index].bytes;

        is_moved = (is_back ? fread(data, 1, bytes, file) : fwrite(data, 1, bytes, file)) == bytes;
    }
    return is_moved;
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
    native_command_init(&command, "env", false, settings.text);
    for (const char *const *variable = program->sanitizer.variables; *variable != NULL;
         variable++) {
        native_command_add(&command, *variable);
    }
    native_command_add(&command, program->launcher.path);
    native_command_add(&command, program->library.path);
    native_command_add(&command, descriptor);
    for (size_t index = 0; index < program->word_count; index++) {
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
