#include "core/merge/merge.h"

#include "core/util/map.h"

/* All of a row's cells as one text. */
static enum ks_status spell_row(struct ks_layout *layout, const struct ks_row *row,
                                struct obstack *text, struct ks_message *error)
{
    struct ks_layout_cell cell;

    for (size_t index = 0; index < ks_layout_width(layout); index++) {
        KS_TRY(ks_layout_cell(layout, row, index, &cell, error));
        obstack_grow(text, cell.identity, (int)strlen(cell.identity));
        obstack_1grow(text, '\x1f');
    }
    obstack_1grow(text, '\0');
    return KS_OK;
}

static enum ks_status add_rows(struct ks_merge *merge, const struct ks_table *table,
                               struct ks_arena *scratch, struct ks_map *seen,
                               struct ks_message *error)
{
    struct ks_arena *arena = merge->layout.arena;

    for (size_t index = 0; index < table->row_count; index++) {
        KS_TRY(spell_row(&merge->layout, &table->rows[index], &scratch->stack, error));

        char *text = obstack_finish(&scratch->stack);
        void **slot = ks_map_slot(arena, seen, text);

        if (*slot == NULL) {
            *KS_APPEND(arena, merge->rows, merge->row_count) = &table->rows[index];
        } else {
            merge->identical_count++;
        }
        *slot = &table->rows[index];
        ks_arena_rewind(scratch, text);
    }
    merge->empty_count += table->row_count == 0;
    return KS_OK;
}

enum ks_status ks_merge_tables(struct ks_merge *merge, struct ks_table *const *tables, size_t count,
                               struct ks_message *error)
{
    struct ks_arena scratch;
    struct ks_map seen = {0};
    enum ks_status status = KS_OK;

    for (size_t index = 0; index < count; index++) {
        ks_layout_add_table(&merge->layout, tables[index]);
    }

    ks_arena_init(&scratch);
    for (size_t index = 0; index < count && status == KS_OK; index++) {
        status = add_rows(merge, tables[index], &scratch, &seen, error);
    }
    ks_arena_free(&scratch);
    return status;
}

enum ks_status ks_merge_write(struct ks_merge *merge, struct ks_csv_writer *writer,
                              struct ks_message *error)
{
    KS_TRY(ks_layout_write_header(&merge->layout, writer, error));
    for (size_t index = 0; index < merge->row_count; index++) {
        KS_TRY(ks_layout_write_row(&merge->layout, merge->rows[index], writer, error));
    }
    return KS_OK;
}

/* ---- Shards -------------------------------------------------------------------------------- */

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
static void warn_of_gaps(const struct ks_merge *merge, const struct shard *shards, size_t count,
                         FILE *stream)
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
    if (missing <= merge->empty_count) {
        return;
    }
    fprintf(stream, "runner: warning: %s %s of %llu %s missing", missing == 1 ? "shard" : "shards",
            gaps.text, shards->count, missing == 1 ? "is" : "are");
    if (merge->empty_count > 0) {
        fprintf(stream, ", but for %zu that had nothing to do", merge->empty_count);
    }
    fputc('\n', stream);
}

void ks_merge_warn_of_shards(const struct ks_merge *merge, FILE *stream)
{
    struct shard *shards = NULL;
    size_t count = 0;
    const char *previous = "";

    for (size_t index = 0; index < merge->row_count; index++) {
        const char *text = ks_row_text(merge->rows[index], KS_COLUMN_SHARD);
        struct shard shard;

        if (strcmp(text, previous) != 0 && parse_shard(text, &shard)) {
            *KS_APPEND(merge->layout.arena, shards, count) = shard;
        }
        previous = text;
    }
    if (count == 0) {
        return;
    }

    qsort(shards, count, sizeof *shards, by_count_and_part);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && shards[end].count == shards[first].count) {
            end++;
        }
        warn_of_gaps(merge, shards + first, end - first, stream);
    }
}
