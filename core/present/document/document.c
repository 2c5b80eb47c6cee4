#include "core/present/document/document.h"

#include "core/csv/warnings.h"
#include "core/util/xml.h"

enum { OPENING, CLOSING };

static const char *mark_of(const struct ks_document *document, enum ks_element element, size_t end)
{
    const char *mark = document->renderer->marks[element][end];

    return mark != NULL ? mark : "";
}

struct ks_document ks_document_start(const struct ks_renderer *renderer, const char *generator,
                                     const char *name, struct ks_arena *arena, FILE *stream)
{
    const struct ks_document document = {.renderer = renderer, .arena = arena, .stream = stream};

    ks_xml(stream, mark_of(&document, KS_WHOLE, OPENING), generator, name);
    return document;
}

bool ks_document_has_room(const struct ks_document *document)
{
    return document->room == 0 || ftello(document->stream) < document->room;
}

void ks_document_open(struct ks_document *document, enum ks_element element)
{
    fputs(mark_of(document, element, OPENING), document->stream);
}

void ks_document_close(struct ks_document *document, enum ks_element element)
{
    fputs(mark_of(document, element, CLOSING), document->stream);
}

void ks_document_anchor(struct ks_document *document, enum ks_element element, const char *anchor,
                        const char *text)
{
    ks_xml(document->stream, mark_of(document, element, OPENING), anchor);
    document->renderer->text(document->stream, text);
    ks_document_close(document, element);
}

void ks_document_add(struct ks_document *document, enum ks_element element, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    ks_document_anchor(document, element, "", ks_arena_vformat(document->arena, format, arguments));
    va_end(arguments);
}

void ks_document_item(struct ks_document *document, const char *label, const char *text)
{
    ks_document_open(document, KS_ITEM);
    ks_document_add(document, KS_STRONG, "%s", label);
    ks_document_add(document, KS_PLAIN, ": %s", text);
    ks_document_close(document, KS_ITEM);
}

void ks_document_legend(struct ks_document *document, unsigned warnings)
{
    ks_document_open(document, KS_LIST);
    for (size_t index = 0; index < KS_WARNING_COUNT; index++) {
        if ((warnings & 1U << index) != 0) {
            ks_document_open(document, KS_ITEM);
            fprintf(document->stream, "%s%s%s", mark_of(document, KS_CODE, OPENING),
                    ks_warnings[index].mark, mark_of(document, KS_CODE, CLOSING));
            ks_document_add(document, KS_PLAIN, " %s", ks_warnings[index].legend);
            ks_document_close(document, KS_ITEM);
        }
    }
    ks_document_close(document, KS_LIST);
}

void ks_document_cells(struct ks_document *document, const struct ks_cell *cells, size_t count)
{
    for (const struct ks_cell *cell = cells; cell < cells + count; cell++) {
        if (cell->is_absent ||
            (cell->kind == KS_CELL_DRAWING && document->renderer->figure == NULL)) {
            continue;
        }
        if (document->cell_count == document->cell_capacity) {
            KS_APPEND(document->arena, document->cells, document->cell_capacity);
        }
        document->cells[document->cell_count++] = *cell;
    }
}

bool ks_document_row(struct ks_document *document, const struct ks_cell *cells, size_t count)
{
    ks_document_cells(document, cells, count);
    if (!document->is_in_table) {
        document->renderer->row(document, true);
        document->is_in_table = true;
    }

    const bool has_room = ks_document_has_room(document);

    if (has_room) {
        document->renderer->row(document, false);
    }
    document->cell_count = 0;
    return has_room;
}

void ks_document_end_table(struct ks_document *document)
{
    if (document->is_in_table && document->renderer->end_table != NULL) {
        document->renderer->end_table(document);
    }
    document->is_in_table = false;
}

void ks_document_figure(struct ks_document *document, struct ks_document_figure figure)
{
    if (document->renderer->figure != NULL) {
        document->renderer->figure(document->stream, figure);
    } else if (figure.caption != NULL) {
        ks_document_item(document, figure.title, figure.caption);
    }
}
