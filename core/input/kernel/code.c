/* The files that a kernel file names, and their digests. A source's digest covers the files that it
 * includes, if they lie beside it or in a folder that its flags name. */
#include <errno.h>
#include <glob.h>
#include <limits.h>
#include <sys/stat.h>

#include "core/input/kernel/reader.h"
#include "core/util/map.h"

enum { MOST_FLAGS = 256 };

struct scan {
    struct ks_reader *reader;
    const struct ks_code *code;
    struct ks_map seen;
    const char **paths; /* each once, in the order in which they were found */
    size_t count;
    uint64_t digest;
};

/* The flags that take a folder. The compiler searches all but -L for headers. */
static const char *const folder_flags[] = {"-I", "-isystem", "-iquote", "-idirafter", "-L"};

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
    *path = beside_kernel_file(reader, value->text);
    errno = EISDIR;
    if (!is_file(*path)) {
        return ks_refuse(reader, value, "cannot read %s: %s", *path, strerror(errno));
    }
    *KS_APPEND(reader->arena, reader->files, reader->file_count) = *path;
    return KS_OK;
}

static uint64_t hash_file(uint64_t hash, const char *path)
{
    FILE *file = fopen(path, "re");
    char chunk[1 << 16];

    for (size_t bytes = 0; file != NULL && (bytes = fread(chunk, 1, sizeof chunk, file)) > 0;) {
        hash = ks_hash(hash, chunk, bytes);
    }
    if (file != NULL) {
        fclose(file);
    }
    return hash;
}

/* ---- Includes ------------------------------------------------------------------------------ */

/* Passes over a path that names no file. */
static void add_path(struct scan *scan, const char *path)
{
    struct ks_reader *reader = scan->reader;
    char real[PATH_MAX];

    if (is_file(path) && realpath(path, real) != NULL &&
        ks_map_add(reader->arena, &scan->seen, real)) {
        path = ks_arena_copy(reader->arena, path);
        *KS_APPEND(reader->arena, scan->paths, scan->count) = path;
        *KS_APPEND(reader->arena, reader->files, reader->file_count) = path;
    }
}

/* An #include of a macro could name any source beside the includer, so all of them are added.
 * The digests in users' files depend on these endings and on their order. */
static void add_neighbours(struct scan *scan, const char *includer)
{
    struct ks_arena *arena = scan->reader->arena;
    glob_t found;

    for (const char *next = includer; next <= strrchr(includer, '/'); next++) {
        obstack_printf(&arena->stack, "\\%c", *next);
    }
    obstack_printf(&arena->stack, "*.{h,hh,hpp,cuh,inc,inl,c,cpp,cl,cu}%c", '\0');
    if (glob(obstack_finish(&arena->stack), GLOB_BRACE, NULL, &found) == 0) {
        for (size_t index = 0; index < found.gl_pathc; index++) {
            add_path(scan, found.gl_pathv[index]);
        }
    }
    globfree(&found);
}

static void add_header(struct scan *scan, const char *includer, const char *name)
{
    struct ks_arena *arena = scan->reader->arena;
    const struct ks_code *code = scan->code;

    add_path(scan, ks_locate(arena, includer, name));
    for (size_t index = 0; index < code->flag_count; index++) {
        if (folder_in(code->flags[index]) != NULL) {
            add_path(scan, ks_arena_format(arena, "%s/%s", folder_in(code->flags[index]), name));
        }
    }
}

/* A file whose name a macro spells may be included too. */
static void follow_line(struct scan *scan, const char *includer, const char *line)
{
    const char *sign = strchr(line, '#');
    char name[PATH_MAX];
    char opening = 0;

    if (sign == NULL) {
        return;
    }
    if (sscanf(sign, "# include %*1[\"<]%4095[^\">]", name) == 1 ||
        sscanf(sign, "# define %*s %*1[\"<]%4095[^\">]", name) == 1) {
        add_header(scan, includer, name);
    } else if (sscanf(sign, "# include %c", &opening) == 1) {
        add_neighbours(scan, includer);
    }
}

/* A library is digested by its size and time, since it may be large. */
static void digest_library(struct scan *scan, const char *name)
{
    const struct ks_code *code = scan->code;

    for (size_t index = 0; index < 2 * code->flag_count; index++) {
        const char *flag = code->flags[index / 2];
        struct stat status;

        if (strncmp(flag, "-L", 2) == 0 &&
            stat(ks_arena_format(scan->reader->arena, "%s/lib%s.%s", flag + 2, name,
                                 index % 2 == 0 ? "so" : "a"),
                 &status) == 0) {
            const int64_t facts[] = {status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};

            scan->digest = ks_hash(scan->digest, facts, sizeof facts);
        }
    }
}

static void digest_source(struct scan *scan, const char *path)
{
    FILE *file = fopen(path, "re");
    char *line = NULL;
    size_t capacity = 0;

    for (ssize_t bytes = 0; file != NULL && (bytes = getline(&line, &capacity, file)) > 0;) {
        scan->digest = ks_hash(scan->digest, line, (size_t)bytes);
        follow_line(scan, path, line);
    }
    free(line);
    if (file != NULL) {
        fclose(file);
    }
}

static uint64_t digest_of(struct ks_reader *reader, const struct ks_code *code)
{
    struct scan scan = {reader, code, .digest = 0};

    /* A flag may be a further source, or a library. */
    add_path(&scan, code->path);
    for (size_t index = 0; index < code->flag_count; index++) {
        if (code->flags[index][0] == '/') {
            add_path(&scan, code->flags[index]);
        } else if (strncmp(code->flags[index], "-l", 2) == 0) {
            digest_library(&scan, code->flags[index] + 2);
        }
    }
    for (size_t index = 0; index < scan.count; index++) {
        digest_source(&scan, scan.paths[index]);
    }
    return scan.digest;
}

/* ---- Keys ---------------------------------------------------------------------------------- */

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
        if (count == MOST_FLAGS) {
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
        if (code[language].path != NULL) {
            return ks_refuse(reader, value,
                             "%s is a second source for %s; let one #include the other",
                             value->text, ks_languages[language].name);
        }

        code[language] = reader->flags[language];
        KS_TRY(find_file(reader, value, &code[language].path));
        if (strpbrk(code[language].path, "\"\n") != NULL) {
            return ks_refuse(
                reader, value,
                "no compiler can #include a path with a quotation mark or a line break: %s",
                code[language].path);
        }
        code[language].digest = digest_of(reader, &code[language]);
    }
    return KS_OK;
}

enum ks_status ks_read_data_file(struct ks_reader *reader, const struct ks_value *value,
                                 const struct ks_npy **data)
{
    struct ks_npy *found = KS_NEW(reader->arena, struct ks_npy, 1);
    struct ks_sources *sources = &reader->kernel->sources;
    struct ks_message cause;
    const char *path = NULL;

    *data = found;
    KS_TRY(find_file(reader, value, &path));
    if (ks_npy_describe(path, found, &cause) != KS_OK) {
        return ks_refuse(reader, value, "%s", cause.text);
    }
    if (reader->digests_data) {
        sources->data_digest = hash_file(sources->data_digest, path);
    }
    return KS_OK;
}
