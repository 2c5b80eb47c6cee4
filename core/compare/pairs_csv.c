#include "core/compare/pairs_csv.h"

#include <math.h>

/* p-values are rounded to this, since plain decimals would spell 1e-60 out. */
static const double p_value_step = 1e-9;

static void write_count(struct ks_csv_writer *writer, const struct ks_series *series)
{
    ks_csv_number(writer, series != NULL ? (double)series->count : 0);
}

static enum ks_status write_pair(struct ks_arena *arena, const struct ks_pair *pair,
                                 struct ks_csv_writer *writer, struct ks_message *error)
{
    const struct ks_series *before = pair->before;
    const struct ks_series *after = pair->after;
    const struct ks_series *either = after != NULL ? after : before;

    ks_csv_text(writer, either->experiment);
    ks_csv_text(writer, either->case_text);
    ks_csv_number(writer, before != NULL ? before->median : NAN);
    ks_csv_number(writer, after != NULL ? after->median : NAN);
    ks_csv_number(writer, pair->speedup);
    ks_csv_text(writer, ks_verdict_names[pair->verdict]);
    ks_csv_number(writer, round(pair->test.p_value / p_value_step) * p_value_step);
    write_count(writer, before);
    write_count(writer, after);
    ks_csv_text(writer, pair->before_label);
    ks_csv_text(writer, pair->after_label);
    ks_csv_text(writer, before != NULL ? before->on[KS_ON_HOST] : "");
    ks_csv_text(writer, after != NULL ? after->on[KS_ON_HOST] : "");
    ks_csv_text(writer, before != NULL ? before->case_text : "");
    ks_csv_text(writer, ks_pair_remark(arena, pair));
    for (enum ks_unit unit = 0; unit <= KS_GFLOP_PER_S; unit++) {
        ks_csv_number(writer, ks_series_rate(before, unit));
        ks_csv_number(writer, ks_series_rate(after, unit));
    }
    ks_csv_text(writer, ks_warnings_text(before != NULL ? before->warnings : 0).text);
    ks_csv_text(writer, ks_warnings_text(after != NULL ? after->warnings : 0).text);
    return ks_csv_end_row(writer, error);
}

enum ks_status ks_pairs_write(const struct ks_comparison *comparison, struct ks_csv_writer *writer,
                              struct ks_message *error)
{
    static const char *const names[] = {
        "experiment",   "case",         "old_us",          "new_us",          "speedup",
        "verdict",      "p_value",      "old_rounds",      "new_rounds",      "old",
        "new",          "old_host",     "new_host",        "old_case",        "message",
        "old_gb_per_s", "new_gb_per_s", "old_gflop_per_s", "new_gflop_per_s", "old_warnings",
        "new_warnings",
    };

    for (size_t index = 0; index < KS_COUNT(names); index++) {
        ks_csv_text(writer, names[index]);
    }
    KS_TRY(ks_csv_end_row(writer, error));

    for (size_t index = 0; index < comparison->pair_count; index++) {
        KS_TRY(write_pair(comparison->arena, &comparison->pairs[index], writer, error));
    }
    return KS_OK;
}
