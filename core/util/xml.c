#include "core/util/xml.h"

#include <ctype.h>
#include <stdarg.h>
#include <string.h>

void ks_xml_text(FILE *stream, const char *text)
{
    static const char *const entities[128] = {
        ['&'] = "&amp;", ['<'] = "&lt;", ['>'] = "&gt;", ['"'] = "&quot;", ['\''] = "&#39;"};

    for (const unsigned char *byte = (const unsigned char *)text; *byte != '\0'; byte++) {
        if (*byte < 128 && entities[*byte] != NULL) {
            fputs_unlocked(entities[*byte], stream);
        } else {
            fputc_unlocked(iscntrl(*byte) && *byte != '\n' ? ' ' : *byte, stream);
        }
    }
}

void ks_xml(FILE *stream, const char *markup, ...)
{
    va_list texts;

    va_start(texts, markup);
    for (const char *hole = NULL; (hole = strstr(markup, "%s")) != NULL; markup = hole + 2) {
        fwrite_unlocked(markup, 1, (size_t)(hole - markup), stream);
        ks_xml_text(stream, va_arg(texts, const char *));
    }
    fputs_unlocked(markup, stream);
    va_end(texts);
}
