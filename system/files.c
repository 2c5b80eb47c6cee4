#include "system/files.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

size_t system_parse_numbers(const char *text, uint64_t *numbers, size_t most)
{
    size_t count = 0;

    for (char *end = NULL; count < most; text = end) {
        const uint64_t number = strtoull(text, &end, 10);

        if (end == text) {
            break;
        }
        numbers[count++] = number;
    }
    return count;
}

size_t system_numbers(const char *folder, const char *name, const char *label, uint64_t *numbers,
                      size_t most)
{
    char path[2 * PATH_MAX];
    char line[256];
    size_t count = 0;

    (void)snprintf(path, sizeof path, "%s/%s", folder, name);

    FILE *file = fopen(path, "re");

    if (file == NULL) {
        return 0;
    }
    while (fgets(line, sizeof line, file) != NULL) {
        if (strncmp(line, label, strlen(label)) == 0) {
            count = system_parse_numbers(line + strlen(label), numbers, most);
            break;
        }
    }
    (void)fclose(file);
    return count;
}

uint64_t system_number(const char *folder, const char *name, const char *label, uint64_t otherwise)
{
    (void)system_numbers(folder, name, label, &otherwise, 1);
    return otherwise;
}
