/* The functions of a struct key_type, for keys of ITEM_BYTES. Names are written SIZED(name). */

#if defined(BUILD_AVX2) || defined(BUILD_AVX512)
#include "plugins/cpu-omp/primitives/sort/columns_tmpl.h"
#endif

INLINE uint64_t SIZED(occurrences)(const item *keys, uint64_t count, item key)
{
    item found = 0;

#pragma GCC unroll 4
    for (uint64_t index = 0; index < count; index++) {
        found += keys[index] == key;
    }
    return found;
}

static uint64_t SIZED(count_matches)(const void *source, uint64_t half)
{
    const item *keys = source;
    item matches[MATCHED_TOGETHER] = {0};
    uint64_t total = 0;

    for (const item *others = keys + half; others < keys + 2 * half; others += MATCHED_TOGETHER) {
        for (uint64_t index = 0; index < half; index++) {
            for (int lane = 0; lane < MATCHED_TOGETHER; lane++) {
                matches[lane] += others[lane] == keys[index];
            }
        }
    }
    for (int lane = 0; lane < MATCHED_TOGETHER; lane++) {
        total += matches[lane];
    }
    return total;
}

static bool SIZED(tally)(const void *source, uint64_t count, struct tally *growing)
{
    const item *keys = source;
    const struct tally tally = *growing;

    if (tally.used <= MOST_COMPARED_BYTES / ITEM_BYTES) {
        uint64_t found[MOST_COMPARED_BYTES / ITEM_BYTES];
        uint64_t total = 0;

        for (uint32_t entry = 0; entry < tally.used; entry++) {
            found[entry] = SIZED(occurrences)(keys, count, (item)tally.entries[entry].key);
            total += found[entry];
        }
        if (total == count) {
            for (uint32_t entry = 0; entry < tally.used; entry++) {
                tally.entries[entry].count += found[entry];
            }
            return true;
        }
    }

#pragma GCC unroll 4
    for (uint64_t index = 0; index < count; index++) {
        struct tally_entry *entry =
            &tally.entries[tally.slots[tally_first_slot(&tally, keys[index])]];

        if (__builtin_expect(entry->key == keys[index], 1)) {
            entry->count++;
        } else if (!tally_add(growing, keys[index], 1)) {
            return false;
        }
    }
    return true;
}

static void SIZED(fill)(void *destination, uint64_t count, uint64_t key)
{
    item *keys = destination;

    for (uint64_t index = 0; index < count; index += FILLED_TOGETHER) {
        for (uint64_t lane = 0; lane < FILLED_TOGETHER; lane++) {
            keys[index + lane] = (item)key;
        }
    }
}

static const struct key_type SIZED(keys) = {
#if defined(BUILD_AVX2) || defined(BUILD_AVX512)
    .sort_columns = SIZED(sort_columns),
#endif
    .count_matches = SIZED(count_matches),
    .tally = SIZED(tally),
    .fill = SIZED(fill),
};
