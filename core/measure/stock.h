/* Sets of inputs that wait on the host, and are loaded into an instance's buffers between its timed
 * runs. */
#ifndef KS_MEASURE_STOCK_H
#define KS_MEASURE_STOCK_H

#include "core/util/error.h"
#include "workloads/workload.h"

struct ks_instance;

/* A set has the recipe's carried arrays, and with `has_inputs` all its other inputs too. */
struct ks_stock {
    bool has_inputs;
    uint64_t set_bytes;
    size_t capacity;
    size_t count;
    size_t next; /* to be loaded */
    char *data;
};

uint64_t ks_stock_set_bytes(const struct ks_recipe *recipe, bool has_inputs);

/* The stock must be zeroed or closed. Close it whatever the status. */
enum ks_status ks_stock_open(struct ks_stock *stock, const struct ks_instance *instance,
                             bool has_inputs, size_t capacity);
void ks_stock_close(struct ks_stock *stock);

/* Adds a set of zeros, for which there must be room. `arrays` gets its memory, by array, and NULL
 * for an array that sets do not have. */
void ks_stock_add(struct ks_stock *stock, const struct ks_recipe *recipe,
                  void *arrays[KS_MAX_ARRAYS]);

/* Adds a set with what the instance's buffers hold now. */
enum ks_status ks_stock_add_current(struct ks_stock *stock, const struct ks_instance *instance);

/* Loads the sets in turn. */
enum ks_status ks_stock_load_next(struct ks_stock *stock, const struct ks_instance *instance);

/* Marks the result `wrong` unless the `in` buffers still hold the set that was loaded last. */
enum ks_status ks_stock_check_inputs(const struct ks_stock *stock,
                                     const struct ks_instance *instance);

/* Whether the stock's first set has any of these inputs, other than zeros, all over again. */
bool ks_stock_repeats_input(const struct ks_stock *stock, const struct ks_recipe *recipe,
                            void *const first[KS_MAX_ARRAYS]);

/* `bytes` is not 0. */
static inline bool ks_is_zeros(const void *data, uint64_t bytes)
{
    return *(const char *)data == 0 && memcmp(data, (const char *)data + 1, bytes - 1) == 0;
}

/* Writes the arrays that a set would have, from `arrays`, where NULL stands for zeros. */
enum ks_status ks_load_set(const struct ks_instance *instance, bool has_inputs,
                           void *const arrays[KS_MAX_ARRAYS]);

#endif
