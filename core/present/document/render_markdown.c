/* A document as GitHub's Markdown. Each element begins with the empty line that sets it off. */
#include <ctype.h>
#include <string.h>

#include "core/present/document/document.h"

/* Writes `text` so that it stays text in a table's cell, in a heading, or after a line's first
 * word. On GitHub it mentions nobody. */
static void write_text(FILE *stream, const char *text)
{
    const unsigned char *start = (const unsigned char *)text;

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
}

static void write_row(struct ks_document *document, bool is_header)
{
    FILE *stream = document->stream;

    fputs(is_header ? "\n|" : "|", stream);
    for (size_t index = 0; index < document->cell_count; index++) {
        const char *text = is_header ? document->cells[index].heading : document->cells[index].text;

        if (text != NULL) {
            fputc(' ', stream);
            write_text(stream, text);
        }
        fputs(" |", stream);
    }
    for (size_t index = 0; is_header && index < document->cell_count; index++) {
        fputs(index == 0 ? "\n|" : "", stream);
        fputs(document->cells[index].kind == KS_CELL_NUMBER ? "--:|" : "---|", stream);
    }
    fputc('\n', stream);
}

const struct ks_renderer ks_markdown_renderer = {
    .marks =
        {
            [KS_STRONG] = {"**", "**"},
            [KS_CODE] = {"`", "`"},
            [KS_LINK] = {"", " "},
            [KS_TITLE... KS_BAD_TITLE] = {"## ", "\n"},
            [KS_HEADING... KS_SECTION] = {"\n### ", "\n"},
            [KS_NOTE... KS_VERBATIM] = {"\n", "\n"},
            [KS_ITEM] = {"- ", "\n"},
            [KS_LABEL] = {"<summary>", "</summary>\n"},
            [KS_WHOLE] = {"<!-- %s -->\n", ""},
            [KS_LIST... KS_GALLERY] = {"\n", ""},
            [KS_FOLD... KS_OPEN_FOLD] = {"\n<details>", "\n</details>\n"},
        },
    .text = write_text,
    .row = write_row,
};
