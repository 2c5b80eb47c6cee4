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

/* -w is dropped, since it would hide arguments that do not fit. */
bool native_takes_flag(enum native_dialect dialect, const char *flag)
{
    if (strncmp(flag, "-std=", strlen("-std=")) == 0) {
        return dialect_of_standard(flag + strlen("-std=")) == dialect;
    }
    if (strcmp(flag, "-fgnu89-inline") == 0) {
        return dialect == NATIVE_C;
    }
    if (ks_word_index("-fno-vectorize -fno-slp-vectorize", ' ', flag) >= 0) {
        return dialect != NATIVE_FORTRAN;
    }
    return dialect == NATIVE_FORTRAN || ks_word_index("-w -cpp -nocpp", ' ', flag) < 0;
}

const char *native_fortran_type(const char *name)
{
    static const char *const types[2][sizeof(int64_t) + 1] = {
        {[1] = "integer(1)", [2] = "integer(2)", [4] = "integer(4)", [8] = "integer(8)"},
        {[2] = "integer(2)", [4] = "real(4)", [8] = "real(8)"}};

    for (enum ks_dtype dtype = 0; dtype < KS_DTYPE_COUNT; dtype++) {
        const struct ks_dtype_info type = ks_dtype_describe(dtype);

        if (type.lanes == 1 && strcmp(type.in[KS_LANGUAGE_C], name) == 0) {
            return types[type.kind == 'f'][type.bytes];
        }
    }
    return name;
}
