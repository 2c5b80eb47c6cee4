/* Text in Markdown. */
#ifndef KS_CSV_MARKUP_H
#define KS_CSV_MARKUP_H

#include <stdio.h>

/* Writes `text` so that it stays text in a table's cell, in a heading, or after a line's first
 * word. On GitHub it mentions nobody. */
void ks_markdown_text(FILE *stream, const char *text);

#endif
