/* Pairs the series of two files that have the same identity. */
#include "core/analysis/compare/comparison.h"

/* A series is paired with the most similar series that is still free. Series that share neither
 * host nor device are still paired, last, since a scheduler gives a job whichever node is free. */
static const struct likeness {
    bool has_host;
    bool has_device;
} likenesses[] = {{true, true}, {true, false}, {false, true}, {false, false}};

struct files {
    struct ks_comparison *comparison;
    const char *before_path;
    const char *after_path;
    struct ks_arena *scratch;
};

/* One series of a case. */
struct member {
    const struct ks_series *series;
    bool is_old;
    const struct ks_series *partner;
};

/* The old members that are alike, which wait for new ones. */
struct queue {
    struct member **items;
    size_t count;
    size_t taken;
};

/* The old members come first. */
static void pair_alike(struct ks_arena *arena, struct member *members, size_t count,
                       struct likeness likeness)
{
    struct ks_map queues = {0};

    for (struct member *member = members; member < members + count; member++) {
        if (member->partner != NULL) {
            continue;
        }

        const char *const *on = member->series->on;
        char *key = ks_arena_format(arena, "%s\n%s", likeness.has_host ? on[KS_ON_HOST] : "",
                                    likeness.has_device ? on[KS_ON_DEVICE] : "");
        struct queue *queue = KS_MAP_ITEM(arena, &queues, ks_lower(key), struct queue);

        if (member->is_old) {
            *KS_APPEND(arena, queue->items, queue->count) = member;
        } else if (queue->taken < queue->count) {
            member->partner = queue->items[queue->taken]->series;
            queue->items[queue->taken++]->partner = member->series;
        }
    }
}

static void add(const struct files *files, const struct ks_series *before,
                const struct ks_series *after)
{
    ks_comparison_add(files->comparison, before, files->before_path, after, files->after_path);
}

static void match_case(const struct files *files, const struct ks_series *first_before,
                       const struct ks_series *first_after)
{
    if ((first_before == NULL || first_before->other_host == NULL) &&
        (first_after == NULL || first_after->other_host == NULL)) {
        add(files, first_before, first_after);
        return;
    }

    char *start = KS_NEW(files->scratch, char, 1);
    struct member *members = NULL;
    size_t count = 0;

    for (const struct ks_series *each = first_before; each != NULL; each = each->other_host) {
        *KS_APPEND(files->scratch, members, count) = (struct member){each, .is_old = true};
    }
    for (const struct ks_series *each = first_after; each != NULL; each = each->other_host) {
        KS_APPEND(files->scratch, members, count)->series = each;
    }
    for (size_t index = 0; index < KS_COUNT(likenesses); index++) {
        pair_alike(files->scratch, members, count, likenesses[index]);
    }
    for (const struct member *member = members; member < members + count; member++) {
        if (member->is_old) {
            add(files, member->series, member->partner);
        } else if (member->partner == NULL) {
            add(files, NULL, member->series);
        }
    }
    ks_arena_rewind(files->scratch, start);
}

enum ks_status ks_match_files(struct ks_comparison *comparison, const struct ks_series_set *before,
                              const char *before_path, const struct ks_series_set *after,
                              const char *after_path, struct ks_message *error)
{
    struct ks_arena scratch;
    const struct files files = {comparison, before_path, after_path, &scratch};
    size_t common = 0;

    comparison->is_gate = true;
    ks_arena_init(&scratch);
    for (size_t index = 0; index < before->count; index++) {
        const struct ks_series *series = before->series[index];

        if (series->is_first_host) {
            const struct ks_series *partner = ks_map_get(&after->by_identity, series->identity);

            match_case(&files, series, partner);
            common += partner != NULL;
        }
    }
    for (size_t index = 0; index < after->count; index++) {
        const struct ks_series *series = after->series[index];

        if (series->is_first_host && ks_map_get(&before->by_identity, series->identity) == NULL) {
            match_case(&files, NULL, series);
        }
    }
    ks_arena_free(&scratch);

    if (common == 0) {
        return ks_fail(error,
                       "%s and %s have no case in common. The first begins with [%s] %s, and the "
                       "second with [%s] %s",
                       before_path, after_path, before->series[0]->experiment,
                       before->series[0]->case_text, after->series[0]->experiment,
                       after->series[0]->case_text);
    }
    return KS_OK;
}
