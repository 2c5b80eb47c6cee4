/* The languages of the host's sources, which are linked into one program. */
#ifndef KS_NATIVE_DIALECTS_H
#define KS_NATIVE_DIALECTS_H

#include <stdbool.h>

/* In lower case. A file's ending may be in either. */
#define NATIVE_CXX_ENDINGS     ".cpp .cc .cxx .c++"
#define NATIVE_FORTRAN_ENDINGS ".f90 .f95 .f03 .f08 .f .for .ftn"

enum native_dialect { NATIVE_C, NATIVE_CXX, NATIVE_FORTRAN };

enum native_dialect native_dialect_of(const char *path);

static inline bool native_is_cxx(const char *path)
{
    return native_dialect_of(path) == NATIVE_CXX;
}

static inline bool native_is_fortran(const char *path)
{
    return native_dialect_of(path) == NATIVE_FORTRAN;
}

/* That of the unit which has the entry and is linked, for a program with this first source. */
static inline enum native_dialect native_main_dialect(const char *path)
{
    return native_is_cxx(path) ? NATIVE_CXX : NATIVE_C;
}

/* $CC, $CXX or $FC, or else the system's compiler. */
const char *native_compiler(enum native_dialect dialect);

/* Whether a flag is meant for that dialect's compiler too. */
bool native_takes_flag(enum native_dialect dialect, const char *flag);

#endif
