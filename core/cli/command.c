#include "core/cli/command.h"

#include <getopt.h>

#include "core/util/grid.h"
#include "core/util/text.h"

/* What getopt_long returns for a flag without a letter is this code plus its index. */
enum { FIRST_LONG_CODE = 256 };

static const struct option *option_with_code(const struct option *options, int code)
{
    while (options->name != NULL && options->val != code) {
        options++;
    }
    return options->name != NULL ? options : NULL;
}

static enum ks_status refuse(const struct ks_command *command, const struct option *options,
                             const char *word, struct ks_message *error)
{
    const struct option *known = option_with_code(options, optopt);
    struct ks_nearest nearest = {.typed = word + strspn(word, "-")};

    if (known != NULL) {
        return ks_fail(error, "--%s %s", known->name,
                       known->has_arg ? "needs a value" : "takes no value");
    }
    if (optopt != 0) {
        return ks_fail(error, "unknown option -%c; see 'runner %s --help'", optopt, command->name);
    }

    for (; options->name != NULL; options++) {
        ks_nearest_offer(&nearest, options->name);
    }
    if (nearest.best != NULL) {
        return ks_fail(error, "unknown option %s; did you mean --%s?", word, nearest.best);
    }
    return ks_fail(error, "unknown option %s; see 'runner %s --help'", word, command->name);
}

enum ks_status ks_command_run(const struct ks_command *command, int count, char **arguments,
                              struct ks_invocation *invocation, struct ks_message *error)
{
    struct option *options = KS_NEW(invocation->arena, struct option, command->flag_count + 2);
    char letters[64] = "h";
    int code = 0;

    options[command->flag_count] = (struct option){"help", no_argument, .val = 'h'};
    for (size_t index = 0; index < command->flag_count; index++) {
        const struct ks_flag *flag = &command->flags[index];

        options[index].name = flag->name;
        options[index].has_arg = flag->argument != NULL ? required_argument : no_argument;
        options[index].val = flag->letter != 0 ? flag->letter : FIRST_LONG_CODE + (int)index;
        if (flag->letter != 0) {
            ks_append(letters, sizeof letters, flag->argument != NULL ? "%c:" : "%c", flag->letter);
        }
    }

    invocation->command = command;
    opterr = 0;
    optind = 0;
    while ((code = getopt_long(count, arguments, letters, options, NULL)) != -1) {
        const struct option *flag = option_with_code(options, code);

        if (flag == NULL) {
            return refuse(command, options, arguments[optind - 1], error);
        }

        /* `-o $UNSET --force` must not write a file called --force. */
        if (flag->has_arg && (*optarg == '\0' ||
                              (optarg == arguments[optind - 1] && strncmp(optarg, "--", 2) == 0))) {
            return ks_fail(error, "--%s needs a value", flag->name);
        }
        *KS_APPEND(invocation->arena, invocation->flags, invocation->flag_count) =
            (struct ks_setting){flag->name, flag->has_arg ? optarg : ""};
    }

    invocation->operands = arguments + optind;
    invocation->operand_count = (size_t)(count - optind);
    if (ks_flag_value(invocation, "help") != NULL) {
        ks_command_print_help(command, invocation->arena);
        return KS_OK;
    }
    return command->run(invocation, error);
}

const char *ks_flag_value(const struct ks_invocation *invocation, const char *name)
{
    for (size_t index = invocation->flag_count; index-- > 0;) {
        if (strcmp(invocation->flags[index].name, name) == 0) {
            return invocation->flags[index].value;
        }
    }
    return NULL;
}

const char **ks_flag_values(const struct ks_invocation *invocation, const char *name, size_t *count)
{
    const char **values = NULL;

    *count = 0;
    for (size_t index = 0; index < invocation->flag_count; index++) {
        if (strcmp(invocation->flags[index].name, name) == 0) {
            *KS_APPEND(invocation->arena, values, *count) = invocation->flags[index].value;
        }
    }
    return values;
}

void ks_command_print_help(const struct ks_command *command, struct ks_arena *arena)
{
    struct ks_grid grid = {.arena = arena};

    printf("runner %s %s\n  %s\n", command->name, command->usage, command->summary);
    for (size_t index = 0; index < command->flag_count; index++) {
        const struct ks_flag *flag = &command->flags[index];
        const char letter[] = {'-', flag->letter, ',', '\0'};

        ks_grid_add(&grid, KS_LEFT,
                    ks_arena_format(arena, "%3s --%s %s", flag->letter != 0 ? letter : "",
                                    flag->name, flag->argument != NULL ? flag->argument : ""));
        ks_grid_add(&grid, KS_LEFT, flag->help);
        ks_grid_end_row(&grid);
    }
    ks_grid_print(&grid, "    ", stdout);
}
