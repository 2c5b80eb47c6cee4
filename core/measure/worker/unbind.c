#include "core/measure/worker/unbind.h"

#include <dirent.h>
#include <sched.h>
#include <stdlib.h>

struct ks_binding {
    pid_t thread;
    cpu_set_t cpus;
};

struct ks_bindings ks_unbind_threads(struct ks_arena *arena)
{
    struct ks_bindings bindings = {0};
    cpu_set_t own;
    DIR *tasks = sched_getaffinity(0, sizeof own, &own) == 0 ? opendir("/proc/self/task") : NULL;

    if (tasks == NULL) {
        return bindings;
    }
    for (const struct dirent *task = NULL; (task = readdir(tasks)) != NULL;) {
        struct ks_binding binding = {.thread = (pid_t)strtol(task->d_name, NULL, 10)};

        if (binding.thread > 0 &&
            sched_getaffinity(binding.thread, sizeof binding.cpus, &binding.cpus) == 0) {
            *KS_APPEND(arena, bindings.items, bindings.count) = binding;
            sched_setaffinity(binding.thread, sizeof own, &own);
        }
    }
    closedir(tasks);
    return bindings;
}

void ks_rebind_threads(struct ks_bindings bindings)
{
    for (size_t index = 0; index < bindings.count; index++) {
        const struct ks_binding *binding = &bindings.items[index];

        sched_setaffinity(binding->thread, sizeof binding->cpus, &binding->cpus);
    }
}
