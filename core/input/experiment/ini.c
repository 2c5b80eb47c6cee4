#include "core/input/experiment/ini.h"

#include <fnmatch.h>
#include <libgen.h>
#include <strings.h>

#include "core/util/text.h"

struct ks_section *ks_ini_section(struct ks_ini *ini, size_t index)
{
    if (index < 2) {
        return index == 0 ? &ini->overrides : &ini->defaults;
    }
    return index - 2 < ini->section_count ? &ini->sections[index - 2] : NULL;
}

struct ks_entry *ks_section_entry(const struct ks_section *section, const char *key)
{
    for (size_t index = 0; index < section->entry_count; index++) {
        if (strcasecmp(section->entries[index].key, key) == 0) {
            return &section->entries[index];
        }
    }
    return NULL;
}

struct ks_entry *ks_section_add(struct ks_arena *arena, struct ks_section *section, const char *key,
                                const char *file, uint32_t line)
{
    struct ks_entry *entry = KS_APPEND(arena, section->entries, section->entry_count);

    *entry = (struct ks_entry){ks_lower_copy(arena, key), file, line, NULL, 0,
                               ks_arena_copy(arena, key)};
    return entry;
}

struct ks_value *ks_entry_add(struct ks_arena *arena, struct ks_entry *entry, const char *text,
                              uint32_t line)
{
    struct ks_value *value = KS_APPEND(arena, entry->values, entry->value_count);

    *value = (struct ks_value){.text = text, .file = entry->file, .line = line};
    return value;
}

void ks_section_name_workload(struct ks_arena *arena, struct ks_section *section, const char *path)
{
    ks_entry_add(arena, ks_section_add(arena, section, "workload", section->file, section->line),
                 path, section->line);
}

char *ks_unquote(char *text)
{
    static const char padding[] = "\"' \t\n\v\f\r";

    for (size_t length = strlen(text); length > 0 && strchr(padding, text[length - 1]) != NULL;) {
        text[--length] = '\0';
    }
    return text + strspn(text, padding);
}

void ks_entry_add_list(struct ks_arena *arena, struct ks_entry *entry, const char *list,
                       uint32_t line)
{
    const char *last_end = NULL;

    for (char *rest = ks_arena_copy(arena, list); rest != NULL;) {
        const char *text = ks_unquote(strsep(&rest, ","));

        if (*text != '\0') {
            ks_entry_add(arena, entry, text, line)->is_tight =
                last_end != NULL && last_end + 1 == text;
            last_end = strchr(text, '\0');
        }
    }
}

const char *ks_list_words(struct ks_arena *arena, const char *words, const char *last_joint)
{
    const char *last_space = strrchr(words, ' ');

    for (words += *words == ' '; *words != '\0'; words++) {
        if (*words == ' ') {
            obstack_printf(&arena->stack, "%s", words == last_space ? last_joint : ", ");
        } else {
            obstack_1grow(&arena->stack, *words);
        }
    }
    obstack_1grow(&arena->stack, '\0');
    return obstack_finish(&arena->stack);
}

const char *ks_locate(struct ks_arena *arena, const char *file, const char *path)
{
    if (path[0] == '/' || file == NULL) {
        return path;
    }
    return ks_arena_format(arena, "%s/%s", dirname(ks_arena_copy(arena, file)), path);
}

enum ks_status ks_ini_override(struct ks_ini *ini, const char *assignment, struct ks_message *error)
{
    char *list = ks_arena_copy(ini->arena, assignment);
    const char *key = ks_trim(strsep(&list, "="));

    if (list == NULL || key[0] == '\0') {
        return ks_fail(error, "--set takes KEY=VALUE, not '%s'", assignment);
    }

    struct ks_entry *entry = ks_section_entry(&ini->overrides, key);

    if (entry == NULL) {
        entry = ks_section_add(ini->arena, &ini->overrides, key, NULL, 0);
    }
    entry->value_count = 0;
    ks_entry_add_list(ini->arena, entry, list, 0);
    return KS_OK;
}

enum ks_status ks_entry_need_value(const struct ks_entry *entry, struct ks_message *error)
{
    return entry->value_count > 0 ? KS_OK
                                  : ks_fail_at(error, entry, "'%s' has no value", entry->key);
}

enum ks_status ks_ini_select(const struct ks_ini *ini, const char *pattern, bool *is_chosen,
                             struct ks_message *error)
{
    struct ks_message names = {""};
    bool has_match = false;

    for (size_t index = 0; index < ini->section_count; index++) {
        const char *name = ini->sections[index].name;

        if (strcasecmp(pattern, name) == 0 || fnmatch(pattern, name, FNM_CASEFOLD) == 0) {
            is_chosen[index] = has_match = true;
        }
    }
    if (has_match) {
        return KS_OK;
    }

    /* Each name is listed once, since `runner machine` repeats its sections for each device. */
    for (size_t index = 0; index < ini->section_count; index++) {
        const char *name = ks_arena_format(ini->arena, " [%s]", ini->sections[index].name);

        if (strstr(names.text, name) == NULL) {
            ks_append(names.text, sizeof names.text, "%s", name);
        }
    }
    return ks_fail(error, "--section '%s' matches no section; %s%.800s", pattern,
                   ini->file != NULL ? "there are" : "there is no file",
                   ini->file != NULL ? names.text : "");
}

void ks_say_at(struct ks_message *error, const char *file, uint32_t line, const char *format, ...)
{
    struct ks_message what;
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(what.text, sizeof what.text, format, arguments);
    va_end(arguments);

    if (file == NULL) {
        ks_say(error, KS_FAILED, "--set: %s", what.text);
    } else {
        ks_say(error, KS_FAILED, "%s:%u: %s", file, line, what.text);
    }
}
