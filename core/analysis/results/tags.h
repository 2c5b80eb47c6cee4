/* The column `tags`: `KEY=VALUE KEY=VALUE`, where a word that does not start with `KEY=` belongs to
 * the value before it. */
#ifndef KS_RESULTS_TAGS_H
#define KS_RESULTS_TAGS_H

#include "core/analysis/results/table.h"

/* Joins the arguments of `--tag` in their order, and refuses what could not be read back. */
enum ks_status ks_tags_join(struct ks_arena *arena, const char *const *tags, size_t count,
                            const char **joined, struct ks_message *error);

/* The tags of some rows, each once. */
const char *ks_tags_of(struct ks_arena *scratch, const struct ks_row *const *rows, size_t count);

#endif
