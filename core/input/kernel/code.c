/* The files and the compiler flags that a kernel file names. */
#include <errno.h>
#include <sys/stat.h>

#include "core/input/kernel/reader.h"
#include "native/dialects.h"

/* The flags that take a folder. */
static const char *const folder_flags[] = {"-I", "-isystem", "-iquote", "-idirafter", "-L", "-J"};

/* What follows such a flag in `word`, or NULL. */
static const char *folder_in(const char *word)
{
    for (size_t index = 0; index < KS_COUNT(folder_flags); index++) {
        if (strncmp(word, folder_flags[index], strlen(folder_flags[index])) == 0) {
            return word + strlen(folder_flags[index]);
        }
    }
    return NULL;
}

static bool is_file(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

/* The path is absolute, since workers and compilers get it. A link is not resolved, so it keeps its
 * name and ending. */
static const char *beside_kernel_file(struct ks_reader *reader, const char *path)
{
    return ks_locate(reader->arena, reader->kernel->sources.path, path);
}

static enum ks_status find_file(struct ks_reader *reader, const struct ks_value *value,
                                const char **path)
{
    struct ks_sources *sources = &reader->kernel->sources;

    *path = beside_kernel_file(reader, value->text);
    errno = EISDIR;
    if (!is_file(*path)) {
        return ks_refuse(reader, value, "cannot read %s: %s", *path, strerror(errno));
    }
    *KS_APPEND(reader->arena, sources->files, sources->file_count) = *path;
    return KS_OK;
}

enum ks_status ks_read_flags(struct ks_reader *reader, const struct ks_entry *entry,
                             enum ks_language language)
{
    struct ks_value whole;
    const char **flags = NULL;
    size_t count = 0;

    if (entry == NULL) {
        return KS_OK;
    }
    KS_TRY(ks_read_whole(reader, entry, &whole));

    char *rest = ks_arena_copy(reader->arena, whole.text);

    for (const char *word = NULL; (word = strtok_r(rest, " \t", &rest)) != NULL;) {
        if (count == KS_MAX_FLAGS) {
            return ks_refuse(reader, entry, "'%s' is past the limit of 256 flags", entry->spelling);
        }

        /* Paths among the flags are relative to the kernel file, like all other paths. */
        if (folder_in(word) != NULL) {
            const int length = (int)(folder_in(word) - word);
            const char *folder =
                word[length] != '\0' ? word + length : strtok_r(rest, " \t", &rest);

            if (folder == NULL) {
                return ks_refuse(reader, entry, "%s needs a folder", word);
            }
            word = ks_arena_format(reader->arena, "%.*s%s", length, word,
                                   beside_kernel_file(reader, folder));
        } else if (word[0] != '-' && is_file(beside_kernel_file(reader, word))) {
            word = beside_kernel_file(reader, word);
        }
        *KS_APPEND(reader->arena, flags, count) = word;
    }
    reader->flags[language] = (struct ks_code){.flags = flags, .flag_count = count};
    return KS_OK;
}

/* Fortran goes last, in its own order, in which a module comes before its users. */
static void add_path(struct ks_reader *reader, const char *path, struct ks_code *code)
{
    const char **place = KS_APPEND(reader->arena, code->paths, code->path_count);

    for (; place > code->paths && !native_is_fortran(path) && native_is_fortran(place[-1]);
         place--) {
        *place = place[-1];
    }
    *place = path;
    code->path = *code->paths;
}

static enum ks_status read_source(struct ks_reader *reader, const struct ks_value *value,
                                  struct ks_code *code, enum ks_language language)
{
    const bool is_python = ks_is_python(value->text);
    const char *path = NULL;

    if (code->path != NULL && (is_python || code->is_python)) {
        return ks_refuse(reader, value, "%s: a source in Python stands alone", value->text);
    }
    if (code->path != NULL && !ks_languages[language].is_on_host) {
        return ks_refuse(reader, value, "%s is a second source for %s; let one #include the other",
                         value->text, ks_languages[language].name);
    }
    if (code->path_count == KS_MAX_SOURCES) {
        return ks_refuse(reader, value, "%s is past the limit of 64 sources", value->text);
    }
    KS_TRY(find_file(reader, value, &path));
    if (strpbrk(path, "\"\n") != NULL) {
        return ks_refuse(
            reader, value,
            "no compiler can #include a path with a quotation mark or a line break: %s", path);
    }
    for (size_t index = 0; index < code->path_count; index++) {
        if (strcmp(code->paths[index], path) == 0) {
            return ks_refuse(reader, value, "%s is named twice", value->text);
        }
    }
    code->flags = reader->flags[language].flags;
    code->flag_count = reader->flags[language].flag_count;
    code->is_python = is_python;
    add_path(reader, path, code);
    return KS_OK;
}

enum ks_status ks_read_code(struct ks_reader *reader, const struct ks_entry *entry,
                            struct ks_code code[KS_LANGUAGE_COUNT])
{
    struct ks_entry list;

    KS_TRY(ks_read_list(reader, entry, &list));
    for (const struct ks_value *value = list.values; value < list.values + list.value_count;
         value++) {
        const enum ks_language language = ks_language_of_file(value->text);

        if (language == KS_LANGUAGE_NONE) {
            return ks_refuse(reader, value, "%s does not end in %s", value->text,
                             ks_language_endings(reader->arena));
        }
        KS_TRY(read_source(reader, value, &code[language], language));
    }
    return KS_OK;
}

enum ks_status ks_read_data_file(struct ks_reader *reader, const struct ks_value *value,
                                 const struct ks_npy **data)
{
    struct ks_npy *found = KS_NEW(reader->arena, struct ks_npy, 1);
    struct ks_message cause;
    const char *path = NULL;

    *data = found;
    KS_TRY(find_file(reader, value, &path));
    if (ks_npy_describe(path, found, &cause) != KS_OK) {
        return ks_refuse(reader, value, "%s", cause.text);
    }
    return KS_OK;
}
