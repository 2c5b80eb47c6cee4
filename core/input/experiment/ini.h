/* Reads an experiment file into a source. Only the form is checked here, not keys or values. */
#ifndef KS_EXPERIMENT_INI_H
#define KS_EXPERIMENT_INI_H

#include "core/input/experiment/source.h"

enum { KS_MAX_FILE_BYTES = 1 << 20, KS_MAX_LINE_BYTES = 64 << 10 };

/* Both functions parse the file that `source->file` names. ks_ini_parse is given its bytes. */
enum ks_status ks_ini_read(struct ks_source *source, struct ks_message *error);
enum ks_status ks_ini_parse(struct ks_source *source, const char *text, size_t bytes,
                            struct ks_message *error);

#endif
