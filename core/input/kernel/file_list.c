#include "core/input/kernel/file_list.h"

#include <sys/stat.h>

#include "core/input/kernel/languages.h"
#include "native/cache.h"

static uint64_t hash_text(uint64_t hash, const char *text)
{
    return ks_hash(hash, text, strlen(text) + 1);
}

/* ---- Files --------------------------------------------------------------------------------- */

/* Brings the file's digests up to date. The system's libraries are large, and nobody edits them. */
static void look_at(struct ks_listed_file *file)
{
    struct stat now = {0};

    stat(file->path, &now);

    const int64_t facts[] = {now.st_size,         now.st_mtim.tv_sec, now.st_mtim.tv_nsec,
                             (int64_t)now.st_ino, now.st_ctim.tv_sec, now.st_ctim.tv_nsec};
    const uint64_t status = ks_hash(0, facts, sizeof facts);

    if (status != file->status) {
        file->status = status;
        file->content = file->owner == NATIVE_SYSTEM_LIBRARY ? ks_hash(0, facts, 3 * sizeof *facts)
                                                             : native_digest_of(file->path);
    }
}

struct ks_listed_file *ks_list_watch(struct ks_file_list *list, const char *path,
                                     enum native_owner owner)
{
    char real[PATH_MAX];

    if (!ks_map_add(list->arena, &list->seen,
                    owner == NATIVE_USER && realpath(path, real) != NULL ? real : path)) {
        return NULL;
    }

    struct ks_listed_file *file = KS_APPEND(list->arena, list->files, list->count);

    *file = (struct ks_listed_file){ks_arena_copy(list->arena, path), owner, 0, 0};
    look_at(file);
    return file;
}

void ks_list_add(void *context, const char *path, enum native_owner owner)
{
    struct ks_file_list *list = context;
    const struct ks_listed_file *file = ks_list_watch(list, path, owner);

    if (file != NULL) {
        const uint64_t digest = hash_text(file->content, basename(path));

        list->own += owner == NATIVE_USER ? digest : 0;
        list->all += digest;
    }
}

const char *ks_list_find_change(const struct ks_file_list *list)
{
    for (struct ks_listed_file *file = list->files; file < list->files + list->count; file++) {
        struct ks_listed_file now = *file;

        look_at(&now);
        if (now.content != file->content) {
            return file->path;
        }
        *file = now;
    }
    return list->newcomer;
}

/* ---- Asking the compiler ------------------------------------------------------------------- */

static bool mentions(const struct ks_file_list *list, const char *name, size_t length)
{
    char *line = NULL;
    size_t capacity = 0;
    bool is_found = false;

    for (size_t index = 0; index < list->count && !is_found; index++) {
        FILE *file = fopen(list->files[index].path, "re");

        for (ssize_t bytes = 0;
             file != NULL && !is_found && (bytes = getline(&line, &capacity, file)) > 0;) {
            is_found = memmem(line, (size_t)bytes, name, length) != NULL;
        }
        if (file != NULL) {
            fclose(file);
        }
    }
    free(line);
    return is_found;
}

void ks_list_ask(const struct ks_code *code, const char *macros, struct ks_file_list *headers,
                 struct ks_file_list *libraries)
{
    struct ks_arena *arena = headers->arena;
    const struct ks_language_info *language = &ks_languages[ks_language_of_file(code->path)];
    struct native_source source = {code->paths, code->path_count, macros,
                                   code->flags, code->flag_count, language->device_macros};
    struct native_lists lists = {ks_list_add, .headers = headers, .libraries = libraries};

    for (size_t index = 0; index < code->path_count; index++) {
        ks_list_add(headers, code->paths[index], NATIVE_USER);
    }
    if (code->is_python) {
        return;
    }
    native_list(&source, &lists);
    if (libraries != NULL) {
        libraries->stamp = ks_combine(lists.tools, libraries->all);
        libraries->toolchain = ks_arena_copy(arena, lists.toolchain.text);
    }
    if (!lists.has_source) {
        return;
    }

    uint64_t names = lists.names;

    for (const char *const *macro = language->further_macros; macro != NULL && *macro != NULL;
         macro++) {
        if (mentions(headers, *macro, strcspn(*macro, "="))) {
            source.device_macros = ks_arena_format(arena, "%s -D%s", source.device_macros, *macro);
            native_list(&source, &lists);
            names = ks_combine(names, lists.names);
        }
    }
    headers->has_errors = lists.has_errors;
    headers->stamp = ks_combine(names, headers->all) | 1;
}

/* An empty entry of the cache notes whether these macros lead to the same files as the default
 * configuration's. That stays true while the stamp does, so the compiler is asked only once. */
#define ALIKE  ".alike"
#define UNLIKE ".unlike"

static bool find_note(const struct ks_code *code, const char *macros, const char *ending,
                      struct native_entry *entry)
{
    uint64_t key = hash_text(ks_hash(0, &code->stamp, sizeof code->stamp), macros);

    for (size_t index = 0; index < code->flag_count; index++) {
        key = hash_text(key, code->flags[index]);
    }
    return native_cache_find(key, ending, entry);
}

/* If the cache cannot be written, the compiler is simply asked again. */
static void note(const struct ks_code *code, const char *macros, const char *ending)
{
    struct native_entry entry;
    struct ks_message ignored;

    if (code->stamp.headers != 0 && !find_note(code, macros, ending, &entry) &&
        native_cache_begin(&entry, &ignored) == KS_OK) {
        native_cache_publish(&entry, &ignored);
    }
}

/* One question can settle all configurations. No #if takes `@`, and no header has that name. So if
 * the list stays the same when each macro stands for `@`, it depends on no macro's value. */
static bool ignores_values(const struct ks_program *program, struct ks_arena *arena)
{
    struct ks_file_list headers = {.arena = arena};
    struct native_entry entry;
    const char *macros = "";
    char name[KS_VALUE_BYTES];

    for (const char *line = program->macros; sscanf(line, "#define %63s", name) == 1;
         line = strchr(line, '\n') + 1) {
        macros = ks_arena_format(arena, "%s#define %s @\n", macros, name);
    }
    if (find_note(program->code, macros, UNLIKE, &entry)) {
        return false;
    }
    if (find_note(program->code, macros, ALIKE, &entry)) {
        return true;
    }
    ks_list_ask(program->code, macros, &headers, NULL);

    const bool is_alike = !headers.has_errors && headers.stamp == program->code->stamp.headers;

    note(program->code, macros, is_alike ? ALIKE : UNLIKE);
    return is_alike;
}

bool ks_includes_others(const struct ks_program *program, struct ks_file_list *headers)
{
    const struct ks_code *code = program->code;
    struct native_entry entry;

    if (code->stamp.headers == 0 || find_note(code, program->macros, ALIKE, &entry) ||
        ignores_values(program, headers->arena)) {
        return false;
    }
    ks_list_ask(code, program->macros, headers, NULL);
    return headers->stamp != code->stamp.headers;
}

void ks_note_alike(const struct ks_code *code, const char *macros)
{
    note(code, macros, ALIKE);
}
