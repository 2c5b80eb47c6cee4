/* What the column sort (columns_tmpl.h) shares between sizes of key. Its registers have 256 bits
 * under AVX-512 too. */
#ifndef KS_CPU_OMP_COLUMNS_H
#define KS_CPU_OMP_COLUMNS_H

#include "plugins/cpu-omp/primitives/sort/sort.h"

/* A column has room for twice the keys that it gets on average, so about one random key in a
 * thousand finds its column full. Such keys *spill*, and are inserted afterwards. */
#define COLUMN_ROWS 16
#define COLUMN_KEYS 8

/* If more than one key in this many spills, counting passes are faster. */
#define KEYS_PER_SPILL 16

#define SCALE_BITS 48

/* A key's column is ((key - base) >> shift) * factor >> SCALE_BITS. */
struct scale {
    uint64_t base;
    uint64_t factor;
    unsigned shift;
};

static inline struct scale scale_of(struct key_span span, uint64_t columns)
{
    const uint64_t width = span.highest - span.lowest;
    const unsigned shift = bit_width(width >> 32);

    return (struct scale){span.lowest, (columns << SCALE_BITS) / ((width >> shift) + 1), shift};
}

/* A sorting network, as the pairs of rows to put in order. Its 60 pairs are the fewest known for 16
 * inputs. */
static const unsigned char network[][2] = {
    {0, 13},  {1, 12},  {2, 15},  {3, 14},  {4, 8},   {5, 6},   {7, 11}, {9, 10},  {0, 5},   {1, 7},
    {2, 9},   {3, 4},   {6, 13},  {8, 14},  {10, 15}, {11, 12}, {0, 1},  {2, 3},   {4, 5},   {6, 8},
    {7, 9},   {10, 11}, {12, 13}, {14, 15}, {0, 2},   {1, 3},   {4, 10}, {5, 11},  {6, 7},   {8, 9},
    {12, 14}, {13, 15}, {1, 2},   {3, 12},  {4, 6},   {5, 7},   {8, 10}, {9, 11},  {13, 14}, {1, 4},
    {2, 6},   {5, 8},   {7, 10},  {9, 13},  {11, 14}, {2, 4},   {3, 6},  {9, 12},  {11, 13}, {3, 5},
    {6, 8},   {7, 9},   {10, 12}, {3, 4},   {5, 6},   {7, 8},   {9, 10}, {11, 12}, {6, 7},   {8, 9},
};

#endif
