/* Buffers and scratch memory: huge pages, placed by the threads that use them. */
#ifndef KS_CPU_OMP_MEMORY_H
#define KS_CPU_OMP_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <ksweep/backend.h>

#include "plugins/cpu-omp/device/team.h"

#define CACHE_LINE_BYTES 64

/* The `pages` option, in the order of its words. */
enum pages { PAGES_AUTO, PAGES_HUGE, PAGES_SMALL };

/* What the buffers of a case got. Start with zeros. */
struct page_tally {
    uint64_t bytes;
    uint64_t huge_bytes;
};

struct ks_buffer {
    unsigned char *data; /* aligned to 256 bytes; as many before it and after its end may be read */
    uint64_t bytes;
    void *mapping;
    size_t mapping_bytes;
    bool wants_huge_pages;
    int placed_by;          /* the size of the team that touched its pages; 0 if none has */
    double block_fraction;  /* of it, that a thread takes in each round; 0 for a single round */
    struct ks_buffer *next; /* for an owner that keeps a list */
};

/* Zeroed memory, or NULL if there is none. `ordinal` counts the buffers of a case: it staggers
 * their addresses. */
struct ks_buffer *buffer_create(uint64_t bytes, unsigned ordinal, enum pages pages);
void buffer_destroy(struct ks_buffer *buffer);

/* For scratch that is yet to be touched, and has a short part for each thread. A huge page would put
 * many threads' parts on one NUMA node, and would take memory for what they never use. */
void memory_use_small_pages(void *start, uint64_t bytes);

/* Each member touches its share first, which puts it on that member's NUMA node. A buffer that is
 * already placed moves only if the team has changed its size, and the buffer holds no data. */
void buffer_place(struct ks_buffer *buffer, const struct team *team);

/* Like buffer_place, and adds the pages that a newly placed buffer got to the tally. */
void buffer_place_counting(struct ks_buffer *buffer, const struct team *team,
                           struct page_tally *tally);

/* Ends the message with `, huge pages`, `, small pages` or `, 60% huge pages`. */
void describe_pages(const struct page_tally *tally, struct ks_message *message);

/* Each member changes its share of the first `bytes` through its caches. */
void buffer_churn(struct ks_buffer *buffer, uint64_t bytes, const struct team *team);

#endif
