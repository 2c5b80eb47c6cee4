/* [launch], [reference] and [setup]: a function, its arguments and its geometry. */
#include "core/input/kernel/reader.h"

#define CALL_KEYS "function arguments group grid groups shared symbols"

enum { MOST_LAUNCH_SECTIONS = (KS_LANGUAGE_COUNT - 1) * KS_MAX_LAUNCHES };

static enum ks_status read_argument(struct ks_reader *reader, struct ks_value value,
                                    struct ks_argument_spec *argument)
{
    const struct ks_kernel_file *kernel = reader->kernel;

    *argument =
        (struct ks_argument_spec){.text = value.text, .buffer = ks_find_buffer(kernel, value.text)};
    if (argument->buffer < kernel->buffer_count) {
        return KS_OK;
    }

    const char *type = ks_lower(ks_take_word(reader, &value.text));

    argument->kind = strcmp(type, "local") == 0 ? KS_ARGUMENT_LOCAL : KS_ARGUMENT_SCALAR;
    if (*value.text == '\0' ||
        (argument->kind == KS_ARGUMENT_SCALAR && !ks_read_type(type, &argument->dtype))) {
        return ks_refuse(
            reader, &value,
            "the argument '%s' is no buffer; a scalar is TYPE VALUE, as in i32 n or f32 0.5",
            argument->text);
    }
    return ks_expression_parse(reader->arena, &kernel->names, &value,
                               argument->kind == KS_ARGUMENT_SCALAR, &argument->value,
                               reader->error);
}

/* Reads a key's list of at most `limit` values. An absent key gives an empty list. */
static enum ks_status read_at_most(struct ks_reader *reader, const struct ks_section *section,
                                   const char *key, size_t limit, struct ks_entry *list)
{
    const struct ks_entry *entry = ks_section_entry(section, key);

    KS_TRY(ks_read_list(reader, entry, list));
    return list->value_count <= limit
               ? KS_OK
               : ks_refuse(reader, entry, "'%s' is past its limit of %zu values", key, limit);
}

static enum ks_status read_extents(struct ks_reader *reader, const struct ks_section *section,
                                   const char *key, struct ks_expression extents[3])
{
    struct ks_entry list;

    KS_TRY(read_at_most(reader, section, key, 3, &list));
    for (size_t axis = 0; axis < list.value_count; axis++) {
        KS_TRY(ks_expression_parse(reader->arena, &reader->kernel->names, &list.values[axis], false,
                                   &extents[axis], reader->error));
    }
    return KS_OK;
}

static bool has_geometry(const struct ks_section *section)
{
    return ks_section_entry(section, "grid") != NULL || ks_section_entry(section, "groups") != NULL;
}

static enum ks_status read_geometry(struct ks_reader *reader, const struct ks_section *section,
                                    struct ks_call_spec *call)
{
    struct ks_entry list;

    KS_TRY(read_extents(reader, section, "group", call->group));
    KS_TRY(read_extents(reader, section, "grid", call->grid));
    KS_TRY(read_extents(reader, section, "groups", call->groups));
    KS_TRY(ks_read_expression(reader, ks_section_entry(section, "shared"), &call->shared));

    KS_TRY(read_at_most(reader, section, "symbols", KS_MAX_ARRAYS, &list));
    for (; call->symbol_count < list.value_count; call->symbol_count++) {
        const struct ks_value *value = &list.values[call->symbol_count];

        call->symbols[call->symbol_count] = ks_find_buffer(reader->kernel, value->text);
        if (call->symbols[call->symbol_count] == reader->kernel->buffer_count) {
            return ks_refuse(reader, value, "symbols = %s: there is no such buffer", value->text);
        }
    }

    if (call->groups->text != NULL && (call->grid->text != NULL || call->group->text == NULL)) {
        return ks_refuse(reader, ks_section_entry(section, "groups"),
                         "'groups' needs 'group', and stands in place of 'grid'");
    }
    return KS_OK;
}

/* `code` holds the sources that the call may be compiled from, and `function` is its default
 * name. */
static enum ks_status read_call(struct ks_reader *reader, const struct ks_section *section,
                                const struct ks_code *code, const char *function,
                                struct ks_call_spec *call)
{
    const struct ks_entry *named = ks_section_entry(section, "function");
    struct ks_value name = {.text = function, .file = section->file, .line = section->line};
    struct ks_entry list;

    call->file = section->file;
    call->line = section->line;
    KS_TRY(named == NULL ? KS_OK : ks_read_whole(reader, named, &name));
    if (*name.text == '\0') {
        return ks_refuse(reader, section, "[%s] needs the key 'function'", section->name);
    }
    if (name.text[strspn(name.text, KS_WORD_CHARACTERS ":<>, *+-/()")] != '\0') {
        return ks_refuse(reader, &name, "'%s' is not the name of a function", name.text);
    }
    call->function = name.text;

    KS_TRY(read_at_most(reader, section, "arguments", KS_MAX_ARGUMENTS, &list));
    if (list.value_count == 0 && ks_section_entry(section, "symbols") == NULL) {
        return ks_refuse(reader, section, "[%s] needs the key 'arguments'", section->name);
    }
    for (; call->argument_count < list.value_count; call->argument_count++) {
        KS_TRY(read_argument(reader, list.values[call->argument_count],
                             &call->arguments[call->argument_count]));
    }

    KS_TRY(read_geometry(reader, section, call));
    for (size_t language = 1; language < KS_LANGUAGE_COUNT; language++) {
        if (code[language].path != NULL && ks_has_language(call->languages, language) &&
            !ks_languages[language].is_on_host && !has_geometry(section)) {
            return ks_refuse(reader, section, "[%s] needs 'grid' or 'groups', to run %s",
                             section->name, basename(code[language].path));
        }
    }
    return KS_OK;
}

enum ks_status ks_read_launch(struct ks_reader *reader, const struct ks_section *section)
{
    struct ks_kernel_file *kernel = reader->kernel;
    const char *label = section->name;

    KS_TRY(ks_check_keys(reader, section, "for " CALL_KEYS));
    if (kernel->launch_count == MOST_LAUNCH_SECTIONS) {
        return ks_refuse(reader, section, "this is past the limit of 16 launches a run");
    }
    ks_take_word(reader, &label);

    struct ks_call_spec *call = KS_APPEND(reader->arena, kernel->launches, kernel->launch_count);

    KS_TRY(ks_read_languages(reader, section, &call->languages));
    return read_call(reader, section, kernel->code,
                     ks_arena_copy_span(reader->arena, label, strcspn(label, " \t")), call);
}

/* ---- The reference and the setup ----------------------------------------------------------- */

static enum ks_status read_expected(struct ks_reader *reader, const struct ks_section *section)
{
    struct ks_kernel_file *kernel = reader->kernel;

    for (size_t index = 0; index < section->entry_count; index++) {
        const struct ks_entry *entry = &section->entries[index];
        const size_t found = ks_find_buffer(kernel, entry->key);
        struct ks_value value;

        if (found == kernel->buffer_count || !ks_is_output(kernel->buffers[found].role)) {
            return ks_refuse(reader, entry,
                             "'%s' is no output; a reference is either a function, or BUFFER = "
                             "FILE.npy for each output",
                             entry->spelling);
        }
        KS_TRY(ks_read_whole(reader, entry, &value));
        KS_TRY(ks_read_data_file(reader, &value, &kernel->buffers[found].expected));
    }

    for (size_t index = 0; index < kernel->buffer_count; index++) {
        if (ks_is_output(kernel->buffers[index].role) && kernel->buffers[index].expected == NULL) {
            return ks_refuse(reader, section, "the reference has no file for the output %s",
                             kernel->buffers[index].name);
        }
    }
    kernel->sources.has_expected_files = true;
    return KS_OK;
}

static enum ks_status read_helper(struct ks_reader *reader, const struct ks_section *section,
                                  struct ks_code *code, struct ks_call_spec *call)
{
    const struct ks_entry *source = ks_section_entry(section, "source");

    KS_TRY(ks_check_keys(reader, section, "source " CALL_KEYS));
    if (source != NULL) {
        memset(code, 0, KS_LANGUAGE_COUNT * sizeof *code);
        KS_TRY(ks_read_code(reader, source, code));
    }
    call->languages = KS_EVERY_LANGUAGE;
    return read_call(reader, section, code, "", call);
}

enum ks_status ks_read_reference(struct ks_reader *reader, const struct ks_section *section)
{
    struct ks_kernel_file *kernel = reader->kernel;
    struct ks_code *code = kernel->reference_code;

    kernel->sources.has_reference = true;
    for (size_t index = 0; index < section->entry_count; index++) {
        const struct ks_entry *entry = &section->entries[index];

        if (ks_word_index("source " CALL_KEYS, ' ', entry->key) < 0 &&
            ks_find_buffer(kernel, entry->key) < kernel->buffer_count) {
            return read_expected(reader, section);
        }
    }

    /* A reference with no geometry can only run on the host, so it takes no other source of the
     * kernel's. */
    const enum ks_language host = ks_host_language(kernel->code);

    if (kernel->code[host].path != NULL && !has_geometry(section)) {
        code[host] = kernel->code[host];
    } else {
        memcpy(code, kernel->code, sizeof kernel->code);
    }
    return read_helper(reader, section, code, &kernel->reference);
}

enum ks_status ks_read_setup(struct ks_reader *reader, const struct ks_section *section)
{
    struct ks_kernel_file *kernel = reader->kernel;
    struct ks_code *code = kernel->setup_code;
    enum ks_language host = ks_host_language(kernel->code);

    /* Unless it names a source, it is in the kernel's source for the host, or the reference's. */
    code[host] = (kernel->code[host].path != NULL ? kernel->code : kernel->reference_code)[host];
    KS_TRY(read_helper(reader, section, code, &kernel->setup));

    host = ks_host_language(code);
    return code[host].path != NULL ? KS_OK
                                   : ks_refuse(reader, section, "[setup] needs a 'source' in %s",
                                               ks_languages[host].title);
}
