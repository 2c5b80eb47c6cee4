/* Text in HTML and SVG. */
#ifndef KS_UTIL_XML_H
#define KS_UTIL_XML_H

#include <stdio.h>

/* Writes `text` so that it stays text, in an element or in a quoted attribute. */
void ks_xml_text(FILE *stream, const char *text);

/* Writes `markup`, with the next text, escaped, in place of each `%s`. It knows no other
 * conversion, so no argument can ever become markup. */
__attribute__((format(printf, 2, 3))) void ks_xml(FILE *stream, const char *markup, ...);

#endif
