/* The OpenMP threads of one case, and how work is divided among them. */
#ifndef KS_CPU_OMP_TEAM_H
#define KS_CPU_OMP_TEAM_H

#include <sched.h>
#include <stdbool.h>
#include <stdint.h>

/* ---- For kernels --------------------------------------------------------------------------- */

/* One thread of a running team. `count` may be less than was asked of OpenMP. */
struct member {
    int index;
    int count;
};

struct range {
    uint64_t begin;
    uint64_t end;
};

/* This member's part of 0..total: contiguous, in the members' order, and perhaps empty. Parts
 * that are not empty begin at a multiple of `grain`, and differ by at most one grain. */
static inline struct range team_share(struct member member, uint64_t total, uint64_t grain)
{
    const uint64_t grains = total / grain + (total % grain != 0);
    const uint64_t index = (uint64_t)member.index;
    const uint64_t each = grains / (uint64_t)member.count;
    const uint64_t longer = grains % (uint64_t)member.count;
    const uint64_t first = index * each + (index < longer ? index : longer);
    const uint64_t last = first + each + (index < longer);

    return (struct range){first < grains ? first * grain : total,
                          last < grains ? last * grain : total};
}

/* Waits for all members. Streaming stores that others will read need stream_fence() first. */
static inline void team_barrier(struct member member)
{
    if (member.count > 1) {
#pragma omp barrier
    }
}

/* ---- For the device ------------------------------------------------------------------------ */

struct topology;

/* A case has one team, whose size is settled before the first launch: OpenMP ends the threads that
 * a smaller team leaves out, and their replacements would be unbound. */
struct team {
    const struct topology *topology;
    int binding;        /* an enum binding */
    bool bound_by_user; /* through OMP_PROC_BIND or its kin: `binding` is not applied */
    bool may_spin;      /* each thread has a CPU, and the user has not chosen how threads wait */
    bool automatic;     /* the size follows the work */
    int limit;          /* the most threads that it can come to have */
    int size;           /* what is asked of OpenMP; 0 until the first team_grow */
    int granted;        /* what OpenMP gave */

    /* While a user's program has the team's cores (guest.h). */
    bool is_lent;
    bool is_idle;           /* the program does not use the team's threads, so they must not spin */
    cpu_set_t cpus;         /* of all members */
    cpu_set_t callers_cpus; /* of the first */
};

/* Plans a team without starting any thread. `threads` is 0 for auto. */
struct team team_plan(const struct topology *topology, int threads, int binding);

/* Starts or ends threads, and binds them all again. `size` is from 1 to the team's limit. */
void team_resize(struct team *team, int size);

/* Makes the team large enough for work that takes as long as streaming `bytes`, and binds its
 * threads. Returns true if the team should do that work, and false if the calling thread should do
 * it alone. */
bool team_grow(struct team *team, uint64_t bytes);

/* Binds the calling thread to that member's place, unless OpenMP places the threads. `context` is
 * the team. */
void team_bind_member(const void *context, struct member member);

/* Gives the CPUs of all members to every thread that starts from now on. */
void team_lend(struct team *team);

/* From now on, the team's threads do not spin after their work. */
void team_rest(struct team *team);

/* Gives the calling thread its inherited CPU mask back, and lets new threads inherit it. */
void team_dismiss(struct team *team);

/* Calls `work` on each thread and waits. Returns how many there were. */
int team_run(const struct team *team, void (*work)(const void *context, struct member member),
             const void *context);

/* The total size of the last-level caches that the team's threads reach; 0 if unknown. */
uint64_t team_cache_bytes(const struct team *team);

#endif
