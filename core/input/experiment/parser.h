/* Reads the text of an experiment file or a kernel file. Only the form is checked here, not keys or values. */
#ifndef KS_EXPERIMENT_PARSER_H
#define KS_EXPERIMENT_PARSER_H

#include "core/input/experiment/ini.h"

enum { KS_MAX_FILE_BYTES = 1 << 20, KS_MAX_LINE_BYTES = 64 << 10 };

/* Both functions parse the file that `ini->file` names. ks_ini_parse is given its bytes. */
enum ks_status ks_ini_read(struct ks_ini *ini, struct ks_message *error);
enum ks_status ks_ini_parse(struct ks_ini *ini, const char *text, size_t bytes,
                            struct ks_message *error);

#endif
