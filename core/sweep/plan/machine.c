/* The experiment of `runner machine`. */
#include "core/sweep/plan/plan.h"

#include <inttypes.h>

#include "core/analysis/machine/record.h"
#include "core/analysis/machine/survey.h"
#include "workloads/machine.h"

static const double OPENING_SECONDS = 120;

/* The sizes for the latency double between these two. Larger sizes take long to seed, so from there
 * on they grow fourfold. */
enum { FIRST_STEP_BYTES = 4 << 10, FINE_STEPS_END = 64 << 20 };

/* One device, for which sections are being added. */
struct device {
    struct ks_ini *ini;
    const struct ks_host *host;
    const struct ks_target *target;
    const char *backend; /* a value of that key which names the target */
    struct ks_hierarchy levels;
};

static void remove_entry(struct ks_section *section, const char *key)
{
    struct ks_entry *entry = ks_section_entry(section, key);

    if (entry != NULL) {
        section->entry_count--;
        memmove(entry, entry + 1,
                (size_t)(section->entries + section->entry_count - entry) * sizeof *entry);
    }
}

static struct ks_entry *replace_entry(struct ks_arena *arena, struct ks_section *section,
                                      const char *key)
{
    remove_entry(section, key);
    return ks_section_add(arena, section, key, section->file, section->line);
}

static void add_number(struct ks_arena *arena, struct ks_entry *entry, uint64_t number)
{
    ks_entry_add(arena, entry, ks_arena_format(arena, "%" PRIu64, number), entry->line);
}

/* Planning marks each value, so a copy gets values of its own. The returned pointer is valid until
 * the next section is copied. */
static struct ks_section *copy_section(const struct device *device,
                                       const struct ks_section *pattern, const char *name)
{
    struct ks_ini *ini = device->ini;
    struct ks_arena *arena = ini->arena;
    struct ks_section *section = KS_APPEND(arena, ini->sections, ini->section_count);

    *section = (struct ks_section){.name = name, .file = pattern->file, .line = pattern->line};

    /* `--set dtype=f64` then leaves the section its own dtype, where it would leave it no case. */
    section->dtypes = strcmp(pattern->name, KS_BANDWIDTH_SECTION) == 0 ? ks_bandwidth_dtypes : NULL;
    for (const struct ks_entry *entry = pattern->entries;
         entry < pattern->entries + pattern->entry_count; entry++) {
        struct ks_entry *copy =
            ks_section_add(arena, section, entry->key, entry->file, entry->line);

        for (size_t index = 0; index < entry->value_count; index++) {
            ks_entry_add(arena, copy, entry->values[index].text, entry->line);
        }
    }
    ks_entry_add(arena, replace_entry(arena, section, "backend"), device->backend, section->line);
    return section;
}

static bool has_option(const struct device *device, const char *name)
{
    const struct ks_description *description = &device->target->library->description;
    bool has = false;

    for (size_t index = 0; index < description->option_count; index++) {
        has |= strcmp(description->options[index].name, name) == 0;
    }
    return has;
}

static struct ks_entry *option_entry(const struct device *device, struct ks_section *section,
                                     const char *name)
{
    struct ks_arena *arena = device->ini->arena;

    return replace_entry(arena, section,
                         ks_arena_format(arena, "%s.%s", device->target->label, name));
}

static uint64_t memory_bytes(const struct device *device, enum ks_probe probe)
{
    return device->levels.items[device->levels.count - 1].best_bytes[probe];
}

static void set_sizes(const struct device *device, struct ks_section *section, enum ks_probe probe)
{
    struct ks_arena *arena = device->ini->arena;
    struct ks_entry *sizes = replace_entry(arena, section, "size");

    for (uint64_t bytes = FIRST_STEP_BYTES;
         probe == KS_LATENCY && bytes < memory_bytes(device, probe);
         bytes *= bytes < FINE_STEPS_END ? 2 : 4) {
        add_number(arena, sizes, bytes);
    }
    for (size_t level = 0; probe != KS_LATENCY && level + 1 < device->levels.count; level++) {
        add_number(arena, sizes, device->levels.items[level].best_bytes[probe]);
    }
    add_number(arena, sizes, memory_bytes(device, probe));
}

static void add_nodes(const struct device *device, const struct ks_section *pattern,
                      enum ks_probe probe)
{
    struct ks_arena *arena = device->ini->arena;
    const struct ks_host *host = device->host;
    struct ks_section *section = copy_section(
        device, pattern, ks_arena_format(arena, KS_NUMA_SECTION_PREFIX "%s", pattern->name));

    add_number(arena, replace_entry(arena, section, "size"), memory_bytes(device, probe));

    struct ks_entry *entry = option_entry(device, section, KS_CPU_NODE_OPTION);

    for (size_t index = 0; index < host->cpu_node_count; index++) {
        add_number(arena, entry, host->cpu_nodes[index]);
    }
    entry = option_entry(device, section, KS_MEMORY_NODE_OPTION);
    for (size_t index = 0; index < host->node_count; index++) {
        add_number(arena, entry, host->nodes[index]);
    }
}

static void add_sections(const struct device *device, const struct ks_section *pattern)
{
    const bool is_latency = strcmp(pattern->name, KS_LATENCY_SECTION) == 0;
    const enum ks_probe probe = is_latency ? KS_LATENCY : KS_ALL_CORES;
    struct ks_section *section = copy_section(device, pattern, pattern->name);

    if (!is_latency && strcmp(pattern->name, KS_BANDWIDTH_SECTION) != 0) {
        return;
    }
    set_sizes(device, section, probe);

    if (!is_latency && has_option(device, KS_THREADS_OPTION)) {
        section = copy_section(device, pattern, KS_ONE_CORE_SECTION);
        set_sizes(device, section, KS_ONE_CORE);
        add_number(device->ini->arena, option_entry(device, section, KS_THREADS_OPTION), 1);
    }
    if (device->host->node_count > 1 && has_option(device, KS_CPU_NODE_OPTION) &&
        has_option(device, KS_MEMORY_NODE_OPTION)) {
        add_nodes(device, pattern, probe);
    }
}

enum ks_status ks_machine_tailor(struct ks_ini *ini, struct ks_supervisor *supervisor, FILE *notes,
                                 struct ks_message *error)
{
    const struct ks_scope scope = {
        .arena = ini->arena,
        .layers = {[KS_LAYER_OVERRIDES] = &ini->overrides, [KS_LAYER_DEFAULTS] = &ini->defaults},
        .supervisor = supervisor,
        .timeout = OPENING_SECONDS,
        .all = &(struct ks_targets){0},
        .notes = notes,
        .error = error,
    };
    const struct ks_section *patterns = ini->sections;
    const size_t pattern_count = ini->section_count;
    struct ks_targets targets = {0};
    struct ks_host host;

    KS_TRY(ks_targets_choose(&scope, &targets));
    ks_host_read(&host);

    /* From here on each section names its own device. */
    remove_entry(&ini->overrides, "backend");
    remove_entry(&ini->defaults, "backend");
    ini->sections = NULL;
    ini->section_count = 0;

    for (size_t index = 0; index < targets.count; index++) {
        const struct ks_target *target = targets.items[index].target;
        const struct ks_library *library = target->library;
        const char *file =
            library->path != NULL && library->description.is_loaded ? library->path : library->name;
        const struct device device = {
            ini, &host, target,
            ks_arena_format(ini->arena, "%s:%u as %s", file, target->index, target->label),
            ks_hierarchy_of(ini->arena, ks_machine_record(&host, target->info).text)};

        for (size_t pattern = 0; pattern < pattern_count; pattern++) {
            add_sections(&device, &patterns[pattern]);
        }
    }
    return KS_OK;
}
