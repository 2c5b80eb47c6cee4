#include "core/measure/stock.h"

#include <sys/mman.h>

#include "core/measure/instance.h"
#include "core/util/text.h"
#include "workloads/recipe.h"

enum { ALIGNMENT = 64 }; /* of each array within a set */

static bool is_stocked(const struct ks_array *array, bool has_inputs)
{
    return ks_is_carried(array) || (has_inputs && ks_is_input(array->role));
}

/* Points `arrays` into the set at `start`, unless that is NULL. Returns the set's bytes. */
static uint64_t lay_out(const struct ks_recipe *recipe, bool has_inputs, char *start, void **arrays)
{
    uint64_t end = 0;

    for (size_t index = 0; index < recipe->array_count; index++) {
        const struct ks_array *array = &recipe->arrays[index];

        arrays[index] = start != NULL && is_stocked(array, has_inputs) ? start + end : NULL;
        if (is_stocked(array, has_inputs)) {
            end = ks_plus(end, ks_times(ks_divide_up(ks_array_bytes(array), ALIGNMENT), ALIGNMENT));
        }
    }
    return end;
}

static void find_set(const struct ks_stock *stock, const struct ks_recipe *recipe, size_t set,
                     void **arrays)
{
    lay_out(recipe, stock->has_inputs,
            stock->data != NULL ? stock->data + set * stock->set_bytes : NULL, arrays);
}

uint64_t ks_stock_set_bytes(const struct ks_recipe *recipe, bool has_inputs)
{
    void *unused[KS_MAX_ARRAYS];

    return lay_out(recipe, has_inputs, NULL, unused);
}

/* The memory is not malloc's, whose state a kernel's time may depend on. */
enum ks_status ks_stock_open(struct ks_stock *stock, const struct ks_instance *instance,
                             bool has_inputs, size_t capacity)
{
    const uint64_t set_bytes = ks_stock_set_bytes(&instance->recipe, has_inputs);
    const uint64_t bytes = ks_times(set_bytes, capacity);
    char *data =
        bytes == 0 ? NULL
                   : mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (data == MAP_FAILED) {
        return ks_decline(instance->error, "cannot allocate %s of host memory for new data",
                          ks_format_bytes(bytes).text);
    }

    /* Huge pages make the first touch several times faster, but few small sets are ever used. */
    if (set_bytes >= KS_HUGE_PAGE_BYTES / 16) {
        madvise(data, bytes, MADV_HUGEPAGE);
    }
    *stock = (struct ks_stock){has_inputs, set_bytes, capacity, .data = data};
    return KS_OK;
}

void ks_stock_close(struct ks_stock *stock)
{
    if (stock->data != NULL) {
        munmap(stock->data, stock->set_bytes * stock->capacity);
    }
    *stock = (struct ks_stock){0};
}

void ks_stock_add(struct ks_stock *stock, const struct ks_recipe *recipe,
                  void *arrays[KS_MAX_ARRAYS])
{
    find_set(stock, recipe, stock->count++, arrays);
}

enum ks_status ks_stock_add_current(struct ks_stock *stock, const struct ks_instance *instance)
{
    const struct ks_recipe *recipe = &instance->recipe;
    void *arrays[KS_MAX_ARRAYS];

    ks_stock_add(stock, recipe, arrays);
    for (size_t index = 0; index < recipe->array_count; index++) {
        const uint64_t bytes = ks_array_bytes(&recipe->arrays[index]);

        if (arrays[index] != NULL && bytes > 0) {
            KS_TRY(ks_buffer_read(instance, index, 0, bytes, arrays[index]));
        }
    }
    return KS_OK;
}

enum ks_status ks_stock_load_next(struct ks_stock *stock, const struct ks_instance *instance)
{
    void *arrays[KS_MAX_ARRAYS];

    stock->next %= stock->count;
    find_set(stock, &instance->recipe, stock->next++, arrays);
    return ks_load_set(instance, stock->has_inputs, arrays);
}

enum ks_status ks_stock_check_inputs(const struct ks_stock *stock,
                                     const struct ks_instance *instance)
{
    unsigned char *chunk = instance->session->chunk;
    void *arrays[KS_MAX_ARRAYS];

    find_set(stock, &instance->recipe, stock->next - 1, arrays);
    for (size_t index = 0; index < instance->recipe.array_count; index++) {
        const struct ks_array *array = &instance->recipe.arrays[index];
        const uint64_t bytes =
            array->role == KS_IN && arrays[index] != NULL ? ks_array_bytes(array) : 0;

        for (uint64_t offset = 0; offset < bytes; offset += KS_CHUNK_BYTES) {
            const uint64_t length = ks_chunk_length(offset, bytes);

            KS_TRY(ks_buffer_read(instance, index, (int64_t)offset, length, chunk));
            if (memcmp(chunk, (char *)arrays[index] + offset, length) != 0) {
                ks_say(instance->error, KS_FAILED, "a timed run wrote to %s (an input was changed)",
                       array->name);
                return ks_mark_wrong(instance->session);
            }
        }
    }
    return KS_OK;
}

bool ks_stock_repeats_input(const struct ks_stock *stock, const struct ks_recipe *recipe,
                            void *const first[KS_MAX_ARRAYS])
{
    void *arrays[KS_MAX_ARRAYS];
    bool repeats = false;

    find_set(stock, recipe, 0, arrays);
    for (size_t index = 0; index < recipe->array_count; index++) {
        const uint64_t bytes = ks_array_bytes(&recipe->arrays[index]);

        repeats |= arrays[index] != NULL && first[index] != NULL &&
                   memcmp(arrays[index], first[index], bytes) == 0 &&
                   !ks_is_zeros(arrays[index], bytes);
    }
    return repeats;
}

/* One thread does this, unlike ks_buffer_fill, since others would take the kernel's CPUs. */
enum ks_status ks_load_set(const struct ks_instance *instance, bool has_inputs,
                           void *const arrays[KS_MAX_ARRAYS])
{
    static char zeros[KS_CHUNK_BYTES];

    for (size_t index = 0; index < instance->recipe.array_count; index++) {
        const struct ks_array *array = &instance->recipe.arrays[index];
        const uint64_t bytes = is_stocked(array, has_inputs) ? ks_array_bytes(array) : 0;

        for (uint64_t offset = 0, length = 0; offset < bytes; offset += length) {
            length = arrays[index] != NULL ? bytes : ks_chunk_length(offset, bytes);
            KS_TRY(ks_buffer_write(instance, index, (int64_t)offset, length,
                                   arrays[index] != NULL ? arrays[index] : zeros));
        }
    }
    return KS_OK;
}
