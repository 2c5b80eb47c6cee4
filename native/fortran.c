#include "native/fortran.h"

#include <ctype.h>

bool native_has_gfortran(void)
{
    return strstr(native_compiler(NATIVE_FORTRAN), "gfortran") != NULL;
}

/* For a dtype's name in C. */
static const char *type_for(const char *name)
{
    static const char *const types[2][sizeof(int64_t) + 1] = {
        {[1] = "integer(1)", [2] = "integer(2)", [4] = "integer(4)", [8] = "integer(8)"},
        {[2] = "type(f16_is_not_in_Fortran)", [4] = "real(4)", [8] = "real(8)"}};

    for (enum ks_dtype dtype = 0; dtype < KS_DTYPE_COUNT; dtype++) {
        const struct ks_dtype_info type = ks_dtype_describe(dtype);

        if (type.lanes == 1 && strcmp(type.in[KS_LANGUAGE_C], name) == 0) {
            return types[type.kind == 'f'][type.bytes];
        }
    }
    return name;
}

static bool is_in_name(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_';
}

static bool mentions(const char *text, const char *name)
{
    for (const char *found = text; (found = strstr(found, name)) != NULL; found++) {
        if ((found == text || !is_in_name(found[-1])) && !is_in_name(found[strlen(name)])) {
            return true;
        }
    }
    return false;
}

/* The preprocessor would take a backslash or C's comment marks in a comment for its own. So it reads
 * only a file that is written for it. */
void native_command_add_fortran(struct native_command *command, const char *path,
                                const char *macros, const char *folder)
{
    FILE *file = fopen(path, "re");
    char *text = NULL;
    const bool is_read = file != NULL && getdelim(&text, &(size_t){0}, '\0', file) > 0;
    const bool has_directives = is_read && (*text == '#' || strstr(text, "\n#") != NULL);
    bool has_macros = false;
    char *end = command->macros;
    char name[64];
    char value[64];

    for (const char *line = macros; is_read && *line != '\0'; line = strchr(line, '\n') + 1) {
        if (sscanf(line, "#define %63s %63[^\n]", name, value) == 2 &&
            end + 2 * (sizeof name + sizeof value) < command->macros + sizeof command->macros) {
            has_macros |= mentions(text, name);
            native_command_add(command, end);
            end += 1 + sprintf(end, "-D%s=%s", name,
                               strcmp(name, "KS_T") == 0 ? type_for(value) : value);
        }
    }
    if (file != NULL) {
        (void)fclose(file);
    }
    free(text);

    /* A macro may lengthen a line, and an error's place should be on the line of its text. */
    native_command_add(command, has_directives || has_macros ? "-cpp" : NULL);
    if (native_has_gfortran()) {
        native_command_add(command, "-fno-diagnostics-show-caret");
        native_command_add(command, "-ffree-line-length-none");
        native_command_add(command, has_macros ? "-ffixed-line-length-none" : NULL);
    }
    native_command_add(command, path);
    command->folder = folder;
}
