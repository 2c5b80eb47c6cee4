/* A hash table that counts how often each of a few keys occurs. */
#ifndef KS_CPU_OMP_TALLY_H
#define KS_CPU_OMP_TALLY_H

#include <stdbool.h>
#include <stdint.h>

/* With this many slots per entry, few keys miss their first slot. A miss costs a mispredicted
 * branch. */
#define SLOTS_PER_ENTRY 8
#define MOST_TALLIED    8192

/* An entry is also a valid item of 16 bytes, so the radix sort can sort entries. */
struct tally_entry {
    uint64_t key;
    uint64_t count;
};

/* The first entry is there from the start. It needs no slot, since every empty slot names it. */
struct tally {
    struct tally_entry *entries;
    uint16_t *slots; /* indices of entries */
    unsigned slot_bits;
    uint32_t used;
    uint32_t capacity;
};

static inline uint64_t tally_first_slot(const struct tally *tally, uint64_t key)
{
    return key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - tally->slot_bits);
}

/* Adds `count` to the key's entry. Returns false if the key is new and the tally is full. */
bool tally_add(struct tally *tally, uint64_t key, uint64_t count);

#endif
