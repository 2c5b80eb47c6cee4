/* Both sorts are one stable radix sort of *items*: unsigned key words, then any value.
 *
 * A codec turns the kernel's buffers into items and back, an item type has the loops that move
 * items of one size, and radix.c decides what they do, in the steps of crew.h. */
#ifndef KS_CPU_OMP_SORT_H
#define KS_CPU_OMP_SORT_H

#include "plugins/cpu-omp/primitives/primitives.h"
#include "plugins/cpu-omp/primitives/sort/tally.h"

/* A partition has at most this many buckets: their stages take about half of a 1 MiB L2. */
#define MOST_BUCKET_BITS 11
#define MOST_BUCKETS     (1 << MOST_BUCKET_BITS)

/* A counting pass within the cache has at most this many bits. */
#define MOST_DIGIT_BITS 12

/* The room that a workspace's `tables` need: for the counters of two counting passes, and for the
 * column sort. */
#define COUNTER_BYTES            (2 * sizeof(uint32_t) << MOST_DIGIT_BITS)
#define COLUMN_TABLE_ITEMS(keys) (((keys) / 8 + 16) * 16)

/* This many keys stay in registers while other keys are compared with them. */
#define MATCHED_TOGETHER 32

/* The least and the greatest of some keys. */
struct key_span {
    uint64_t lowest;
    uint64_t highest;
};

/* A key's bucket is ((key - base) >> shift) & mask. The mask keeps the bucket within the tables. */
struct digit {
    uint64_t base;
    uint64_t mask;
    unsigned shift;
    unsigned word; /* which word of the key */
};

/* One thread's memory. */
struct workspace {
    /* Two arrays, each with room for `cached_items` and a GROUP more. */
    _Alignas(CACHE_LINE_BYTES) unsigned char *cached;
    unsigned char *spare;

    unsigned char *tables;       /* stages, counters, columns or slots: one kind at a time */
    uint64_t *starts;            /* of this thread's part of each bucket */
    uint64_t *places;            /* for each bucket: its count, then where its next item goes */
    struct tally_entry *entries; /* `most_tallied` for this thread, then as many for the crew */

    /* What the thread tells the other members about its share. */
    _Alignas(CACHE_LINE_BYTES) struct key_span span;
    uint32_t tallied; /* entries in use; 0 if there were too many keys */
    bool in_order[2]; /* [0]: the share ascends; [1]: it descends */
};

/* The loops for items that are one word of key and nothing else. */
struct key_type {
    /* Sorts up to `cached_items` keys, and may write a GROUP past their end. If the keys are not
     * spread evenly enough, it writes nothing and returns false. NULL without AVX2. */
    bool (*sort_columns)(const void *keys, uint64_t count, void *sorted,
                         struct workspace *workspace);

    /* Counts the pairs of equal keys between the first `half` keys and the next `half`. `half` is a
     * multiple of MATCHED_TOGETHER. */
    uint64_t (*count_matches)(const void *keys, uint64_t half);

    /* Counts the keys. Returns false if the tally cannot hold them. */
    bool (*tally)(const void *keys, uint64_t count, struct tally *tally);

    /* Writes `count` copies of `key`, and may write a GROUP past their end. */
    void (*fill)(void *keys, uint64_t count, uint64_t key);
};

struct item_type {
    uint64_t bytes;
    uint64_t stage_items;        /* a power of two; that many items fill whole cache lines */
    const struct key_type *keys; /* NULL for items of over 8 bytes */

    /* Whether no item belongs before its predecessor. */
    bool (*ascends)(const void *items, uint64_t count, unsigned words);

    /* The two arrays must not overlap. */
    void (*reverse)(const void *items, uint64_t count, void *reversed);

    /* Extends `span` to the given word of each key. */
    void (*widen_span)(const void *items, uint64_t count, unsigned word, struct key_span *span);

    /* Adds each item to its bucket's count. */
    void (*count)(const void *items, uint64_t count, struct digit digit, uint64_t *counts);

    /* Appends each item to its bucket in `destination`. */
    void (*scatter)(const void *items, uint64_t count, struct digit digit, void *destination,
                    struct workspace *workspace);

    /* Like `scatter`, but with streaming stores. A bucket's latest items wait in its *stage*, a
     * small buffer, until they fill it. Item i of the destination waits in slot i % stage_items. */
    void (*scatter_staged)(const void *items, uint64_t count, struct digit digit, void *destination,
                           struct workspace *workspace);

    /* Sorts up to `cached_items` by words `word` to `words` - 1, into `sorted`. */
    void (*sort_cached)(const void *items, uint64_t count, unsigned word, unsigned words,
                        void *sorted, void *spare, struct workspace *workspace);
};

enum item_size { ITEM_4, ITEM_8, ITEM_12, ITEM_16, ITEM_24, ITEM_32, ITEM_SIZE_COUNT };

typedef const struct item_type *item_table[ITEM_SIZE_COUNT];
extern const item_table EVERY_ISA(item_types);

struct codec {
    uint64_t item_bytes;
    unsigned key_words;
    bool has_values;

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
    const struct item_type *entry_type; /* sorts a tally */
    bool has_columns;

    uint64_t bucket_items; /* the bucket size that a partition aims at */
    uint64_t cached_items; /* the most that a thread sorts without a partition */
    uint64_t most_tallied;
    uint64_t table_bytes;

    unsigned char *sides[2];      /* n items each; only skewed or very many keys touch the second */
    uint64_t *totals;             /* of each bucket, while the team partitions */
    struct workspace *workspaces; /* one for each thread */
};

void radix_sort(const struct ks_kernel *kernel, struct member member);

/* For a kernel whose state is a struct radix_state. */
enum ks_status radix_prepare(struct ks_kernel *kernel, const struct codec *codec,
                             struct ks_message *message);

/* Prepares sort on u8, which needs only counts. It replaces the kernel's `state` with its
 * counters. */
enum ks_status counting_prepare(struct ks_kernel *kernel, struct ks_message *message);

/* The bits that `value` needs: 0 for 0. */
static inline unsigned bit_width(uint64_t value)
{
    return value == 0 ? 0 : 64 - (unsigned)__builtin_clzll(value);
}

#endif
