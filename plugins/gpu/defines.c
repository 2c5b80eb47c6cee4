/* Specialises a kernel file with macros. They go into the source and not into the compiler's options,
 * where they would also reach NVRTC's built-in header. */
#include "plan.h"

#include <ctype.h>
#include <inttypes.h>

#define GPU_PACK_BYTES 16
#define CPU_PACK_BYTES 64
#define WIDEST_VECTOR  16 /* lanes, in OpenCL C */

#define MOST_RESIDENT_GROUPS 16 /* on sm_75 */

void gpu_define_text(struct gpu_program *program, const char *name, const char *text)
{
    const size_t used = strlen(program->defines);
    const size_t room = sizeof program->defines - used;

    if ((size_t)snprintf(program->defines + used, room, "#define %s %s\n", name, text) >= room) {
        program->plan->status =
            ks_say(program->plan->message, KS_FAILED, "%s has too many macros", program->file);
    }
}

void gpu_define(struct gpu_program *program, const char *name, int64_t value)
{
    char text[32];

    (void)snprintf(text, sizeof text, "%" PRId64, value);
    gpu_define_text(program, name, text);
}

void gpu_define_parameter(struct gpu_program *program, const char *name)
{
    char macro[128];

    (void)snprintf(macro, sizeof macro, "%s_%s", name, ks_parameter(program->plan->request, name));
    for (char *letter = macro; *letter != '\0'; letter++) {
        *letter = (char)toupper((unsigned char)*letter);
    }
    gpu_define(program, macro, 1);
}

void gpu_define_extent(struct gpu_program *program, const char *name, const char *argument,
                       uint64_t value)
{
    char constant[32];

    (void)snprintf(constant, sizeof constant, "((i64)%" PRIu64 ")", value);
    gpu_define_text(program, name,
                    gpu_parameter_is(program->plan, "container", "field") ? constant : argument);
}

struct gpu_program gpu_program_for_any_group(struct gpu_plan *plan, const char *file,
                                             enum ks_dtype dtype)
{
    const struct ks_dtype_info element = ks_dtype_describe(dtype);
    const struct ks_dtype_info scalar = ks_dtype_describe(element.scalar);
    struct gpu_program program = {.plan = plan, .file = file};

    if (element.scalar == KS_F64 && !plan->device->has_f64) {
        gpu_decline(plan, "the device has no double precision; try dtype = f32");
    }

    gpu_define(&program, "TUNING_CPU", plan->tuning == GPU_TUNING_CPU);
    gpu_define(&program, "HAS_FLOAT_ATOMICS", plan->device->has_float_atomics);
    gpu_define_text(&program, "SCALAR", scalar.name);
    gpu_define(&program, "SCALAR_BYTES", scalar.bytes);
    gpu_define(&program, "SCALAR_IS_FLOAT", scalar.name[0] == 'f');
    gpu_define(&program, "SCALAR_IS_SIGNED", scalar.name[0] != 'u');
    gpu_define(&program, "LANES", element.lanes);
    return program;
}

struct gpu_program gpu_program(struct gpu_plan *plan, const char *file, enum ks_dtype dtype)
{
    struct gpu_program program = gpu_program_for_any_group(plan, file, dtype);

    gpu_define(&program, "GROUP_SIZE", plan->group_size);
    return program;
}

struct gpu_program gpu_program_for_shape(const struct gpu_program *program, const uint32_t items[3])
{
    const uint32_t plain = program->plan->device->largest_plain_group;
    struct gpu_program shaped = *program;
    char shape[48];

    if (plain > 0 && (uint64_t)items[0] * items[1] * items[2] > plain) {
        (void)snprintf(shape, sizeof shape, "%u, %u, %u", items[0], items[1], items[2]);
        gpu_define_text(&shaped, "GROUP_SHAPE", shape);
    }
    return shaped;
}

uint64_t gpu_define_resident_items(struct gpu_program *program, uint32_t items)
{
    const uint64_t groups = gpu_larger(items / program->plan->group_size, 1);

    gpu_define(program, "RESIDENT_GROUPS", (int64_t)gpu_smaller(groups, MOST_RESIDENT_GROUPS));
    return groups;
}

uint32_t gpu_pack_lanes(const struct gpu_plan *plan, enum ks_dtype dtype)
{
    const uint32_t pack_bytes = plan->tuning == GPU_TUNING_CPU ? CPU_PACK_BYTES : GPU_PACK_BYTES;
    const struct ks_dtype_info scalar = ks_dtype_describe(ks_dtype_describe(dtype).scalar);

    return (uint32_t)gpu_smaller(pack_bytes / gpu_larger(scalar.bytes, 1), WIDEST_VECTOR);
}

void gpu_stream_stores_if_large(struct gpu_program *program)
{
    struct gpu_plan *plan = program->plan;
    uint64_t bytes = 0;

    for (uint64_t index = 0; index < plan->request->buffer_count; index++) {
        bytes += plan->request->buffer_bytes[index];
    }
    if (plan->tuning == GPU_TUNING_CPU && plan->device->cache_bytes > 0 &&
        bytes > plan->device->cache_bytes) {
        gpu_define(program, "STREAMING_STORES", 1);
        gpu_note(plan, "stores=streaming");
    }
}
