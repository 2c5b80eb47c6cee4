/* A report as an Excel workbook: a sheet of pivots and charts for each experiment, and a sheet of
 * all rows. */
#ifndef KS_WORKBOOK_WORKBOOK_H
#define KS_WORKBOOK_WORKBOOK_H

#include "core/present/charts/arrangement.h"

/* Writes the file's bytes to `stream`, and warnings to stderr. The report must be arranged. Fails
 * in a build without libxlsxwriter. */
enum ks_status ks_workbook_write(struct ks_report *report, FILE *stream, struct ks_message *error);

#endif
