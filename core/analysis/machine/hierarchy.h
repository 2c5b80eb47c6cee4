/* The caches and the memory that a `machine` cell names, and the sizes at which each is
 * measured. */
#ifndef KS_MACHINE_HIERARCHY_H
#define KS_MACHINE_HIERARCHY_H

#include "core/util/arena.h"
#include "core/util/text.h"

enum { KS_MOST_LEVELS = 4 };

/* What is measured at each level. */
enum ks_probe { KS_ONE_CORE, KS_ALL_CORES, KS_LATENCY, KS_PROBE_COUNT };

struct ks_memory_level {
    const char *name;     /* `L1`, or `memory` */
    uint64_t bytes;       /* of one instance; 0 for memory of unknown size */
    uint64_t total_bytes; /* of all */
    uint64_t count;

    /* Data of `best_bytes` fit in this level with room to spare. Data of at least `least_bytes` are
     * too large for the level before. */
    uint64_t best_bytes[KS_PROBE_COUNT];
    uint64_t least_bytes[KS_PROBE_COUNT];
};

/* From the first cache outward. The last is always the memory. */
struct ks_hierarchy {
    struct ks_memory_level items[KS_MOST_LEVELS];
    size_t count;
    bool is_cpu;
};

/* Terms that are missing or damaged are passed over. */
struct ks_hierarchy ks_hierarchy_of(struct ks_arena *arena, const char *record);

#endif
