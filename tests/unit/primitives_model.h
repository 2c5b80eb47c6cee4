/* Crafted inputs for the primitives, and their results by serial code that shares nothing with the
 * workloads' references. */
#ifndef KS_TESTS_PRIMITIVES_MODEL_H
#define KS_TESTS_PRIMITIVES_MODEL_H

#include <ksweep/backend.h>
#include <stdbool.h>

enum { MOST_ARRAYS = 5 };

struct array {
    enum ks_dtype dtype;
    bool is_output;
    uint64_t length;
    uint64_t defined; /* the elements that a backend must match */
    char *data;
};

/* One kernel's buffers, in the catalogue's order. */
struct model {
    const char *kernel;
    enum ks_dtype dtype;
    uint64_t count;
    struct array arrays[MOST_ARRAYS];
    size_t array_count;
    size_t pattern_count;
    const struct recipe *recipe;
};

/* Kernels are numbered from 0. Returns false past the last. */
bool model_create(struct model *model, size_t kernel, enum ks_dtype dtype, uint64_t count);
void model_free(struct model *model);

/* Fills in the inputs and the expected outputs, and returns the pattern's name. */
const char *model_solve(struct model *model, size_t pattern);

uint64_t array_bytes(const struct array *array);

/* How many leading elements of `image` are as expected, up to `defined`. */
uint64_t array_agreement(const struct array *array, const char *image);

#endif
