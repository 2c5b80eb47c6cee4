/* A kernel file's launches, for both layers: one program, and a step or more for each call. */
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
            const struct ks_argument *argument = &launch->arguments[index];
            const uint64_t type[] = {argument->kind, argument->dtype,
                                     ks_value_of(source, argument).bytes};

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
    }

    /* This declines a group that is past the limit before anything is compiled. */
    for (size_t index = 0; index < source->call_count && plan->status == KS_OK; index++) {
        (void)call_of(plan, &source->calls[index].launch);
    }
}

/* ---- Pointers to values -------------------------------------------------------------------- */

/* A value in a buffer of its own, which is written only once. */
struct cell {
    struct cell *next;
    struct ks_buffer *buffer;
    char place[128];
    uint64_t bytes;
    unsigned char data[]; /* and as much room again */
};

struct cells {
    const struct gpu_layer *layer;
    struct cell *first;
};

/* A kernel that changed one would give each run another value. */
static enum ks_status check_cells(struct gpu_context *context, void *state,
                                  struct ks_message *message)
{
    const struct cells *cells = state;
    enum ks_status status = KS_OK;

    for (struct cell *cell = cells->first; cell != NULL && status == KS_OK; cell = cell->next) {
        status = cells->layer->read(context, cell->buffer, 0, cell->bytes, cell->data + cell->bytes,
                                    message);
        if (status == KS_OK && memcmp(cell->data, cell->data + cell->bytes, cell->bytes) != 0) {
            status = ks_say(message, KS_FAILED,
                            "%s, which a device may only read; make it a buffer", cell->place);
        }
    }
    return status;
}

static void free_cells(void *state)
{
    struct cells *cells = state;

    for (struct cell *cell = NULL; (cell = cells->first) != NULL; free(cell)) {
        cells->first = cell->next;
    }
    free(cells);
}

static void add_cell(struct gpu_plan *plan, struct cells *cells, const struct ks_launch *launch,
                     size_t index, struct gpu_value *value)
{
    struct ks_buffer *buffer = gpu_scratch(plan, value->bytes);
    struct cell *cell = buffer != NULL ? malloc(sizeof *cell + 2 * value->bytes) : NULL;

    if (cell == NULL) {
        plan->status = buffer != NULL ? gpu_out_of_host_memory(plan->message) : plan->status;
        return;
    }
    *cell = (struct cell){cells->first, buffer, .bytes = value->bytes};
    cells->first = cell;
    value->buffer = buffer;
    memcpy(cell->data, value->data, value->bytes);
    (void)snprintf(cell->place, sizeof cell->place, "%.40s writes to argument %zu (%.40s)",
                   launch->function, index + 1, launch->arguments[index].text);
    plan->status = plan->layer->write(plan->owner->context, buffer, 0, value->bytes, value->data,
                                      plan->message);
}

/* `value` is what that argument was in the launch's latest call, whose cell may serve again. */
static void take_value(struct gpu_plan *plan, struct cells *cells, const struct ks_launch *launch,
                       size_t index, struct gpu_value *value)
{
    const struct ks_argument *argument = &launch->arguments[index];
    const struct ks_struct own = ks_value_of(plan->source, argument);

    if (argument->kind == KS_ARGUMENT_BUFFER) {
        const struct ks_view *view = &plan->source->views[argument->value];

        *value = (struct gpu_value){view->buffer, .offset = view->offset};
    } else if (argument->kind == KS_ARGUMENT_LOCAL) {
        *value = (struct gpu_value){.bytes = argument->value};
    } else if (value->buffer == NULL || memcmp(value->data, own.data, own.bytes) != 0) {
        *value = (struct gpu_value){.data = own.data, .bytes = own.bytes};
        if (ks_is_pointer(argument)) {
            add_cell(plan, cells, launch, index, value);
        }
    }
}

/* ---- Calls --------------------------------------------------------------------------------- */

/* What the calls of one launch share. */
struct origin {
    void *first;
    bool grid_varies;
    struct gpu_value values[KS_MAX_ARGUMENTS];
};

static void add_call(struct gpu_plan *plan, struct gpu_module *module, struct cells *cells,
                     const struct ks_launch *launch, struct origin *origin)
{
    struct gpu_source_call call = call_of(plan, launch);

    for (size_t index = 0; index < launch->argument_count; index++) {
        take_value(plan, cells, launch, index, &origin->values[index]);
        call.values[index] = origin->values[index];
    }
    call.first = origin->first;
    call.grid_varies = origin->grid_varies;
    if (plan->status == KS_OK) {
        plan->layer->add_source_call(plan->owner->context, plan, module, &call);
    }
    if (plan->status == KS_OK && origin->first == NULL) {
        origin->first = plan->kernel->steps[plan->kernel->step_count - 1].state;
    }
}

static void add_calls(struct gpu_plan *plan, struct gpu_module *module)
{
    const struct ks_source_request *source = plan->source;
    const struct ks_call *end = source->calls + source->call_count;
    const struct ks_call *call = source->calls;
    struct origin origins[KS_MAX_LAUNCHES] = {0};
    struct cells *cells = malloc(sizeof *cells); /* its step owns it */

    if (cells == NULL) {
        plan->status = gpu_out_of_host_memory(plan->message);
        return;
    }
    *cells = (struct cells){plan->layer, NULL};
    for (const struct ks_call *other = call; other < end; other++) {
        origins[other->origin].grid_varies |=
            memcmp(other->launch.grid, source->launches[other->origin].grid,
                   sizeof other->launch.grid) != 0;
    }
    for (enum ks_when when = KS_WHEN_ONCE; when <= KS_WHEN_TIMED; when++) {
        plan->kernel->starts[when] = plan->kernel->step_count;
        if (when == KS_WHEN_BEFORE) {
            gpu_add_step(plan, (struct gpu_step){check_cells, free_cells, cells});
        }
        for (; call < end && call->when == when && plan->status == KS_OK; call++) {
            add_call(plan, module, cells, &call->launch, &origins[call->origin]);
        }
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
    if (plan->status == KS_OK) {
        add_calls(plan, module);
    }
}

enum ks_status gpu_abi_prepare_source(struct ks_device *device,
                                      const struct ks_source_request *request,
                                      struct ks_kernel **kernel, struct ks_message *message)
{
    return gpu_kernel_build(device, (struct gpu_plan){.source = request, .message = message},
                            plan_source, kernel);
}
