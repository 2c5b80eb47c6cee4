/* The radix sort's loops, for each size of item and one instruction set. */
#include "plugins/cpu-omp/primitives/sort/columns.h"
#include "plugins/cpu-omp/primitives/traffic.h"

/* Up to this many items, an insertion sort is faster than clearing and summing counters. */
#define MOST_INSERTED_ITEMS 24

/* A cached sort looks at this many bits more than it takes to number its items. Few neighbours
 * then agree in all of them, and those are sorted afterwards. */
#define SURPLUS_BITS 6

/* This many neighbouring items are tested for their order at once, without a branch. */
#define CHECKED_TOGETHER 16

/* While a tally's keys take at most this many bytes, comparing the input with each key is faster
 * than hashing. */
#define MOST_COMPARED_BYTES (2 * VECTOR_BYTES)

/* A run of equal keys is written in steps of this many, so that short runs all take the same
 * branches. */
#define FILLED_TOGETHER 32

/* The passes of a cached sort: `bits[0]` bits from `shift` up, then `bits[1]`, which may be 0. */
struct passes {
    uint64_t base;
    unsigned shift;
    unsigned bits[2];
};

static struct passes plan_passes(struct key_span span, uint64_t count)
{
    const unsigned differing = bit_width(span.highest - span.lowest);
    const unsigned count_bits = bit_width(count);
    const unsigned widest = (unsigned)smaller(count_bits, MOST_DIGIT_BITS);

    if (differing <= widest) {
        return (struct passes){span.lowest, 0, {differing, 0}};
    }

    const unsigned enough = (unsigned)smaller(count_bits + SURPLUS_BITS, 2 * widest);
    const unsigned bits = differing <= smaller(enough + 3, 2 * widest) ? differing : enough;

    return (struct passes){span.lowest, differing - bits, {bits / 2, bits - bits / 2}};
}

static inline void prefetch_to_l2(const void *address, uint64_t bytes)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): it may lie past the array */
    __builtin_prefetch((const void *)((uintptr_t)address + bytes), 0, 2);
}

static void counts_to_places(uint32_t *counters, unsigned bits)
{
    uint32_t place = 0;

#pragma GCC unroll 4
    for (uint64_t index = 0; index < UINT64_C(1) << bits; index++) {
        const uint32_t count = counters[index];

        counters[index] = place;
        place += count;
    }
}

#define ITEM_BYTES  4
#define SIZED(name) name##_4
#include "plugins/cpu-omp/primitives/sort/items_tmpl.h"

#define ITEM_BYTES  8
#define SIZED(name) name##_8
#include "plugins/cpu-omp/primitives/sort/items_tmpl.h"

#define ITEM_BYTES  12
#define SIZED(name) name##_12
#include "plugins/cpu-omp/primitives/sort/items_tmpl.h"

#define ITEM_BYTES  16
#define SIZED(name) name##_16
#include "plugins/cpu-omp/primitives/sort/items_tmpl.h"

#define ITEM_BYTES  24
#define SIZED(name) name##_24
#include "plugins/cpu-omp/primitives/sort/items_tmpl.h"

#define ITEM_BYTES  32
#define SIZED(name) name##_32
#include "plugins/cpu-omp/primitives/sort/items_tmpl.h"

const item_table PER_ISA(item_types) = {&type_4, &type_8, &type_12, &type_16, &type_24, &type_32};
