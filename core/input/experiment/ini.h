/* What the user wrote, in a file and with `--set`: sections of keys, each with a list of values
 * that remember where they came from. Start with `{.arena = arena}`. */
#ifndef KS_EXPERIMENT_INI_H
#define KS_EXPERIMENT_INI_H

#include <stdbool.h>

#include "core/util/arena.h"
#include "core/util/error.h"

/* Planning is quadratic in a section's keys and in its backends, hence their limits. */
enum { KS_MAX_ROWS = 1000000, KS_MAX_KEYS = 256, KS_MAX_BACKENDS = 256 };
enum { KS_MAX_FILE_BYTES = 1 << 20, KS_MAX_LINE_BYTES = 64 << 10 };

/* The flags are set while planning, so that a value which has no effect can be refused. */
struct ks_value {
    const char *text; /* trimmed, without quotes, in the user's letter case */
    const char *file; /* NULL for `--set` */
    uint32_t line;
    bool is_tight;         /* it follows a comma, with no space or quote on either side */
    bool is_valid;         /* for some workload or backend that it applies to */
    bool is_wanted;        /* in force somewhere, and expected to give a case */
    bool is_used;          /* the value gave a case */
    const char *objection; /* the latest reason why it was invalid or gave no case */
};

struct ks_entry {
    const char *key; /* in lower case */
    const char *file;
    uint32_t line;
    struct ks_value *values;
    size_t value_count;
    const char *spelling; /* the key as it was typed */
};

struct ks_section {
    const char *name;
    const char *file;
    uint32_t line;
    struct ks_entry *entries;
    size_t entry_count;
    const char *dtypes; /* the only ones that suit it, separated by spaces; NULL if all do */
};

struct ks_ini {
    struct ks_arena *arena;
    const char *file; /* NULL if there is none */
    struct ks_section overrides;
    struct ks_section defaults;
    struct ks_section *sections;
    size_t section_count;

    /* In a kernel file each line of a value is kept whole, since its commas may stand in parentheses. */
    bool is_kernel_file;

    /* For `runner tune`: every tunable is in `best_of`, and is `all` unless it is given. */
    bool is_tuning;

    /* What `workload` may name: the built-in workloads and, once they are read, the kernel
     * files. */
    const struct ks_workload **workloads;
    size_t workload_count;
};

/* Both functions parse the file that `ini->file` names; ks_ini_parse is given its bytes. They check
 * only the form, not keys or values. */
enum ks_status ks_ini_read(struct ks_ini *ini, struct ks_message *error);
enum ks_status ks_ini_parse(struct ks_ini *ini, const char *text, size_t bytes,
                            struct ks_message *error);

/* Counts through `overrides`, `defaults` and then `sections`. Returns NULL past the last. */
struct ks_section *ks_ini_section(struct ks_ini *ini, size_t index);

/* The entry with this key in any letter case, or NULL. */
struct ks_entry *ks_section_entry(const struct ks_section *section, const char *key);

/* Adds an empty entry, whose address is valid until the section gets another entry. */
struct ks_entry *ks_section_add(struct ks_arena *arena, struct ks_section *section, const char *key,
                                const char *file, uint32_t line);

/* Removes spaces and quotes from both ends, in place, and returns the new start. Quotes may stand
 * around each value or around a whole list: neither means anything. */
char *ks_unquote(char *text);

/* ks_entry_add adds one value, whatever it holds, and keeps `text`. ks_entry_add_list adds the
 * values of a list with commas. */
struct ks_value *ks_entry_add(struct ks_arena *arena, struct ks_entry *entry, const char *text,
                              uint32_t line);
void ks_entry_add_list(struct ks_arena *arena, struct ks_entry *entry, const char *list,
                       uint32_t line);

/* Adds `workload = PATH`. The path is a single value, even if it holds commas. */
void ks_section_name_workload(struct ks_arena *arena, struct ks_section *section, const char *path);

/* Fails if the entry's list is empty. */
enum ks_status ks_entry_need_value(const struct ks_entry *entry, struct ks_message *error);

/* For messages: turns "a b c" into "a, b", then `last_joint`, then "c". A leading space is dropped. */
const char *ks_list_words(struct ks_arena *arena, const char *words, const char *last_joint);

/* Returns a path that can be opened. A relative `path` that stands in `file` is relative to that
 * file. */
const char *ks_locate(struct ks_arena *arena, const char *file, const char *path);

/* Takes the argument of one `--set`. A key that is set again replaces its earlier values. */
enum ks_status ks_ini_override(struct ks_ini *ini, const char *assignment,
                               struct ks_message *error);

/* Takes the argument of one `--section`, and sets the flag of each section that it matches. */
enum ks_status ks_ini_select(const struct ks_ini *ini, const char *pattern, bool *is_chosen,
                             struct ks_message *error);

/* Sets the message to `FILE:LINE: ...`, or to `--set: ...` if `file` is NULL. */
__attribute__((format(printf, 4, 5))) void ks_say_at(struct ks_message *error, const char *file,
                                                     uint32_t line, const char *format, ...);

/* Fails with the position of `place`, which is any struct with a `file` and a `line`. */
#define ks_fail_at(error, place, ...)                                                              \
    (ks_say_at(error, (place)->file, (place)->line, __VA_ARGS__), KS_FAILED)

#endif
