#include "native/compiler.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <spawn.h>
#include <stdbool.h>
#include <strings.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define TUNING_FLAGS "-O3 -march=native -fopenmp"

/* With these flags, the user's functions win over the C library's of the same names, and a missing
 * function is a link error. */
#define LINK_FLAGS "-g -fPIC -fno-semantic-interposition -shared -Wl,-Bsymbolic -Wl,-z,defs"

enum { MOST_WORDS = 2048 };

struct command {
    const char *words[MOST_WORDS + 1];
    size_t count;
    char fixed[2 * PATH_MAX]; /* the first words point into this text */
};

static void add_word(struct command *command, const char *word)
{
    if (command->count < MOST_WORDS && word != NULL) {
        command->words[command->count++] = word;
    }
}

/* $CC and $CXX may hold several words, as in `ccache gcc`. No shell sees any of them. */
static void start_command(struct command *command, bool is_cxx, const char *flags)
{
    const char *named = getenv(is_cxx ? "CXX" : "CC");
    const char *usual = is_cxx ? "c++" : "cc";

    *command = (struct command){.count = 0};
    (void)snprintf(command->fixed, sizeof command->fixed, "%s " TUNING_FLAGS " %s -x %s - -x none",
                   named != NULL && named[strspn(named, " ")] != '\0' ? named : usual, flags,
                   is_cxx ? "c++" : "c");
    for (char *rest = command->fixed, *word = NULL; (word = strtok_r(rest, " ", &rest)) != NULL;) {
        add_word(command, word);
    }
}

/* -w is dropped, since it would hide arguments that do not fit. So is the other language's -std,
 * since a kernel in C++ may have its reference in C. Each -L also sets an rpath, so that a library
 * is loaded from where it was linked. */
static void add_flag(struct command *command, const char *flag, bool is_cxx)
{
    if (strcmp(flag, "-w") == 0 ||
        (strncmp(flag, "-std=", strlen("-std=")) == 0 && (strstr(flag, "++") != NULL) != is_cxx)) {
        return;
    }
    add_word(command, flag);
    if (strncmp(flag, "-L", 2) == 0) {
        add_word(command, "-Wl,-rpath");
        add_word(command, "-Xlinker");
        add_word(command, flag + 2);
    }
}

static enum ks_status spawn(const struct command *command, int input, int output,
                            struct ks_message *message)
{
    posix_spawn_file_actions_t actions;
    pid_t child = 0;
    int status = -1;

    (void)posix_spawn_file_actions_init(&actions);
    (void)posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    (void)posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    (void)posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);

    const int cause = posix_spawnp(&child, command->words[0], &actions, NULL,
                                   (char *const *)command->words, environ);

    (void)posix_spawn_file_actions_destroy(&actions);
    if (cause != 0) {
        return ks_say(message, KS_DECLINED,
                      "cannot start the compiler %s: %s; name one in CC or CXX", command->words[0],
                      strerror(cause));
    }
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    return status == 0 ? KS_OK : KS_FAILED;
}

/* Hashes all that the command prints, and copies that to `log` if the command fails. The caller
 * writes the message for KS_FAILED. */
static enum ks_status run(const struct command *command, const char *text, uint64_t *hash,
                          FILE *log, struct ks_message *message)
{
    const int input = memfd_create("source", MFD_CLOEXEC);
    const int output = memfd_create("log", MFD_CLOEXEC);
    const enum ks_status status =
        output >= 0 && pwrite(input, text, strlen(text), 0) == (ssize_t)strlen(text)
            ? spawn(command, input, output, message)
            : ks_say(message, KS_DECLINED, "no memory for the compiler's input: %s",
                     strerror(errno));
    char chunk[4096];

    for (off_t offset = 0, bytes = 0; (bytes = pread(output, chunk, sizeof chunk, offset)) > 0;
         offset += bytes) {
        *hash = ks_hash(*hash, chunk, (size_t)bytes);
        if (status != KS_OK) {
            (void)fwrite(chunk, 1, (size_t)bytes, log);
        }
    }
    (void)close(input);
    (void)close(output);
    return status;
}

/* The compiler's predefined macros tell its version, and what -march=native means on this CPU. */
static enum ks_status identify(bool is_cxx, uint64_t *identity, FILE *log,
                               struct ks_message *message)
{
    struct command command;
    uint64_t hash = 0;

    start_command(&command, is_cxx, "-E -dM");

    const enum ks_status status = run(&command, "", &hash, log, message);

    *identity = status == KS_OK ? hash : 0;
    return status == KS_FAILED
               ? ks_say(message, status, "the compiler %s does not work with " TUNING_FLAGS,
                        command.words[0])
               : status;
}

static enum ks_status name_in_cache(uint64_t key, char path[PATH_MAX], struct ks_message *message)
{
    const char *cache = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    const bool is_named = cache != NULL && cache[0] == '/';

    if (!is_named && home == NULL) {
        return ks_say(message, KS_FAILED,
                      "there is no folder for compiled programs: set HOME or XDG_CACHE_HOME");
    }
    (void)snprintf(path, PATH_MAX, "%s%s/ksweep/%016" PRIx64 ".so", is_named ? cache : home,
                   is_named ? "" : "/.cache", key);
    return KS_OK;
}

static void make_folders_for(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash != NULL; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        (void)mkdir(path, S_IRWXU);
        *slash = '/';
    }
}

/* Sweeps on several nodes may share the cache, so a program appears there whole or not at all. */
static enum ks_status build(struct command *command, const struct ks_source_request *request,
                            const char *text, const char *path, struct ks_message *message)
{
    char draft[PATH_MAX + 8];
    uint64_t unused = 0;

    (void)snprintf(draft, sizeof draft, "%s.XXXXXX", path);
    make_folders_for(draft);

    const int file = mkostemp(draft, O_CLOEXEC);

    if (file < 0) {
        return ks_say(message, KS_FAILED,
                      "cannot write %s: %s; name another folder in XDG_CACHE_HOME", path,
                      strerror(errno));
    }
    (void)close(file);
    add_word(command, "-o");
    add_word(command, draft);

    enum ks_status status = run(command, text, &unused, request->log, message);

    if (status == KS_FAILED) {
        (void)ks_say(message, status, "%s did not compile", basename(request->path));
    } else if (status == KS_OK && rename(draft, path) != 0) {
        status = ks_say(message, KS_FAILED, "cannot write %s: %s", path, strerror(errno));
    }
    (void)unlink(draft);
    return status;
}

enum ks_status native_compile(struct native_compiler *compiler,
                              const struct ks_source_request *request, const char *key_text,
                              const char *text, const char *last_flag, char path[PATH_MAX],
                              struct ks_message *message)
{
    const bool is_cxx = strcasecmp(strrchr(request->path, '.'), ".c") != 0;
    uint64_t *identity = &compiler->identities[is_cxx];
    struct command command;

    enum ks_status status =
        *identity == 0 ? identify(is_cxx, identity, request->log, message) : KS_OK;
    if (status != KS_OK) {
        return status;
    }

    start_command(&command, is_cxx, LINK_FLAGS);
    for (size_t index = 0; index < request->flag_count; index++) {
        add_flag(&command, request->flags[index], is_cxx);
    }
    add_word(&command, last_flag);
    add_word(&command, "-lm");

    uint64_t key = ks_hash(*identity, key_text, strlen(key_text));

    for (size_t index = 0; index < command.count; index++) {
        key = ks_hash(key, command.words[index], strlen(command.words[index]) + 1);
    }
    status = name_in_cache(key, path, message);
    return status != KS_OK || access(path, R_OK) == 0
               ? status
               : build(&command, request, text, path, message);
}
