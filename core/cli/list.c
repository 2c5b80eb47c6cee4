/* `runner list`: the backends of this machine, the workloads, and the bundled files. */
#include "core/cli/command.h"
#include "core/cli/supervised.h"
#include "core/input/kernel/file.h"
#include "core/input/kernel/languages.h"
#include "core/sweep/plan/bundled.h"
#include "core/sweep/plan/rules.h"
#include "core/sweep/run/rows.h"
#include "core/util/grid.h"
#include "workloads/registry.h"

static const double TIMEOUT_SECONDS = 30;

static void add_parameter(struct ks_grid *grid, const char *key,
                          const struct ks_parameter_info *parameter)
{
    ks_grid_add(grid, KS_LEFT,
                ks_arena_format(grid->arena, "%s = %s", key, parameter->default_value));
    ks_grid_add(grid, KS_LEFT,
                ks_arena_format(grid->arena, "(%s)", ks_allowed_values(grid->arena, parameter)));
    ks_grid_add(grid, KS_LEFT,
                parameter->needs.name == NULL
                    ? parameter->help
                    : ks_arena_format(grid->arena, "%s; with %s=%s", parameter->help,
                                      parameter->needs.name, parameter->needs.value));
    ks_grid_end_row(grid);
}

static void print_workload(struct ks_arena *arena, const struct ks_workload *workload,
                           bool is_first)
{
    const struct ks_setting *extent = &workload->default_extent;
    const struct ks_parameter_info dtypes = {.words = workload->dtypes};
    struct ks_grid grid = {.arena = arena};

    printf("%s%s: %s\n  %s = %s\n", is_first ? "" : "\n", workload->name, workload->summary,
           extent->name, extent->value);
    printf("  dtype = %s  (%s)\n", ks_default_dtype(workload).text,
           ks_allowed_values(arena, &dtypes));
    for (size_t index = 0; index < workload->parameter_count; index++) {
        add_parameter(&grid, workload->parameters[index].name, &workload->parameters[index]);
    }
    ks_grid_print(&grid, "  ", stdout);
}

static enum ks_status list_workloads(const struct ks_invocation *invocation,
                                     struct ks_message *error)
{
    for (size_t index = 0; invocation->operand_count == 1 && ks_workloads[index] != NULL; index++) {
        print_workload(invocation->arena, ks_workloads[index], index == 0);
    }

    for (size_t index = 1; index < invocation->operand_count; index++) {
        const char *name = invocation->operands[index];
        const struct ks_workload *workload =
            ks_workload_find(ks_lower_copy(invocation->arena, name));

        if (ks_is_kernel_file(name)) {
            KS_TRY(ks_kernel_file_read(
                invocation->arena, ks_find_file(invocation->arena, NULL, name), &workload, error));
        } else if (workload == NULL) {
            return ks_fail(error, "'%s' is neither a workload nor a FILE.kernel", name);
        }
        print_workload(invocation->arena, workload, index == 1);
    }
    return KS_OK;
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

static enum ks_status print_backend(struct ks_supervisor *supervisor, const char *name,
                                    const struct ks_library *library, struct ks_message *error)
{
    const struct ks_description *description = &library->description;
    struct ks_grid grid = {.arena = supervisor->arena};

    printf("%s%s%s\n", name, *description->summary != '\0' ? ": " : "", description->summary);
    if (library->path != NULL) {
        printf("  file: %s\n", library->path);
    }
    if (description->language != KS_LANGUAGE_NONE) {
        printf("  takes kernel files in %s\n", ks_languages[description->language].title);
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
        const struct ks_parameter_info option = ks_parameter_of_option(&library->options[index]);

        add_parameter(&grid, ks_arena_format(grid.arena, "%s.%s", library->name, option.name),
                      &option);
    }
    ks_grid_print(&grid, "  ", stdout);
    return KS_OK;
}

static enum ks_status list_backends(struct ks_invocation *invocation,
                                    struct ks_supervisor *supervisor, struct ks_message *error)
{
    ks_supervisor_discover(supervisor);
    for (size_t index = 0; invocation->operand_count == 1 && index < supervisor->found_count;
         index++) {
        const struct ks_library *library = NULL;

        fputs(index > 0 ? "\n" : "", stdout);
        KS_TRY(ks_supervisor_library(supervisor, &supervisor->found[index], TIMEOUT_SECONDS,
                                     &library, error));
        KS_TRY(print_backend(supervisor, supervisor->found[index].name, library, error));
    }

    for (size_t index = 1; index < invocation->operand_count; index++) {
        const struct ks_scope scope = {
            .supervisor = supervisor, .timeout = TIMEOUT_SECONDS, .error = error};
        struct ks_value named = {.text = invocation->operands[index]};
        struct ks_target *target = NULL;

        KS_TRY(ks_target_named(&scope, &named, &target));
        if (target == NULL) {
            return ks_fail(error, "%s", named.objection);
        }
        fputs(index > 1 ? "\n" : "", stdout);
        KS_TRY(print_backend(supervisor, target->library->name, target->library, error));
    }
    return KS_OK;
}

static enum ks_status list(struct ks_invocation *invocation, struct ks_message *error)
{
    const char *what = invocation->operand_count > 0 ? invocation->operands[0] : "";

    if (strcmp(what, "backends") == 0) {
        return ks_supervise(invocation, list_backends, error);
    }
    if (strcmp(what, "workloads") == 0) {
        return list_workloads(invocation, error);
    }
    if (strcmp(what, "experiments") == 0 && invocation->operand_count == 1) {
        return ks_list_bundled(invocation->arena, error);
    }
    return ks_fail(
        error,
        "list takes one word: backends or workloads, which names may follow, or experiments");
}

const struct ks_command ks_list_command = {
    .name = "list",
    .usage = "backends [NAME|PATH...] | workloads [NAME|FILE.kernel...] | experiments",
    .summary = "Shows devices, options and why a backend is unavailable; parameters; or the "
               "bundled files.",
    .run = list,
};
