/* Splits a result file into records with libcsv, starting at its header. */
#ifndef KS_RESULTS_RECORDS_H
#define KS_RESULTS_RECORDS_H

#include "core/analysis/results/table.h"

#define KS_STRAY_QUOTE "a quote is out of place"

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
    size_t stray_quote; /* the first cell, from 1, that has a quote but is not quoted; or 0 */
};

struct ks_record_source {
    struct ks_arena *arena;
    FILE *stream;
    struct ks_table *table; /* has its path, and gets its title and delimiter before any record */
    void *context;
    enum ks_status (*receive)(void *context, const struct ks_record *record,
                              struct ks_message *error);

    uint64_t bytes;     /* read so far, without `nul_bytes` */
    uint64_t nul_bytes; /* at the end, where a crash kept the last writes from the disk */
    char last_byte;
};

/* Hands over the header and every later record, the empty ones too. */
enum ks_status ks_records_read(struct ks_record_source *source, struct ks_message *error);

#endif
