/* What a source in Fortran needs on its compiler's command line. */
#ifndef KS_NATIVE_FORTRAN_H
#define KS_NATIVE_FORTRAN_H

#include "native/command.h"

bool native_has_gfortran(void);

/* Adds the source, with a -D for each `#define` in `macros`. The compiler writes and finds modules in
 * `folder`. */
void native_command_add_fortran(struct native_command *command, const char *path,
                                const char *macros, const char *folder);

#endif
