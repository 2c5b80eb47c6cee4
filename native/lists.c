#include "native/lists.h"

#include <sys/stat.h>

#include "native/fortran.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* What follows `prefix` in `text`, or NULL if the text starts otherwise. */
static const char *after(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

static bool is_file(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

static uint64_t hash_text(uint64_t hash, const char *text)
{
    return ks_hash(hash, text, strlen(text) + 1);
}

/* ---- Headers ------------------------------------------------------------------------------- */

/* -MM prints a rule for make, with the user's files. -H prints every header, each after some
 * dots. -MG goes on past a header that is missing. */
#define LIST_FLAGS "-MM -MG -H"

/* Of a device's flags, only those for the preprocessor are passed on, in the host's spelling. */
static void add_device_flags(struct native_command *command, const struct native_source *source)
{
    static const char *const spellings[][2] = {
        {"-I", "-I"},
        {"-D", "-D"},
        {"-U", "-U"},
        {"-include", "-include"},
        {"--include-path", "-I"},
        {"--define-macro", "-D"},
        {"--undefine-macro", "-U"},
        {"--pre-include", "-include"},
    };

    for (size_t index = 0; index < source->flag_count; index++) {
        for (size_t row = 0; row < COUNT(spellings); row++) {
            const char *value = after(source->flags[index], spellings[row][0]);

            if (value != NULL && (*value != '\0' || index + 1 < source->flag_count)) {
                native_command_add(command, spellings[row][1]);
                native_command_add(command, *value != '\0' ? value + (*value == '=')
                                                           : source->flags[++index]);
                break;
            }
        }
    }
}

/* Fortran's compiler must read each module before its users, and keeps it in `folder`. */
static void start_headers(struct native_command *command, const struct native_source *source,
                          const char *path, const char *folder)
{
    const enum native_dialect dialect = native_dialect_of(path);
    struct ks_message words;
    char *text = NULL;

    if (source->device_macros != NULL) {
        (void)ks_say(&words, KS_OK, LIST_FLAGS " -nostdinc -undef %s -x c -",
                     source->device_macros);
        native_command_init(command, native_compiler(NATIVE_C), words.text);
        add_device_flags(command, source);
        command->hidden_variables = "CPATH C_INCLUDE_PATH"; /* a driver does not search those */
    } else if (dialect == NATIVE_FORTRAN) {
        native_command_init_tuned(command, NULL, dialect, "-cpp -MM");
        native_command_add_fortran(command, path, source->macros, folder);
        native_command_add_options(command, source->flags, source->flag_count);
    } else {
        native_command_init_tuned(command, NULL, dialect,
                                  dialect == NATIVE_CXX ? LIST_FLAGS " -x c++ - -x none"
                                                        : LIST_FLAGS " -x c - -x none");
        for (size_t index = 0; index < source->flag_count; index++) {
            native_command_add_flag(command, source->flags[index]);
        }
        native_command_add(command, "-Wno-error"); /* Clang warns of the linker's flags */
    }

    const bool has_text = asprintf(&text, "%s#include \"%s\"\n", source->macros, path) >= 0;

    native_command_start(command, has_text ? text : "");
    free(has_text ? text : NULL);
}

/* Cuts the next name off a rule for make, and undoes its escapes. Gives NULL at the end. */
static char *take_name(char **rest)
{
    char *name = *rest + strspn(*rest, " \n");
    char *next = name;
    char *end = name;

    for (; *next != '\0' && *next != ' ' && *next != '\n'; *end++ = *next++) {
        next += (next[0] == '\\' && (next[1] == ' ' || next[1] == '\t' || next[1] == '#')) ||
                (next[0] == '$' && next[1] == '$');
    }
    *rest = next + (*next != '\0');
    *end = '\0';
    return end > name ? name : NULL;
}

/* Whether the path lies in one of the folders, which colons separate. To name the system's own
 * folder makes its headers nobody else's. */
static bool is_within(const char *path, const char *folders)
{
    for (size_t length = 0; folders != NULL && *folders != '\0';
         folders += length + (folders[length] != '\0')) {
        length = strcspn(folders, ":");
        if (length > 0 && strncmp(path, folders, length) == 0 &&
            (path[length] == '/' || path[length - 1] == '/') &&
            strncmp(folders, "/usr/include/", length) != 0) {
            return true;
        }
    }
    return false;
}

/* The compiler takes these folders for the system's, though it is the user who names them. */
static bool is_in_named_folder(const struct native_command *command, const char *path)
{
    for (const char *const *word = command->words; *word != NULL; word++) {
        const char *folder = after(*word, "-isystem");

        folder = folder != NULL ? folder : after(*word, "-idirafter");
        if (folder != NULL && is_within(path, *folder != '\0' ? folder : word[1])) {
            return true;
        }
    }
    return is_within(
        path, getenv(command->dialect == NATIVE_CXX ? "CPLUS_INCLUDE_PATH" : "C_INCLUDE_PATH"));
}

/* Returns whether the source itself was listed. A name that is relative to a command's own folder is
 * one of the program's modules. */
static bool read_headers(struct native_command *command, const struct native_source *source,
                         struct native_lists *lists)
{
    const bool has_ended_well = native_command_wait(command);
    bool has_source = command->folder != NULL && has_ended_well;

    lists->names = hash_text(lists->names + has_ended_well, command->out);
    lists->has_errors |= !has_ended_well;
    for (char *rest = command->out, *name = NULL; (name = take_name(&rest)) != NULL;) {
        if (is_file(name) && (command->folder == NULL || *name == '/')) {
            lists->add(lists->headers, name, NATIVE_USER);
        }
    }
    for (char *rest = command->err, *line = NULL; (line = strtok_r(rest, "\n", &rest)) != NULL;) {
        const size_t depth = strspn(line, ".");
        const char *path = line + depth + 1;

        if (depth > 0 && line[depth] == ' ') {
            lists->names = hash_text(lists->names, path);
            has_source |= depth == 1;
            lists->add(lists->headers, path,
                       source->device_macros != NULL || is_in_named_folder(command, path)
                           ? NATIVE_USER
                           : NATIVE_SYSTEM_HEADER);
        }
    }
    native_command_close(command);
    return has_source;
}

static void list_headers(const struct native_source *source, struct native_lists *lists)
{
    const bool has_fortran = native_is_fortran(source->paths[source->path_count - 1]);
    char folder[PATH_MAX];

    lists->names = 0;
    lists->has_source = !has_fortran || native_folder_make(folder);
    if (!lists->has_source) {
        return;
    }
    for (size_t index = 0; index < source->path_count; index++) {
        struct native_command command;

        start_headers(&command, source, source->paths[index], folder);
        lists->has_source &= read_headers(&command, source, lists);
    }
    if (has_fortran) {
        native_folder_remove(folder);
    }
}

/* ---- The compiler -------------------------------------------------------------------------- */

/* The value of a macro in the output of -dM, without its quotation marks; "" if there is none. */
static struct ks_message value_of(const char *macros, const char *name)
{
    struct ks_message value;

    (void)ks_say(&value, KS_OK, "#define %s ", name);

    const char *found = strstr(macros, value.text);
    const char *start = found != NULL ? found + strlen(value.text) : "";

    start += *start == '"';
    (void)ks_say(&value, KS_OK, "%.*s", (int)strcspn(start, "\"\n"), start);
    return value;
}

/* The predefined macros tell the version, and what -march=native means on this CPU. -v tells what a
 * wrapper or the environment adds. Clang also names the current folder there, which changes no
 * code. */
static void read_identity(struct native_command *command, struct native_lists *lists)
{
    const char *run_path = getenv("LD_RUN_PATH");

    if (native_command_wait(command)) {
        const struct ks_message version = value_of(command->out, "__VERSION__");

        /* GCC gives a bare number, and other compilers give their names. */
        (void)ks_say(&lists->toolchain, KS_OK, "OpenMP %.16s; %s%.127s",
                     value_of(command->out, "_OPENMP").text,
                     strspn(version.text, "0123456789") > 0 ? "gcc " : "", version.text);
    }
    lists->tools = hash_text(hash_text(0, run_path != NULL ? run_path : ""), command->out);
    for (char *rest = command->err, *line = NULL; (line = strtok_r(rest, "\n", &rest)) != NULL;) {
        for (char *others = line, *word = NULL; (word = strtok_r(others, " ", &others)) != NULL;) {
            const bool is_folder = strstr(word, "-compilation-dir=") != NULL;

            if (is_folder && *word == '"' && word[strlen(word) - 1] != '"') {
                others = strchrnul(others, '"');
                others += *others != '\0';
            }
            lists->tools = is_folder ? lists->tools : hash_text(lists->tools, word);
        }
    }
    native_command_close(command);
}

/* ---- Libraries ----------------------------------------------------------------------------- */

/* Further sources among the flags are in the list of headers, and would be compiled here. */
static void start_libraries(struct native_command *command, const struct native_source *source)
{
    native_command_init_tuned(command, NULL, native_main_dialect(*source->paths),
                              "-w -shared -o /dev/null -Wl,--verbose -Wl,--trace");
    for (size_t index = 0; index < source->flag_count; index++) {
        const char *flag = source->flags[index];
        const char *ending = flag[0] == '/' ? strrchr(flag, '.') : NULL;

        if (ending == NULL || ks_word_index(".c .cc .cpp .cxx .C .S", ' ', ending) < 0) {
            native_command_add_flag(command, flag);
        } else if (index > 0 && after(source->flags[index - 1], "-i") != NULL &&
                   strchr(source->flags[index - 1], '/') == NULL) {
            native_command_add(command, flag); /* as in -include FILE */
        }
    }
    native_command_add(command, "-lm");
    native_command_start(command, "");
}

/* The file that a line of GNU ld, gold, LLD or mold says was read, or NULL. */
static const char *file_in(char *line)
{
    static const char *const leads[] = {"ttempt to open ", "opened script file ", ": "};
    char *outcome = strstr(line, " succeeded");

    if (outcome != NULL) {
        *outcome = '\0';
    }
    for (size_t index = 0; index < COUNT(leads); index++) {
        const char *lead = strstr(line, leads[index]);

        if (lead != NULL) {
            return lead + strlen(leads[index]);
        }
    }
    return NULL;
}

/* A library is the user's if the command names it, and it is not in the system's folders. */
static bool is_named_library(const struct native_command *command, const char *path)
{
    const char *name = basename(path);
    const char *stem = after(name, "lib");
    char real[PATH_MAX];
    struct ks_message flag;

    if (realpath(path, real) == NULL || after(real, "/usr/lib") != NULL ||
        after(real, "/lib") != NULL) {
        return false;
    }
    stem = stem != NULL && strrchr(stem, '.') != NULL ? stem : ".";
    (void)ks_say(&flag, KS_OK, "-l%.*s", (int)(strrchr(stem, '.') - stem), stem);

    /* The last word is the runner's own -lm. */
    for (size_t index = 1; index + 1 < command->count; index++) {
        if (strstr(command->words[index], name) != NULL ||
            ks_word_index(command->words[index], ',', flag.text) >= 0) {
            return true;
        }
    }
    return false;
}

/* A thin archive only names its members, so it may change in nothing but its time. */
static void add_library(struct native_lists *lists, const char *path, enum native_owner owner)
{
    struct stat status;

    if (stat(path, &status) == 0 && S_ISREG(status.st_mode)) {
        lists->tools =
            ks_hash(hash_text(lists->tools, path), &status.st_mtim, sizeof status.st_mtim);
        lists->add(lists->libraries, path, owner);
    }
}

static void read_libraries(struct native_command *command, struct native_lists *lists)
{
    (void)native_command_wait(command);

    /* No list has a file of further flags, or one of a flag such as -fprofile-use=FILE. */
    for (const char *const *word = command->words + 1; *word != NULL; word++) {
        const char *sign = strpbrk(*word, "@=");

        if (sign != NULL &&
            (*sign == '@' || after(*word, "-f") != NULL || strstr(*word, "-script=") != NULL)) {
            add_library(lists, sign + 1, NATIVE_USER);
        }
    }

    char *const outputs[] = {command->out, command->err};

    for (size_t index = 0; index < COUNT(outputs); index++) {
        for (char *rest = outputs[index], *line = NULL;
             (line = strtok_r(rest, "\n", &rest)) != NULL;) {
            const char *path = file_in(line);

            if (path != NULL && is_file(path)) {
                add_library(lists, path,
                            is_named_library(command, path) ? NATIVE_USER : NATIVE_SYSTEM_LIBRARY);
            }
        }
    }
    native_command_close(command);
}

/* ---- All of them, side by side ------------------------------------------------------------- */

void native_list(const struct native_source *source, struct native_lists *lists)
{
    struct native_command identity;
    struct native_command libraries;

    if (lists->libraries != NULL) {
        const enum native_dialect dialect = native_main_dialect(*source->paths);

        start_libraries(&libraries, source);
        native_command_init_tuned(&identity, NULL, dialect,
                                  dialect == NATIVE_CXX ? "-E -dM -v -x c++ -"
                                                        : "-E -dM -v -x c -");
        native_command_start(&identity, "");
    }
    list_headers(source, lists);
    if (lists->libraries != NULL) {
        read_identity(&identity, lists);
        read_libraries(&libraries, lists);
    }
}
