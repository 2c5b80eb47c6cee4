#include "core/measure/supervisor/strays.h"

#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static pid_t *list_children(struct ks_arena *arena, size_t *count)
{
    FILE *file = fopen("/proc/thread-self/children", "re");
    pid_t *children = NULL;
    char word[16];

    *count = 0;
    while (file != NULL && fscanf(file, "%15s", word) == 1) {
        *KS_APPEND(arena, children, *count) = (pid_t)strtol(word, NULL, 10);
    }
    if (file != NULL) {
        fclose(file);
    }
    return children;
}

void ks_strays_adopt(struct ks_strays *strays, struct ks_arena *arena)
{
    strays->inherited = list_children(arena, &strays->inherited_count);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
}

/* The orphans of an inherited child are in that child's process group, and are spared too. */
static bool is_stray(const struct ks_strays *strays, pid_t child)
{
    const pid_t group = getpgid(child);
    bool is_inherited = group == getpgrp();

    for (size_t index = 0; index < strays->inherited_count; index++) {
        is_inherited |= strays->inherited[index] == child || strays->inherited[index] == group;
    }
    return !is_inherited;
}

/* The children of a killed stray become the supervisor's, so the search repeats until none is
 * left. */
void ks_strays_end(const struct ks_strays *strays, struct ks_arena *arena)
{
    for (bool has_ended_one = true; has_ended_one;) {
        size_t count = 0;
        const pid_t *children = list_children(arena, &count);

        has_ended_one = false;
        for (size_t index = 0; index < count; index++) {
            if (is_stray(strays, children[index]) && kill(children[index], SIGKILL) == 0) {
                has_ended_one |= waitpid(children[index], NULL, 0) > 0;
            }
        }
    }
}
