/* The parallel primitives. docs/cpu-kernels.md describes their algorithms. */
#ifndef KS_CPU_OMP_PRIMITIVES_H
#define KS_CPU_OMP_PRIMITIVES_H

#include "plugins/cpu-omp/kernel.h"

#define MOST_ELEMENT_BYTES 24

static inline uint64_t smaller(uint64_t left, uint64_t right)
{
    return left < right ? left : right;
}

static inline uint64_t larger(uint64_t left, uint64_t right)
{
    return left > right ? left : right;
}

static inline uint64_t range_length(struct range range)
{
    return range.end - range.begin;
}

/* ---- Kernels that work in rounds (rounds.h) ------------------------------------------------ */

/* What a member tells the others about its block. */
struct report {
    _Alignas(CACHE_LINE_BYTES) uint64_t count;
    unsigned char sum[MOST_ELEMENT_BYTES];
};

struct rounds_state {
    uint64_t longest_block; /* in elements; a multiple of GROUP */
    struct report *reports; /* two for each thread */
    unsigned char *stages;  /* for each thread, room for the output of a block */
    uint64_t stage_bytes;   /* of one thread */
};

/* The elements that one 64-bit mask describes. Of any dtype, they fill whole cache lines. */
#define GROUP 64

#define COMPACTION_WORDS "copy_if|unique|reduce_by_key"

enum compaction { COPY_IF, UNIQUE, REDUCE_BY_KEY, COMPACTION_COUNT };

struct compaction_tasks {
    task_function *task[COMPACTION_COUNT];
};

typedef const struct compaction_tasks *compaction_table[DTYPE_COUNT];
extern const compaction_table EVERY_ISA(compaction_tasks);

struct scan_tasks {
    task_function *inclusive;
    task_function *exclusive;
};

typedef const struct scan_tasks *scan_table[DTYPE_COUNT];
extern const scan_table EVERY_ISA(scan_tasks);

/* ---- Searches ------------------------------------------------------------------------------ */

struct bounds_tasks {
    task_function *lower;
    task_function *upper;
};

extern const struct bounds_tasks *const bounds_tasks[DTYPE_COUNT];

#endif
