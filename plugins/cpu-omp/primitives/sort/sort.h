/* Both sorts are one stable radix sort of *items*: unsigned key words, then any value.
 *
 * A codec turns the kernel's buffers into items and back, an item type has the loops that move
 * items of one size, and radix.c decides what they do. */
#ifndef KS_CPU_OMP_SORT_H
#define KS_CPU_OMP_SORT_H

#include "plugins/cpu-omp/primitives/primitives.h"

/* A partition has at most this many buckets: their stages take half of a 1 MiB L2. */
#define MOST_BUCKET_BITS 11
#define MOST_BUCKETS     (1 << MOST_BUCKET_BITS)
#define MOST_STAGE_BYTES 384

/* A thread sorts this many items within its cache, in passes of at most this many bits. */
#define MOST_CACHED_ITEMS 49152
#define MOST_DIGIT_BITS   12

/* The least and the greatest of some keys. */
struct key_span {
    uint64_t lowest;
    uint64_t highest;
};

/* A key's bucket is (key - base) >> shift, of which `mask` keeps it within the tables. */
struct digit {
    uint64_t base;
    uint64_t mask;
    unsigned shift;
    unsigned word; /* which word of the key */
};

/* One thread's tables. */
struct workspace {
    _Alignas(CACHE_LINE_BYTES) unsigned char stages[MOST_BUCKETS * MOST_STAGE_BYTES];
    uint64_t starts[MOST_BUCKETS]; /* of this thread's part of each bucket */
    uint64_t places[MOST_BUCKETS]; /* its counts at first, then where its next item goes */
    uint64_t totals[MOST_BUCKETS]; /* over all threads; kept by the first of them */
    uint32_t counters[2][1 << MOST_DIGIT_BITS];
    struct key_span span;
};

struct item_type {
    uint64_t bytes;
    uint64_t stage_items; /* a power of two of them, which fill whole cache lines */

    /* Extends `span` to the given word of each key. */
    void (*widen_span)(const void *items, uint64_t count, unsigned word, struct key_span *span);

    /* Adds each item to its bucket's count. */
    void (*count)(const void *items, uint64_t count, struct digit digit, uint64_t *counts);

    /* Appends each item to its bucket in `destination`. */
    void (*scatter)(const void *items, uint64_t count, struct digit digit, void *destination,
                    struct workspace *workspace);

    /* The same with streaming stores. A bucket's last items stay in its stage, item i of the
     * destination in slot i % stage_items, until they fill it. */
    void (*scatter_staged)(const void *items, uint64_t count, struct digit digit, void *destination,
                           struct workspace *workspace);

    /* Sorts up to MOST_CACHED_ITEMS by words `word` to `words` - 1, into `sorted`. */
    void (*sort_cached)(const void *items, uint64_t count, unsigned word, unsigned words,
                        void *sorted, void *spare, struct workspace *workspace);
};

enum item_size { ITEM_4, ITEM_8, ITEM_12, ITEM_16, ITEM_24, ITEM_32, ITEM_SIZE_COUNT };

typedef const struct item_type *item_table[ITEM_SIZE_COUNT];
extern const item_table EVERY_ISA(item_types);

struct codec {
    uint64_t item_bytes;
    unsigned key_words;

    /* Makes items of a range of the inputs. */
    void (*encode)(const struct ks_kernel *kernel, struct range range, void *items);

    /* Writes a range of the outputs. `spare` has room for as many items. */
    void (*decode)(const struct ks_kernel *kernel, struct range range, const void *items,
                   void *spare);
};

struct codecs {
    struct codec elements; /* for sort */
    struct codec pairs;    /* for sort_by_key */
};

typedef const struct codecs *codec_table[DTYPE_COUNT];
extern const codec_table EVERY_ISA(sort_codecs);

struct radix_state {
    const struct codec *codec;
    const struct item_type *type;
    unsigned char *sides[2];      /* n items each; only skewed or very many keys touch the second */
    struct workspace *workspaces; /* one for each thread */
    unsigned char *cached;        /* for each thread, two arrays of `cached_bytes` */
    uint64_t cached_bytes;
};

/* For a kernel whose state is a struct radix_state. */
enum ks_status radix_prepare(struct ks_kernel *kernel, const struct codec *codec,
                             struct ks_message *message);

/* sort on u8, which needs no more than counts. It takes the state for itself. */
enum ks_status counting_prepare(struct ks_kernel *kernel, struct ks_message *message);

/* The bits that `value` needs: 0 for 0. */
static inline unsigned bit_width(uint64_t value)
{
    return value == 0 ? 0 : 64 - (unsigned)__builtin_clzll(value);
}

#endif
