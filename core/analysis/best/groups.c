#include "core/analysis/best/groups.h"

#include "core/analysis/results/observation.h"

char *ks_group_key(struct ks_arena *arena, const char *scope, struct ks_terms terms,
                   const char *const *keys, size_t key_count)
{
    return ks_identity(arena, scope, ks_terms_text(arena, terms, keys, key_count));
}

void ks_groups_add(struct ks_groups *groups, const char *key, size_t member)
{
    void **slot = ks_map_slot(groups->arena, &groups->by_key, key);
    struct ks_group *group = *slot;

    if (group == NULL) {
        *slot = group = KS_NEW(groups->arena, struct ks_group, 1);
        *KS_APPEND(groups->arena, groups->items, groups->count) = group;
    }
    *KS_APPEND(groups->arena, group->members, group->count) = member;
}
