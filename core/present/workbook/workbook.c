#include "core/present/workbook/workbook.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "core/present/workbook/book.h"
#include "core/util/memory_file.h"

enum { CELL_MARKUP_BYTES = 56 }; /* around a text */

static char *temporary_folder(void)
{
    char *folder = getenv("TMPDIR");

    return folder != NULL && *folder != '\0' ? folder : P_tmpdir;
}

/* A file without a name, so that nothing is left behind. */
static FILE *open_temporary(struct ks_arena *arena)
{
    char *path = ks_arena_format(arena, "%s/ksweep-XXXXXX", temporary_folder());
    const int descriptor = mkostemp(path, O_CLOEXEC);

    if (descriptor < 0) {
        return NULL;
    }
    unlink(path);

    FILE *file = fdopen(descriptor, "rb");

    if (file == NULL) {
        close(descriptor);
    }
    return file;
}

static enum ks_status check_size(const struct ks_report *report, bool *needs_zip64,
                                 struct ks_message *error)
{
    size_t rows = 0;
    uint64_t bytes = 0;

    for (size_t index = 0; index < report->table_count; index++) {
        const struct ks_table *table = report->tables[index];

        rows += table->row_count;
        bytes += table->whole_bytes + table->row_count * table->column_count * CELL_MARKUP_BYTES;
    }
    if (rows >= LXW_ROW_MAX) {
        return ks_fail(error,
                       "%zu rows are too many for a workbook, whose sheets hold %d under their "
                       "header; give fewer files, or choose another form of report",
                       rows, LXW_ROW_MAX - 1);
    }
    *needs_zip64 = bytes > UINT32_MAX; /* only if needed: older spreadsheets cannot read ZIP64 */
    return KS_OK;
}

static enum ks_status write_zip(struct ks_report *report, bool needs_zip64, FILE *zip,
                                struct ks_message *error)
{
    lxw_workbook_options options = {.tmpdir = temporary_folder(), .use_zip64 = needs_zip64};
    const char *path = ks_arena_format(report->arena, "/proc/self/fd/%d", fileno(zip));
    struct ks_book book = {.arena = report->arena, .workbook = workbook_new_opt(path, &options)};

    if (book.workbook == NULL) {
        ks_out_of_memory();
    }
    errno = 0;
    ks_book_add_styles(&book);
    for (size_t index = 0; index < report->experiment_count; index++) {
        ks_book_add_experiment(&book, report, index);
    }

    /* Only the last sheet goes straight to disk. The others stay in memory, from where the library
     * copies their figures into the charts, for the viewers that do not follow references. */
    book.workbook->options.constant_memory = true;

    const enum ks_status status = ks_book_add_rows(&book, report, error);
    int cause = errno;

    ks_book_check(&book, workbook_close(book.workbook));
    KS_TRY(status);

    /* The library does not check its writes, and would pack half a sheet. */
    cause = cause == ENOSPC || cause == EDQUOT || cause == EFBIG ? cause : errno;
    if (cause == ENOSPC || cause == EDQUOT || cause == EFBIG) {
        return ks_fail(error, "cannot build the workbook in %s: %s; TMPDIR names another folder",
                       options.tmpdir, strerror(cause));
    }
    if (book.failure == LXW_ERROR_WORKSHEET_INDEX_OUT_OF_RANGE) {
        return ks_fail(error, "the results do not fit a sheet's %d rows and %d columns",
                       LXW_ROW_MAX, LXW_COL_MAX);
    }
    if (book.failure != LXW_NO_ERROR) {
        return ks_fail(error, "cannot build the workbook: %s", lxw_strerror(book.failure));
    }
    if (book.cut_count > 0) {
        fprintf(stderr,
                "runner: warning: %zu %s cut to the %d characters that a workbook's cell holds\n",
                book.cut_count, book.cut_count == 1 ? "text was" : "texts were",
                KS_BOOK_CELL_CHARACTERS);
    }
    return KS_OK;
}

enum ks_status ks_workbook_write(struct ks_report *report, FILE *stream, struct ks_message *error)
{
    bool needs_zip64 = false;

    KS_TRY(check_size(report, &needs_zip64, error));

    FILE *zip = open_temporary(report->arena);

    if (zip == NULL) {
        return ks_fail(error, "cannot build the workbook in %s: %s; TMPDIR names another folder",
                       temporary_folder(), strerror(errno));
    }

    enum ks_status status = write_zip(report, needs_zip64, zip, error);

    if (status == KS_OK && !ks_stream_copy(zip, stream)) {
        status = ks_fail(error, "cannot copy the workbook: %s", strerror(errno));
    }
    fclose(zip);
    return status;
}
