/* The report as one HTML page that needs nothing else. */
#ifndef KS_DOCUMENT_PAGE_H
#define KS_DOCUMENT_PAGE_H

#include "core/present/charts/model.h"

/* In the first bytes of every such page. */
#define KS_PAGE_SIGNATURE "<meta name=\"generator\" content=\"ksweep"

/* `chart_failure` says why the charts were not drawn, or is NULL. */
void ks_page_write(struct ks_report *report, const char *chart_failure, FILE *page);

/* Writes paragraphs on how a block was verified, and on sources that were mixed. Most blocks need
 * none. */
void ks_write_caveats(const struct ks_report *report, const struct ks_block *block, FILE *page);

/* The page's tables. */
void ks_write_machines(struct ks_report *report, FILE *page);
void ks_write_problems(struct ks_report *report, FILE *page);

/* If there are more than `most` data, it prefers the failures, then the winners, then the
 * others. */
void ks_write_data(const struct ks_report *report, const struct ks_block *block, size_t most,
                   FILE *page);

/* Says that `count` of something are left out, and where they are. Writes nothing for 0. */
void ks_write_left_out(const struct ks_report *report, size_t count, const char *noun, FILE *page);

/* The files' names, without the folders of the machine that made the page. */
const char *ks_name_files(const struct ks_report *report);

/* Counts the rows with warnings, and explains each word. Writes nothing if there are none. */
void ks_write_warnings(const struct ks_warning_tally *tally, FILE *page);

#endif
