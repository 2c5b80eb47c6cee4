/* The reference cache keeps the expectations of the latest problem, for the next backend, variant or
 * worker. It is a file in memory that the supervisor makes and all its workers share. A worker maps
 * one entry for the length of a job, and can only read it while a kernel runs.
 *
 * No worker ever waits for another here, since that one may be suspended or may hang. A worker that
 * finds the cache in use does without it. */
#ifndef KS_VERIFY_CACHE_H
#define KS_VERIFY_CACHE_H

#include <stdbool.h>
#include <stdint.h>

struct ks_cache_key {
    uint64_t problem;
    uint64_t device; /* the target that works out the expected values, or 0 for the host */
};

struct ks_cache_entry {
    char *start; /* NULL if it is not open */
    uint64_t bytes;
    uint64_t present_bytes; /* how many of them were in memory already */
    bool is_filled;         /* and then it cannot be written */

    int file;
    struct ks_cache_key key;
    void *room; /* as it was mapped, with `start` aligned inside it */
};

/* The memory that the cache holds. */
uint64_t ks_cache_bytes(int file);

/* Frees that memory, unless a worker is using it. */
void ks_cache_empty(int file);

/* Finds an entry, or makes room for it in place of another problem's entries. New pages are costly,
 * so `keeps_spare` keeps those that it does not need. `entry->start` stays NULL if the cache is in
 * use or cannot grow. */
void ks_cache_open(struct ks_cache_entry *entry, int file, struct ks_cache_key key, uint64_t bytes,
                   bool keeps_spare);

/* An entry that is not filled is first cleared to zeros, then filled by the caller, and then
 * published for later jobs. These three do nothing to an entry that is not open. */
void ks_cache_clear(struct ks_cache_entry *entry);
void ks_cache_publish(struct ks_cache_entry *entry);
void ks_cache_close(struct ks_cache_entry *entry);

#endif
