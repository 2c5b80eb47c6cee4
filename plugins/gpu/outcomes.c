/* Sets a plan's status and message: why it is declined, or the notes for its row. */
#include <inttypes.h>

#include "plan.h"

void gpu_decline(struct gpu_plan *plan, const char *format, ...)
{
    va_list arguments;

    if (plan->status != KS_OK) {
        return;
    }
    plan->status = KS_DECLINED;

    va_start(arguments, format);
    (void)vsnprintf(plan->message->text, sizeof plan->message->text, format, arguments);
    va_end(arguments);
}

void gpu_note(struct gpu_plan *plan, const char *format, ...)
{
    char *text = plan->message->text;
    size_t length = strlen(text);
    va_list arguments;

    if (plan->status != KS_OK || length + 2 >= sizeof plan->message->text) {
        return;
    }
    if (length > 0) {
        text[length++] = ' ';
    }

    va_start(arguments, format);
    (void)vsnprintf(text + length, sizeof plan->message->text - length, format, arguments);
    va_end(arguments);
}

void gpu_need_local_memory(struct gpu_plan *plan, uint64_t bytes)
{
    if (bytes > plan->device->local_memory_bytes) {
        gpu_decline(plan,
                    "a work-group needs %" PRIu64 " bytes of local memory, past the device's limit "
                    "of %" PRIu64 GPU_TRY_SMALLER_GROUP,
                    bytes, plan->device->local_memory_bytes);
    }
}

void gpu_need_atomics(struct gpu_plan *plan, uint32_t operand_bytes)
{
    if (operand_bytes == 8 && !plan->device->has_atomics64) {
        gpu_decline(plan, "the device has no 64-bit atomics; try a dtype of 4 bytes");
    }
}

enum ks_status gpu_admit_group(struct gpu_plan *plan, uint64_t group_size, uint64_t limit)
{
    if (group_size <= limit) {
        return KS_OK;
    }
    plan->exceeded_limit = (uint32_t)limit;
    return ks_say(plan->message, KS_DECLINED,
                  "a work-group of %" PRIu64
                  " is past this kernel's limit of %" PRIu64 GPU_TRY_SMALLER_GROUP,
                  group_size, limit);
}

enum ks_status gpu_admit_grid(struct gpu_plan *plan, const struct gpu_grid *grid,
                              uint64_t groups_per_unit)
{
    const uint64_t items = groups_per_unit * grid->items[0];

    if (!grid->is_one_wave || items == 0 || items >= plan->resident_items ||
        grid->groups[0] <= groups_per_unit * plan->device->compute_units) {
        return KS_OK;
    }
    plan->resident_items = (uint32_t)items;
    plan->overflows_wave = true;
    return ks_say(plan->message, KS_DECLINED, "the grid is more than one wave");
}
