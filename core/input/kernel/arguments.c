/* The arguments of a call: buffers, scalars, structs, and the buffer for its result. */
#include <strings.h>

#include "core/input/kernel/reader.h"

static enum ks_status read_scalar(struct ks_reader *reader, struct ks_value value,
                                  struct ks_call_spec *call, struct ks_argument_spec *scalar)
{
    const char *type = ks_lower(ks_take_word(reader, &value.text));

    scalar->kind = strcmp(type, "local") == 0 ? KS_ARGUMENT_LOCAL : KS_ARGUMENT_SCALAR;
    if (*value.text == '\0' ||
        (scalar->kind == KS_ARGUMENT_SCALAR && !ks_read_type(type, &scalar->dtype))) {
        return KS_DECLINED;
    }
    KS_TRY(ks_expression_parse(reader->arena, &reader->kernel->names, &value,
                               scalar->kind == KS_ARGUMENT_SCALAR, &scalar->value, reader->error));
    call->counters |= scalar->value.counters;
    return KS_OK;
}

static enum ks_status read_struct(struct ks_reader *reader, struct ks_value value,
                                  struct ks_call_spec *call, struct ks_argument_spec *argument)
{
    struct ks_entry list;

    if (!ks_ends_with(value.text, "}")) {
        return ks_refuse(reader, &value, "the struct '%s' does not end with }", value.text);
    }
    value.text = ks_arena_copy_span(reader->arena, value.text + 1, strlen(value.text) - 2);
    KS_TRY(ks_read_inner_list(reader, &value, "{}", &list));
    if (list.value_count > KS_MAX_MEMBERS) {
        return ks_refuse(reader, &value, "a struct is past the limit of 64 members");
    }

    argument->kind = KS_ARGUMENT_STRUCT;
    for (const struct ks_value *item = list.values; item < list.values + list.value_count; item++) {
        struct ks_argument_spec *member =
            KS_APPEND(reader->arena, argument->members, argument->member_count);
        const enum ks_status status = read_scalar(reader, *item, call, member);

        member->text = item->text;
        if (status == KS_DECLINED || member->kind != KS_ARGUMENT_SCALAR) {
            return ks_refuse(reader, item,
                             "the member '%s' is no scalar; a struct is {TYPE VALUE, ...}, as in "
                             "{f32 0.5, i32 n}, and holds no buffer and no other struct",
                             item->text);
        }
        KS_TRY(status);
    }
    return KS_OK;
}

/* The check's copy of those values is an array after the kernel's own. */
static enum ks_status read_expected(struct ks_reader *reader, const struct ks_value *name,
                                    struct ks_call_spec *call, struct ks_argument_spec *argument)
{
    struct ks_kernel_file *kernel = reader->kernel;
    const size_t output = ks_find_buffer(kernel, name->text);

    if (call != &kernel->helpers[KS_CHECKER].call) {
        return ks_refuse(reader, name, "only the [check] can be given '%s'", argument->text);
    }
    if (output == kernel->buffer_count || !ks_is_output(kernel->buffers[output].role)) {
        return ks_refuse(reader, name, "in '%s': that is no out or inout buffer", argument->text);
    }
    argument->buffer = kernel->buffer_count + kernel->expected_count;
    kernel->expected[kernel->expected_count++] = output;
    return KS_OK;
}

static enum ks_status read_argument(struct ks_reader *reader, struct ks_value value,
                                    struct ks_call_spec *call, struct ks_argument_spec *argument)
{
    const bool is_pointer = *value.text == '&';
    struct ks_value rest = value;

    *argument = (struct ks_argument_spec){.text = value.text,
                                          .buffer = ks_find_buffer(reader->kernel, value.text)};
    if (argument->buffer < reader->kernel->buffer_count) {
        return KS_OK;
    }
    if (strcasecmp(ks_take_word(reader, &rest.text), "expected") == 0 && *rest.text != '\0') {
        return read_expected(reader, &rest, call, argument);
    }

    value.text += is_pointer + strspn(value.text + is_pointer, " \t");

    const enum ks_status status =
        (*value.text == '{' ? read_struct : read_scalar)(reader, value, call, argument);

    if (status == KS_DECLINED || (is_pointer && argument->kind == KS_ARGUMENT_LOCAL)) {
        return ks_refuse(
            reader, &value,
            is_pointer
                ? "the argument '%s' is no &TYPE VALUE, as in &i32 n; a buffer needs no &"
                : "the argument '%s' is no buffer; a scalar is TYPE VALUE, as in i32 n or f32 0.5",
            argument->text);
    }
    if (is_pointer) {
        argument->kind = argument->kind == KS_ARGUMENT_STRUCT ? KS_ARGUMENT_STRUCT_POINTER
                                                              : KS_ARGUMENT_SCALAR_POINTER;
    }
    return status;
}

static enum ks_status read_result(struct ks_reader *reader, const struct ks_entry *entry,
                                  struct ks_call_spec *call)
{
    struct ks_argument_spec *argument = &call->arguments[call->argument_count++];
    struct ks_value value;

    KS_TRY(ks_read_whole(reader, entry, &value));
    *argument = (struct ks_argument_spec){.text = value.text, .kind = KS_ARGUMENT_RESULT};
    KS_TRY(ks_read_buffer_name(reader, "result", &value, &argument->buffer));

    const enum ks_role role = reader->kernel->buffers[argument->buffer].role;
    const bool is_setup = call == &reader->kernel->helpers[KS_SETUP].call;

    return (is_setup ? ks_is_input(role) : role != KS_IN)
               ? KS_OK
               : ks_refuse(reader, entry, "result = %s: %s", value.text,
                           is_setup ? "a setup writes only inputs"
                                    : "an in buffer cannot be written");
}

/* A result takes the place of an argument, as the check's does. */
enum ks_status ks_read_arguments(struct ks_reader *reader, const struct ks_section *section,
                                 struct ks_call_spec *call)
{
    const struct ks_entry *result = ks_section_entry(section, "result");
    const bool returns = result != NULL || call == &reader->kernel->helpers[KS_CHECKER].call;
    struct ks_entry list;

    KS_TRY(ks_read_at_most(reader, section, "arguments", KS_MAX_ARGUMENTS - returns, &list));
    for (; call->argument_count < list.value_count; call->argument_count++) {
        KS_TRY(read_argument(reader, list.values[call->argument_count], call,
                             &call->arguments[call->argument_count]));
    }
    return result != NULL ? read_result(reader, result, call) : KS_OK;
}
