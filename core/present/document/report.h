/* A report as a file. */
#ifndef KS_DOCUMENT_REPORT_H
#define KS_DOCUMENT_REPORT_H

#include "core/present/charts/chart.h"
#include "core/present/document/document.h"

#define KS_REPORT_GENERATOR "ksweep report"

/* Everything, as HTML. `chart_failure` says why the charts were not drawn, or is NULL. */
void ks_report_write_page(struct ks_report *report, const char *chart_failure, FILE *stream);

/* What fits a comment on a pull request, as Markdown. The charts must have been planned. */
enum ks_status ks_report_write_digest(struct ks_report *report, FILE *stream,
                                      struct ks_message *error);

/* Google Benchmark's layout. */
enum ks_status ks_report_write_json(struct ks_report *report, FILE *stream,
                                    struct ks_message *error);

#endif
