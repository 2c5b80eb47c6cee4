/* Processes that a backend started and that left its worker's process group, as a daemon does. When
 * their parents end they become the supervisor's children, so the supervisor can find them. */
#ifndef KS_SUPERVISOR_STRAYS_H
#define KS_SUPERVISOR_STRAYS_H

#include <sys/types.h>

#include "core/util/arena.h"

/* The children that the shell left to the runner, which are spared. */
struct ks_strays {
    pid_t *inherited;
    size_t inherited_count;
};

/* Call this before the first worker starts. */
void ks_strays_adopt(struct ks_strays *strays, struct ks_arena *arena);

/* Kills and reaps every stray. No worker may be running. */
void ks_strays_end(const struct ks_strays *strays, struct ks_arena *arena);

#endif
