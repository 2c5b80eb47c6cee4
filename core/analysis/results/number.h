/* Numbers as spreadsheets spell them: `1234.5`, `1234,5`, `1,234.5`, `1 234,5`, `1,37E+11`. */
#ifndef KS_RESULTS_NUMBER_H
#define KS_RESULTS_NUMBER_H

#include "core/util/text.h"

enum ks_spelling {
    KS_SPELLING_NUMBER,
    KS_SPELLING_AMBIGUOUS, /* such as `1,234`, where the decimal mark is not known */
    KS_SPELLING_DAMAGED
};

/* The decimal mark, '.' or ',', that `text` proves its file to use, or 0 if it proves nothing. */
char ks_number_proven_mark(const char *text);

/* The same for a count. It has no fraction, so `4,004` proves that the comma groups thousands. */
char ks_count_proven_mark(const char *text);

/* Spells `text` in plain decimals with a point and without trailing zeros. `file_mark` settles
 * what the text itself leaves open; it is 0 if unknown. */
enum ks_spelling ks_number_respell(const char *text, char file_mark, struct ks_label *digits);

#endif
