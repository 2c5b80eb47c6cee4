#include "core/measure/verify/cache.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/measure/memory.h"
#include "workloads/parts.h"
#include "workloads/recipe.h"

/* Linux has had MADV_COLLAPSE since 6.1. An older kernel refuses it, and the cache keeps small
 * pages. */
#ifndef MADV_COLLAPSE
#define MADV_COLLAPSE 25
#endif

/* The start of the file. The entries follow from its second huge page on. */
struct directory {
    uint64_t problem;
    uint64_t entry_bytes;
    size_t count;
    uint64_t devices[64]; /* by entry */
};

/* Such a lock belongs to the process, so it ends with a worker that crashes. */
static bool try_lock(int file, short type)
{
    return fcntl(file, F_SETLK, &(struct flock){.l_type = type}) == 0;
}

/* It lists no entries if the file holds another problem, or has no room for one more. */
static struct directory read_directory(const struct ks_cache_entry *entry)
{
    struct directory found;

    if (pread(entry->file, &found, sizeof found, 0) == sizeof found &&
        found.problem == entry->key.problem && found.entry_bytes == entry->bytes &&
        found.count < KS_COUNT(found.devices)) {
        return found;
    }
    return (struct directory){.problem = entry->key.problem, .entry_bytes = entry->bytes};
}

static bool write_directory(int file, const struct directory *directory)
{
    return pwrite(file, directory, sizeof *directory, 0) == sizeof *directory;
}

uint64_t ks_cache_bytes(int file)
{
    struct stat status;

    return fstat(file, &status) == 0 ? (uint64_t)status.st_blocks * S_BLKSIZE : 0;
}

void ks_cache_empty(int file)
{
    if (try_lock(file, F_WRLCK)) {
        (void)!ftruncate(file, 0);
        try_lock(file, F_UNLCK);
    }
}

/* The file is mapped over memory that is reserved first. That aligns the mapping, and fails where
 * the system would not commit the memory. */
static bool map(struct ks_cache_entry *entry, size_t index)
{
    const uint64_t before = index * entry->bytes;
    const uint64_t held = ks_cache_bytes(entry->file);
    const int access = entry->is_filled ? PROT_READ : PROT_READ | PROT_WRITE;
    char *room =
        mmap(NULL, entry->bytes + KS_HUGE_PAGE_BYTES, access, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (room == MAP_FAILED) {
        return false;
    }

    char *start = room + -(uintptr_t)room % KS_HUGE_PAGE_BYTES;

    if (mmap(start, entry->bytes, access, MAP_SHARED | MAP_FIXED, entry->file,
             (off_t)(KS_HUGE_PAGE_BYTES + before)) == MAP_FAILED) {
        munmap(room, entry->bytes + KS_HUGE_PAGE_BYTES);
        return false;
    }
    entry->room = room;
    entry->start = start;
    entry->present_bytes = MIN(entry->bytes, held - MIN(held, before));
    return true;
}

static bool find(struct ks_cache_entry *entry)
{
    const struct directory directory = read_directory(entry);

    for (size_t index = 0; index < directory.count; index++) {
        if (directory.devices[index] == entry->key.device) {
            entry->is_filled = true;
            return map(entry, index);
        }
    }
    return false;
}

/* The directory is written first, so that a job which ends before it has filled its entry leaves
 * nothing that could be found. */
static bool add(struct ks_cache_entry *entry, bool keeps_spare)
{
    const struct directory directory = read_directory(entry);
    const off_t end = (off_t)(KS_HUGE_PAGE_BYTES + (directory.count + 1) * entry->bytes);

    entry->is_filled = false;
    return write_directory(entry->file, &directory) &&
           ((keeps_spare && lseek(entry->file, 0, SEEK_END) >= end) ||
            ftruncate(entry->file, end) == 0) &&
           map(entry, directory.count);
}

void ks_cache_open(struct ks_cache_entry *entry, int file, struct ks_cache_key key, uint64_t bytes,
                   bool keeps_spare)
{
    *entry = (struct ks_cache_entry){
        .file = file,
        .key = key,
        .bytes = ks_times(ks_divide_up(bytes, KS_HUGE_PAGE_BYTES), KS_HUGE_PAGE_BYTES),
    };
    if (try_lock(file, F_RDLCK) && find(entry)) {
        return;
    }

    /* Two readers that both kept their locks would keep each other from writing. */
    try_lock(file, F_UNLCK);
    if (!try_lock(file, F_WRLCK) || !add(entry, keeps_spare)) {
        try_lock(file, F_UNLCK);
        *entry = (struct ks_cache_entry){0};
    }
}

static void clear_part(struct ks_part part)
{
    memset((char *)part.data[0] + part.begin, 0, part.end - part.begin);
}

/* Few systems give a memory file huge pages at the first touch. Collapsing into huge pages is
 * several times faster than touching all the small ones, but needs one small page present in
 * each. */
void ks_cache_clear(struct ks_cache_entry *entry)
{
    void *start = entry->start;

    if (start == NULL) {
        return;
    }
    for (uint64_t offset = 0; offset < entry->bytes; offset += KS_HUGE_PAGE_BYTES) {
        entry->start[offset] = 0;
    }
    madvise(start, entry->bytes, MADV_COLLAPSE);
    ks_in_parts((struct ks_part){.end = entry->bytes, .step = KS_PART_BYTES, .data = &start},
                clear_part);
}

void ks_cache_publish(struct ks_cache_entry *entry)
{
    if (entry->start == NULL) {
        return;
    }

    struct directory directory = read_directory(entry);

    directory.devices[directory.count++] = entry->key.device;
    write_directory(entry->file, &directory);
    mprotect(entry->start, entry->bytes, PROT_READ);
    try_lock(entry->file, F_RDLCK);
    entry->is_filled = true;
}

void ks_cache_close(struct ks_cache_entry *entry)
{
    if (entry->start != NULL) {
        munmap(entry->room, entry->bytes + KS_HUGE_PAGE_BYTES);
        try_lock(entry->file, F_UNLCK);
        entry->start = NULL;
    }
}
