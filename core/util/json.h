/* Building values with jansson. Running out of memory ends the program, as with an arena. */
#ifndef KS_UTIL_JSON_H
#define KS_UTIL_JSON_H

#include <jansson.h>

#include "core/util/arena.h"
#include "core/util/text.h"

/* Returns a valid UTF-8 copy for a key or a string. jansson refuses other text, and a file's name
 * may hold any bytes. */
static inline const char *ks_json_text(struct ks_arena *arena, const char *text)
{
    char *copy = ks_arena_copy(arena, text);

    ks_repair_utf8(copy);
    return copy;
}

/* These two functions take ownership of `value`. */
static inline void ks_json_set(json_t *object, const char *key, json_t *value)
{
    if (json_object_set_new(object, key, value) != 0) {
        ks_out_of_memory();
    }
}

static inline void ks_json_append(json_t *list, json_t *value)
{
    if (json_array_append_new(list, value) != 0) {
        ks_out_of_memory();
    }
}

static inline json_t *ks_json_strings(const char *const *texts, size_t count)
{
    json_t *list = json_array();

    for (size_t index = 0; index < count; index++) {
        ks_json_append(list, json_string(texts[index]));
    }
    return list;
}

#endif
