/* A document for the terminal. */
#include "core/present/document/document.h"

static void write_text(FILE *stream, const char *text)
{
    fputs(text, stream);
}

static void write_row(struct ks_document *document, bool is_header)
{
    if (is_header) {
        document->grid = (struct ks_grid){.arena = document->arena};
    }
    for (size_t index = 0; index < document->cell_count; index++) {
        const struct ks_cell *cell = &document->cells[index];

        ks_grid_add(&document->grid, cell->kind == KS_CELL_NUMBER ? KS_RIGHT : KS_LEFT,
                    is_header ? cell->heading : cell->text);
    }
    ks_grid_end_row(&document->grid);
}

static void end_table(struct ks_document *document)
{
    ks_grid_print(&document->grid, "", document->stream);
}

const struct ks_renderer ks_text_renderer = {
    .marks = {[KS_LINK] = {"", " "}, [KS_TITLE... KS_LABEL] = {"", "\n"}, [KS_GAP] = {"\n"}},
    .text = write_text,
    .row = write_row,
    .end_table = end_table,
};
