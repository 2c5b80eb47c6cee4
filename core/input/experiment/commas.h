/* Commas that separate values, where they were probably meant to stand within one number. */
#ifndef KS_EXPERIMENT_COMMAS_H
#define KS_EXPERIMENT_COMMAS_H

#include "core/input/experiment/ini.h"

/* Warns of `16,5KiB` and `16,384`, but not of `128,256,512`. `notes` may be NULL. */
void ks_warn_of_commas(const struct ks_entry *entry, FILE *notes);

#endif
