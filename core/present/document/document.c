#include "core/present/document/document.h"

#include "core/csv/warnings.h"
#include "core/util/error.h"

struct ks_document ks_document_start(const struct ks_renderer *renderer, const char *generator,
                                     const char *name, struct ks_arena *arena, FILE *stream)
{
    if (renderer->start != NULL) {
        renderer->start(stream, generator, name);
    }
    return (struct ks_document){.renderer = renderer, .arena = arena, .stream = stream};
}

bool ks_document_has_room(const struct ks_document *document)
{
    return document->room == 0 || ftello(document->stream) < document->room;
}

void ks_document_open(struct ks_document *document, enum ks_group group)
{
    document->renderer->group(document, group, true);
    document->is_in_table = group == KS_TABLE;
}

void ks_document_close(struct ks_document *document, enum ks_group group)
{
    if (group != KS_TABLE || document->is_in_table) {
        document->renderer->group(document, group, false);
    }
    document->is_in_table = false;
}

void ks_document_title(struct ks_document *document, const char *text, enum ks_tone tone)
{
    document->renderer->heading(document->stream, (struct ks_phrase){text, .tone = tone}, true);
}

void ks_document_heading(struct ks_document *document, const char *text, const char *anchor)
{
    document->renderer->heading(document->stream, (struct ks_phrase){text, .anchor = anchor},
                                false);
}

void ks_document_phrases(struct ks_document *document, enum ks_note_kind kind,
                         const struct ks_phrase *phrases, size_t count)
{
    document->renderer->note(document->stream, kind, phrases, count);
}

void ks_document_note(struct ks_document *document, enum ks_note_kind kind, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);

    const struct ks_phrase phrase = {.text = ks_arena_vformat(document->arena, format, arguments)};

    va_end(arguments);
    ks_document_phrases(document, kind, &phrase, 1);
}

void ks_document_gap(struct ks_document *document)
{
    ks_document_phrases(document, KS_GAP, NULL, 0);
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

bool ks_document_end_row(struct ks_document *document)
{
    if (!document->is_in_table) {
        ks_document_open(document, KS_TABLE);
        document->renderer->row(document, true);
    }

    const bool has_room = ks_document_has_room(document);

    if (has_room) {
        document->renderer->row(document, false);
    }
    document->cell_count = 0;
    return has_room;
}

void ks_document_figure(struct ks_document *document, struct ks_document_figure figure)
{
    if (document->renderer->figure != NULL) {
        document->renderer->figure(document->stream, figure);
    } else if (figure.caption != NULL) {
        ks_document_item(document, figure.title, figure.caption);
    }
}

void ks_document_item(struct ks_document *document, const char *label, const char *text)
{
    const struct ks_phrase phrases[] = {
        {label, .tone = KS_TONE_STRONG}, {.text = ": "}, {.text = text}};

    ks_document_phrases(document, KS_ITEM, phrases, KS_COUNT(phrases));
}

void ks_document_legend(struct ks_document *document, unsigned warnings)
{
    ks_document_open(document, KS_LIST);
    for (size_t index = 0; index < KS_WARNING_COUNT; index++) {
        const struct ks_phrase phrases[] = {{ks_warnings[index].mark, .tone = KS_TONE_CODE},
                                            {.text = " "},
                                            {.text = ks_warnings[index].legend}};

        if ((warnings & 1U << index) != 0) {
            ks_document_phrases(document, KS_ITEM, phrases, KS_COUNT(phrases));
        }
    }
    ks_document_close(document, KS_LIST);
}
