#include "core/util/arena.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define obstack_chunk_alloc malloc
#define obstack_chunk_free  free

enum { CHUNK_BYTES = 64 * 1024 };

/* AddressSanitizer sees a chunk as one object, so a poisoned gap is left behind each item. */
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
enum { GAP_BYTES = 16 };
#else
#define ASAN_POISON_MEMORY_REGION(start, bytes)
#define ASAN_UNPOISON_MEMORY_REGION(start, bytes)
enum { GAP_BYTES = 0 };
#endif

/* An obstack's own handler exits with 1, which here means a failed case or a regression. */
void ks_out_of_memory(void)
{
    fputs("runner: out of memory\n", stderr);
    _exit(2);
}

void ks_arena_init(struct ks_arena *arena)
{
    obstack_alloc_failed_handler = ks_out_of_memory;
    obstack_begin(&arena->stack, CHUNK_BYTES);
}

void ks_arena_free(struct ks_arena *arena)
{
    obstack_free(&arena->stack, NULL);
}

void ks_arena_rewind(struct ks_arena *arena, void *item)
{
    obstack_free(&arena->stack, item);
    ASAN_UNPOISON_MEMORY_REGION(item, obstack_room(&arena->stack));
}

void *ks_arena_array(struct ks_arena *arena, size_t count, size_t item_bytes)
{
    size_t bytes = 0;

    /* An obstack counts in int. */
    if (__builtin_mul_overflow(count, item_bytes, &bytes) || bytes > INT_MAX / 2) {
        ks_out_of_memory();
    }

    char *items = obstack_alloc(&arena->stack, (int)bytes + GAP_BYTES);

    ASAN_UNPOISON_MEMORY_REGION(items, bytes);
    ASAN_POISON_MEMORY_REGION(items + bytes, GAP_BYTES);
    return memset(items, 0, bytes);
}

char *ks_arena_copy(struct ks_arena *arena, const char *text)
{
    return ks_arena_copy_span(arena, text, strlen(text));
}

char *ks_arena_copy_span(struct ks_arena *arena, const char *text, size_t length)
{
    return memcpy(ks_arena_array(arena, length + 1, 1), text, length);
}

char *ks_arena_vformat(struct ks_arena *arena, const char *format, va_list arguments)
{
    obstack_vprintf(&arena->stack, format, arguments);
    obstack_1grow(&arena->stack, '\0');
    return obstack_finish(&arena->stack);
}

char *ks_arena_format(struct ks_arena *arena, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);

    char *text = ks_arena_vformat(arena, format, arguments);

    va_end(arguments);
    return text;
}

const char *ks_join(struct ks_arena *arena, const char *first, const char *separator,
                    const char *second)
{
    return first == NULL ? second : ks_arena_format(arena, "%s%s%s", first, separator, second);
}

const char *ks_count_of(struct ks_arena *arena, size_t count, const char *noun)
{
    return ks_arena_format(arena, "%zu %s%s", count, noun, count == 1 ? "" : "s");
}

void *ks_arena_grow(struct ks_arena *arena, void *items, size_t count, size_t item_bytes)
{
    if (count == 0) {
        return ks_arena_array(arena, 1, item_bytes);
    }

    /* The capacity is the next power of two, so it need not be stored. */
    if ((count & (count - 1)) != 0) {
        return items;
    }
    return memcpy(ks_arena_array(arena, 2 * count, item_bytes), items, count * item_bytes);
}
