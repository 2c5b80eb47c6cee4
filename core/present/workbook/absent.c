/* Stands in for the workbook in a build without libxlsxwriter. */
#include "core/present/workbook/workbook.h"

enum ks_status ks_workbook_write(struct ks_report *report, FILE *stream, struct ks_message *error)
{
    (void)report;
    (void)stream;
    return ks_fail(error, "this runner was built without libxlsxwriter, which a workbook needs; "
                          "install it (Debian: libxlsxwriter-dev) and run configure --with-xlsx");
}
