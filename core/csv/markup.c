#include "core/csv/markup.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

void ks_markdown_text(FILE *stream, const char *text)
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
