#include "native/dialects.h"

#include <ctype.h>

#include <ksweep/backend.h>

enum native_dialect native_dialect_of(const char *path)
{
    const char *dot = strrchr(path, '.');
    char ending[8] = "";

    for (size_t index = 0; dot != NULL && dot[index] != '\0' && index + 1 < sizeof ending;
         index++) {
        ending[index] = (char)tolower((unsigned char)dot[index]);
    }
    return ks_word_index(NATIVE_CXX_ENDINGS, ' ', ending) >= 0       ? NATIVE_CXX
           : ks_word_index(NATIVE_FORTRAN_ENDINGS, ' ', ending) >= 0 ? NATIVE_FORTRAN
                                                                     : NATIVE_C;
}

/* A variable may hold several words, as in `ccache gcc`. No shell sees any of them. */
const char *native_compiler(enum native_dialect dialect)
{
    static const char *const names[][2] = {[NATIVE_C] = {"CC", "cc"},
                                           [NATIVE_CXX] = {"CXX", "c++"},
                                           [NATIVE_FORTRAN] = {"FC", "gfortran"}};
    const char *named = getenv(names[dialect][0]);

    return named != NULL && named[strspn(named, " ")] != '\0' ? named : names[dialect][1];
}

static enum native_dialect dialect_of_standard(const char *name)
{
    return strstr(name, "++") != NULL                                    ? NATIVE_CXX
           : *name == 'f' || ks_word_index("gnu legacy", ' ', name) >= 0 ? NATIVE_FORTRAN
                                                                         : NATIVE_C;
}

/* -w is dropped, since it would hide arguments that do not fit. So is -J, since modules are
 * temporary, and -pedantic-errors, which no later flag could undo for the runner's own text. */
bool native_takes_flag(enum native_dialect dialect, const char *flag)
{
    if (strncmp(flag, "-std=", strlen("-std=")) == 0) {
        return dialect_of_standard(flag + strlen("-std=")) == dialect;
    }
    if (ks_word_index("-w -pedantic-errors", ' ', flag) >= 0 || strncmp(flag, "-J", 2) == 0) {
        return false;
    }
    if (strcmp(flag, "-fgnu89-inline") == 0) {
        return dialect == NATIVE_C;
    }
    if (ks_word_index("-fno-vectorize -fno-slp-vectorize", ' ', flag) >= 0) {
        return dialect != NATIVE_FORTRAN;
    }
    return dialect == NATIVE_FORTRAN || ks_word_index("-cpp -nocpp", ' ', flag) < 0;
}
