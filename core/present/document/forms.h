/* A judged comparison as a file. Each form has a signature, which stands in its first bytes and in
 * the first bytes of no other kind of file. */
#ifndef KS_DOCUMENT_FORMS_H
#define KS_DOCUMENT_FORMS_H

#include "core/analysis/compare/comparison.h"

#define KS_PAIRS_CSV_SIGNATURE      "old_us"
#define KS_PAIRS_JSON_SIGNATURE     "\"format\": \"runner compare\""
#define KS_PAIRS_MARKDOWN_SIGNATURE "<!-- runner compare -->"
#define KS_PAIRS_PAGE_SIGNATURE     "<meta name=\"generator\" content=\"runner compare\">"

/* These two give every pair, and need the tables that the series came from. */
enum ks_status ks_pairs_write_csv(const struct ks_comparison *comparison,
                                  struct ks_csv_writer *writer, struct ks_message *error);
void ks_pairs_write_json(const struct ks_comparison *comparison, FILE *stream);

/* These two write the worst pairs: as many as fit a comment on GitHub, or as a browser shows at
 * once. */
void ks_pairs_write_markdown(const struct ks_comparison *comparison, FILE *stream);
void ks_pairs_write_page(const struct ks_comparison *comparison, FILE *stream);

#endif
