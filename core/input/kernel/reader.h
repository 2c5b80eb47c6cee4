/* What the readers of a kernel file's sections share. */
#ifndef KS_KERNEL_READER_H
#define KS_KERNEL_READER_H

#include "core/input/kernel/model.h"

enum { KS_LONGEST_NAME = 31 };

struct ks_reader {
    struct ks_arena *arena;
    struct ks_kernel_file *kernel;
    struct ks_message *error;
    struct ks_code flags[KS_LANGUAGE_COUNT]; /* with no path */
    bool has_untimed_launch;                 /* among those read so far */
};

#define ks_refuse(reader, place, ...) ks_fail_at((reader)->error, place, __VA_ARGS__)

/* ---- values.c ------------------------------------------------------------------------------ */

/* ks_read_whole joins an entry's lines into one value, and ks_read_list splits them into a list.
 * Both refuse an empty result, but an entry that is NULL gives an empty list. */
enum ks_status ks_read_whole(struct ks_reader *reader, const struct ks_entry *entry,
                             struct ks_value *value);
enum ks_status ks_read_list(struct ks_reader *reader, const struct ks_entry *entry,
                            struct ks_entry *list);

/* Splits `inner`, the text between a value's brackets, at its commas. */
enum ks_status ks_read_inner_list(struct ks_reader *reader, const struct ks_value *inner,
                                  const char *key, struct ks_entry *list);

/* As ks_read_list, for a key of the section with at most `limit` values. */
enum ks_status ks_read_at_most(struct ks_reader *reader, const struct ks_section *section,
                               const char *key, size_t limit, struct ks_entry *list);

/* What follows the first word of a section's name. */
const char *ks_title_of(struct ks_reader *reader, const struct ks_section *section);

/* Refuses an expression that must be the same in all languages, and is not. */
enum ks_status ks_demand_one_value(struct ks_reader *reader,
                                   const struct ks_expression *expression);

/* Leaves `expression` alone if `entry` is NULL. */
enum ks_status ks_read_expression(struct ks_reader *reader, const struct ks_entry *entry,
                                  struct ks_expression *expression);

/* Cuts the first word off `rest`: letters, digits and underscores. */
char *ks_take_word(struct ks_reader *reader, const char **rest);

/* Refuses a name that C would not accept, or that is longer than KS_LONGEST_NAME. */
enum ks_status ks_check_name(struct ks_reader *reader, const char *name,
                             const struct ks_entry *place);

/* A scalar dtype, or the word `dtype` for KS_CASE_DTYPE. */
bool ks_read_type(const char *word, enum ks_dtype *dtype);

/* Reads the section's key `for`. */
enum ks_status ks_read_languages(struct ks_reader *reader, const struct ks_section *section,
                                 unsigned *languages);

/* Refuses any key of the section that is none of `keys`, which spaces separate. */
enum ks_status ks_check_keys(struct ks_reader *reader, const struct ks_section *section,
                             const char *keys);

/* ---- code.c -------------------------------------------------------------------------------- */

enum ks_status ks_read_flags(struct ks_reader *reader, const struct ks_entry *entry,
                             enum ks_language language);

/* Reads a list of sources, at most one for each device's language. The flags must have been read. */
enum ks_status ks_read_code(struct ks_reader *reader, const struct ks_entry *entry,
                            struct ks_code code[KS_LANGUAGE_COUNT]);

enum ks_status ks_read_data_file(struct ks_reader *reader, const struct ks_value *value,
                                 const struct ks_npy **data);

/* ---- arguments.c and calls.c ---------------------------------------------------------------- */

#define KS_TOO_MANY_LAUNCHES                                                                       \
    "this is past the limit of 16 launches a language; a [loop] can repeat them"
#define KS_CALL_KEYS "function arguments result group grid groups shared symbols"

/* Reads the keys `arguments` and `result`. */
enum ks_status ks_read_arguments(struct ks_reader *reader, const struct ks_section *section,
                                 struct ks_call_spec *call);

/* `code` holds the sources that the call may be compiled from, and `function` is its default
 * name. */
enum ks_status ks_read_call(struct ks_reader *reader, const struct ks_section *section,
                            const struct ks_code *code, const char *function,
                            struct ks_call_spec *call);

bool ks_has_geometry(const struct ks_section *section);

/* ---- loops.c ------------------------------------------------------------------------------- */

/* Puts a language's launches and loops in order, once all have been read. */
enum ks_status ks_arrange_program(struct ks_reader *reader, enum ks_language language);

/* Refuses an expression or a call that reads any of these counters. */
enum ks_status ks_refuse_counters(struct ks_reader *reader, unsigned counters, const char *file,
                                  uint32_t line);

/* ---- A reader for each kind of section, in the order of reading ----------------------------- */

typedef enum ks_status ks_section_reader(struct ks_reader *reader,
                                         const struct ks_section *section);

ks_section_reader ks_read_tunables;
ks_section_reader ks_read_defines;
ks_section_reader ks_read_conditions;
ks_section_reader ks_read_buffers;
ks_section_reader ks_read_tolerances;
ks_section_reader ks_name_loop;
ks_section_reader ks_read_launch;
ks_section_reader ks_read_loop;
ks_section_reader ks_read_reference;
ks_section_reader ks_read_setup;
ks_section_reader ks_read_check;

/* The BUFFER of a key `tolerance.BUFFER`, or NULL for any other key. */
const char *ks_tolerated_buffer(const struct ks_entry *entry);

/* As ks_find_buffer, for a value of the key `key`, which must name a buffer. */
enum ks_status ks_read_buffer_name(struct ks_reader *reader, const char *key,
                                   const struct ks_value *value, size_t *index);

/* The index of the buffer with this name in any letter case, or the count of buffers. */
size_t ks_find_buffer(const struct ks_kernel_file *kernel, const char *name);

#endif
