/* A stream that writes to memory. Running out of memory ends the program, as with an arena. */
#ifndef KS_UTIL_MEMORY_FILE_H
#define KS_UTIL_MEMORY_FILE_H

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/util/arena.h"

struct ks_memory_file {
    FILE *stream;
    char *content; /* after closing: ended by a NUL, and the caller's to free */
    size_t bytes;
};

static inline void ks_memory_open(struct ks_memory_file *file)
{
    *file = (struct ks_memory_file){0};
    file->stream = open_memstream(&file->content, &file->bytes);
    if (file->stream == NULL) {
        ks_out_of_memory();
    }
}

static inline void ks_memory_close(struct ks_memory_file *file)
{
    const int has_failed = ferror(file->stream);

    if (fclose(file->stream) != 0 || has_failed != 0) {
        ks_out_of_memory();
    }
}

/* Closes the file, and moves its text to the arena. */
static inline const char *ks_memory_keep(struct ks_memory_file *file, struct ks_arena *arena)
{
    ks_memory_close(file);

    const char *text = ks_arena_copy(arena, file->content);

    free(file->content);
    return text;
}

/* Copies the rest of `source`. Returns false if that is nothing, or cannot be read. */
static inline bool ks_stream_copy(FILE *source, FILE *stream)
{
    char block[BUFSIZ];
    bool has_bytes = false;

    for (size_t bytes = 0; (bytes = fread(block, 1, sizeof block, source)) > 0; has_bytes = true) {
        fwrite(block, 1, bytes, stream);
    }
    return has_bytes && !ferror(source);
}

#endif
