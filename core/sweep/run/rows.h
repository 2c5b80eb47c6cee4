/* The rows of a run, whether it measured them or `--resume` kept them. The file has the whole row,
 * and memory has its observation, which searches, finals and the closing table read. */
#ifndef KS_RUN_ROWS_H
#define KS_RUN_ROWS_H

#include <time.h>

#include "core/analysis/machine/record.h"
#include "core/analysis/results/layout.h"
#include "core/analysis/results/series.h"
#include "core/sweep/plan/plan.h"
#include "core/sweep/run/tally.h"

/* Finals add rounds to those of `rounds`. */
enum { KS_MOST_FINAL_ROUNDS = 1000 };

/* The observations of one case, by round, up to the last that it has. A gap has the round 0. */
struct ks_rounds {
    struct ks_observation *items;
    size_t count;
    size_t room;
};

struct ks_rows {
    struct ks_arena *arena;
    const struct ks_plan *plan;
    struct ks_rounds *by_case;
    struct ks_tally tally;

    struct ks_output output;
    struct ks_csv_writer writer;
    struct ks_layout layout;
    struct ks_table fixed_columns; /* lets a new row be read like one of a file */
    struct ks_label shard;
    struct ks_label shard_plan;
    const char *tags;
    char host[HOST_NAME_MAX + 1];
    struct ks_host machine;
};

struct ks_row_facts {
    const struct ks_case *subject;
    uint64_t round; /* from 1 */
    time_t started;
    struct ks_result *result;
};

/* Sets up everything but the output, which destination.h opens. */
void ks_rows_init(struct ks_rows *rows, struct ks_arena *arena, const struct ks_plan *plan,
                  const struct ks_shard *shard, enum ks_csv_style style, const char *tags);

/* Writes a new row, and adds it. */
enum ks_status ks_rows_write(struct ks_rows *rows, const struct ks_row_facts *facts,
                             struct ks_message *error);

/* Observes a row of a case. Its round must be sound, and new to that case. A new row and a resumed
 * one both come in as the file's text, so a resumed run decides as one that was never stopped. */
void ks_rows_add(struct ks_rows *rows, const struct ks_case *subject, const struct ks_row *row);

/* The observation of a case in a round, from 1, or NULL. It is valid until a row is added. */
const struct ks_observation *ks_rows_find(const struct ks_rows *rows, size_t case_index,
                                          uint64_t round);

/* The series of a case's rounds from `first` to `last`. It ends before a round that is missing or
 * not ok, and takes the outcome of one that is not ok. It has only what ks_series_sum_up sets, and
 * is valid until a row is added. */
struct ks_series ks_rows_series(const struct ks_rows *rows, size_t case_index, uint64_t first,
                                uint64_t last);

/* The `started` column. */
struct ks_label ks_started_text(const struct ks_row_facts *facts);

/* The `toolchain` column. */
struct ks_message ks_toolchain(const struct ks_device_info *device);

#endif
