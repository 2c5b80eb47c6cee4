/* The loops over sparse grids for one instruction set. */
#include "plugins/cpu-omp/grids/grids.h"

/* This member's share of the list that every loop takes as its first buffer. */
struct items {
    const struct listed *first;
    const struct listed *end;
};

static inline struct items items_of(const struct ks_kernel *kernel, struct member member)
{
    const struct list *list = kernel->buffer[0];
    const struct range share = team_share(member, list->count, 1);

    return (struct items){list->item + share.begin, list->item + share.end};
}

#define TEMPLATE        "plugins/cpu-omp/grids/loops_tmpl.h"
#define TEMPLATE_DTYPES FLOAT_DTYPES
#include "plugins/cpu-omp/template/each_dtype.h"

const grid_table PER_ISA(grid_tasks) = {FOR_FLOAT_DTYPES(tasks)};
