/* Numbers from the small text files of /proc and /sys. */
#ifndef KS_SYSTEM_FILES_H
#define KS_SYSTEM_FILES_H

#include <stddef.h>
#include <stdint.h>

/* Reads up to `most` numbers that follow `label`, on the first line of FOLDER/NAME that starts with
 * `label`. Returns how many there were. */
size_t system_numbers(const char *folder, const char *name, const char *label, uint64_t *numbers,
                      size_t most);

/* The first number that system_numbers would read, or `otherwise`. */
uint64_t system_number(const char *folder, const char *name, const char *label, uint64_t otherwise);

/* Like system_numbers, but reads from the start of `text`. */
size_t system_parse_numbers(const char *text, uint64_t *numbers, size_t most);

#endif
