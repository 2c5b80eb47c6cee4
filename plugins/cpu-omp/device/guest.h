/* The threads of a user's program. It may use the team's OpenMP runtime, another one, threads of
 * its own or a library's pool, and all of those get the team's cores. */
#ifndef KS_CPU_OMP_GUEST_H
#define KS_CPU_OMP_GUEST_H

#include "native/native.h"
#include "plugins/cpu-omp/device/team.h"

/* The OpenMP runtime that a program is linked to; all NULL if there is none. */
struct runtime {
    void (*parallel)(void (*work)(void *context), void *context, unsigned threads, unsigned flags);
    int (*thread_number)(void);
    int (*thread_count)(void);
    int (*max_threads)(void);
    void (*set_threads)(int threads);
};

/* Compiles and loads a program for a team that is lent. The compiler gets all the CPUs, and a library
 * that starts its pool meanwhile is told how many threads the team has. */
enum ks_status guest_load(const struct team *team, const struct ks_source_request *request,
                          struct native_program **program, struct ks_message *message);

/* Places the caller and the threads of the program's runtime, until team_dismiss. */
struct runtime guest_admit(struct team *team, const struct native_program *program);

#endif
