/* The memory guard: what a case needs, and what there is. */
#ifndef KS_MEASURE_MEMORY_H
#define KS_MEASURE_MEMORY_H

#include "core/util/error.h"
#include "workloads/workload.h"

enum {
    KS_HUGE_PAGE_BYTES = 2 << 20,
    KS_GUARD_BYTES = 4096, /* behind each buffer, and before it too where a user's code runs */
    /* Transfers go in pieces of this size: whole elements of every dtype, and small enough for
     * the comparison to find them in the cache. */
    KS_CHUNK_BYTES = 3 << 18
};

struct ks_memory_need {
    uint64_t host; /* the device's share included, where its memory is the host's */
    uint64_t device;
    uint64_t largest_buffer;
};

/* The size of the guard zone before each of the recipe's buffers. It is 0 for the catalogue's
 * kernels, which have no room for such a zone. */
uint64_t ks_lead_bytes(const struct ks_recipe *recipe);

/* The size of the buffer that is overwritten for `cache = cold`. */
uint64_t ks_eviction_bytes(const struct ks_device_info *device);

/* The memory that a job with this recipe needs for `inputs` sets of inputs. */
struct ks_memory_need ks_memory_need(const struct ks_recipe *recipe,
                                     const struct ks_device_info *device, bool is_cold,
                                     uint64_t inputs);

/* The bytes that this process can still take without swapping or passing a cgroup's limit. `root`
 * is put before /proc and /sys, and is "" except in tests. */
uint64_t ks_available_host_memory(const char *root);

/* Declines a case that would not fit, with a message that gives the figures. `available` is
 * the host's memory. */
enum ks_status ks_memory_admit(const struct ks_memory_need *need, uint64_t available,
                               const struct ks_device_info *device, struct ks_message *message);

/* Huge pages make the first touch several times faster. */
void ks_ask_for_huge_pages(void *memory, uint64_t bytes);

/* Zeroed memory for a case's data, which the caller frees. Declines if there is none. */
enum ks_status ks_allocate_on_host(uint64_t bytes, void **memory, struct ks_message *error);

#endif
