/* The folder of compiled programs. Sweeps on several nodes may share it, so an entry appears there
 * whole or not at all. When it outgrows its bound, the entries that were used longest ago go. */
#ifndef KS_NATIVE_CACHE_H
#define KS_NATIVE_CACHE_H

#include <limits.h>
#include <stdbool.h>

#include <ksweep/backend.h>

struct native_entry {
    char path[PATH_MAX];
    char draft[PATH_MAX + 8];
};

/* Sets the entry's path, and returns whether a sound entry is there. */
bool native_cache_find(uint64_t key, const char *ending, struct native_entry *entry);

/* For an entry that was not found: the first makes an empty draft for the caller to fill, and the
 * second turns that into the entry. Each gives KS_CANNOT_WRITE if it fails. */
enum ks_status native_cache_begin(struct native_entry *entry, struct ks_message *message);
enum ks_status native_cache_publish(const struct native_entry *entry, struct ks_message *message);

/* Gives KS_CANNOT_WRITE, with a message that names the cache and the errno `cause`. */
enum ks_status native_cache_refuse(const struct native_entry *entry, int cause,
                                   struct ks_message *message);

/* A digest of the file's contents. It is several times faster than ks_hash, for large libraries and
 * data. */
uint64_t native_digest_of(const char *path);

#endif
