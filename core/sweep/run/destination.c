#include "core/sweep/run/destination.h"

#include <inttypes.h>
#include <sys/mman.h>
#include <unistd.h>

const char *ks_destination_path(const struct ks_destination *destination,
                                const struct ks_rows *rows, const char *pattern)
{
    struct ks_arena *arena = rows->arena;
    const uint64_t shard = destination->shard.number;
    const char *path = "";

    for (; *pattern != '\0'; pattern++) {
        const char code = (char)(pattern[0] == '%' ? pattern[1] : '\0');

        if (code == 'h') {
            path = ks_arena_format(arena, "%s%s", path, rows->host);
        } else if (code == 's') {
            path = ks_arena_format(arena, "%s%" PRIu64, path, shard > 0 ? shard : 1);
        } else {
            path = ks_arena_format(arena, "%s%c", path, *pattern);
        }
        pattern += code == 'h' || code == 's' || code == '%';
    }
    return path;
}

enum ks_status ks_destination_open_file(const struct ks_destination *destination,
                                        const struct ks_rows *rows, const char *pattern,
                                        enum ks_existing existing, struct ks_output *output,
                                        struct ks_message *error)
{
    const struct ks_studies *studies = &rows->plan->studies;
    const struct ks_library *last = NULL;
    char **inputs = NULL;
    size_t count = 0;

    if (destination->experiment_file != NULL) {
        *KS_APPEND(rows->arena, inputs, count) = (char *)destination->experiment_file;
    }
    for (size_t study = 0; study < studies->count; study++) {
        const struct ks_sources *sources = studies->items[study].workload->sources;

        for (size_t index = 0; sources != NULL && index < sources->file_count; index++) {
            *KS_APPEND(rows->arena, inputs, count) = (char *)sources->files[index];
        }
        for (size_t index = 0; index < studies->items[study].variants.count; index++) {
            const struct ks_library *library =
                studies->items[study].variants.items[index].target->library;

            if (library != last && library->path != NULL) {
                *KS_APPEND(rows->arena, inputs, count) = (char *)library->path;
            }
            last = library;
        }
    }
    return ks_output_open(output, ks_destination_path(destination, rows, pattern), existing, inputs,
                          count, error);
}

/* Opens results/NAME-DATE-TIME.csv, with a number added if another run has that name already. */
static enum ks_status open_new(const struct ks_destination *destination, struct ks_rows *rows,
                               struct ks_message *error)
{
    struct ks_arena *arena = rows->arena;
    const char *file = destination->experiment_file != NULL ? destination->experiment_file : "run";
    const char *name = basename(file);
    const char *dot = strrchr(name, '.');
    const time_t now = time(NULL);
    char moment[32];
    struct tm parts;

    strftime(moment, sizeof moment, "%Y%m%d-%H%M%S", localtime_r(&now, &parts));

    const char *stem = ks_arena_format(arena, "results/%.*s-%s",
                                       dot != NULL ? (int)(dot - name) : INT_MAX, name, moment);

    if (destination->shard.count > 0) {
        stem = ks_arena_format(arena, "%s-shard%" PRIu64, stem, destination->shard.number);
    }

    const char *path = ks_arena_format(arena, "%s.csv", stem);

    for (unsigned number = 2;
         ks_output_open(&rows->output, path, KS_EXISTING_REFUSE, NULL, 0, error) != KS_OK;
         number++) {
        if (access(path, F_OK) != 0) {
            return KS_FAILED;
        }
        path = ks_arena_format(arena, "%s-%u.csv", stem, number);
    }
    return KS_OK;
}

enum ks_status ks_destination_open(const struct ks_destination *destination, struct ks_rows *rows,
                                   struct ks_message *error)
{
    struct ks_output *output = &rows->output;

    KS_TRY(ks_layout_check_width(&rows->layout, error));
    KS_TRY(destination->pattern == NULL
               ? open_new(destination, rows, error)
               : ks_destination_open_file(destination, rows, destination->pattern,
                                          destination->existing, output, error));
    if (destination->wants_copy && !output->is_file) {
        output->copy = fdopen(memfd_create("results", MFD_CLOEXEC), "w+");
        if (output->copy == NULL) {
            ks_out_of_memory();
        }
    }
    output->can_resume = true;

    const enum ks_status status = output->bytes > 0
                                      ? ks_resume(rows, error)
                                      : ks_layout_write_header(&rows->layout, &rows->writer, error);

    return status == KS_OK ? KS_OK : ks_output_close(output, status, error);
}
