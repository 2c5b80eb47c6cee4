/* Memory that lives until its arena is freed. This is for bookkeeping: running out of it ends the
 * program with "out of memory". A case's data never come from here. */
#ifndef KS_UTIL_ARENA_H
#define KS_UTIL_ARENA_H

#include <obstack.h>
#include <stdarg.h>
#include <stddef.h>

struct ks_arena {
    struct obstack stack;
};

/* Prints "out of memory" and ends the process with exit code 2. Arenas call this function. */
__attribute__((noreturn)) void ks_out_of_memory(void);

void ks_arena_init(struct ks_arena *arena);
void ks_arena_free(struct ks_arena *arena);

/* Frees this item and all that came after it. */
void ks_arena_rewind(struct ks_arena *arena, void *item);

/* `count` zeroed items. */
__attribute__((returns_nonnull)) void *ks_arena_array(struct ks_arena *arena, size_t count,
                                                      size_t item_bytes);
#define KS_NEW(arena, type, count) ((type *)ks_arena_array(arena, count, sizeof(type)))

__attribute__((returns_nonnull)) char *ks_arena_copy(struct ks_arena *arena, const char *text);
__attribute__((returns_nonnull)) char *ks_arena_copy_span(struct ks_arena *arena, const char *text,
                                                          size_t length);
__attribute__((returns_nonnull, format(printf, 2, 3))) char *
ks_arena_format(struct ks_arena *arena, const char *format, ...);
__attribute__((returns_nonnull, format(printf, 2, 0))) char *
ks_arena_vformat(struct ks_arena *arena, const char *format, va_list arguments);

/* Both texts with the separator between them, or only the second if the first is NULL. */
const char *ks_join(struct ks_arena *arena, const char *first, const char *separator,
                    const char *second);

/* `1 case`, `2 cases`. */
const char *ks_count_of(struct ks_arena *arena, size_t count, const char *noun);

/* Returns `items`, or a larger copy, with room for one more than `count`. The array must have been
 * built by this function alone, from NULL and 0. */
__attribute__((returns_nonnull)) void *ks_arena_grow(struct ks_arena *arena, void *items,
                                                     size_t count, size_t item_bytes);

/* Adds a zeroed item to such an array and gives its address, which holds until the next append. */
#define KS_APPEND(arena, items, count)                                                             \
    ((items) = ks_arena_grow(arena, items, count, sizeof *(items)), &(items)[(count)++])

#endif
