/* A list of files with their digests, as the compiler or the linker gives it for one source. */
#ifndef KS_KERNEL_FILE_LIST_H
#define KS_KERNEL_FILE_LIST_H

#include "core/util/map.h"
#include "native/lists.h"
#include "workloads/workload.h"

struct ks_listed_file {
    const char *path;
    enum native_owner owner;
    uint64_t status; /* a digest of what stat says, which is quick to look at again */
    uint64_t content;
};

struct ks_file_list {
    struct ks_arena *arena;
    struct ks_map seen;
    struct ks_listed_file *files;
    size_t count;
    size_t published; /* so many are among the workload's `files` */

    /* Sums of the files' digests, so that the order in which a compiler names them is no matter. */
    uint64_t own;
    uint64_t all;

    uint64_t stamp;
    bool has_errors;         /* the preprocessor found some */
    const char *toolchain;   /* in a list of libraries */
    struct ks_map by_macros; /* in a list of headers: `own` as another configuration has it */
    const char *newcomer;    /* and a file that has since come to hide one of them */
};

static inline uint64_t ks_combine(uint64_t first, uint64_t second)
{
    return ks_hash(first, &second, sizeof second);
}

/* Adds a file that counts in no sum. Gives NULL if the list has that file already, by whatever
 * path. */
struct ks_listed_file *ks_list_watch(struct ks_file_list *list, const char *path,
                                     enum native_owner owner);

/* Adds a file that counts in the sums. `context` is the list. */
void ks_list_add(void *context, const char *path, enum native_owner owner);

/* The path of a file that has changed, or NULL. A file that is put back as it was counts as
 * unchanged again. */
const char *ks_list_find_change(const struct ks_file_list *list);

/* Fills `headers`, and `libraries` unless that is NULL. The stamp of the headers stays 0 if the
 * compiler gives no list. A device's source is read again for each further macro that it
 * mentions. */
void ks_list_ask(const struct ks_code *code, const char *macros, struct ks_file_list *headers,
                 struct ks_file_list *libraries);

/* Returns whether the program reads other files than the default configuration. Then `headers`
 * lists them all. */
bool ks_includes_others(const struct ks_program *program, struct ks_file_list *headers);

/* Notes in the cache that these macros lead to the files of the default configuration. */
void ks_note_alike(const struct ks_code *code, const char *macros);

#endif
