/* The result file of a run: its header, and a row for each case as it ends. */
#ifndef KS_RUN_ROWS_H
#define KS_RUN_ROWS_H

#include <time.h>

#include "core/analysis/machine/record.h"
#include "core/analysis/results/layout.h"
#include "core/sweep/run/ledger.h"

struct ks_rows {
    struct ks_output output;
    struct ks_csv_writer writer;
    struct ks_layout layout;
    struct ks_label shard;
    struct ks_label shard_plan;
    const char *tags;
    char host[HOST_NAME_MAX + 1];
    struct ks_host machine;
};

struct ks_row_facts {
    const struct ks_case *subject;
    uint64_t round; /* from 0 */
    time_t started;
    struct ks_result *result;
};

/* Sets up everything but the output, which destination.h opens. */
void ks_rows_init(struct ks_rows *rows, struct ks_arena *arena, const struct ks_plan *plan,
                  const struct ks_shard *shard, enum ks_csv_style style, const char *tags);

enum ks_status ks_rows_write(struct ks_rows *rows, const struct ks_row_facts *facts,
                             struct ks_message *error);

/* The `started` column. */
struct ks_label ks_started_text(const struct ks_row_facts *facts);

/* The `toolchain` column. */
struct ks_message ks_toolchain(const struct ks_device_info *device);

#endif
