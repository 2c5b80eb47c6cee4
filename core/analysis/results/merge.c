#include "core/analysis/results/merge.h"

#include "core/analysis/results/duplicates.h"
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
    return KS_OK;
}

static void drop_duplicates(struct ks_merge *merge)
{
    size_t kept = 0;

    merge->respelled_count = ks_drop_duplicates(merge->rows, merge->row_count);
    for (size_t index = 0; index < merge->row_count; index++) {
        if (merge->rows[index] != NULL) {
            merge->rows[kept++] = merge->rows[index];
        }
    }
    merge->row_count = kept;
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
    drop_duplicates(merge);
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
