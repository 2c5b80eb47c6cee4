#include "core/util/filter.h"

#include <errno.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/util/text.h"

enum ks_status ks_filter_open(struct ks_filter *filter, struct ks_message *error)
{
    FILE **streams[] = {&filter->input, &filter->output, &filter->complaints};

    *filter = (struct ks_filter){0};
    for (size_t index = 0; index < KS_COUNT(streams); index++) {
        const int descriptor = memfd_create("filter", MFD_CLOEXEC);

        *streams[index] = descriptor >= 0 ? fdopen(descriptor, "w+") : NULL;
        if (*streams[index] == NULL) {
            return ks_fail(error, "cannot make a file in memory: %s", strerror(errno));
        }
    }
    return KS_OK;
}

void ks_filter_close(struct ks_filter *filter)
{
    FILE *streams[] = {filter->input, filter->output, filter->complaints};

    for (size_t index = 0; index < KS_COUNT(streams) && streams[index] != NULL; index++) {
        fclose(streams[index]);
    }
}

enum ks_status ks_filter_explain(struct ks_filter *filter, const char *program,
                                 struct ks_message *error)
{
    struct ks_message line;

    ks_say(error, KS_FAILED, "%s failed", program);
    rewind(filter->complaints);
    while (fgets(line.text, sizeof line.text, filter->complaints) != NULL) {
        if (*ks_trim(line.text) != '\0') {
            ks_say(error, KS_FAILED, "%s failed: %.900s", program, ks_trim(line.text));
        }
    }
    return KS_FAILED;
}

enum ks_status ks_filter_run(struct ks_filter *filter, char *const *arguments, const char *package,
                             struct ks_message *error)
{
    const char *program = arguments[0];
    posix_spawn_file_actions_t actions;
    pid_t child = 0;
    int status = 0;

    if (fflush(filter->input) != 0 || lseek(fileno(filter->input), 0, SEEK_SET) != 0) {
        return ks_fail(error, "cannot write the input for %s: %s", program, strerror(errno));
    }
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(filter->input), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(filter->output), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(filter->complaints), STDERR_FILENO);

    const int failure = posix_spawnp(&child, program, &actions, NULL, arguments, environ);

    posix_spawn_file_actions_destroy(&actions);
    if (failure != 0) {
        return failure == ENOENT
                   ? ks_fail(error, "%s is not installed (Debian: %s)", program, package)
                   : ks_fail(error, "cannot start %s: %s", program, strerror(failure));
    }
    if (waitpid(child, &status, 0) < 0 || status != 0) {
        return ks_filter_explain(filter, program, error);
    }
    rewind(filter->output);
    return KS_OK;
}
