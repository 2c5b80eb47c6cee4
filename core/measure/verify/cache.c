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

enum { MOST_SLOTS = 1024, NO_FILE = -1 };

/* The start of the file. The entries follow from its second huge page on, in the order of their
 * slots. */
struct directory {
    size_t count;
    struct slot {
        struct ks_cache_key key;
        uint64_t offset;
        uint64_t bytes;
        bool is_kept;
        bool is_filled;
    } slots[MOST_SLOTS];
};

/* Such a lock belongs to the process, so it ends with a worker that crashes. A length of 0 reaches
 * to the end. */
static bool try_lock(int file, short type, uint64_t offset, uint64_t length)
{
    const struct flock lock = {.l_type = type, .l_start = (off_t)offset, .l_len = (off_t)length};

    return fcntl(file, F_SETLK, &lock) == 0;
}

static bool lock_entry(const struct ks_cache_entry *entry, short type)
{
    return try_lock(entry->file, type, entry->offset, entry->bytes);
}

static bool open_directory(int file, short type, struct directory *directory)
{
    if (!try_lock(file, type, 0, sizeof *directory)) {
        return false;
    }
    if (pread(file, directory, sizeof *directory, 0) != sizeof *directory) {
        directory->count = 0;
    }
    return true;
}

static void close_directory(int file)
{
    try_lock(file, F_UNLCK, 0, sizeof(struct directory));
}

static bool write_count(int file, size_t count)
{
    return pwrite(file, &count, sizeof count, 0) == sizeof count;
}

static bool write_slot(const struct ks_cache_entry *entry)
{
    const struct slot slot = {entry->key, entry->offset, entry->bytes, entry->is_kept,
                              entry->is_filled};

    return pwrite(entry->file, &slot, sizeof slot,
                  (off_t)(offsetof(struct directory, slots) + entry->slot * sizeof slot)) ==
           sizeof slot;
}

uint64_t ks_cache_bytes(int file)
{
    struct stat status;

    return fstat(file, &status) == 0 ? (uint64_t)status.st_blocks * S_BLKSIZE : 0;
}

void ks_cache_empty(int file)
{
    if (try_lock(file, F_WRLCK, 0, 0)) {
        (void)!ftruncate(file, 0);
        try_lock(file, F_UNLCK, 0, 0);
    }
}

void ks_cache_stop_keeping(int file, uint64_t problem)
{
    struct directory directory;
    bool keeps_others = false;

    if (!open_directory(file, F_RDLCK, &directory)) {
        return;
    }
    for (const struct slot *slot = directory.slots; slot < directory.slots + directory.count;
         slot++) {
        keeps_others |= slot->is_kept && slot->key.problem != problem;
    }
    if (keeps_others && try_lock(file, F_WRLCK, 0, 0)) {
        write_count(file, 0);
    }
    try_lock(file, F_UNLCK, 0, 0);
}

static uint64_t in_huge_pages(uint64_t bytes)
{
    return ks_times(ks_divide_up(bytes, KS_HUGE_PAGE_BYTES), KS_HUGE_PAGE_BYTES);
}

/* The file is mapped over memory that is reserved first. That aligns the mapping, and fails where
 * the system would not commit the memory. */
static bool map(struct ks_cache_entry *entry)
{
    const uint64_t before = entry->offset - KS_HUGE_PAGE_BYTES;
    const uint64_t held = ks_cache_bytes(entry->file);
    const int access = entry->is_filled ? PROT_READ : PROT_READ | PROT_WRITE;
    const int sharing = MAP_SHARED | MAP_FIXED | (entry->file == NO_FILE ? MAP_ANONYMOUS : 0);
    char *room =
        mmap(NULL, entry->bytes + KS_HUGE_PAGE_BYTES, access, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (room == MAP_FAILED) {
        return false;
    }

    char *start = room + -(uintptr_t)room % KS_HUGE_PAGE_BYTES;

    if (mmap(start, entry->bytes, access, sharing, entry->file, (off_t)entry->offset) ==
        MAP_FAILED) {
        munmap(room, entry->bytes + KS_HUGE_PAGE_BYTES);
        return false;
    }
    entry->room = room;
    entry->start = start;
    entry->present_bytes = MIN(entry->bytes, held - MIN(held, before));
    return true;
}

/* Sets the entry's place to that of its slot. Returns NULL if there is none. */
static const struct slot *look_up(const struct directory *directory, struct ks_cache_entry *entry)
{
    entry->bytes = entry->bytes > KS_HUGE_PAGE_BYTES ? in_huge_pages(entry->bytes) : entry->bytes;
    for (entry->slot = 0; entry->slot < directory->count; entry->slot++) {
        const struct slot *slot = &directory->slots[entry->slot];

        if (memcmp(&slot->key, &entry->key, sizeof slot->key) == 0 && slot->bytes == entry->bytes) {
            entry->offset = slot->offset;
            return slot;
        }
    }
    return NULL;
}

bool ks_cache_find(struct ks_cache_entry *entry)
{
    struct directory directory;

    if (!open_directory(entry->file, F_RDLCK, &directory)) {
        return false;
    }

    const struct slot *slot = look_up(&directory, entry);

    entry->is_filled = slot != NULL && slot->is_filled && lock_entry(entry, F_RDLCK);
    if (entry->is_filled && !map(entry)) {
        lock_entry(entry, F_UNLCK);
        entry->is_filled = false;
    }
    close_directory(entry->file);
    return entry->is_filled;
}

/* Puts the entry behind the last one that must stay. Its slot is written first, so that a job which
 * ends before it has filled the entry leaves nothing that could be found. */
static bool append(const struct directory *directory, struct ks_cache_entry *entry,
                   bool keeps_spare)
{
    const struct slot *last = directory->slots + directory->count;
    const int file = entry->file;

    /* Half of the slots are left for the problem in hand. */
    while (last > directory->slots && last[-1].key.problem != entry->key.problem &&
           (!last[-1].is_kept || last > directory->slots + MOST_SLOTS / 2)) {
        last--;
    }
    entry->slot = (size_t)(last - directory->slots);
    entry->offset =
        entry->slot > 0 ? last[-1].offset + in_huge_pages(last[-1].bytes) : KS_HUGE_PAGE_BYTES;
    if (entry->slot == MOST_SLOTS || !try_lock(file, F_WRLCK, entry->offset, 0)) {
        return false;
    }

    const uint64_t end = entry->offset + entry->bytes;
    const bool is_added = write_slot(entry) && write_count(file, entry->slot + 1) &&
                          ((keeps_spare && lseek(file, 0, SEEK_END) >= (off_t)end) ||
                           ftruncate(file, (off_t)end) == 0);

    if (!is_added) {
        write_count(file, entry->slot);
    }
    try_lock(file, F_UNLCK, is_added ? end : entry->offset, 0);
    return is_added;
}

bool ks_cache_add(struct ks_cache_entry *entry, bool keeps_spare)
{
    struct directory directory;

    if (!open_directory(entry->file, F_WRLCK, &directory)) {
        return false;
    }

    const bool is_placed = look_up(&directory, entry) != NULL
                               ? lock_entry(entry, F_WRLCK) && write_slot(entry)
                               : append(&directory, entry, keeps_spare);

    if (is_placed && !map(entry)) {
        lock_entry(entry, F_UNLCK);
    }
    close_directory(entry->file);
    return entry->start != NULL;
}

bool ks_cache_do_without(struct ks_cache_entry *entry)
{
    entry->file = NO_FILE;
    entry->offset = 0;
    return map(entry);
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
    entry->is_filled = true;
    mprotect(entry->start, entry->bytes, PROT_READ);
    write_slot(entry);
    lock_entry(entry, F_RDLCK);
}

void ks_cache_close(struct ks_cache_entry *entry)
{
    if (entry->start != NULL) {
        munmap(entry->room, entry->bytes + KS_HUGE_PAGE_BYTES);
        lock_entry(entry, F_UNLCK);
        entry->start = NULL;
    }
}
