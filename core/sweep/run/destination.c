#include "core/sweep/run/destination.h"

#include <errno.h>
#include <glob.h>
#include <inttypes.h>
#include <libgen.h>
#include <sys/mman.h>
#include <unistd.h>

const char *ks_destination_path(const struct ks_destination *destination,
                                const struct ks_rows *rows, const char *pattern)
{
    struct ks_arena *arena = rows->arena;
    const uint64_t shard = destination->shard.number;
    const char *path = pattern != NULL ? "" : NULL;

    for (; pattern != NULL && *pattern != '\0'; pattern++) {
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

/* To make a kernel file's digest adds its headers to its `files`. */
static void list_headers(const struct ks_study *study)
{
    for (size_t index = 0; study->workload->sources != NULL && index < study->variants.count;
         index++) {
        ks_source_digest(&(struct ks_problem){study->workload,
                                              .language = study->variants.items[index].language},
                         false);
    }
}

/* The files that the run reads. */
static char **list_inputs(const struct ks_destination *destination, const struct ks_rows *rows,
                          size_t *input_count)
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

        list_headers(&studies->items[study]);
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
    *input_count = count;
    return inputs;
}

enum ks_status ks_destination_open_file(const struct ks_destination *destination,
                                        const struct ks_rows *rows, const char *pattern,
                                        enum ks_existing existing, struct ks_output *output,
                                        struct ks_message *error)
{
    size_t count = 0;
    char **inputs = list_inputs(destination, rows, &count);

    return ks_output_open(output, ks_destination_path(destination, rows, pattern), existing, inputs,
                          count, error);
}

/* ---- An earlier dump ----------------------------------------------------------------------- */

struct dump {
    char **files;
    size_t count;
};

/* The files FOLDER/ROW/BUFFER.KIND.npy. Whatever else the folder holds is the user's. */
static struct dump find_dump(struct ks_arena *arena, const char *folder)
{
    struct dump dump = {0};
    glob_t found = {0};

    for (const char *letter = folder; *letter != '\0'; letter++) {
        obstack_printf(&arena->stack, strchr("\\*?[]{},", *letter) ? "\\%c" : "%c", *letter);
    }
    obstack_printf(&arena->stack, "/*/*.{in,out,expected,failing}.npy%c", '\0');
    glob(obstack_finish(&arena->stack), GLOB_BRACE, NULL, &found);

    for (size_t index = 0; index < found.gl_pathc; index++) {
        const char *row = basename(dirname(ks_arena_copy(arena, found.gl_pathv[index])));

        if (row[strspn(row, KS_DIGITS)] == '\0') {
            *KS_APPEND(arena, dump.files, dump.count) = ks_arena_copy(arena, found.gl_pathv[index]);
        }
    }
    globfree(&found);
    return dump;
}

/* Gives the files that the new dump replaces, if it may. A sweep that is resumed keeps its own. */
static enum ks_status claim_dump(const struct ks_destination *destination,
                                 const struct ks_rows *rows, struct dump *replaced,
                                 struct ks_message *error)
{
    const char *folder = ks_destination_path(destination, rows, destination->dump_pattern);

    if (folder == NULL) {
        return KS_OK;
    }

    const struct dump earlier = find_dump(rows->arena, folder);
    const bool is_resumed =
        destination->existing == KS_EXISTING_KEEP &&
        access(ks_destination_path(destination, rows, destination->pattern), F_OK) == 0;
    size_t count = 0;
    char **inputs = list_inputs(destination, rows, &count);

    for (size_t index = 0; index < earlier.count; index++) {
        KS_TRY(ks_output_refuse_input(earlier.files[index], inputs, count, error));
    }
    if (destination->existing == KS_EXISTING_REPLACE) {
        *replaced = earlier;
    } else if (earlier.count > 0 && !is_resumed) {
        return ks_fail(
            error, "%s holds an earlier dump; choose another folder, or replace it with --force",
            folder);
    }
    return KS_OK;
}

/* All of it goes, so that no buffer of another sweep passes for one of this sweep. */
static enum ks_status remove_dump(struct dump dump, struct ks_message *error)
{
    for (size_t index = 0; index < dump.count; index++) {
        if (unlink(dump.files[index]) != 0 && errno != ENOENT) {
            return ks_fail(error, "cannot remove %s: %s", dump.files[index], strerror(errno));
        }
        rmdir(dirname(dump.files[index])); /* succeeds once the row's folder is empty */
    }
    return KS_OK;
}

/* ---- The output ---------------------------------------------------------------------------- */

enum ks_status ks_open_in_results(struct ks_arena *arena, const char *file, const char *suffix,
                                  const char *ending, struct ks_output *output,
                                  struct ks_message *error)
{
    const char *name = basename(ks_arena_copy(arena, file));
    const char *dot = strrchr(name, '.');
    const time_t now = time(NULL);
    char moment[32];
    struct tm parts;

    strftime(moment, sizeof moment, "%Y%m%d-%H%M%S", localtime_r(&now, &parts));

    const char *stem =
        ks_arena_format(arena, "results/%.*s-%s%s", dot != NULL ? (int)(dot - name) : INT_MAX, name,
                        moment, suffix);
    const char *path = ks_arena_format(arena, "%s%s", stem, ending);

    for (unsigned number = 2;
         ks_output_open(output, path, KS_EXISTING_REFUSE, NULL, 0, error) != KS_OK; number++) {
        if (access(path, F_OK) != 0) {
            return KS_FAILED;
        }
        path = ks_arena_format(arena, "%s-%u%s", stem, number, ending);
    }
    return KS_OK;
}

static enum ks_status open_new(const struct ks_destination *destination, struct ks_rows *rows,
                               struct ks_message *error)
{
    const struct ks_shard *shard = &destination->shard;

    return ks_open_in_results(
        rows->arena, destination->experiment_file != NULL ? destination->experiment_file : "run",
        shard->count > 0 ? ks_arena_format(rows->arena, "-shard%" PRIu64, shard->number) : "",
        ".csv", &rows->output, error);
}

enum ks_status ks_destination_open(const struct ks_destination *destination, struct ks_rows *rows,
                                   struct ks_message *error)
{
    struct ks_output *output = &rows->output;
    struct dump replaced = {0};

    KS_TRY(ks_layout_check_width(&rows->layout, error));
    KS_TRY(claim_dump(destination, rows, &replaced, error));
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

    enum ks_status status = output->bytes > 0
                                ? ks_resume(rows, error)
                                : ks_layout_write_header(&rows->layout, &rows->writer, error);

    status = status == KS_OK ? remove_dump(replaced, error) : status;
    return status == KS_OK ? KS_OK : ks_output_close(output, status, error);
}
