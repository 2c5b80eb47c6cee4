/* A kernel file's launches, for both layers: one program, and a step or more for each launch. */
#include "abi.h"

#include "device.h"

/* The layers check arguments as they compile, so their types belong to a program's identity. */
static uint64_t identity_of(const struct ks_source_request *source)
{
    uint64_t hash = ks_hash(0, source->text, strlen(source->text));

    for (size_t index = 0; index < source->flag_count; index++) {
        hash = ks_hash(hash, source->flags[index], strlen(source->flags[index]) + 1);
    }
    for (const struct ks_launch *launch = source->launches;
         launch < source->launches + source->launch_count; launch++) {
        hash = ks_hash(hash, launch->function, strlen(launch->function) + 1);
        for (size_t index = 0; index < launch->argument_count; index++) {
            const int type[] = {launch->arguments[index].kind, launch->arguments[index].dtype};

            hash = ks_hash(hash, type, sizeof type);
        }
        for (size_t index = 0; index < launch->symbol_count; index++) {
            const char *name = source->views[launch->symbols[index]].name;

            hash = ks_hash(hash, name, strlen(name) + 1);
        }
    }
    return hash;
}

/* Where the kernel file gives no group, it is `work_group` along x; with `auto`, OpenCL's driver chooses. */
static struct gpu_source_call call_of(struct gpu_plan *plan, const struct ks_launch *launch)
{
    const bool has_group = launch->group[0] != 0;
    struct gpu_source_call call = {
        .source = plan->source,
        .launch = launch,
        .driver_chooses_group =
            !has_group && plan->group_size_is_auto && plan->layer->can_choose_groups,
    };

    if (has_group && !plan->group_size_is_auto) {
        gpu_decline(plan, "the kernel file gives 'group', so work_group must be auto");
    }
    for (int axis = 0; axis < 3; axis++) {
        const uint64_t items = has_group                               ? launch->group[axis]
                               : axis > 0 || call.driver_chooses_group ? 1
                                                                       : plan->group_size;

        call.grid.items[axis] = (uint32_t)gpu_smaller(items, UINT32_MAX);
        call.grid.groups[axis] = gpu_divide_up(launch->grid[axis], items);
    }
    gpu_settle_grid(plan, &call.grid);
    return call;
}

static void check_device(struct gpu_plan *plan)
{
    const struct ks_source_request *source = plan->source;

    if (!plan->owner->tuning_is_auto && plan->layer->can_choose_groups) {
        gpu_decline(plan, "tuning is for the built-in kernels");
    }
    for (const struct ks_launch *launch = source->launches;
         launch < source->launches + source->launch_count; launch++) {
        for (size_t index = 0; index < launch->argument_count; index++) {
            if (launch->arguments[index].dtype == KS_F64 && !plan->device->has_f64) {
                gpu_decline(plan, "the device has no double precision");
            }
        }
        /* This declines a group that is past the limit before anything is compiled. */
        (void)call_of(plan, launch);
    }
}

static void plan_source(struct gpu_plan *plan)
{
    const struct ks_source_request *source = plan->source;
    struct ks_device *device = plan->owner;
    struct gpu_program program = {.plan = plan, .file = "a kernel file"};
    struct gpu_module *module = NULL;

    check_device(plan);
    gpu_define(&program, "IDENTITY", (int64_t)identity_of(source));
    if (plan->status == KS_OK) {
        plan->status = gpu_programs_get(device, &program, &module, plan->message);
    }

    for (size_t index = 0; index < source->launch_count && plan->status == KS_OK; index++) {
        const struct gpu_source_call call = call_of(plan, &source->launches[index]);

        plan->layer->add_source_call(device->context, plan, module, &call);
    }
}

enum ks_status gpu_abi_prepare_source(struct ks_device *device,
                                      const struct ks_source_request *request,
                                      struct ks_kernel **kernel, struct ks_message *message)
{
    return gpu_kernel_build(device, (struct gpu_plan){.source = request, .message = message},
                            plan_source, kernel);
}
