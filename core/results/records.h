/* Splits a result file into records with libcsv, starting at its header. */
#ifndef KS_RESULTS_RECORDS_H
#define KS_RESULTS_RECORDS_H

#include <stdbool.h>

#include "core/util/error.h"

enum { KS_MAX_RESULT_COLUMNS = 1024 };

enum ks_record_end {
    KS_RECORD_LINE_END,
    KS_RECORD_FILE_END,
    KS_RECORD_OPEN_QUOTE /* the file ends inside the last cell */
};

/* Valid during the call that receives it. */
struct ks_record {
    char *cells[KS_MAX_RESULT_COLUMNS]; /* trimmed */
    size_t count;
    uint64_t number; /* as a spreadsheet counts rows, from 1 */
    uint64_t start;  /* in bytes */
    enum ks_record_end end;
};

struct ks_record_source {
    FILE *stream;
    const char *path;
    void *context;
    enum ks_status (*receive)(void *context, const struct ks_record *record,
                              struct ks_message *error);

    char delimiter; /* set before the first record */
    uint64_t bytes; /* read so far */
    char last_byte;
};

/* Hands over the header and every later record, the empty ones too. */
enum ks_status ks_records_read(struct ks_record_source *source, struct ks_message *error);

#endif
