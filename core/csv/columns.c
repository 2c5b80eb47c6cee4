#include "core/csv/columns.h"

#define INFO(constant, name, is_number) [constant] = {name, is_number},

const struct ks_column_info ks_columns[KS_COLUMN_COUNT] = {KS_COLUMNS(INFO)};

const char *const ks_outcome_names[KS_OUTCOME_COUNT] = {
    [KS_OUTCOME_OK] = "ok",           [KS_OUTCOME_SKIPPED] = "skipped",
    [KS_OUTCOME_WRONG] = "wrong",     [KS_OUTCOME_CRASHED] = "crashed",
    [KS_OUTCOME_TIMEOUT] = "timeout", [KS_OUTCOME_ERROR] = "error",
};
