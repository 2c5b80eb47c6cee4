/* Replays the search on a recorded space, and prints the number of each data row that it tries. */
#include <csv.h>
#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "core/sweep/search/search.h"
#include "core/util/error.h"
#include "core/util/text.h"

static const char USAGE[] =
    "usage: replay SPACE.csv BUDGET SEED\n"
    "SPACE.csv has a column for each tunable, then time_ms, which is empty for a failure.";

/* The file's cells in order, the header's first. */
struct recording {
    struct ks_arena *arena;
    const char **cells;
    size_t cell_count;
    size_t *widths; /* each record's count of cells */
    size_t record_count;
    size_t width; /* of the record in hand */
};

static void take_cell(void *cell, size_t length, void *context)
{
    struct recording *recording = context;
    const char *text = length > 0 ? ks_arena_copy_span(recording->arena, cell, length) : "";

    *KS_APPEND(recording->arena, recording->cells, recording->cell_count) = text;
    recording->width++;
}

static void take_end(int terminator, void *context)
{
    struct recording *recording = context;

    (void)terminator;
    *KS_APPEND(recording->arena, recording->widths, recording->record_count) = recording->width;
    recording->width = 0;
}

/* Says whether the quotes were in order. */
static bool split(FILE *stream, struct recording *recording)
{
    static const char bom[] = "\xef\xbb\xbf";
    char chunk[BUFSIZ];
    struct csv_parser parser;
    size_t length = fread(chunk, 1, strlen(bom), stream);
    bool is_sound = true;

    if (length == strlen(bom) && memcmp(chunk, bom, length) == 0) {
        length = fread(chunk, 1, sizeof chunk, stream);
    }
    csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI);
    for (; is_sound && length > 0; length = fread(chunk, 1, sizeof chunk, stream)) {
        is_sound = csv_parse(&parser, chunk, length, take_cell, take_end, recording) == length;
    }
    is_sound = is_sound && csv_fini(&parser, take_cell, take_end, recording) == 0;
    csv_free(&parser);
    return is_sound;
}

static enum ks_status read_recording(const char *path, struct recording *recording,
                                     struct ks_message *error)
{
    FILE *stream = fopen(path, "rb");

    if (stream == NULL) {
        return ks_fail(error, "cannot open %s: %s", path, strerror(errno));
    }

    const bool is_sound = split(stream, recording);
    const int read_error = ferror(stream) ? errno : 0;

    fclose(stream);
    if (read_error != 0) {
        return ks_fail(error, "cannot read %s: %s", path, strerror(read_error));
    }
    if (!is_sound && recording->record_count == 0) {
        return ks_fail(error, "%s: a quote is out of place in the header", path);
    }
    if (!is_sound) {
        return ks_fail(error, "%s: data row %zu: a quote is out of place", path,
                       recording->record_count);
    }
    if (recording->record_count == 0 ||
        strcmp(recording->cells[recording->widths[0] - 1], "time_ms") != 0) {
        return ks_fail(error, "%s needs a header whose last column is time_ms", path);
    }
    if (recording->record_count == 1) {
        return ks_fail(error, "%s has no data rows", path);
    }
    return KS_OK;
}

/* Splits the data rows into the tunables' values and the times. */
static enum ks_status take_apart(const char *path, const struct recording *recording,
                                 struct ks_space *space, double *times, struct ks_message *error)
{
    const size_t count = recording->record_count - 1;
    const size_t width = recording->widths[0];
    const size_t key_count = width - 1;
    const char **values = KS_NEW(recording->arena, const char *, count *key_count);

    for (size_t row = 0; row < count; row++) {
        if (recording->widths[row + 1] != width) {
            return ks_fail(error, "%s: data row %zu: expected %zu cells, but found %zu", path,
                           row + 1, width, recording->widths[row + 1]);
        }

        const char **cells = recording->cells + (row + 1) * width;
        const char *text = cells[key_count];
        char *end = NULL;
        const double time = strtod(text, &end);

        if (*end != '\0' || !isfinite(time) || time < 0) {
            return ks_fail(error, "%s: data row %zu: time_ms is '%s', which is not a time", path,
                           row + 1, text);
        }
        times[row] = *text == '\0' ? NAN : time;
        memcpy(values + row * key_count, cells, key_count * sizeof *values);
    }
    *space = (struct ks_space){count, key_count, values};
    return KS_OK;
}

static enum ks_status read_number(const char *name, const char *text, uint64_t *number,
                                  struct ks_message *error)
{
    char *end = NULL;

    errno = 0;
    *number = strtoull(text, &end, 10);
    if (!isdigit((unsigned char)*text) || *end != '\0' || errno != 0) {
        return ks_fail(error, "%s must be a whole number from 0 to 2^64 - 1, not '%s'", name, text);
    }
    return KS_OK;
}

static enum ks_status replay(struct ks_arena *arena, char **arguments, struct ks_message *error)
{
    const char *path = arguments[0];
    struct recording recording = {.arena = arena};
    struct ks_space space;
    uint64_t budget = 0;
    uint64_t seed = 0;

    KS_TRY(read_number("BUDGET", arguments[1], &budget, error));
    KS_TRY(read_number("SEED", arguments[2], &seed, error));
    KS_TRY(read_recording(path, &recording, error));

    double *times = KS_NEW(arena, double, recording.record_count);

    KS_TRY(take_apart(path, &recording, &space, times, error));

    struct ks_search *search = ks_search_start(arena, &space, seed);

    for (size_t tried = 0; tried < budget && tried < space.count; tried++) {
        const size_t row = ks_search_next(search);

        /* The scoreboard times each step by when its line arrives. */
        if (printf("%zu\n", row + 1) < 0 || fflush(stdout) != 0) {
            return ks_fail(error, "cannot write: %s", strerror(errno));
        }
        ks_search_tell(search, row, times[row]);
    }
    return KS_OK;
}

int main(int count, char **arguments)
{
    struct ks_arena arena;
    struct ks_message error;

    if (count != 4) {
        fprintf(stderr, "%s\n", USAGE);
        return 2;
    }
    ks_arena_init(&arena);

    const enum ks_status status = replay(&arena, arguments + 1, &error);

    ks_arena_free(&arena);
    if (status != KS_OK) {
        fprintf(stderr, "replay: %s\n", ks_sanitize_text(error.text, ""));
        return 2;
    }
    return 0;
}
