/* Builds a prepared kernel: its grids, its steps and its scratch buffers. */
#include "device.h"

#include <inttypes.h>

/* Eight warps, or four wavefronts: fills a compute unit of any recent GPU without remainder. */
#define GPU_GROUP_SIZE 256

/* A CPU runtime hands groups to its threads as they come free, so several a core even out the load. */
#define CPU_GROUPS_PER_UNIT 8

/* ---- Grids --------------------------------------------------------------------------------- */

struct gpu_grid gpu_grid(const struct gpu_plan *plan, uint64_t groups)
{
    return (struct gpu_grid){.groups = {gpu_larger(groups, 1), 1, 1},
                             .items = {plan->group_size, 1, 1}};
}

static uint64_t resident_groups(const struct gpu_plan *plan)
{
    const uint64_t per_unit = plan->tuning == GPU_TUNING_CPU
                                  ? CPU_GROUPS_PER_UNIT
                                  : gpu_larger(plan->resident_items / plan->group_size, 1);

    return per_unit * plan->device->compute_units;
}

struct gpu_grid gpu_span_grid(const struct gpu_plan *plan, uint64_t count, uint32_t batch)
{
    const uint64_t one_each = gpu_divide_up(count, plan->group_size);
    uint64_t groups = gpu_smaller(one_each, resident_groups(plan));

    /* Many short groups, which the GPU schedules itself, leave no compute unit idle at the end. */
    if (plan->tuning == GPU_TUNING_GPU) {
        groups = gpu_larger(groups, gpu_divide_up(one_each, batch));
    }

    struct gpu_grid grid =
        gpu_grid(plan, gpu_smaller(groups, plan->device->largest_group_count[0]));

    grid.is_one_wave = groups <= resident_groups(plan);
    return grid;
}

struct gpu_grid gpu_resident_grid(const struct gpu_plan *plan, uint64_t count, uint32_t batch)
{
    const uint64_t groups = gpu_divide_up(count, (uint64_t)plan->group_size * batch);
    struct gpu_grid grid = gpu_grid(plan, gpu_smaller(groups, resident_groups(plan)));

    grid.is_one_wave = true;
    return grid;
}

uint32_t gpu_settle_grid(struct gpu_plan *plan, struct gpu_grid *grid)
{
    const struct gpu_traits *device = plan->device;
    uint64_t group_size = 1;

    for (int axis = 0; axis < 3; axis++) {
        grid->groups[axis] = gpu_larger(grid->groups[axis], 1);
        grid->items[axis] = (uint32_t)gpu_larger(grid->items[axis], 1);
        group_size = gpu_smaller(group_size * grid->items[axis], UINT32_MAX);

        if (grid->groups[axis] > device->largest_group_count[axis]) {
            gpu_decline(plan,
                        "%" PRIu64 " work-groups along %c are past the device's limit of %" PRIu64,
                        grid->groups[axis], 'x' + axis, device->largest_group_count[axis]);
        }
    }

    if (group_size > device->largest_group) {
        gpu_decline(plan, "a work-group of %" PRIu64 " is past the device's limit of %u",
                    group_size, device->largest_group);
    }
    return (uint32_t)group_size;
}

/* ---- Steps and buffers --------------------------------------------------------------------- */

struct ks_buffer *gpu_scratch(struct gpu_plan *plan, uint64_t bytes)
{
    struct ks_kernel *kernel = plan->kernel;

    if (plan->status != KS_OK) {
        return NULL;
    }
    struct ks_buffer **scratch =
        reallocarray(kernel->scratch, kernel->scratch_count + 1, sizeof *scratch);
    if (scratch == NULL) {
        plan->status = gpu_out_of_host_memory(plan->message);
        return NULL;
    }
    kernel->scratch = scratch;

    plan->status = plan->layer->allocate(plan->owner->context, gpu_larger(bytes, 1),
                                         &scratch[kernel->scratch_count], plan->message);
    return plan->status == KS_OK ? scratch[kernel->scratch_count++] : NULL;
}

struct gpu_argument gpu_operand(struct gpu_plan *plan, uint64_t index)
{
    if (index >= plan->request->buffer_count) {
        gpu_decline(plan, "%s was given too few buffers", plan->request->kernel);
        return gpu_buffer(NULL);
    }
    return gpu_buffer(plan->request->buffers[index]);
}

void gpu_add_step(struct gpu_plan *plan, struct gpu_step step)
{
    struct ks_kernel *kernel = plan->kernel;
    struct gpu_step *steps = reallocarray(kernel->steps, kernel->step_count + 1, sizeof *steps);

    if (steps == NULL) {
        step.discard(step.state);
        plan->status = gpu_out_of_host_memory(plan->message);
        return;
    }
    steps[kernel->step_count++] = step;
    kernel->steps = steps;
}

void gpu_add_launch(const struct gpu_program *program, const char *function, struct gpu_grid grid,
                    const struct gpu_argument *arguments, size_t argument_count)
{
    struct gpu_plan *plan = program->plan;
    struct ks_device *device = plan->owner;
    const uint32_t group_size = gpu_settle_grid(plan, &grid);
    const struct gpu_call call = {function, grid, arguments, argument_count};
    const struct gpu_program shaped = gpu_program_for_shape(program, grid.items);
    struct gpu_module *module = NULL;
    struct gpu_step step = {0};

    if (argument_count > GPU_MAX_ARGUMENTS) {
        plan->status = ks_say(plan->message, KS_FAILED, "%s has too many arguments", function);
    }
    if (plan->status == KS_OK) {
        plan->status = gpu_programs_get(device, &shaped, &module, plan->message);
    }
    if (plan->status == KS_OK) {
        plan->status = plan->layer->bind(device->context, module, &call, &step, plan);
    }
    if (plan->status == KS_OK) {
        gpu_add_step(plan, step);
        plan->kernel->largest_group = (uint32_t)gpu_larger(plan->kernel->largest_group, group_size);
    }
}

/* ---- The whole kernel ---------------------------------------------------------------------- */

static uint32_t group_size_for(const struct ks_device *device)
{
    if (device->work_group != 0) {
        return device->work_group;
    }
    if (device->tuning == GPU_TUNING_CPU) {
        return 1;
    }
    return (uint32_t)gpu_smaller(GPU_GROUP_SIZE, device->traits.largest_group);
}

static struct gpu_plan attempt(struct gpu_plan plan, void (*planner)(struct gpu_plan *plan))
{
    plan.message->text[0] = '\0';
    plan.kernel = calloc(1, sizeof(struct ks_kernel));
    if (plan.kernel == NULL) {
        plan.status = gpu_out_of_host_memory(plan.message);
        return plan;
    }

    planner(&plan);
    if (plan.status != KS_OK) {
        gpu_kernel_free(plan.owner, plan.kernel);
    }
    return plan;
}

enum ks_status gpu_kernel_build(struct ks_device *device, struct gpu_plan plan,
                                void (*planner)(struct gpu_plan *plan), struct ks_kernel **kernel)
{
    plan.dtype = ks_dtype_describe(plan.request != NULL ? plan.request->dtype : KS_DTYPE_COUNT);
    plan.layer = device->layer;
    plan.device = &device->traits;
    plan.tuning = device->tuning;
    plan.group_size = group_size_for(device);
    plan.group_size_is_auto = device->work_group == 0;
    plan.resident_items = device->traits.resident_items;
    plan.owner = device;

    /* A kernel's own limits show only once it is compiled. */
    struct gpu_plan made = attempt(plan, planner);

    for (;; made = attempt(plan, planner)) {
        if (made.overflows_wave) {
            plan.resident_items = made.resident_items;
        } else if (plan.group_size_is_auto && made.exceeded_limit > 0 &&
                   made.exceeded_limit < plan.group_size) {
            plan.group_size = made.exceeded_limit;
        } else {
            break;
        }
    }
    if (made.status == KS_OK) {
        *kernel = made.kernel;
    }
    return made.status;
}

void gpu_kernel_free(struct ks_device *device, struct ks_kernel *kernel)
{
    for (size_t index = 0; index < kernel->step_count; index++) {
        kernel->steps[index].discard(kernel->steps[index].state);
    }
    for (size_t index = 0; index < kernel->scratch_count; index++) {
        device->layer->release(device->context, kernel->scratch[index]);
    }
    free(kernel->steps);
    free(kernel->scratch);
    free(kernel);
}
