/* `runner list`: the backends of this machine, and the workloads. */
#include "core/cli/commands.h"
#include "core/cli/supervised.h"
#include "core/plan/rules.h"
#include "core/run/rows.h"
#include "core/util/grid.h"
#include "workloads/registry.h"

static const double TIMEOUT_SECONDS = 30;

static void add_parameter(struct ks_grid *grid, const char *key,
                          const struct ks_parameter_info *parameter)
{
    const struct ks_option *option = &parameter->option;

    ks_grid_add(grid, KS_LEFT, ks_arena_format(grid->arena, "%s = %s", key, option->default_value));
    ks_grid_add(grid, KS_LEFT,
                ks_arena_format(grid->arena, "(%s)", ks_allowed_values(grid->arena, parameter)));
    ks_grid_add(grid, KS_LEFT,
                parameter->needs == NULL
                    ? option->help
                    : ks_arena_format(grid->arena, "%s; with %s", option->help, parameter->needs));
    ks_grid_end_row(grid);
}

static void list_workloads(struct ks_arena *arena)
{
    for (const struct ks_workload *const *entry = ks_workloads; *entry != NULL; entry++) {
        const struct ks_workload *workload = *entry;
        const struct ks_setting *extent = &workload->default_extent;
        const struct ks_label dtype = ks_default_dtype(workload);
        const struct ks_parameter_info dtypes = {
            .option = {"dtype", workload->dtypes, 0, 0, dtype.text, ""}};
        struct ks_grid grid = {.arena = arena};

        printf("%s%s: %s\n  %s = %s\n", entry == ks_workloads ? "" : "\n", workload->name,
               workload->summary, extent->name, extent->value);
        printf("  dtype = %s  (%s)\n", dtype.text, ks_allowed_values(arena, &dtypes));
        for (size_t index = 0; index < workload->parameter_count; index++) {
            const struct ks_parameter_info *parameter = &workload->parameters[index];

            add_parameter(&grid, parameter->option.name, parameter);
        }
        ks_grid_print(&grid, "  ", stdout);
    }
}

static void print_device(const struct ks_target *target)
{
    const struct ks_device_info *info = target->info;
    const struct {
        const char *name;
        uint64_t bytes;
    } sizes[] = {{"memory", info->memory_bytes},
                 {"largest buffer", info->largest_buffer_bytes},
                 {"cache", info->cache_bytes}};

    printf("  device %u: %s (%s", target->index, info->name,
           info->kind == KS_DEVICE_CPU   ? "CPU"
           : info->kind == KS_DEVICE_GPU ? "GPU"
                                         : "other");
    for (size_t index = 0; index < KS_COUNT(sizes); index++) {
        if (sizes[index].bytes > 0) {
            printf(", %s %s", sizes[index].name, ks_format_bytes(sizes[index].bytes).text);
        }
    }
    printf(")\n");

    if (ks_toolchain(info).text[0] != '\0') {
        printf("    %s\n", ks_toolchain(info).text);
    }
    if (target->verdict.outcome != KS_OUTCOME_OK) {
        printf("    does not open: %s\n", target->verdict.message.text);
    }
}

static enum ks_status print_backend(struct ks_supervisor *supervisor, const struct ks_found *file,
                                    struct ks_message *error)
{
    const struct ks_library *library = NULL;
    struct ks_grid grid = {.arena = supervisor->arena};

    KS_TRY(ks_supervisor_library(supervisor, file, TIMEOUT_SECONDS, &library, error));

    const struct ks_description *description = &library->description;

    printf("%s%s%s\n", file->name, *description->summary != '\0' ? ": " : "", description->summary);
    if (library->path != NULL) {
        printf("  file: %s\n", library->path);
    }
    if (library->verdict.outcome != KS_OUTCOME_OK) {
        printf("  unavailable: %s\n", library->verdict.message.text);
    }

    for (uint32_t index = 0; index < description->device_count; index++) {
        struct ks_target *target = ks_supervisor_target(supervisor, library, NULL, index);

        KS_TRY(ks_supervisor_try(supervisor, target, TIMEOUT_SECONDS, error));
        ks_supervisor_dismiss(supervisor);
        print_device(target);
    }

    for (size_t index = 0; index < description->option_count; index++) {
        const struct ks_parameter_info option = {.option = library->options[index]};

        add_parameter(&grid,
                      ks_arena_format(grid.arena, "%s.%s", library->name, option.option.name),
                      &option);
    }
    ks_grid_print(&grid, "  ", stdout);
    return KS_OK;
}

static enum ks_status list_backends(struct ks_invocation *invocation,
                                    struct ks_supervisor *supervisor, struct ks_message *error)
{
    (void)invocation;
    ks_supervisor_discover(supervisor);
    for (size_t index = 0; index < supervisor->found_count; index++) {
        fputs(index > 0 ? "\n" : "", stdout);
        KS_TRY(print_backend(supervisor, &supervisor->found[index], error));
    }
    return KS_OK;
}

static enum ks_status list(struct ks_invocation *invocation, struct ks_message *error)
{
    const char *what = invocation->operand_count == 1 ? invocation->operands[0] : "";

    if (strcmp(what, "backends") == 0) {
        return ks_supervise(invocation, list_backends, error);
    }
    if (strcmp(what, "workloads") != 0) {
        return ks_fail(error, "list takes one word: backends or workloads");
    }
    list_workloads(invocation->arena);
    return KS_OK;
}

const struct ks_command ks_list_command = {
    .name = "list",
    .usage = "backends|workloads",
    .summary = "Shows devices and options, and why a backend is unavailable; or parameters.",
    .run = list,
};
