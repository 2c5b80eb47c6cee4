/* Reads a tile from a request, and matches tiles with work-groups. */
#include "plugins/gpu/tiling/tiling.h"

struct box gpu_read_tile(struct gpu_plan *plan, const char *name, struct box chosen)
{
    if (plan->status == KS_OK) {
        plan->status = request_tile(plan->request, name, &chosen, plan->message);
    }
    if (tile_is_auto(plan->request, name)) {
        gpu_note(plan, "%s=%s", name, tile_format(plan->request, chosen).text);
    }
    return chosen;
}

void gpu_make_tile_a_group(struct gpu_plan *plan, struct box tile)
{
    const uint32_t limit = plan->device->largest_group;
    const struct box too_large = {limit + 1, limit + 1, limit + 1};
    const uint64_t items = box_cells(box_clipped(tile, too_large));

    if (items > limit) {
        gpu_decline(plan, "the tile is a work-group, and past the device's limit of %u work-items",
                    limit);
    } else if (!plan->group_size_is_auto && items != plan->group_size) {
        gpu_decline(plan, "the tile is a work-group, and its size is not work_group = %u",
                    plan->group_size);
    } else {
        plan->group_size = (uint32_t)items;
    }
}

struct box gpu_group_in_rows(const struct gpu_plan *plan, uint32_t widest)
{
    const uint64_t across = gpu_smaller(plan->group_size & -plan->group_size, widest);

    return (struct box){1, plan->group_size / across, across};
}
