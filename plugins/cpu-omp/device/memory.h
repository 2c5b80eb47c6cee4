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

/* How many bytes of a case's buffers are placed, and how many lie in huge pages. Starts as
 * zeros. */
struct page_tally {
    uint64_t bytes;
    uint64_t huge_bytes;
};

struct ks_buffer {
    /* Aligned to 256 bytes. The 256 bytes before the data and after their end may be read. */
    unsigned char *data;
    uint64_t bytes;
    void *mapping;
    size_t mapping_bytes;
    bool wants_huge_pages;
    int placed_by;          /* the size of the team that touched its pages; 0 if none has */
    double block_fraction;  /* the part that a thread takes in each round; 0 for a single round */
    struct ks_buffer *next; /* for an owner that keeps a list */
};

/* Returns a buffer of zeros, or NULL if memory runs out. `ordinal` is the buffer's number within
 * its case, which is used to stagger the buffers' addresses. */
struct ks_buffer *buffer_create(uint64_t bytes, unsigned ordinal, enum pages pages);
void buffer_destroy(struct ks_buffer *buffer);

/* Asks for small pages. Call it on untouched scratch memory that has a short part for each thread.
 * A huge page would put many threads' parts on one NUMA node, and would take memory that they never
 * use. */
void memory_use_small_pages(void *start, uint64_t bytes);

/* Has each member touch its share of the buffer first, which puts that share on the member's NUMA
 * node. A buffer that is already placed moves only if the team has changed its size and the buffer
 * holds no data. */
void buffer_place(struct ks_buffer *buffer, const struct team *team);

/* Like buffer_place, and adds the pages that a newly placed buffer got to the tally. */
void buffer_place_counting(struct ks_buffer *buffer, const struct team *team,
                           struct page_tally *tally);

/* Ends the message with `, huge pages`, `, small pages` or `, 60% huge pages`. */
void describe_pages(const struct page_tally *tally, struct ks_message *message);

/* Has each member read and change its share of the buffer's first `bytes`, through its caches. */
void buffer_churn(struct ks_buffer *buffer, uint64_t bytes, const struct team *team);

#endif
