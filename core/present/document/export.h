/* A report in the forms that other tools read. Each has its signature in its first bytes. */
#ifndef KS_DOCUMENT_EXPORT_H
#define KS_DOCUMENT_EXPORT_H

#include "core/present/charts/chart.h"

#define KS_MARKDOWN_SIGNATURE "<!-- ksweep report -->"
#define KS_JSON_SIGNATURE     "\"executable\": \"ksweep report\""
#define KS_PICTURE_SIGNATURE  "ksweep charts"

/* Tables for a pull request. The charts must have been planned. */
enum ks_status ks_export_markdown(struct ks_report *report, FILE *stream, struct ks_message *error);

/* Google Benchmark's layout. */
enum ks_status ks_export_json(struct ks_report *report, FILE *stream, struct ks_message *error);

/* The charts, which must have been planned, as one picture. */
enum ks_status ks_export_svg(struct ks_report *report, FILE *stream, struct ks_message *error);
enum ks_status ks_export_png(struct ks_report *report, FILE *stream, struct ks_message *error);

#endif
