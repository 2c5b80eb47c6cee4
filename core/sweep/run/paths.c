#include "core/sweep/run/paths.h"

#include <inttypes.h>

const char *ks_expand_path(struct ks_arena *arena, const char *pattern, const char *host,
                           uint64_t shard)
{
    const char *path = "";

    for (; *pattern != '\0'; pattern++) {
        const char code = (char)(pattern[0] == '%' ? pattern[1] : '\0');

        if (code == 'h') {
            path = ks_arena_format(arena, "%s%s", path, host);
        } else if (code == 's') {
            path = ks_arena_format(arena, "%s%" PRIu64, path, shard > 0 ? shard : 1);
        } else {
            path = ks_arena_format(arena, "%s%c", path, *pattern);
        }
        pattern += code == 'h' || code == 's' || code == '%';
    }
    return path;
}

char **ks_input_paths(const char *experiment_file, const struct ks_rows *rows, size_t *count)
{
    const struct ks_studies *studies = &rows->plan->studies;
    const struct ks_library *last = NULL;
    char **inputs = NULL;

    if (experiment_file != NULL) {
        *KS_APPEND(rows->arena, inputs, *count) = (char *)experiment_file;
    }
    for (size_t study = 0; study < studies->count; study++) {
        const struct ks_sources *sources = studies->items[study].workload->sources;

        for (size_t index = 0; sources != NULL && index < sources->file_count; index++) {
            *KS_APPEND(rows->arena, inputs, *count) = (char *)sources->files[index];
        }
        for (size_t index = 0; index < studies->items[study].variants.count; index++) {
            const struct ks_library *library =
                studies->items[study].variants.items[index].target->library;

            if (library != last && library->path != NULL) {
                *KS_APPEND(rows->arena, inputs, *count) = (char *)library->path;
            }
            last = library;
        }
    }
    return inputs;
}
