#include "core/analysis/machine/hierarchy.h"

#include <math.h>

#include "core/analysis/results/terms.h"
#include "core/util/error.h"

static const double PAGE_BYTES = 4096;
static const double MOST_BYTES = 0x1p50;

/* Memory is measured on four times the last caches, between these sizes, and on at least twice
 * them. */
static const double LEAST_MEMORY_BYTES = 0x1p28;
static const double AMPLE_MEMORY_BYTES = 0x1p30;

/* A cache is measured on up to this many times the size of the level before it. The latency needs
 * more, since each load that hits in that earlier level lowers the mean. */
static const double past_previous[KS_PROBE_COUNT] = {
    [KS_ONE_CORE] = 4, [KS_ALL_CORES] = 4, [KS_LATENCY] = 8};

/* Reads `8x2MiB+2x4MiB` or `80GiB`. The first part gives the size of one instance. */
static struct ks_memory_level read_level(const char *name, const char *text)
{
    struct ks_memory_level level = {.name = name};

    while (text != NULL) {
        char *unit = NULL;
        const uint64_t first = strtoull(text, &unit, 10);
        const bool has_count = *unit == 'x';
        const double count = has_count ? (double)first : 1;
        const uint64_t number = has_count ? strtoull(unit + 1, &unit, 10) : first;
        const size_t power = strcspn("BKMGT", (char[]){*unit, '\0'});
        const double bytes = ldexp((double)number, 10 * (int)power);

        if (power > 4 || count < 1 || bytes < 1 ||
            (double)level.total_bytes + count * bytes > MOST_BYTES) {
            return (struct ks_memory_level){.name = name};
        }
        level.bytes = level.bytes > 0 ? level.bytes : (uint64_t)bytes;
        level.total_bytes += (uint64_t)(count * bytes);
        level.count += (uint64_t)count;
        text = strchr(unit, '+') != NULL ? strchr(unit, '+') + 1 : NULL;
    }
    return level;
}

static double reach_of(const struct ks_memory_level *level, enum ks_probe probe)
{
    return (double)(probe == KS_ALL_CORES ? level->total_bytes : level->bytes);
}

static uint64_t whole_pages(double bytes)
{
    return (uint64_t)(fmax(1, floor(bytes / PAGE_BYTES)) * PAGE_BYTES);
}

static void choose_sizes(struct ks_hierarchy *levels, enum ks_probe probe)
{
    struct ks_memory_level *memory = &levels->items[levels->count - 1];
    double previous = 0;

    /* A GPU's L2 is two halves, each of which may hold a copy of the same line. */
    for (struct ks_memory_level *level = levels->items; level < memory; level++) {
        const double room = reach_of(level, probe) / (levels->is_cpu ? 2 : 4);

        level->best_bytes[probe] = whole_pages(
            previous > 0 ? fmin(past_previous[probe] * previous, previous + room) : room);
        level->least_bytes[probe] = (uint64_t)(levels->is_cpu ? previous : room / 4) + 1;
        previous = reach_of(level, probe);
    }

    const double caches = levels->count > 1 ? (double)memory[-1].total_bytes : 0;
    const double wanted =
        fmax(2 * caches, fmin(fmax(4 * caches, LEAST_MEMORY_BYTES), AMPLE_MEMORY_BYTES));

    memory->best_bytes[probe] =
        whole_pages(memory->bytes > 0 ? fmin(wanted, (double)memory->bytes / 4) : wanted);
    memory->least_bytes[probe] = (uint64_t)fmin(previous > 0 ? 2 * previous : LEAST_MEMORY_BYTES,
                                                (double)memory->best_bytes[probe]);
}

struct ks_hierarchy ks_hierarchy_of(struct ks_arena *arena, const char *record)
{
    static const struct {
        const char *key;
        const char *name;
        bool is_of_cpu;
    } caches[] = {
        {"l1", "L1", true}, {"l2", "L2", true}, {"l3", "L3", true}, {"device_cache", "L2", false}};
    const struct ks_terms terms = ks_terms_parse(arena, record);
    struct ks_hierarchy levels = {.is_cpu = strstr(record, "device_") == NULL};

    for (size_t index = 0; index < KS_COUNT(caches); index++) {
        const struct ks_memory_level level =
            read_level(caches[index].name, ks_terms_find(terms, caches[index].key));

        if (caches[index].is_of_cpu == levels.is_cpu && level.bytes > 0) {
            levels.items[levels.count++] = level;
        }
    }
    levels.items[levels.count++] =
        read_level("memory", ks_terms_find(terms, levels.is_cpu ? "memory" : "device_memory"));

    for (enum ks_probe probe = 0; probe < KS_PROBE_COUNT; probe++) {
        choose_sizes(&levels, probe);
    }
    return levels;
}
