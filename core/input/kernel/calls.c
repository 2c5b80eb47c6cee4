/* [launch], and what it shares with the helpers' sections: a function, its arguments and its
 * geometry. */
#include "core/input/kernel/reader.h"

enum { MOST_LAUNCH_SECTIONS = (KS_LANGUAGE_COUNT - 1) * KS_MAX_LAUNCHES };

static enum ks_status read_extents(struct ks_reader *reader, const struct ks_section *section,
                                   const char *key, struct ks_expression extents[3])
{
    struct ks_entry list;

    KS_TRY(ks_read_at_most(reader, section, key, 3, &list));
    for (size_t axis = 0; axis < list.value_count; axis++) {
        KS_TRY(ks_expression_parse(reader->arena, &reader->kernel->names, &list.values[axis], false,
                                   &extents[axis], reader->error));
    }
    return KS_OK;
}

bool ks_has_geometry(const struct ks_section *section)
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

    KS_TRY(ks_read_at_most(reader, section, "symbols", KS_MAX_ARRAYS, &list));
    for (; call->symbol_count < list.value_count; call->symbol_count++) {
        KS_TRY(ks_read_buffer_name(reader, "symbols", &list.values[call->symbol_count],
                                   &call->symbols[call->symbol_count]));
    }
    for (size_t axis = 0; axis < 3; axis++) {
        call->counters |= call->group[axis].counters | call->grid[axis].counters |
                          call->groups[axis].counters | call->shared.counters;
    }

    if (call->groups->text != NULL && (call->grid->text != NULL || call->group->text == NULL)) {
        return ks_refuse(reader, ks_section_entry(section, "groups"),
                         "'groups' needs 'group', and stands in place of 'grid'");
    }
    return KS_OK;
}

enum ks_status ks_read_call(struct ks_reader *reader, const struct ks_section *section,
                            const struct ks_code *code, const char *function,
                            struct ks_call_spec *call)
{
    const struct ks_entry *named = ks_section_entry(section, "function");
    struct ks_value name = {.text = function, .file = section->file, .line = section->line};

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

    KS_TRY(ks_read_arguments(reader, section, call));
    KS_TRY(read_geometry(reader, section, call));

    /* A function may take nothing if an untimed launch has prepared it. */
    if (call->argument_count + call->symbol_count == 0 &&
        (call->title == NULL || !reader->has_untimed_launch)) {
        return ks_refuse(reader, section, "[%s] needs the key 'arguments'", section->name);
    }
    for (size_t language = 1; language < KS_LANGUAGE_COUNT; language++) {
        if (code[language].path == NULL || !ks_has_language(call->languages, language) ||
            ks_languages[language].is_on_host) {
            continue;
        }
        if (ks_section_entry(section, "result") != NULL) {
            return ks_refuse(reader, ks_section_entry(section, "result"),
                             "a kernel in %s returns nothing, so 'result' is only for the host",
                             basename(code[language].path));
        }
        if (!ks_has_geometry(section)) {
            return ks_refuse(reader, section, "[%s] needs 'grid' or 'groups', to run %s",
                             section->name, basename(code[language].path));
        }
    }
    return KS_OK;
}

static enum ks_status read_when(struct ks_reader *reader, const struct ks_entry *entry,
                                enum ks_when *when)
{
    struct ks_value value;

    *when = KS_WHEN_TIMED;
    if (entry == NULL) {
        return KS_OK;
    }
    KS_TRY(ks_read_whole(reader, entry, &value));

    const int found = /* as in enum ks_when */
        ks_word_index("once before", ' ', ks_lower_copy(reader->arena, value.text));

    *when = (enum ks_when)found;
    return found >= 0 ? KS_OK
                      : ks_refuse(reader, entry,
                                  "when = %s: that is once or before; a timed launch has no 'when'",
                                  value.text);
}

enum ks_status ks_read_launch(struct ks_reader *reader, const struct ks_section *section)
{
    struct ks_kernel_file *kernel = reader->kernel;
    const char *title = ks_title_of(reader, section);

    KS_TRY(ks_check_keys(reader, section, "for when " KS_CALL_KEYS));
    if (kernel->launch_count == MOST_LAUNCH_SECTIONS) {
        return ks_refuse(reader, section, KS_TOO_MANY_LAUNCHES);
    }

    struct ks_call_spec *call = KS_APPEND(reader->arena, kernel->launches, kernel->launch_count);

    call->title = title;
    KS_TRY(ks_read_languages(reader, section, &call->languages));
    KS_TRY(read_when(reader, ks_section_entry(section, "when"), &call->when));
    reader->has_untimed_launch |= call->when != KS_WHEN_TIMED;
    return ks_read_call(reader, section, kernel->code,
                        ks_arena_copy_span(reader->arena, title, strcspn(title, " \t")), call);
}
