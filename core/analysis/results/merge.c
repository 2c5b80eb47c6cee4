#include "core/analysis/results/merge.h"

#include "core/util/map.h"

/* Rows are told apart by all their cells, joined into one text. */
static enum ks_status add_row(struct ks_merge *merge, const struct ks_row *row,
                              struct ks_arena *scratch, struct ks_map *seen,
                              struct ks_message *error)
{
    struct ks_arena *arena = merge->layout.arena;
    struct ks_layout_cell cell;

    for (size_t index = 0; index < ks_layout_width(&merge->layout); index++) {
        KS_TRY(ks_layout_cell(&merge->layout, row, index, &cell, error));
        obstack_grow(&scratch->stack, cell.identity, (int)strlen(cell.identity));
        obstack_1grow(&scratch->stack, '\x1f');
    }
    obstack_1grow(&scratch->stack, '\0');

    char *text = obstack_finish(&scratch->stack);

    if (ks_map_add(arena, seen, text)) {
        *KS_APPEND(arena, merge->rows, merge->row_count) = row;
    } else {
        merge->identical_count++;
    }
    ks_arena_rewind(scratch, text);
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
    for (size_t index = 0; index < count; index++) {
        for (size_t row = 0; row < tables[index]->row_count && status == KS_OK; row++) {
            status = add_row(merge, &tables[index]->rows[row], &scratch, &seen, error);
        }
    }
    ks_arena_free(&scratch);
    ks_drop_duplicates(merge->rows, &merge->row_count);
    merge->respelled_count = seen.count - merge->row_count;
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
