/* The streaming family: fill, copy, scale, saxpy and reduce. */
#ifndef KS_CPU_OMP_STREAMING_H
#define KS_CPU_OMP_STREAMING_H

#include "plugins/cpu-omp/kernel.h"

/* ---- Element by element -------------------------------------------------------------------- */

enum map { MAP_FILL, MAP_COPY, MAP_SCALE, MAP_SAXPY, MAP_COUNT };

struct map_state {
    int64_t constant; /* fill's value, or alpha */
};

struct map_tasks {
    task_function *task[MAP_COUNT];
};

typedef const struct map_tasks *map_table[DTYPE_COUNT];
extern const map_table EVERY_ISA(map_tasks);

/* ---- Reductions ---------------------------------------------------------------------------- */

#define OPERATOR_WORDS "add|min|max|and|or|xor"

enum operation { OP_ADD, OP_MIN, OP_MAX, OP_AND, OP_OR, OP_XOR };

struct reduce_state {
    enum operation operation;
    uint64_t passes;
    unsigned char *partials; /* a cache line for each thread */
};

struct reduce_tasks {
    task_function *tree;
    task_function *finish_tree;
    task_function *atomic; /* NULL unless the dtype is a scalar of 4 or 8 bytes */
    enum operation last_operation;
};

typedef const struct reduce_tasks *reduce_table[DTYPE_COUNT];
extern const reduce_table EVERY_ISA(reduce_tasks);

#endif
