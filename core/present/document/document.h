/* A document of headings, notes, tables and figures, as terminal text, Markdown or HTML.
 *
 * Each part is rendered as it is added, so a builder can stop when its room is used up. Whatever a
 * builder gives stays text in every form, except the SVG of a figure or a drawing. */
#ifndef KS_DOCUMENT_DOCUMENT_H
#define KS_DOCUMENT_DOCUMENT_H

#include <stdbool.h>

#include "core/util/grid.h"

/* How the first bytes of a file name the generator that was given to ks_document_start. */
#define KS_MARKDOWN_SIGNATURE(generator) "<!-- " generator " -->"
#define KS_HTML_SIGNATURE(generator)     "<meta name=\"generator\" content=\"" generator

/* A form that cannot show a tone leaves the text plain. */
enum ks_tone {
    KS_TONE_PLAIN,
    KS_TONE_STRONG,
    KS_TONE_CODE, /* for our own words only: Markdown cannot escape anything in it */
    KS_TONE_QUIET,
    KS_TONE_GOOD,
    KS_TONE_WARNED,
    KS_TONE_BAD,
    KS_TONE_COUNT
};

struct ks_phrase {
    const char *text;
    enum ks_tone tone;
    const char *anchor; /* a heading's own, or the one that a note's phrase links to; or NULL */
};

/* A form that lacks a kind writes a plain note. */
enum ks_note_kind {
    KS_NOTE,
    KS_ASIDE,    /* small print */
    KS_CAUTION,  /* the reader must see it before trusting the figures */
    KS_CONTENTS, /* its phrases are links */
    KS_VERBATIM, /* lines that are laid out already */
    KS_ITEM,     /* of a list */
    KS_LABEL,    /* the first part of a fold */
    KS_GAP,      /* an empty line, in a form that does not space its parts itself */
    KS_NOTE_KIND_COUNT
};

/* Parts that belong together. */
enum ks_group {
    KS_WHOLE, /* opened by ks_document_start */
    KS_TABLE, /* opened by its first row; without one, it is left out */
    KS_LIST,
    KS_GALLERY, /* of figures */
    KS_FOLD,    /* which shows only its label until the reader opens it */
    KS_OPEN_FOLD,
    KS_GROUP_COUNT
};

enum ks_cell_kind {
    KS_CELL_WORD,
    KS_CELL_NUMBER,
    KS_CELL_PROSE,  /* it may wrap */
    KS_CELL_DRAWING /* heading and text are the shapes of an SVG; only HTML has such columns */
};

/* A cell also describes its column, so that a builder lists the columns only once. */
struct ks_cell {
    const char *heading;
    enum ks_cell_kind kind;
    bool is_absent;   /* the table has no such column */
    const char *text; /* NULL where the column does not apply to the row */

    /* Only HTML shows these. */
    enum ks_tone tone;
    const char *colour;         /* of a swatch before the text, as `#rrggbb`; or NULL */
    const char *const *details; /* lines that are folded under the text */
    size_t detail_count;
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
    void (*start)(FILE *stream, const char *generator, const char *name); /* or NULL */
    void (*heading)(FILE *stream, struct ks_phrase phrase, bool is_title);
    void (*note)(FILE *stream, enum ks_note_kind kind, const struct ks_phrase *phrases,
                 size_t count);
    void (*group)(struct ks_document *document, enum ks_group group, bool opens);
    void (*row)(struct ks_document *document, bool is_header); /* from the document's cells */
    void (*figure)(FILE *stream,
                   struct ks_document_figure figure); /* NULL in a form without pictures */
};

extern const struct ks_renderer ks_text_renderer, ks_markdown_renderer, ks_html_renderer;

/* A browser shows `name` on the page's tab. End the document by closing KS_WHOLE. */
struct ks_document ks_document_start(const struct ks_renderer *renderer, const char *generator,
                                     const char *name, struct ks_arena *arena, FILE *stream);

/* Whether it is still shorter than its `room`. */
bool ks_document_has_room(const struct ks_document *document);

void ks_document_open(struct ks_document *document, enum ks_group group);
void ks_document_close(struct ks_document *document, enum ks_group group);

void ks_document_title(struct ks_document *document, const char *text, enum ks_tone tone);
void ks_document_heading(struct ks_document *document, const char *text, const char *anchor);

/* Start a note with our own words: in Markdown, a user's `-` or `1.` would begin a list there. */
__attribute__((format(printf, 3, 4))) void
ks_document_note(struct ks_document *document, enum ks_note_kind kind, const char *format, ...);
void ks_document_phrases(struct ks_document *document, enum ks_note_kind kind,
                         const struct ks_phrase *phrases, size_t count);
void ks_document_gap(struct ks_document *document);

/* An item of a list, as `label: text`. */
void ks_document_item(struct ks_document *document, const char *label, const char *text);

/* Adds cells to a row. Their texts must last until the row ends. */
void ks_document_cells(struct ks_document *document, const struct ks_cell *cells, size_t count);

/* The first row opens a table, and gives it its header. Returns false if the document has no room
 * left, and the row is dropped. */
bool ks_document_end_row(struct ks_document *document);

/* A form without pictures gives its title and its caption as an item. */
void ks_document_figure(struct ks_document *document, struct ks_document_figure figure);

/* A list that explains the marks of a set of enum ks_warning. */
void ks_document_legend(struct ks_document *document, unsigned warnings);

#endif
