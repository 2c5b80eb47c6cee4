/* A document for the terminal. */
#include "core/present/document/document.h"

static void write_note(FILE *stream, enum ks_note_kind kind, const struct ks_phrase *phrases,
                       size_t count)
{
    (void)kind;
    for (size_t index = 0; index < count; index++) {
        fputs(phrases[index].text, stream);
    }
    fputc('\n', stream);
}

static void write_heading(FILE *stream, struct ks_phrase phrase, bool is_title)
{
    fprintf(stream, "%s%s\n", is_title ? "" : "\n", phrase.text);
}

static void write_group(struct ks_document *document, enum ks_group group, bool opens)
{
    if (group == KS_TABLE && opens) {
        document->grid = (struct ks_grid){.arena = document->arena};
    } else if (group == KS_TABLE) {
        ks_grid_print(&document->grid, "", document->stream);
    }
}

static void write_row(struct ks_document *document, bool is_header)
{
    for (size_t index = 0; index < document->cell_count; index++) {
        const struct ks_cell *cell = &document->cells[index];
        const char *text = is_header ? cell->heading : cell->text;

        ks_grid_add(&document->grid, cell->kind == KS_CELL_NUMBER ? KS_RIGHT : KS_LEFT,
                    text != NULL ? text : "");
    }
    ks_grid_end_row(&document->grid);
}

const struct ks_renderer ks_text_renderer = {
    .heading = write_heading, .note = write_note, .group = write_group, .row = write_row};
