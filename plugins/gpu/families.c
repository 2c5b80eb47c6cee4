#include "families.h"

static const struct gpu_entry *const families[] = {
#define FAMILY(name) gpu_##name##_family,
#include "families.def"
#undef FAMILY
};

const struct gpu_entry *gpu_find_entry(const char *kernel)
{
    for (size_t index = 0; index < sizeof families / sizeof *families; index++) {
        for (const struct gpu_entry *entry = families[index]; entry->kernel != NULL; entry++) {
            if (strcmp(entry->kernel, kernel) == 0) {
                return entry;
            }
        }
    }
    return NULL;
}
