/* The cache of programs, in which a source is found by its hash. */
#ifndef KSWEEP_TESTS_CUDA_CACHE_H
#define KSWEEP_TESTS_CUDA_CACHE_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <unistd.h>

/* FNV-1a. */
static inline uint64_t cache_key(const char *text)
{
    uint64_t value = UINT64_C(0xcbf29ce484222325);

    for (; *text != '\0'; text++) {
        value = (value ^ (unsigned char)*text) * UINT64_C(0x100000001b3);
    }
    return value;
}

/* Test files run side by side on one cache, so a file appears there whole or not at all. */
static inline bool cache_keep(const char *source, const char *path)
{
    char draft[4200];

    (void)snprintf(draft, sizeof draft, "%s.%d", path, (int)getpid());
    FILE *file = fopen(draft, "w");
    if (file == NULL) {
        return false;
    }
    (void)fputs(source, file);
    return fclose(file) == 0 && rename(draft, path) == 0;
}

#endif
