/* A document as GitHub's Markdown. Each part begins with the empty line that sets it off. */
#include <ctype.h>
#include <string.h>

#include "core/present/document/document.h"

/* Writes `text` so that it stays text in a table's cell, in a heading, or after a line's first
 * word. On GitHub it mentions nobody. */
static void write_text(FILE *stream, const char *before, const char *text, const char *after)
{
    const unsigned char *start = (const unsigned char *)text;

    fputs(before, stream);
    for (const unsigned char *byte = start; *byte != '\0'; byte++) {
        const bool is_in_word = byte > start && isalnum(byte[-1]) && isalnum(byte[1]);

        if (strchr("\\`*[]<>|~&#$", *byte) != NULL || (*byte == '_' && !is_in_word)) {
            fputc('\\', stream);
        }
        fputc(iscntrl(*byte) ? ' ' : *byte, stream);

        /* GitHub finds `@name` and `#12` after it has removed the backslashes. */
        if ((*byte == '@' || *byte == '#') && isalnum(byte[1])) {
            fputs("&#8203;", stream);
        }
    }
    fputs(after, stream);
}

static void write_start(FILE *stream, const char *generator, const char *name)
{
    (void)name;
    fprintf(stream, KS_MARKDOWN_SIGNATURE("%s") "\n", generator);
}

static void write_heading(FILE *stream, struct ks_phrase phrase, bool is_title)
{
    write_text(stream, is_title ? "## " : "\n### ", phrase.text, "\n");
}

static void write_note(FILE *stream, enum ks_note_kind kind, const struct ks_phrase *phrases,
                       size_t count)
{
    if (kind == KS_GAP) {
        return;
    }

    fputs(kind == KS_ITEM ? "- " : kind == KS_LABEL ? "<summary>" : "\n", stream);
    for (const struct ks_phrase *phrase = phrases; phrase < phrases + count; phrase++) {
        const char *stars = phrase->tone == KS_TONE_STRONG ? "**" : "";

        if (phrase->tone == KS_TONE_CODE) {
            fprintf(stream, "`%s`", phrase->text);
        } else {
            write_text(stream, stars, phrase->text, stars);
        }
    }
    fputs(kind == KS_LABEL ? "</summary>\n" : "\n", stream);
}

static void write_group(struct ks_document *document, enum ks_group group, bool opens)
{
    static const char *const marks[KS_GROUP_COUNT][2] = {
        [KS_WHOLE] = {"", ""},
        [KS_TABLE] = {"\n", ""},
        [KS_LIST] = {"\n", ""},
        [KS_GALLERY] = {"\n", ""},
        [KS_FOLD] = {"\n<details>", "\n</details>\n"},
        [KS_OPEN_FOLD] = {"\n<details open>", "\n</details>\n"},
    };

    fputs(marks[group][opens ? 0 : 1], document->stream);
}

static void write_row(struct ks_document *document, bool is_header)
{
    FILE *stream = document->stream;

    for (size_t index = 0; index < document->cell_count; index++) {
        const char *text = is_header ? document->cells[index].heading : document->cells[index].text;

        write_text(stream, "| ", text != NULL ? text : "", text != NULL ? " " : "");
    }
    fputs("|\n", stream);

    for (size_t index = 0; is_header && index < document->cell_count; index++) {
        fputs(document->cells[index].kind == KS_CELL_NUMBER ? "|--:" : "|---", stream);
    }
    fputs(is_header ? "|\n" : "", stream);
}

const struct ks_renderer ks_markdown_renderer = {.start = write_start,
                                                 .heading = write_heading,
                                                 .note = write_note,
                                                 .group = write_group,
                                                 .row = write_row};
