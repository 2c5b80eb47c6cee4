/* Seeded draws that are the same on every machine: Steele, Lea and Flood's SplitMix64. */
#ifndef KS_SEARCH_RANDOM_H
#define KS_SEARCH_RANDOM_H

#include <stddef.h>
#include <stdint.h>

static inline uint64_t ks_scramble(uint64_t bits)
{
    bits = (bits ^ (bits >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ (bits >> 27)) * UINT64_C(0x94d049bb133111eb);
    return bits ^ (bits >> 31);
}

/* A draw from 0 to `count` - 1. Any number will do as the first state. */
static inline size_t ks_random_below(uint64_t *state, size_t count)
{
    *state += UINT64_C(0x9e3779b97f4a7c15);
    return (size_t)((ks_scramble(*state) * (unsigned __int128)count) >> 64);
}

#endif
