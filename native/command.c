#include "native/command.h"

#include <errno.h>
#include <ftw.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

void native_command_add(struct native_command *command, const char *word)
{
    if (command->count < NATIVE_MOST_WORDS && word != NULL) {
        command->words[command->count++] = word;
    }
}

void native_command_init(struct native_command *command, const char *program, const char *words)
{
    *command = (struct native_command){0};
    (void)snprintf(command->fixed, sizeof command->fixed, "%s %s", program, words);
    for (char *rest = command->fixed, *word = NULL; (word = strtok_r(rest, " ", &rest)) != NULL;) {
        native_command_add(command, word);
    }
}

void native_command_init_tuned(struct native_command *command, const char *program,
                               enum native_dialect dialect, const char *words)
{
    struct ks_message all;

    (void)ks_say(&all, KS_OK, "-O3 -march=native -fopenmp -fPIC %s", words);
    native_command_init(command, program != NULL ? program : native_compiler(dialect), all.text);
    command->dialect = dialect;
}

/* Each -L also sets an rpath, so that a library is loaded from where it was linked. */
void native_command_add_flag(struct native_command *command, const char *flag)
{
    native_command_add(command, native_takes_flag(command->dialect, flag) ? flag : NULL);
    if (strncmp(flag, "-L", 2) == 0) {
        native_command_add(command, "-Wl,-rpath");
        native_command_add(command, "-Xlinker");
        native_command_add(command, flag + 2);
    }
}

void native_command_add_options(struct native_command *command, const char *const *flags,
                                size_t count)
{
    for (size_t index = 0; index < count; index++) {
        if (*flags[index] != '/' || (index > 0 && ks_word_index("-include -imacros -Xlinker", ' ',
                                                                flags[index - 1]) >= 0)) {
            native_command_add_flag(command, flags[index]);
        }
    }
    native_command_add(command, "-Wno-error"); /* Clang warns of the linker's flags */
}

/* The runner reads what the compiler says, so that must be in English. The caller frees the list. */
static char **environment_of(const struct native_command *command)
{
    size_t count = 0;

    while (environ[count] != NULL) {
        count++;
    }

    char **kept = calloc(count + 2, sizeof *kept);
    if (kept == NULL) {
        return NULL;
    }

    kept[0] = "LC_ALL=C";
    for (char **variable = environ, **end = kept + 1; *variable != NULL; variable++) {
        char name[64];

        (void)snprintf(name, sizeof name, "%.*s", (int)strcspn(*variable, "="), *variable);
        if (strcmp(name, "LC_ALL") != 0 &&
            ks_word_index(command->hidden_variables, ' ', name) < 0) {
            *end++ = *variable;
        }
    }
    return kept;
}

void native_command_start(struct native_command *command, const char *input)
{
    const int source = memfd_create("source", MFD_CLOEXEC);
    char **variables = environment_of(command);
    posix_spawn_file_actions_t actions;

    command->outputs[0] = memfd_create("stdout", MFD_CLOEXEC);
    command->outputs[1] = memfd_create("stderr", MFD_CLOEXEC);
    (void)posix_spawn_file_actions_init(&actions);
    (void)posix_spawn_file_actions_adddup2(&actions, source, STDIN_FILENO);
    (void)posix_spawn_file_actions_adddup2(&actions, command->outputs[0], STDOUT_FILENO);
    (void)posix_spawn_file_actions_adddup2(&actions, command->outputs[1], STDERR_FILENO);
    if (command->folder != NULL) {
        (void)posix_spawn_file_actions_addchdir_np(&actions, command->folder);
    }
    command->cause = variables == NULL || command->outputs[0] < 0 || command->outputs[1] < 0 ||
                             pwrite(source, input, strlen(input), 0) != (ssize_t)strlen(input)
                         ? ENOMEM
                         : posix_spawnp(&command->child, command->words[0], &actions, NULL,
                                        (char *const *)command->words, variables);
    (void)posix_spawn_file_actions_destroy(&actions);
    (void)close(source);
    free(variables);
}

static char nothing[1];

/* Reads and closes the file. */
static char *text_of(int file)
{
    const off_t bytes = lseek(file, 0, SEEK_END);
    char *text = bytes > 0 ? calloc((size_t)bytes + 1, 1) : NULL;

    if (text != NULL && pread(file, text, (size_t)bytes, 0) < 0) {
        *text = '\0';
    }
    (void)close(file);
    return text != NULL ? text : nothing;
}

bool native_command_wait(struct native_command *command)
{
    command->status = -1;
    while (command->cause == 0 && waitpid(command->child, &command->status, 0) < 0 &&
           errno == EINTR) {
    }
    command->out = text_of(command->outputs[0]);
    command->err = text_of(command->outputs[1]);
    return command->status == 0;
}

void native_command_close(struct native_command *command)
{
    free(command->out != nothing ? command->out : NULL);
    free(command->err != nothing ? command->err : NULL);
}

bool native_folder_make(char folder[PATH_MAX])
{
    const char *named = getenv("TMPDIR");
    char relative[PATH_MAX];

    (void)snprintf(relative, sizeof relative, "%s/ksweep-XXXXXX",
                   named != NULL && *named != '\0' ? named : P_tmpdir);
    return mkdtemp(relative) != NULL && realpath(relative, folder) != NULL;
}

static int remove_file(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

void native_folder_remove(const char *folder)
{
    (void)nftw(folder, remove_file, 2, FTW_DEPTH | FTW_PHYS);
}
