#include "core/sweep/run/samples.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/sweep/plan/case.h"

/* In the order of ks_sample_file_write. */
static const char header[] = "experiment,workload,backend,dtype,size_bytes,round,sample,"
                             "time_us,wall_us,repeats,case,tags,host,started";

/* ---- Opening ------------------------------------------------------------------------------- */

/* Whether a line is the header, whatever an editor has done to its BOM, quotes and line end. */
static bool is_header(char *line)
{
    const char *expected = header;

    line += strncmp(line, KS_BOM, strlen(KS_BOM)) == 0 ? strlen(KS_BOM) : 0;
    for (line = ks_trim(line); *line != '\0'; line++) {
        if (*line != '"' && (*line == ';' ? ',' : *line) != *expected++) {
            return false;
        }
    }
    return *expected == '\0';
}

/* Takes the style of a file that is added to, and finds the end of its last whole line. A crash may
 * have left a torn one, or NUL bytes. */
static enum ks_status read_kept(struct ks_sample_file *file, off_t *kept, struct ks_message *error)
{
    FILE *stream = fopen(file->output.path, "re");
    char line[512] = "";

    if (stream == NULL) {
        return ks_fail(error, "cannot read %s: %s", file->output.path, strerror(errno));
    }

    const bool is_empty = fgets(line, sizeof line, stream) == NULL || line[0] == '\0';
    off_t position = is_empty ? 0 : (off_t)strlen(line);

    *kept = strchr(line, '\n') != NULL ? position : 0;
    while (!feof(stream) && !ferror(stream)) {
        const int byte = getc_unlocked(stream);

        position++;
        *kept = byte == '\n' ? position : *kept;
    }

    const bool is_read = !ferror(stream);

    fclose(stream);
    if (!is_read) {
        return ks_fail(error, "cannot read %s to its end", file->output.path);
    }
    file->writer.style = strchr(line, ';') != NULL ? KS_CSV_SEMICOLON : KS_CSV_PLAIN;
    if ((!is_empty || *kept > 0) && !is_header(line)) {
        return ks_fail(error, "cannot resume %s: its first line is not the header of --samples",
                       file->output.path);
    }
    return KS_OK;
}

static enum ks_status refuse_output(const struct ks_sample_file *file, const char *output,
                                    struct ks_message *error)
{
    struct stat own;
    struct stat other;

    if (fstat(file->output.descriptor, &own) == 0 &&
        (strcmp(output, "-") == 0 ? fstat(STDOUT_FILENO, &other) : stat(output, &other)) == 0 &&
        own.st_dev == other.st_dev && own.st_ino == other.st_ino) {
        return ks_fail(error, "--samples and -o both name %s; give each a file of its own",
                       file->output.path);
    }
    return KS_OK;
}

/* Cuts the file to the bytes that are kept, and gives an empty one its header. */
static enum ks_status begin(struct ks_sample_file *file, off_t kept, const struct ks_rows *rows,
                            struct ks_message *error)
{
    KS_TRY(file->output.is_file ? ks_output_cut(&file->output, kept, error) : KS_OK);
    if (kept > 0) {
        file->writer.has_rows = true;
        return KS_OK;
    }

    file->writer.style = rows->writer.style;
    for (char *rest = ks_arena_copy(rows->arena, header); rest != NULL;) {
        ks_csv_text(&file->writer, strsep(&rest, ","));
    }
    return ks_csv_end_row(&file->writer, error);
}

static enum ks_status open_output_beside(struct ks_sample_file *file,
                                         const struct ks_destination *destination,
                                         struct ks_rows *rows, struct ks_message *error)
{
    off_t kept = 0;

    if (file->output.is_file && destination->pattern != NULL) {
        KS_TRY(refuse_output(file, ks_destination_path(destination, rows, destination->pattern),
                             error));
    }
    if (file->output.is_file && destination->existing == KS_EXISTING_KEEP) {
        KS_TRY(read_kept(file, &kept, error));
    }
    KS_TRY(ks_destination_open(destination, rows, error));
    return begin(file, kept, rows, error) == KS_OK
               ? KS_OK
               : ks_output_close(&rows->output, KS_FAILED, error);
}

enum ks_status ks_sample_file_open(struct ks_sample_file *file, const char *pattern,
                                   const struct ks_destination *destination, struct ks_rows *rows,
                                   struct ks_message *error)
{
    /* `--force` empties it only once the output is open. */
    const enum ks_existing existing =
        destination->existing == KS_EXISTING_REFUSE ? KS_EXISTING_REFUSE : KS_EXISTING_KEEP;

    file->writer = (struct ks_csv_writer){.output = &file->output};
    KS_TRY(ks_destination_open_file(destination, rows, pattern, existing, &file->output, error));
    if (open_output_beside(file, destination, rows, error) == KS_OK) {
        return KS_OK;
    }
    if (file->output.is_new) {
        unlink(file->output.path);
    }
    return ks_output_close(&file->output, KS_FAILED, error);
}

/* ---- Writing ------------------------------------------------------------------------------- */

enum ks_status ks_sample_file_write(struct ks_sample_file *file, const struct ks_rows *rows,
                                    const struct ks_row_facts *facts,
                                    const struct ks_timed_samples *samples,
                                    struct ks_message *error)
{
    const struct ks_point *point = facts->subject->point;
    const struct ks_case_text identity = ks_case_text(facts->subject);
    const struct ks_label started = ks_started_text(facts);
    struct ks_csv_writer *writer = &file->writer;

    for (size_t index = 0; index < samples->count; index++) {
        const struct ks_timed_sample *sample = &samples->items[index];

        ks_csv_text(writer, point->study->experiment);
        ks_csv_text(writer, point->study->workload->name);
        ks_csv_text(writer, facts->subject->variant->target->label);
        ks_csv_text(writer, ks_dtype_describe(point->problem.dtype).name);
        ks_csv_number(writer, (double)point->size_bytes);
        ks_csv_number(writer, (double)facts->round);
        ks_csv_number(writer, (double)index + 1);
        ks_csv_number(writer, 1e6 * sample->seconds);
        ks_csv_number(writer, 1e6 * sample->wall_seconds);
        ks_csv_number(writer, (double)sample->runs);
        ks_csv_text(writer, identity.text);
        ks_csv_text(writer, rows->tags);
        ks_csv_text(writer, rows->host);
        ks_csv_text(writer, started.text);
        KS_TRY(ks_csv_end_row(writer, error));
    }
    return KS_OK;
}
