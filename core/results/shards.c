#include "core/results/shards.h"

struct shard {
    unsigned long long part;
    unsigned long long count;
};

static bool parse_shard(const char *text, struct shard *shard)
{
    char *rest = NULL;

    shard->part = strtoull(text, &rest, 10);
    if (strncmp(rest, " of ", strlen(" of ")) != 0) {
        return false;
    }
    shard->count = strtoull(rest + strlen(" of "), NULL, 10);
    return shard->part >= 1 && shard->part <= shard->count && shard->count <= UINT32_MAX;
}

static int by_count_and_part(const void *left, const void *right)
{
    const struct shard *first = left;
    const struct shard *second = right;

    if (first->count != second->count) {
        return first->count < second->count ? -1 : 1;
    }
    return (first->part > second->part) - (first->part < second->part);
}

/* `shards` are sorted, and all have the same count. */
static void warn_of_gaps(const struct shard *shards, size_t count, size_t empty_count, FILE *stream)
{
    struct ks_message gaps = {""};
    unsigned long long missing = 0;
    unsigned long long next = 1;

    for (size_t index = 0; index <= count; index++) {
        const unsigned long long part = index < count ? shards[index].part : shards->count + 1;

        if (part > next) {
            ks_append(gaps.text, sizeof gaps.text, "%s%llu", missing > 0 ? ", " : "", next);
            if (part > next + 1) {
                ks_append(gaps.text, sizeof gaps.text, part > next + 2 ? " to %llu" : ", %llu",
                          part - 1);
            }
            missing += part - next;
        }
        next = part + 1;
    }

    /* A shard with nothing to do leaves a header alone, which does not say which shard it was. */
    if (missing <= empty_count) {
        return;
    }
    fprintf(stream, "runner: warning: %s %s of %llu %s missing", missing == 1 ? "shard" : "shards",
            gaps.text, shards->count, missing == 1 ? "is" : "are");
    if (empty_count > 0) {
        fprintf(stream, ", but for %zu that had nothing to do", empty_count);
    }
    fputc('\n', stream);
}

void ks_shards_warn(struct ks_table *const *tables, size_t table_count, FILE *stream)
{
    struct ks_arena arena;
    struct shard *shards = NULL;
    size_t count = 0;
    size_t empty_count = 0;

    ks_arena_init(&arena);
    for (size_t table = 0; table < table_count; table++) {
        empty_count += tables[table]->row_count == 0;
        for (size_t index = 0; index < tables[table]->row_count; index++) {
            struct shard shard;

            if (parse_shard(ks_row_text(&tables[table]->rows[index], KS_COLUMN_SHARD), &shard)) {
                *KS_APPEND(&arena, shards, count) = shard;
            }
        }
    }
    if (count > 0) {
        qsort(shards, count, sizeof *shards, by_count_and_part);
    }
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && shards[end].count == shards[first].count) {
            end++;
        }
        warn_of_gaps(shards + first, end - first, empty_count, stream);
    }
    ks_arena_free(&arena);
}
