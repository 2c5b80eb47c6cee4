/* Reads a kernel file: its [kernel] section, and then the others in the order in which they need one
 * another. */
#include "core/input/kernel/file.h"

#include <ctype.h>
#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <strings.h>

#include "core/input/experiment/keys.h"
#include "core/input/experiment/quantity.h"
#include "core/input/kernel/reader.h"
#include "workloads/recipe.h"

#define ENDING ".kernel"

enum { LONGEST_WORKLOAD_NAME = 63 };

bool ks_is_kernel_file(const char *path)
{
    return ks_ends_with(path, ENDING);
}

/* ---- [kernel] ------------------------------------------------------------------------------ */

static enum ks_status read_axes(struct ks_reader *reader, const struct ks_entry *entry)
{
    struct ks_names *names = &reader->kernel->names;
    struct ks_entry list;

    names->axes[0] = "n";
    names->axis_count = 1;
    if (entry == NULL) {
        return KS_OK;
    }
    KS_TRY(ks_read_list(reader, entry, &list));
    if (list.value_count > KS_MAX_RANK) {
        return ks_refuse(reader, entry, "'axes' is past the limit of 4");
    }

    for (names->axis_count = 0; names->axis_count < list.value_count; names->axis_count++) {
        const char *name = list.values[names->axis_count].text;

        KS_TRY(ks_check_name(reader, name, entry));
        for (size_t axis = 0; axis < names->axis_count; axis++) {
            if (strcmp(names->axes[axis], name) == 0) {
                return ks_refuse(reader, entry, "two axes are called %s", name);
            }
        }
        names->axes[names->axis_count] = name;
    }
    return KS_OK;
}

static enum ks_status read_dtypes(struct ks_reader *reader, const struct ks_entry *entry)
{
    const char **dtypes = &reader->kernel->workload.dtypes;
    struct ks_entry list;

    *dtypes = entry == NULL ? "f32" : NULL;
    KS_TRY(ks_read_list(reader, entry, &list));
    for (size_t index = 0; index < list.value_count; index++) {
        const struct ks_value *value = &list.values[index];
        const struct ks_dtype_info type =
            ks_dtype_describe(ks_dtype_named(ks_lower_copy(reader->arena, value->text)));

        if (type.lanes != 1) {
            return ks_refuse(
                reader, value,
                "dtype = %s: the types are i8 to i64, u8 to u64, f16, bf16, f32 and f64",
                value->text);
        }
        if (ks_word_index(*dtypes, ' ', type.name) < 0) {
            *dtypes = ks_join(reader->arena, *dtypes, " ", type.name);
        }
    }
    return KS_OK;
}

static enum ks_status read_extent(struct ks_reader *reader, const struct ks_section *section)
{
    struct ks_workload *workload = &reader->kernel->workload;
    const struct ks_entry *entry = ks_section_extent(section);
    struct ks_shape shape;
    struct ks_entry list;

    workload->default_extent = (struct ks_setting){"size", "64MiB"};
    if (entry == NULL) {
        return KS_OK;
    }
    for (const struct ks_entry *later = entry + 1; later < section->entries + section->entry_count;
         later++) {
        if (ks_word_index("size elements shape", ' ', later->key) >= 0) {
            return ks_refuse(reader, later, "'%s' and '%s' are both given; keep one", entry->key,
                             later->key);
        }
    }
    KS_TRY(ks_read_list(reader, entry, &list));

    const char *text = list.values[0].text;
    const char *complaint = ks_parse_extent(entry->key, text, &shape);

    if (list.value_count > 1 || ks_is_range(text)) {
        return ks_refuse(
            reader, entry,
            "'%s' takes one default; give several values with --set, or in an experiment",
            entry->key);
    }
    if (complaint != NULL) {
        return ks_refuse(reader, entry, "%s = %s: that %s", entry->key, text, complaint);
    }
    if (strcmp(entry->key, "shape") == 0 && shape.rank != workload->rank) {
        return ks_refuse(reader, entry, "shape = %s has %d extents, and 'axes' names %d", text,
                         (int)shape.rank, (int)workload->rank);
    }
    workload->default_extent = (struct ks_setting){entry->key, text};
    return KS_OK;
}

static enum ks_status read_verify(struct ks_reader *reader, const struct ks_entry *entry)
{
    struct ks_value value = {.text = "full"};

    KS_TRY(entry != NULL ? ks_read_whole(reader, entry, &value) : KS_OK);

    const char *complaint = ks_parse_verify(value.text, &reader->kernel->sources.is_quick);

    return complaint == NULL ? KS_OK
                             : ks_refuse(reader, entry, "verify: '%s' %s", value.text, complaint);
}

static enum ks_status read_kernel(struct ks_reader *reader, const struct ks_section *section)
{
    struct ks_kernel_file *kernel = reader->kernel;
    const struct ks_entry *source = ks_section_entry(section, "source");
    const char *keys = "source axes shape elements size where dtype flops bytes verify tolerance";

    for (size_t language = 1; language < KS_LANGUAGE_COUNT; language++) {
        keys = ks_arena_format(reader->arena, "%s flags.%s", keys, ks_languages[language].name);
    }
    for (size_t index = 0; index < section->entry_count; index++) {
        if (ks_tolerated_buffer(&section->entries[index]) != NULL) {
            keys = ks_join(reader->arena, keys, " ", section->entries[index].key);
        }
    }
    KS_TRY(ks_check_keys(reader, section, keys));
    if (source == NULL) {
        return ks_refuse(reader, section, "[kernel] needs the key 'source'");
    }
    for (size_t language = 1; language < KS_LANGUAGE_COUNT; language++) {
        const char *key = ks_arena_format(reader->arena, "flags.%s", ks_languages[language].name);

        KS_TRY(ks_read_flags(reader, ks_section_entry(section, key), language));
    }
    KS_TRY(ks_read_code(reader, source, kernel->code));
    if (kernel->code[ks_host_language(kernel->code)].is_python) {
        return ks_refuse(reader, source,
                         "Python can be a [reference], a [setup] or a [check], but no kernel");
    }
    KS_TRY(read_axes(reader, ks_section_entry(section, "axes")));
    kernel->workload.rank = kernel->names.axis_count;

    KS_TRY(read_dtypes(reader, ks_section_entry(section, "dtype")));
    KS_TRY(read_extent(reader, section));
    return read_verify(reader, ks_section_entry(section, "verify"));
}

static enum ks_status read_work(struct ks_reader *reader, const struct ks_section *section)
{
    KS_TRY(ks_read_expression(reader, ks_section_entry(section, "flops"), &reader->kernel->flops));
    return ks_read_expression(reader, ks_section_entry(section, "bytes"), &reader->kernel->bytes);
}

/* ---- The whole file ------------------------------------------------------------------------ */

/* A section is read once for each row of this table that names the section's first word. */
static const struct step {
    const char *word;
    ks_section_reader *read;
    bool is_needed;
    bool takes_label;
} steps[] = {
    {"kernel", read_kernel, .is_needed = true},
    {"tunables", ks_read_tunables, .takes_label = true},
    {"defines", ks_read_defines, .takes_label = true},
    {"kernel", ks_read_conditions, .is_needed = true},
    {"tunables", ks_read_conditions, .takes_label = true},
    {"kernel", read_work, .is_needed = true},
    {"buffers", ks_read_buffers, .is_needed = true},
    {"kernel", ks_read_tolerances, .is_needed = true},
    {"loop", ks_name_loop, .takes_label = true},
    {"launch", ks_read_launch, .is_needed = true, .takes_label = true},
    {"loop", ks_read_loop, .takes_label = true},
    {"reference", ks_read_reference, .is_needed = false},
    {"setup", ks_read_setup, .is_needed = false},
    {"check", ks_read_check, .is_needed = false},
};

static bool is_for(const struct step *step, const struct ks_section *section)
{
    const size_t length = strlen(step->word);

    return strncasecmp(section->name, step->word, length) == 0 &&
           (section->name[length] == '\0' ||
            (step->takes_label && isspace((unsigned char)section->name[length])));
}

static enum ks_status check_section(struct ks_reader *reader, const struct ks_section *section)
{
    for (size_t index = 0; index < KS_COUNT(steps); index++) {
        if (is_for(&steps[index], section)) {
            return KS_OK;
        }
    }
    return ks_refuse(reader, section,
                     "unknown section [%s]; a kernel file has [kernel], [buffers], [tunables], "
                     "[defines], [launch NAME], [loop NAME], [setup], [reference] and [check]",
                     section->name);
}

static enum ks_status read_sections(struct ks_reader *reader, const struct ks_ini *ini)
{
    KS_TRY(ini->defaults.name == NULL ? KS_OK : check_section(reader, &ini->defaults));
    for (size_t index = 0; index < ini->section_count; index++) {
        KS_TRY(check_section(reader, &ini->sections[index]));
    }

    for (const struct step *step = steps; step < steps + KS_COUNT(steps); step++) {
        bool is_missing = step->is_needed;

        for (size_t index = 0; index < ini->section_count; index++) {
            if (is_for(step, &ini->sections[index])) {
                KS_TRY(step->read(reader, &ini->sections[index]));
                is_missing = false;
            }
        }
        if (is_missing) {
            return ks_fail(reader->error, "%s:1: the file has no [%s%s] section", ini->file,
                           step->word, step->takes_label ? " NAME" : "");
        }
    }
    return KS_OK;
}

/* Files of expected values fit only one set of inputs, so no input may be random. */
static enum ks_status check_inputs_are_fixed(struct ks_reader *reader)
{
    const struct ks_kernel_file *kernel = reader->kernel;

    for (const struct ks_buffer_spec *buffer = kernel->buffers;
         buffer < kernel->buffers + kernel->buffer_count; buffer++) {
        if (ks_is_input(buffer->role) && buffer->fill <= KS_FILL_RANDOM) {
            return ks_refuse(
                reader, &buffer->count,
                "%s is random, but the expected values are in files; fill it with 'from FILE.npy'",
                buffer->name);
        }
    }
    return KS_OK;
}

static uint64_t hash_text(uint64_t hash, const char *text)
{
    for (; *text != '\0'; text++) {
        hash = strchr(" \t\"'", *text) != NULL ? hash : ks_hash(hash, text, 1);
    }
    return hash;
}

/* Comments, spaces and quotes make no difference. */
static uint64_t digest_of_sections(const struct ks_ini *ini)
{
    uint64_t hash = 0;

    for (const struct ks_section *section = ini->sections;
         section < ini->sections + ini->section_count; section++) {
        hash = hash_text(hash, section->name);
        for (size_t index = 0; index < section->entry_count; index++) {
            const struct ks_entry *entry = &section->entries[index];

            hash = hash_text(hash, entry->spelling);
            for (size_t line = 0; line < entry->value_count; line++) {
                hash = hash_text(hash, entry->values[line].text);
            }
        }
    }
    return hash;
}

static const char *how_verified(struct ks_reader *reader)
{
    const struct ks_kernel_file *kernel = reader->kernel;
    const char *check = kernel->helpers[KS_CHECKER].call.function;
    const char *way = check != NULL ? ks_join(reader->arena, "by", " ", check) : NULL;

    return !kernel->sources.has_expected
               ? way
               : ks_join(reader->arena, way, ", ",
                         ks_join(reader->arena, "against", " ",
                                 kernel->sources.has_expected_files ? ".npy files"
                                 : kernel->sources.has_reference
                                     ? kernel->helpers[KS_REFERENCE].call.function
                                     : "its default configuration"));
}

static enum ks_status finish(struct ks_reader *reader, const struct ks_ini *ini)
{
    struct ks_kernel_file *kernel = reader->kernel;
    const uint64_t own_digest = digest_of_sections(ini);
    const char *summary = NULL;

    if (kernel->sources.has_expected_files && kernel->helpers[KS_SETUP].call.function == NULL) {
        KS_TRY(check_inputs_are_fixed(reader));
    }
    for (enum ks_language language = 0; language < (int)KS_LANGUAGE_COUNT; language++) {
        if (kernel->code[language].path != NULL) {
            KS_TRY(ks_arrange_program(reader, language));
            kernel->sources.digests[language] = own_digest | 1;
        }
        for (size_t index = 0; index < kernel->code[language].path_count; index++) {
            summary = ks_join(reader->arena, summary, ", ",
                              basename((char *)kernel->code[language].paths[index]));
        }
    }

    kernel->workload.summary =
        ks_arena_format(reader->arena, "%s; verified %s", summary, how_verified(reader));
    kernel->sources.axes = kernel->names.axes;
    kernel->workload.context = kernel;
    kernel->workload.sources = &kernel->sources;
    kernel->workload.parameters = kernel->names.tunables;
    kernel->workload.parameter_count = kernel->names.tunable_count;
    kernel->arena = reader->arena;
    ks_kernel_bind_recipes(kernel);
    ks_kernel_bind_inputs(kernel);
    return KS_OK;
}

/* The workload's name is one word of a row's `case`. */
static enum ks_status name_after(struct ks_reader *reader, const char *path)
{
    struct ks_sources *sources = &reader->kernel->sources;
    char *name = basename(ks_arena_copy(reader->arena, path));
    char folder[PATH_MAX];

    if (realpath(dirname(ks_arena_copy(reader->arena, path)), folder) == NULL) {
        return ks_fail(reader->error, "cannot read %s: %s", path, strerror(errno));
    }
    sources->path = ks_arena_format(reader->arena, "%s/%s", folder, name);
    *KS_APPEND(reader->arena, sources->files, sources->file_count) = sources->path;

    name[strlen(name) - (ks_is_kernel_file(name) ? strlen(ENDING) : 0)] = '\0';
    if (*name == '\0' || strlen(name) > LONGEST_WORKLOAD_NAME) {
        return ks_fail(reader->error,
                       "%s: a kernel file is NAME.kernel, with a NAME of 1 to 63 bytes", path);
    }
    ks_repair_utf8(name);
    for (char *letter = name; *letter != '\0'; letter++) {
        *letter = (char)((unsigned char)*letter <= ' ' || *letter == '=' ? '_' : *letter);
    }
    reader->kernel->workload.name = name;
    return KS_OK;
}

enum ks_status ks_kernel_file_read(struct ks_arena *arena, const char *path,
                                   const struct ks_workload **workload, struct ks_message *error)
{
    struct ks_ini ini = {
        .arena = arena, .file = ks_arena_copy(arena, path), .is_kernel_file = true};
    struct ks_reader reader = {arena, KS_NEW(arena, struct ks_kernel_file, 1), .error = error};

    reader.kernel->sources.has_expected = true;
    KS_TRY(ks_ini_read(&ini, error));
    KS_TRY(name_after(&reader, path));
    KS_TRY(read_sections(&reader, &ini));
    *workload = &reader.kernel->workload;
    return finish(&reader, &ini);
}
