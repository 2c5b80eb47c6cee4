/* The tables of a report's page. */
#ifndef KS_DOCUMENT_REPORT_TABLES_H
#define KS_DOCUMENT_REPORT_TABLES_H

#include "core/present/document/report.h"

struct ks_page {
    struct ks_report *report;
    struct ks_arena *arena;
    struct ks_document *document;
    const char *files; /* their names, without the folders of the machine that made the page */
    bool has_charts;
    size_t most_rows; /* in one table of cases */
};

void ks_page_add_machines(const struct ks_page *page);
void ks_page_add_problems(const struct ks_page *page);

/* If there are too many cases, it prefers the failures, then the winners, then the others. */
void ks_page_add_cases(const struct ks_page *page, const struct ks_block *block);

/* Says that `count` of something are left out, and where they are. Adds nothing for 0. */
void ks_page_add_left_out(const struct ks_page *page, size_t count, const char *noun);

#endif
