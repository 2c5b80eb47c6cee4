/* The reference cache keeps the expectations of the latest problem, for the next backend, variant or
 * worker, and those of earlier problems that will come again. It is a file in memory that the
 * supervisor makes and all its workers share. A worker can only read an entry while a kernel runs.
 *
 * No worker ever waits for another here, since that one may be suspended or may hang. A worker that
 * finds an entry in use does without it. */
#ifndef KS_VERIFY_CACHE_H
#define KS_VERIFY_CACHE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct ks_cache_key {
    uint64_t problem;
    uint64_t device; /* the target that works out the expected values, or 0 for the host */
    uint64_t part;   /* 0 for the problem's first expectations */
};

/* Set the first four members, and leave the rest zero. */
struct ks_cache_entry {
    int file;
    struct ks_cache_key key;
    uint64_t bytes;
    bool is_kept; /* when another problem comes */

    char *start;            /* NULL if it is not open */
    uint64_t present_bytes; /* how many of its bytes were in memory already */
    bool is_filled;         /* and then it cannot be written */

    size_t slot;
    uint64_t offset;
    void *room; /* as it was mapped, with `start` aligned inside it */
};

/* The memory that the cache holds. */
uint64_t ks_cache_bytes(int file);

/* Frees that memory, unless a worker is using it. */
void ks_cache_empty(int file);

/* Forgets every entry, if some are kept for another problem than this. */
void ks_cache_stop_keeping(int file, uint64_t problem);

/* Opens the entry if it is filled. */
bool ks_cache_find(struct ks_cache_entry *entry);

/* Opens a new entry, in place of those of other problems that are not kept. New pages are costly,
 * so `keeps_spare` keeps those that it does not need. Fails if the cache is in use or cannot
 * grow. */
bool ks_cache_add(struct ks_cache_entry *entry, bool keeps_spare);

/* Opens an entry outside the cache, which only a child process can share. */
bool ks_cache_do_without(struct ks_cache_entry *entry);

/* An entry that is not filled is first cleared to zeros, then filled by the caller, and then
 * published for later jobs. These three do nothing to an entry that is not open. */
void ks_cache_clear(struct ks_cache_entry *entry);
void ks_cache_publish(struct ks_cache_entry *entry);
void ks_cache_close(struct ks_cache_entry *entry);

#endif
