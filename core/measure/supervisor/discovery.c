#include "core/measure/supervisor/discovery.h"

#include <dirent.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <libgen.h>
#include <limits.h>
#include <unistd.h>

#include "core/util/text.h"

struct search {
    struct ks_arena *arena;
    struct ks_found *found;
    size_t count;
};

const char *ks_name_of_file(struct ks_arena *arena, const char *path)
{
    const char *slash = strrchr(path, '/');
    char *name = ks_lower_copy(arena, slash != NULL ? slash + 1 : path);

    *strchrnul(name, '.') = '\0';
    return strncmp(name, "lib", 3) == 0 && name[3] != '\0' ? name + 3 : name;
}

static void add(struct search *search, const char *name, const char *path)
{
    for (size_t index = 0; index < search->count; index++) {
        if (strcmp(search->found[index].name, name) == 0) {
            return;
        }
    }
    *KS_APPEND(search->arena, search->found, search->count) =
        (struct ks_found){name, path, ks_word_index(KS_BUNDLED_BACKENDS, ' ', name) >= 0};
}

static int is_shared_object(const struct dirent *file)
{
    return fnmatch("*.so", file->d_name, FNM_PERIOD) == 0;
}

static void search_folder(struct search *search, const char *folder)
{
    struct dirent **files = NULL;
    const int count = scandir(folder, &files, is_shared_object, alphasort);

    for (int index = 0; index < count; index++) {
        const char *path = ks_arena_format(search->arena, "%s/%s", folder, files[index]->d_name);

        add(search, ks_name_of_file(search->arena, path), path);
        free(files[index]);
    }
    free(files);
}

const char *ks_own_folder(struct ks_arena *arena, bool *is_installed)
{
    char executable[PATH_MAX] = "";

    (void)!readlink("/proc/self/exe", executable, sizeof executable - 1);

    const char *folder = ks_arena_copy(arena, dirname(executable));

    /* A build tree never borrows from an installation beside it. */
    *is_installed = access(ks_arena_format(arena, "%s/backends", folder), F_OK) != 0;
    return folder;
}

struct ks_found *ks_discover(struct ks_arena *arena, size_t *count)
{
    struct search search = {.arena = arena};
    const char *variable = getenv("KSWEEP_PLUGIN_PATH");
    bool is_installed = false;
    const char *folder = ks_own_folder(arena, &is_installed);

    /* An empty entry names no folder, unlike one in PATH. */
    for (char *rest = ks_arena_copy(arena, variable != NULL ? variable : ""); rest != NULL;) {
        search_folder(&search, strsep(&rest, ":"));
    }

    search_folder(&search, ks_arena_format(arena, "%s/%s", folder,
                                           is_installed ? KS_BACKENDS_FROM_BIN : "backends"));

    for (char *rest = ks_arena_copy(arena, KS_BUNDLED_BACKENDS); rest != NULL;) {
        add(&search, strsep(&rest, " "), NULL);
    }
    *count = search.count;
    return search.found;
}

/* These bits make the first of the twelve hex digits a letter, so that no spreadsheet sees a
 * number. */
static const uint64_t LETTER_BITS = UINT64_C(0xa) << 44;

static bool is_unchanged(const struct stat *before, const struct stat *now)
{
    return before->st_ino == now->st_ino && before->st_size == now->st_size &&
           before->st_ctim.tv_sec == now->st_ctim.tv_sec &&
           before->st_ctim.tv_nsec == now->st_ctim.tv_nsec;
}

void ks_build_digest_update(struct ks_build_digest *digest, const char *path)
{
    struct stat now;
    const bool is_file = stat(path, &now) == 0 && S_ISREG(now.st_mode);

    if (is_file && is_unchanged(&digest->file, &now)) {
        return;
    }

    FILE *file = is_file ? fopen(path, "re") : NULL;
    char block[1 << 14];
    uint64_t hash = 0;

    *digest = (struct ks_build_digest){0};
    if (file == NULL) {
        return;
    }
    while (!feof(file) && !ferror(file)) {
        hash = ks_hash(hash, block, fread(block, 1, sizeof block, file));
    }
    if (!ferror(file)) {
        snprintf(digest->text, sizeof digest->text, "%" PRIx64, hash >> 16 | LETTER_BITS);
        digest->file = now;
    }
    fclose(file);
}
