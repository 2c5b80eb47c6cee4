/* The workloads that an experiment can name. */
#include "core/sweep/plan/study.h"

#include <errno.h>
#include <unistd.h>

#include "core/input/kernel/file.h"
#include "core/sweep/plan/bundled.h"
#include "workloads/registry.h"

enum { MOST_KERNEL_FILES = 256 };

/* `known` maps each path that has been read to its workload. */
static enum ks_status read_named_file(struct ks_ini *ini, struct ks_map *known,
                                      struct ks_value *value, struct ks_message *error)
{
    const char *path = ks_find_file(ini->arena, value->file, value->text);
    const struct ks_workload *workload = ks_map_get(known, path);

    if (workload == NULL) {
        if (value->file != NULL && access(path, R_OK) != 0) {
            return ks_fail_at(error, value, "cannot read %s: %s", path, strerror(errno));
        }
        if (known->count == MOST_KERNEL_FILES) {
            return ks_fail_at(error, value, "%s is past the limit of 256 kernel files a plan",
                              value->text);
        }
        KS_TRY(ks_kernel_file_read(ini->arena, path, &workload, error));
        *ks_map_slot(ini->arena, known, path) = (void *)workload;
        *KS_APPEND(ini->arena, ini->workloads, ini->workload_count) = workload;
    }
    value->text = workload->sources->path;
    return KS_OK;
}

enum ks_status ks_workloads_gather(struct ks_ini *ini, struct ks_message *error)
{
    const bool has_default = ks_section_entry(&ini->defaults, "workload") != NULL;
    struct ks_map known = {0};

    for (const struct ks_workload *const *workload = ks_workloads; *workload != NULL; workload++) {
        *KS_APPEND(ini->arena, ini->workloads, ini->workload_count) = *workload;
    }
    for (size_t index = 0; !has_default && index < ini->section_count; index++) {
        struct ks_section *section = &ini->sections[index];

        if (ks_is_kernel_file(section->name) && ks_section_entry(section, "workload") == NULL) {
            ks_section_name_workload(ini->arena, section, section->name);
        }
    }

    for (size_t section = 0; ks_ini_section(ini, section) != NULL; section++) {
        const struct ks_entry *entry = ks_section_entry(ks_ini_section(ini, section), "workload");

        for (size_t index = 0; entry != NULL && index < entry->value_count; index++) {
            if (ks_is_kernel_file(entry->values[index].text)) {
                KS_TRY(read_named_file(ini, &known, &entry->values[index], error));
            }
        }
    }
    return KS_OK;
}
