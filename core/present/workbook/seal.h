/* A workbook ends in a zip comment with a digest of all bytes before it. A workbook that a user has
 * edited and saved has lost the comment, or no longer matches it. */
#ifndef KS_WORKBOOK_SEAL_H
#define KS_WORKBOOK_SEAL_H

#include <stdbool.h>
#include <stdio.h>

/* Copies a zip file that has no comment to `stream`, and seals the copy. */
bool ks_seal_copy(FILE *zip, FILE *stream);

#endif
