/* runner: finds the command, parses its flags, runs it and prints its error. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "core/cli/command.h"
#include "core/measure/protocol.h"
#include "core/measure/worker/process.h"
#include "core/util/text.h"

/* In the order of the help. */
static const struct ks_command *const commands[] = {
    &ks_run_command,    &ks_tune_command,  &ks_best_command,  &ks_machine_command,
    &ks_new_command,    &ks_list_command,  &ks_check_command, &ks_compare_command,
    &ks_report_command, &ks_merge_command,
};

static void print_help(struct ks_arena *arena)
{
    printf("ksweep: how fast is this kernel on each backend, at each size and type?\n\n");
    for (size_t index = 0; index < KS_COUNT(commands); index++) {
        ks_command_print_help(commands[index], arena);
        putchar('\n');
    }
    printf("runner --help | --version\n\n"
           "Exit codes: 0 fine; 1 a case failed, or a regression; 2 a bad command line, input or\n"
           "output, or no memory; 3 every case was skipped; 128+N stopped by signal N.\n");
}

static enum ks_status dispatch(int count, char **arguments, struct ks_invocation *invocation,
                               struct ks_message *error)
{
    if (count < 2) {
        return ks_fail(error, "give an experiment file or a command; see 'runner --help'");
    }
    if (ks_word_index("--help -h help", ' ', arguments[1]) >= 0) {
        print_help(invocation->arena);
        return KS_OK;
    }
    if (strcmp(arguments[1], "--version") == 0) {
        printf("runner (%s) %s, backend ABI %d\n", PACKAGE_NAME, PACKAGE_VERSION, KS_ABI_VERSION);
        return KS_OK;
    }

    struct ks_nearest nearest = {.typed = arguments[1]};

    for (size_t index = 0; index < KS_COUNT(commands); index++) {
        if (strcmp(commands[index]->name, arguments[1]) == 0) {
            return ks_command_run(commands[index], count - 1, arguments + 1, invocation, error);
        }
        ks_nearest_offer(&nearest, commands[index]->name);
    }
    if (nearest.best != NULL && strpbrk(arguments[1], "-./") == NULL &&
        access(arguments[1], F_OK) != 0) {
        return ks_fail(error, "'%s' is no command or file; did you mean '%s'?", arguments[1],
                       nearest.best);
    }
    return ks_command_run(&ks_run_command, count, arguments, invocation, error);
}

/* The CSV would get the descriptor of a closed standard stream, and messages would land in the
 * CSV. */
static void occupy_standard_streams(void)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
        if (fcntl(stream, F_GETFD) < 0) {
            open("/dev/null", O_RDONLY);
        }
    }
}

int main(int count, char **arguments)
{
    struct ks_arena arena;
    struct ks_message error = {""};
    struct ks_invocation invocation = {.arena = &arena, .words = arguments};

    ks_keep_plain_locale();
    if (count == 2 && strcmp(arguments[1], KS_WORKER_FLAG) == 0) {
        return ks_serve();
    }

    /* A closed pipe or a file past its quota should give an error message, not kill the runner.
     * SIGCHLD is reset so that workers can be reaped here, even if the parent ignored it. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGCHLD, SIG_DFL);

    occupy_standard_streams();
    ks_arena_init(&arena);

    enum ks_status status = dispatch(count, arguments, &invocation, &error);

    ks_arena_free(&arena);
    if (status == KS_OK && (fflush(stdout) != 0 || ferror(stdout))) {
        status = ks_fail(&error, "cannot write to standard output: %s", strerror(errno));
    }
    if (status != KS_OK) {
        fprintf(stderr, "runner: %s\n", ks_sanitize_text(error.text, "\t\n"));
        return KS_EXIT_USAGE;
    }
    return invocation.exit_code;
}
