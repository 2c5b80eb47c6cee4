#include "core/sweep/run/destination.h"

#include <inttypes.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/sweep/run/paths.h"
#include "core/sweep/run/resume.h"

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
    if (destination->pattern == NULL) {
        KS_TRY(open_new(destination, rows, error));
    } else {
        const char *path = ks_expand_path(rows->arena, destination->pattern, rows->host,
                                          destination->shard.number);
        size_t input_count = 0;
        char **inputs = ks_input_paths(destination->experiment_file, rows, &input_count);

        KS_TRY(ks_output_open(output, path, destination->existing, inputs, input_count, error));
    }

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
