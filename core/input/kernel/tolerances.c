/* `tolerance` and `tolerance.BUFFER`. A fraction is for floats, a whole number is a count of steps
 * for integers, and 0 is for both. */
#include <math.h>

#include "core/input/experiment/quantity.h"
#include "core/input/kernel/reader.h"

#define PREFIX "tolerance."

enum { FLOATS = 1, INTEGERS = 2 };

const char *ks_tolerated_buffer(const struct ks_entry *entry)
{
    return strncmp(entry->key, PREFIX, strlen(PREFIX)) == 0 ? entry->spelling + strlen(PREFIX)
                                                            : NULL;
}

/* What an output may hold, over all the file's dtypes. */
static unsigned kinds_of(const struct ks_kernel_file *kernel, const struct ks_buffer_spec *buffer)
{
    unsigned kinds = 0;

    for (enum ks_dtype dtype = 0; dtype < KS_CASE_DTYPE && ks_is_output(buffer->role); dtype++) {
        const struct ks_dtype_info type = ks_dtype_describe(dtype);

        if (buffer->dtype == dtype ||
            (buffer->dtype == KS_CASE_DTYPE &&
             ks_word_index(kernel->workload.dtypes, ' ', type.name) >= 0)) {
            kinds |= type.kind == 'f' ? FLOATS : INTEGERS;
        }
    }
    return kinds;
}

static enum ks_status read_amount(struct ks_reader *reader, const struct ks_entry *entry,
                                  struct ks_value *value, double *amount)
{
    char *end = NULL;

    KS_TRY(ks_read_whole(reader, entry, value));
    *amount = strtod(value->text, &end);
    if (end != value->text && *end == '\0' && *amount >= 0 && isfinite(*amount)) {
        return KS_OK;
    }
    if (ks_parse_percent(value->text, amount) == NULL && *amount < 1) {
        return KS_OK;
    }
    return ks_refuse(reader, entry,
                     "%s = %s: that is not a number from 0, such as 1e-3, or a share below 100%%; "
                     "decimals take a point",
                     entry->spelling, value->text);
}

/* Gives the entry's value to `count` buffers from `first` on. */
static enum ks_status read_tolerance(struct ks_reader *reader, const struct ks_entry *entry,
                                     struct ks_buffer_spec *first, size_t count)
{
    struct ks_kernel_file *kernel = reader->kernel;
    struct ks_value value;
    double amount = 0;
    unsigned kinds = 0;

    KS_TRY(read_amount(reader, entry, &value, &amount));
    for (struct ks_buffer_spec *buffer = first; buffer < first + count; buffer++) {
        kinds |= kinds_of(kernel, buffer);
        buffer->tolerance = amount < 1 ? amount : buffer->tolerance;
        buffer->steps = amount == floor(amount) ? amount : buffer->steps;
    }
    if (amount >= 1 && (kinds & INTEGERS) == 0) {
        return ks_refuse(reader, entry, "%s = %s: an output of zeros would meet it",
                         entry->spelling, value.text);
    }
    if (amount == floor(amount) || (amount < 1 && (kinds & FLOATS) != 0)) {
        return KS_OK;
    }

    const char *complaint =
        ks_arena_format(reader->arena, "%s = %s: integers take a whole number of steps",
                        entry->spelling, value.text);

    /* A fraction that meets no float leaves the check exact, which is safe. */
    if (amount < 1 && ks_tolerated_buffer(entry) == NULL) {
        kernel->sources.remark = ks_join(reader->arena, complaint, ", ", "so they must be equal");
        return KS_OK;
    }
    return ks_refuse(reader, entry, "%s", complaint);
}

enum ks_status ks_read_tolerances(struct ks_reader *reader, const struct ks_section *section)
{
    struct ks_kernel_file *kernel = reader->kernel;
    const struct ks_entry *common = ks_section_entry(section, "tolerance");

    for (size_t index = 0; index < kernel->buffer_count; index++) {
        kernel->buffers[index].tolerance = kernel->buffers[index].steps = -1;
    }
    KS_TRY(common != NULL ? read_tolerance(reader, common, kernel->buffers, kernel->buffer_count)
                          : KS_OK);

    for (const struct ks_entry *entry = section->entries;
         entry < section->entries + section->entry_count; entry++) {
        const char *name = ks_tolerated_buffer(entry);

        if (name == NULL) {
            continue;
        }

        const size_t index = ks_find_buffer(kernel, name);

        if (index == kernel->buffer_count || !ks_is_output(kernel->buffers[index].role)) {
            return ks_refuse(reader, entry, "%s: no out or inout buffer is called '%s'",
                             entry->spelling, name);
        }
        KS_TRY(read_tolerance(reader, entry, &kernel->buffers[index], 1));
    }
    return KS_OK;
}
