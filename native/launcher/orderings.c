/* Tells ThreadSanitizer of what OpenMP guarantees and Archer leaves out. Without this, it finds
 * races in right code. */
#ifndef KS_LAUNCHER_OPENMP_H
#include "openmp.h"
#endif

/* NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp): the runtimes' names */

EXTERNAL void __tsan_acquire(void *address);
EXTERNAL void __tsan_release(void *address);
EXTERNAL const char *__tsan_locate_address(void *address, char *name, size_t name_bytes,
                                           void **start, size_t *bytes);
EXTERNAL void AnnotateBenignRaceSized(const char *file, int line, void *start, size_t bytes,
                                      const char *reason);

EXTERNAL UNWATCHED void excuse_block_of(void *address)
{
    static __thread void *start;
    static __thread size_t bytes;

    if ((uintptr_t)address - (uintptr_t)start >= bytes) {
        (void)__tsan_locate_address(address, NULL, 0, &start, &bytes);
        AnnotateBenignRaceSized(__FILE__, __LINE__, start, bytes, "the runtime's own");
    }
}

/* ---- A reduction of tasks has a copy for each thread ---------------------------------------- */

EXTERNAL UNWATCHED void *__kmpc_task_reduction_get_th_data(int thread, void *group, void *variable)
{
    static __thread void *(*real)(int, void *, void *);

    FIND(real);

    void *copy = real(thread, group, variable);

    if (copy != variable) {
        excuse_block_of(copy);
    }
    return copy;
}

/* ---- `ordered depend`: an iteration's source comes before its sinks ------------------------ */

enum { ITERATION_MARKS = 1 << 16 };

static __thread int loop_depth;

/* Iterations that share a mark only seem more ordered than they are. */
UNWATCHED static void *mark_of(const int64_t *iteration)
{
    static uint64_t marks[ITERATION_MARKS];
    uint64_t number = 0;

    for (int axis = 0; axis < loop_depth; axis++) {
        number = 257 * number + (uint64_t)iteration[axis];
    }
    return &marks[number % ITERATION_MARKS];
}

EXTERNAL UNWATCHED void __kmpc_doacross_init(void *place, int thread, int depth, const void *axes)
{
    static __thread void (*real)(void *, int, int, const void *);

    FIND(real);
    loop_depth = depth;
    real(place, thread, depth, axes);
}

EXTERNAL UNWATCHED void __kmpc_doacross_post(void *place, int thread, const int64_t *iteration)
{
    static __thread void (*real)(void *, int, const int64_t *);

    FIND(real);
    __tsan_release(mark_of(iteration));
    real(place, thread, iteration);
}

EXTERNAL UNWATCHED void __kmpc_doacross_wait(void *place, int thread, const int64_t *iteration)
{
    static __thread void (*real)(void *, int, const int64_t *);

    FIND(real);
    real(place, thread, iteration);
    __tsan_acquire(mark_of(iteration));
}

/* ---- A region's threads end before it does, even if it is nested --------------------------- */

/* A region's body takes a word for each shared variable, and ignores any further ones. */
enum { MOST_SHARED = 128 };

#define WORDS_4(list, at) (list)[at], (list)[(at) + 1], (list)[(at) + 2], (list)[(at) + 3]
#define WORDS_16(list, at)                                                                         \
    WORDS_4(list, at), WORDS_4(list, (at) + 4), WORDS_4(list, (at) + 8), WORDS_4(list, (at) + 12)
#define WORDS_64(list, at)                                                                         \
    WORDS_16(list, at), WORDS_16(list, (at) + 16), WORDS_16(list, (at) + 32),                      \
        WORDS_16(list, (at) + 48)

typedef void region_body(int *thread, int *member, ...);

struct region {
    region_body *body;
    void *shared[MOST_SHARED];
};

UNWATCHED static void run_member(int *thread, int *member, struct region *region)
{
    region->body(thread, member, WORDS_64(region->shared, 0), WORDS_64(region->shared, 64));
    __tsan_release(region);
}

EXTERNAL UNWATCHED void __kmpc_fork_call(void *place, int count, region_body *body, ...)
{
    static __thread void (*real)(void *, int, void (*)(int *, int *, struct region *), ...);
    struct region *region =
        count <= MOST_SHARED ? (struct region *)calloc(1, sizeof *region) : NULL;
    va_list words;

    if (region == NULL) {
        abort();
    }
    region->body = body;
    va_start(words, body);
    for (int index = 0; index < count; index++) {
        region->shared[index] = va_arg(words, void *);
    }
    va_end(words);

    FIND(real);
    real(place, 1, run_member, region);
    __tsan_acquire(region);
    free(region);
}

/* NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp) */
