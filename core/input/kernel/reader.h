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
};

#define ks_refuse(reader, place, ...) ks_fail_at((reader)->error, place, __VA_ARGS__)

/* ---- values.c ------------------------------------------------------------------------------ */

/* ks_read_whole joins an entry's lines into one value, and ks_read_list splits them into a list.
 * Both refuse an empty result, but an entry that is NULL gives an empty list. */
enum ks_status ks_read_whole(struct ks_reader *reader, const struct ks_entry *entry,
                             struct ks_value *value);
enum ks_status ks_read_list(struct ks_reader *reader, const struct ks_entry *entry,
                            struct ks_entry *list);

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

/* Reads a list of sources, at most one for each language. The flags must have been read. */
enum ks_status ks_read_code(struct ks_reader *reader, const struct ks_entry *entry,
                            struct ks_code code[KS_LANGUAGE_COUNT]);

enum ks_status ks_read_data_file(struct ks_reader *reader, const struct ks_value *value,
                                 const struct ks_npy **data);

/* ---- A reader for each kind of section, in the order of reading ----------------------------- */

typedef enum ks_status ks_section_reader(struct ks_reader *reader,
                                         const struct ks_section *section);

ks_section_reader ks_read_tunables;
ks_section_reader ks_read_conditions;
ks_section_reader ks_read_defines;
ks_section_reader ks_read_buffers;
ks_section_reader ks_read_tolerances;
ks_section_reader ks_read_launch;
ks_section_reader ks_read_reference;
ks_section_reader ks_read_setup;

/* The BUFFER of a key `tolerance.BUFFER`, or NULL for any other key. */
const char *ks_tolerated_buffer(const struct ks_entry *entry);

/* The index of the buffer with this name in any letter case, or the count of buffers. */
size_t ks_find_buffer(const struct ks_kernel_file *kernel, const char *name);

#endif
