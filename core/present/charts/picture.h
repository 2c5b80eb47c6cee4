/* A report's charts, which must have been planned, as one picture. */
#ifndef KS_CHARTS_PICTURE_H
#define KS_CHARTS_PICTURE_H

#include "core/present/charts/arrangement.h"

/* In the first bytes of either kind of file. */
#define KS_PICTURE_SIGNATURE "ksweep charts"

enum ks_status ks_picture_write_svg(struct ks_report *report, FILE *stream,
                                    struct ks_message *error);
enum ks_status ks_picture_write_png(struct ks_report *report, FILE *stream,
                                    struct ks_message *error);

#endif
