#include "plugins/cpu-omp/primitives/sort/tally.h"

bool tally_add(struct tally *tally, uint64_t key, uint64_t count)
{
    uint64_t slot = tally_first_slot(tally, key);

    while (tally->entries[tally->slots[slot]].key != key) {
        if (tally->slots[slot] != 0) {
            slot = (slot + 1) & ((UINT64_C(1) << tally->slot_bits) - 1);
        } else if (tally->used < tally->capacity) {
            tally->entries[tally->used] = (struct tally_entry){key, 0};
            tally->slots[slot] = (uint16_t)tally->used++;
        } else {
            return false;
        }
    }
    tally->entries[tally->slots[slot]].count += count;
    return true;
}
