/* Cases compete if they differ only in the keys of `best_of`. This sorts cases into such groups,
 * those of a plan and those of a result file alike. Start with `{.arena = arena}`. */
#ifndef KS_BEST_GROUPS_H
#define KS_BEST_GROUPS_H

#include "core/analysis/results/terms.h"
#include "core/util/map.h"

struct ks_group {
    size_t *members; /* positions in the caller's list of cases, in the order in which they came */
    size_t count;
};

struct ks_groups {
    struct ks_arena *arena;
    struct ks_group **items; /* in the order of their first members */
    size_t count;
    struct ks_map by_key;
};

/* Returns what a case has in common with the rest of its group: its terms but for `keys`, and
 * `scope`, which keeps it from the cases of other experiments or places. */
char *ks_group_key(struct ks_arena *arena, const char *scope, struct ks_terms terms,
                   const char *const *keys, size_t key_count);

void ks_groups_add(struct ks_groups *groups, const char *key, size_t member);

#endif
