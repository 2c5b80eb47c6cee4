/* The column `tags`: `KEY=VALUE KEY=VALUE`, where a word that does not start with `KEY=` belongs to
 * the value before it. */
#ifndef KS_RUN_TAGS_H
#define KS_RUN_TAGS_H

#include "core/util/arena.h"
#include "core/util/error.h"

/* Joins the arguments of `--tag` in their order, and refuses what could not be read back. */
enum ks_status ks_tags_join(struct ks_arena *arena, const char *const *tags, size_t count,
                            const char **joined, struct ks_message *error);

#endif
