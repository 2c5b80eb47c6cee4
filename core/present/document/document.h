/* A document of headings, notes, tables and figures, as terminal text, Markdown or HTML.
 *
 * Each element is rendered as it is added, so a builder can stop when its room is used up. Whatever
 * a builder gives stays text in every form, except the SVG of a figure or a drawing. */
#ifndef KS_DOCUMENT_DOCUMENT_H
#define KS_DOCUMENT_DOCUMENT_H

#include <stdbool.h>

#include "core/util/grid.h"

/* The renderers' tables rely on this order. */
enum ks_element {
    /* Phrases. A form that cannot show one leaves its text plain. */
    KS_PLAIN,
    KS_STRONG,
    KS_CODE, /* for a warning's mark only: Markdown cannot escape anything in it */
    KS_QUIET,
    KS_GOOD,
    KS_WARNED,
    KS_BAD,
    KS_LINK, /* to the anchor of a section */

    /* Headings and notes, which hold phrases. */
    KS_TITLE,
    KS_WARNED_TITLE,
    KS_BAD_TITLE,
    KS_HEADING,
    KS_SECTION, /* a heading with an anchor */
    KS_NOTE,
    KS_ASIDE,    /* small print */
    KS_CAUTION,  /* the reader must see it before trusting the figures */
    KS_CONTENTS, /* of links */
    KS_VERBATIM, /* lines that are laid out already */
    KS_ITEM,     /* of a list */
    KS_LABEL,    /* the first element of a fold */

    /* Groups. */
    KS_WHOLE,
    KS_LIST,
    KS_GALLERY, /* of figures */
    KS_FOLD,    /* which shows only its label until the reader opens it */
    KS_OPEN_FOLD,

    KS_GAP, /* only opened: an empty line, in a form that does not space its elements itself */
    KS_ELEMENT_COUNT
};

enum ks_cell_kind {
    KS_CELL_WORD,
    KS_CELL_NUMBER,
    KS_CELL_PROSE,  /* it may wrap */
    KS_CELL_DRAWING /* only last, and only in HTML: heading and text are the shapes of an SVG */
};

/* A cell also describes its column, so that a builder lists the columns only once. */
struct ks_cell {
    const char *heading;
    enum ks_cell_kind kind;
    bool is_absent;   /* the table has no such column */
    const char *text; /* NULL where the column does not apply to the row */

    /* Only HTML shows these. */
    enum ks_element tone;       /* from KS_QUIET to KS_BAD, or KS_PLAIN */
    const char *colour;         /* of a swatch before the text, as `#rrggbb`; or NULL */
    const char *const *details; /* lines that are folded under the text; NULL ends them */
};

/* All but the title may be NULL. */
struct ks_document_figure {
    const char *title;
    const char *subtitle;
    const char *caption;
    const char *svg;
};

struct ks_document {
    const struct ks_renderer *renderer;
    struct ks_arena *arena;
    FILE *stream;
    off_t room; /* in bytes, for a builder to set; 0 means that there is no limit */

    bool is_in_table;
    struct ks_cell *cells; /* of the row that is being built */
    size_t cell_count;
    size_t cell_capacity;
    struct ks_grid grid; /* terminal text keeps a table here until its widths are known */
};

/* One form of a document. */
struct ks_renderer {
    /* What opens and what closes each element, or NULL. An opening mark may have a `%s` for the
     * anchor, or in KS_WHOLE one each for the generator and the name. */
    const char *marks[KS_ELEMENT_COUNT][2];
    void (*text)(FILE *stream, const char *text);
    void (*row)(struct ks_document *document, bool is_header);      /* from the document's cells */
    void (*end_table)(struct ks_document *document);                /* or NULL */
    void (*figure)(FILE *stream, struct ks_document_figure figure); /* NULL without pictures */
};

extern const struct ks_renderer ks_text_renderer, ks_markdown_renderer, ks_html_renderer;

/* Opens KS_WHOLE. A browser shows `name` on the page's tab. */
struct ks_document ks_document_start(const struct ks_renderer *renderer, const char *generator,
                                     const char *name, struct ks_arena *arena, FILE *stream);

/* Whether it is still shorter than its `room`. */
bool ks_document_has_room(const struct ks_document *document);

void ks_document_open(struct ks_document *document, enum ks_element element);
void ks_document_close(struct ks_document *document, enum ks_element element);

/* Each adds a whole element that holds only text. Start a note with our own words: in Markdown, a
 * user's `-` or `1.` would begin a list there. */
__attribute__((format(printf, 3, 4))) void
ks_document_add(struct ks_document *document, enum ks_element element, const char *format, ...);
void ks_document_anchor(struct ks_document *document, enum ks_element element, const char *anchor,
                        const char *text);

/* An item of a list, as `label: text`. */
void ks_document_item(struct ks_document *document, const char *label, const char *text);

/* A list that explains the marks of a set of enum ks_warning. */
void ks_document_legend(struct ks_document *document, unsigned warnings);

/* Adds cells to a table's row. Their texts must last until the row ends. */
void ks_document_cells(struct ks_document *document, const struct ks_cell *cells, size_t count);

/* Adds the row's last cells. The first row starts a table and gives it its header. Returns false if
 * the document has no room left, and the row is dropped. */
bool ks_document_row(struct ks_document *document, const struct ks_cell *cells, size_t count);
void ks_document_end_table(struct ks_document *document);

/* A form without pictures gives the title and the caption as an item. */
void ks_document_figure(struct ks_document *document, struct ks_document_figure figure);

#endif
