/* runner: finds the command, parses its flags, runs it and prints its error. */
#include <errno.h>
#include <signal.h>

#include "core/cli/commands.h"

static const struct ks_command *find_command(const char *name)
{
    for (const struct ks_command *const *command = ks_commands; *command != NULL; command++) {
        if (strcmp((*command)->name, name) == 0) {
            return *command;
        }
    }
    return NULL;
}

int main(int count, char **arguments)
{
    struct ks_arena arena;
    struct ks_message error = {""};
    struct ks_invocation invocation = {.arena = &arena, .words = arguments};
    const struct ks_command *command = count > 1 ? find_command(arguments[1]) : NULL;

    if (command == NULL) {
        return KS_EXIT_USAGE;
    }
    signal(SIGPIPE, SIG_IGN);
    ks_arena_init(&arena);

    enum ks_status status =
        ks_command_parse(command, count - 1, arguments + 1, &invocation, &error);

    if (status == KS_OK) {
        status = command->run(&invocation, &error);
    }
    ks_arena_free(&arena);
    if (status != KS_OK) {
        fprintf(stderr, "runner: %s\n", error.text);
        return KS_EXIT_USAGE;
    }
    return invocation.exit_code;
}
