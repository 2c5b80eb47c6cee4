/* [buffers]: NAME = ROLE TYPE[COUNT] FILL. */
#include <math.h>
#include <strings.h>

#include "core/input/kernel/reader.h"

#define FORM "a buffer is NAME = ROLE TYPE[COUNT] FILL, as in x = in f32[n] random 0..1"

size_t ks_find_buffer(const struct ks_kernel_file *kernel, const char *name)
{
    size_t index = 0;

    while (index < kernel->buffer_count && strcasecmp(kernel->buffers[index].name, name) != 0) {
        index++;
    }
    return index;
}

enum ks_status ks_read_buffer_name(struct ks_reader *reader, const char *key,
                                   const struct ks_value *value, size_t *index)
{
    *index = ks_find_buffer(reader->kernel, value->text);
    return *index < reader->kernel->buffer_count
               ? KS_OK
               : ks_refuse(reader, value, "%s = %s: there is no such buffer", key, value->text);
}

static bool read_bound(char *text, long double *bound)
{
    char *end = NULL;

    text = ks_trim(text);
    *bound = strtold(text, &end);
    return end != text && *end == '\0' && isfinite((double)*bound);
}

static enum ks_status read_range(struct ks_reader *reader, const struct ks_value *value,
                                 struct ks_buffer_spec *buffer)
{
    char *low = ks_arena_copy(reader->arena, value->text);
    char *dots = strstr(low, "..");

    if (dots != NULL) {
        *dots = '\0';
    }
    if (dots == NULL || dots[2] == '.' || !read_bound(low, &buffer->low) ||
        !read_bound(dots + 2, &buffer->high) || buffer->low > buffer->high) {
        return ks_refuse(reader, value,
                         "random takes two numbers as LOW..HIGH, such as 0..1, not '%s'",
                         value->text);
    }
    buffer->fill = KS_FILL_RANDOM;
    return KS_OK;
}

static enum ks_status read_fill(struct ks_reader *reader, struct ks_value value,
                                struct ks_buffer_spec *buffer)
{
    const char *word = ks_lower(ks_take_word(reader, &value.text));

    if (buffer->role == KS_OUT) {
        return ks_refuse(
            reader, &value,
            "an out buffer is poisoned, and takes no fill; one that the kernel reads is inout");
    }
    if (strcmp(word, "zeros") == 0 && *value.text == '\0') {
        buffer->fill = KS_FILL_ZEROS;
        return KS_OK;
    }
    if (buffer->role == KS_SCRATCH) {
        return ks_refuse(reader, &value, "a scratch buffer takes no fill but zeros");
    }
    if (strcmp(word, "random") == 0) {
        return *value.text == '\0' ? KS_OK : read_range(reader, &value, buffer);
    }
    if (strcmp(word, "from") == 0 && *value.text != '\0') {
        value.text += strspn(value.text, "\"'");
        buffer->fill = KS_FILL_FILE;
        return ks_read_data_file(reader, &value, &buffer->data);
    }
    return ks_refuse(reader, &value, "a fill is random LOW..HIGH, zeros or from FILE.npy");
}

static enum ks_status read_buffer(struct ks_reader *reader, const struct ks_entry *entry,
                                  struct ks_buffer_spec *buffer)
{
    struct ks_value value;

    KS_TRY(ks_check_name(reader, entry->spelling, entry));
    KS_TRY(ks_read_whole(reader, entry, &value));

    const char *role = ks_lower(ks_take_word(reader, &value.text));
    const char *type = ks_lower(ks_take_word(reader, &value.text));
    const char *closing = strchr(value.text, ']');
    const int found = ks_word_index("in out inout scratch", ' ', role); /* as in enum ks_role */

    if (found < 0) {
        return ks_refuse(reader, entry, "'%s' is none of in, out, inout and scratch; " FORM, role);
    }
    if (!ks_read_type(type, &buffer->dtype)) {
        return ks_refuse(
            reader, entry,
            "'%s' is none of dtype, i8 to i64, u8 to u64, f16, bf16, f32 and f64; " FORM, type);
    }
    if (*value.text != '[' || closing == NULL) {
        return ks_refuse(reader, entry, "%s has no [COUNT]; " FORM, entry->spelling);
    }
    if (closing[1 + strspn(closing + 1, " \t")] == '[') {
        return ks_refuse(reader, entry,
                         "a buffer has one count; multiply its extents, as in [rows * columns]");
    }
    buffer->name = entry->spelling;
    buffer->role = (enum ks_role)found;

    value.text =
        ks_arena_copy_span(reader->arena, value.text + 1, (size_t)(closing - value.text - 1));
    KS_TRY(ks_expression_parse(reader->arena, &reader->kernel->names, &value, false, &buffer->count,
                               reader->error));
    if (buffer->count.tunables != 0 && buffer->role != KS_SCRATCH) {
        return ks_refuse(reader, entry,
                         "the count of %s depends on a tunable, which only that of a scratch "
                         "buffer may: one reference serves every configuration",
                         buffer->name);
    }

    KS_TRY(buffer->role != KS_SCRATCH ? ks_demand_one_value(reader, &buffer->count) : KS_OK);
    value.text = closing + 1 + strspn(closing + 1, " \t,");
    return *value.text == '\0' ? KS_OK : read_fill(reader, value, buffer);
}

enum ks_status ks_read_buffers(struct ks_reader *reader, const struct ks_section *section)
{
    struct ks_kernel_file *kernel = reader->kernel;
    bool has_output = false;

    if (section->entry_count > KS_MAX_ARRAYS) {
        return ks_refuse(reader, &section->entries[KS_MAX_ARRAYS],
                         "this is past the limit of 32 buffers");
    }
    for (; kernel->buffer_count < section->entry_count; kernel->buffer_count++) {
        struct ks_buffer_spec *buffer = &kernel->buffers[kernel->buffer_count];

        KS_TRY(read_buffer(reader, &section->entries[kernel->buffer_count], buffer));
        has_output |= ks_is_output(buffer->role);
    }
    return has_output ? KS_OK
                      : ks_refuse(reader, section,
                                  "no buffer is out or inout, so there would be nothing to verify");
}
