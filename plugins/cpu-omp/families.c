/* The registry of kernel families. */
#include "plugins/cpu-omp/kernel.h"

/* One line for each family: the name of its table. */
/* clang-format off */
#define EACH_FAMILY(entry) \
    entry(probes_kernels) \
    entry(primitives_kernels) \
    entry(tiling_kernels) \
    entry(grids_kernels) \
    entry(fusion_kernels) \
    entry(stencil2d_kernels) \
    entry(streaming_kernels) \
    /* end */
/* clang-format on */

#define DECLARE(table) extern const struct kernel_type table[]; /* NOLINT(bugprone-macro-*) */
#define LIST(table)    table,

EACH_FAMILY(DECLARE)

static const struct kernel_type *const families[] = {EACH_FAMILY(LIST)};

const struct kernel_type *find_kernel_type(const char *name)
{
    for (size_t family = 0; family < sizeof families / sizeof *families; family++) {
        for (const struct kernel_type *type = families[family]; type->name != NULL; type++) {
            if (strcmp(type->name, name) == 0) {
                return type;
            }
        }
    }
    return NULL;
}
