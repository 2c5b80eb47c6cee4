/* [reference], [setup] and [check]: the functions that help to verify a kernel. */
#include "core/input/kernel/reader.h"

static enum ks_status read_expected_files(struct ks_reader *reader,
                                          const struct ks_section *section)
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
                                  struct ks_helper_spec *helper)
{
    const struct ks_entry *source = ks_section_entry(section, "source");

    KS_TRY(ks_check_keys(reader, section, "source " KS_CALL_KEYS));
    if (source != NULL) {
        memset(helper->code, 0, sizeof helper->code);
        KS_TRY(ks_read_code(reader, source, helper->code));
    }
    helper->call.languages = KS_EVERY_LANGUAGE;
    helper->call.when = KS_WHEN_TIMED;
    KS_TRY(ks_read_call(reader, section, helper->code, "", &helper->call));
    return ks_refuse_counters(reader, helper->call.counters, section->file, section->line);
}

/* A buffer may have the name of a key, as `result` often does. */
static bool names_data_file(const struct ks_kernel_file *kernel, const struct ks_section *section,
                            const struct ks_entry *entry)
{
    return ks_find_buffer(kernel, entry->key) < kernel->buffer_count &&
           (ks_word_index("source " KS_CALL_KEYS, ' ', entry->key) < 0 ||
            ks_section_entry(section, "function") == NULL);
}

enum ks_status ks_read_reference(struct ks_reader *reader, const struct ks_section *section)
{
    struct ks_kernel_file *kernel = reader->kernel;
    struct ks_helper_spec *reference = &kernel->helpers[KS_REFERENCE];

    kernel->sources.has_reference = true;
    for (size_t index = 0; index < section->entry_count; index++) {
        if (names_data_file(kernel, section, &section->entries[index])) {
            return read_expected_files(reader, section);
        }
    }

    /* A reference with no geometry can only run on the host, so it takes no other source of the
     * kernel's. */
    const enum ks_language host = ks_host_language(kernel->code);

    if (kernel->code[host].path != NULL && !ks_has_geometry(section)) {
        reference->code[host] = kernel->code[host];
    } else {
        memcpy(reference->code, kernel->code, sizeof kernel->code);
    }
    return read_helper(reader, section, reference);
}

/* Unless the section names a source, it takes that of `likely` for the host, or else `other`'s. */
static enum ks_status read_on_host(struct ks_reader *reader, const struct ks_section *section,
                                   struct ks_helper_spec *helper, const struct ks_code *likely,
                                   const struct ks_code *other)
{
    enum ks_language host = ks_host_language(likely);

    helper->code[host] = (likely[host].path != NULL ? likely : other)[host];
    KS_TRY(read_helper(reader, section, helper));

    host = ks_host_language(helper->code);
    return helper->code[host].path != NULL
               ? KS_OK
               : ks_refuse(reader, section, "[%s] needs a 'source' in C, C++, Fortran or Python",
                           section->name);
}

enum ks_status ks_read_setup(struct ks_reader *reader, const struct ks_section *section)
{
    struct ks_kernel_file *kernel = reader->kernel;

    return read_on_host(reader, section, &kernel->helpers[KS_SETUP], kernel->code,
                        kernel->helpers[KS_REFERENCE].code);
}

static enum ks_status find_checked(struct ks_reader *reader, const struct ks_call_spec *call)
{
    struct ks_kernel_file *kernel = reader->kernel;

    for (size_t index = 0; index < call->argument_count; index++) {
        const struct ks_argument_spec *argument = &call->arguments[index];

        if (argument->kind == KS_ARGUMENT_RESULT) {
            return ks_refuse(reader, call, "[check] takes no 'result': it returns its verdict");
        }
        if (argument->kind != KS_ARGUMENT_BUFFER || argument->buffer >= kernel->buffer_count) {
            continue;
        }
        if (kernel->buffers[argument->buffer].role == KS_SCRATCH) {
            return ks_refuse(reader, call, "[check] is given %s, but scratch may hold anything",
                             argument->text);
        }
        kernel->checked |= 1U << argument->buffer;
    }
    return KS_OK;
}

enum ks_status ks_read_check(struct ks_reader *reader, const struct ks_section *section)
{
    struct ks_kernel_file *kernel = reader->kernel;
    struct ks_helper_spec *check = &kernel->helpers[KS_CHECKER];
    uint32_t outputs = 0;

    KS_TRY(read_on_host(reader, section, check, kernel->helpers[KS_REFERENCE].code, kernel->code));
    KS_TRY(find_checked(reader, &check->call));
    for (size_t index = 0; index < kernel->buffer_count; index++) {
        outputs |= (uint32_t)ks_is_output(kernel->buffers[index].role) << index;
    }
    if ((outputs & kernel->checked) == 0) {
        return ks_refuse(reader, section, "[check] is given no out or inout buffer to judge");
    }
    if (kernel->buffer_count + kernel->expected_count >= KS_MAX_ARRAYS) {
        return ks_refuse(
            reader, section,
            "with its result and the expected values, [check] is past the limit of 32 buffers");
    }
    check->call.arguments[check->call.argument_count++] = (struct ks_argument_spec){
        "its verdict", KS_ARGUMENT_RESULT, .buffer = kernel->buffer_count + kernel->expected_count};

    if (!kernel->sources.has_reference && kernel->expected_count == 0 &&
        (outputs & ~kernel->checked) == 0) {
        kernel->sources.has_reference = true;
        kernel->sources.has_expected = false;
    }
    return KS_OK;
}
