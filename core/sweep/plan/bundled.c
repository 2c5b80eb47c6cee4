#include "core/sweep/plan/bundled.h"

#include <dirent.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/input/experiment/ini.h"
#include "core/measure/supervisor/discovery.h"
#include "core/util/grid.h"
#include "core/util/text.h"

static const struct collection {
    const char *ending;
    const char *in_tree;
    const char *installed;
} collections[] = {
    {".ini", "configs", KS_CONFIGS_FROM_BIN},
    {".kernel", "examples/kernels", KS_DOCS_FROM_BIN "/examples/kernels"},
};

/* A bundle has the files beside the runner, and so has a tree that was built in place. */
static const char *folder_of(struct ks_arena *arena, const struct collection *collection)
{
    bool is_installed = false;
    const char *own = ks_own_folder(arena, &is_installed);
    const char *folder = ks_arena_format(
        arena, "%s/%s", own, is_installed ? collection->installed : collection->in_tree);
    char real[PATH_MAX];

    if (!is_installed && access(folder, F_OK) != 0) {
        folder = ks_arena_format(arena, "%s/" KS_SOURCE_FROM_BUILD "/%s", own, collection->in_tree);
    }
    return realpath(folder, real) != NULL ? ks_arena_copy(arena, real) : folder;
}

const char *ks_find_file(struct ks_arena *arena, const char *file, const char *name)
{
    const char *local = ks_locate(arena, file, name);
    struct stat status;

    if (strchr(name, '/') != NULL || lstat(local, &status) == 0) {
        return local;
    }
    for (const struct collection *collection = collections;
         collection < collections + KS_COUNT(collections); collection++) {
        const char *path = ks_arena_format(arena, "%s/%s", folder_of(arena, collection), name);

        if (ks_ends_with(name, collection->ending) && access(path, F_OK) == 0) {
            return path;
        }
    }
    return local;
}

const char *ks_bundled_experiment(struct ks_arena *arena, const char *name)
{
    return ks_arena_format(arena, "%s/%s", folder_of(arena, collections), name);
}

static struct ks_message first_sentence(const char *path)
{
    struct ks_message text = {""};
    FILE *file = fopen(path, "re");
    char line[256];

    while (file != NULL && fgets(line, sizeof line, file) != NULL && line[0] == ';') {
        ks_append(text.text, sizeof text.text, "%s ", ks_trim(line + 1));
    }
    if (file != NULL) {
        fclose(file);
    }

    for (char *end = text.text; (end = strpbrk(end, ".?")) != NULL && *++end != '\0';) {
        if (*end == ' ') {
            *end = '\0';
        }
    }
    return text;
}

enum ks_status ks_list_bundled(struct ks_arena *arena, struct ks_message *error)
{
    size_t listed = 0;

    for (const struct collection *collection = collections;
         collection < collections + KS_COUNT(collections); collection++) {
        const char *folder = folder_of(arena, collection);
        struct ks_grid grid = {.arena = arena};
        struct dirent **files = NULL;
        const int count = scandir(folder, &files, NULL, alphasort);

        for (int index = 0; index < count; index++) {
            const char *name = files[index]->d_name;

            if (ks_ends_with(name, collection->ending)) {
                ks_grid_add(&grid, KS_LEFT, name);
                ks_grid_add(&grid, KS_LEFT,
                            first_sentence(ks_arena_format(arena, "%s/%s", folder, name)).text);
                ks_grid_end_row(&grid);
            }
            free(files[index]);
        }
        free(files);

        if (grid.cell_count > 0) {
            printf("%s%s:\n", listed++ > 0 ? "\n" : "", folder);
            ks_grid_print(&grid, "  ", stdout);
        }
    }
    return listed > 0
               ? KS_OK
               : ks_fail(error, "there are no bundled files in %s", folder_of(arena, collections));
}
