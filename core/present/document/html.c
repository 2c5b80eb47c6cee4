#include "core/present/document/html.h"

#include <ctype.h>
#include <stdarg.h>
#include <string.h>

void ks_html_text(FILE *page, const char *text)
{
    static const char *const entities[128] = {
        ['&'] = "&amp;", ['<'] = "&lt;", ['>'] = "&gt;", ['"'] = "&quot;", ['\''] = "&#39;"};

    for (const unsigned char *byte = (const unsigned char *)text; *byte != '\0'; byte++) {
        if (*byte < 128 && entities[*byte] != NULL) {
            fputs(entities[*byte], page);
        } else {
            fputc(iscntrl(*byte) && *byte != '\n' ? ' ' : *byte, page);
        }
    }
}

void ks_html(FILE *page, const char *markup, ...)
{
    va_list texts;

    va_start(texts, markup);
    for (const char *hole = NULL; (hole = strstr(markup, "%s")) != NULL; markup = hole + 2) {
        fwrite(markup, 1, (size_t)(hole - markup), page);
        ks_html_text(page, va_arg(texts, const char *));
    }
    fputs(markup, page);
    va_end(texts);
}
