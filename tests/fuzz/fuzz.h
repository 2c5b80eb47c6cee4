/* What the fuzz targets have in common. Each is linked with libFuzzer or with replay.c. */
#ifndef KS_TESTS_FUZZ_H
#define KS_TESTS_FUZZ_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes);

/* An assertion that NDEBUG does not remove. */
#define EXPECT(condition)                                                                          \
    ((condition)                                                                                   \
         ? (void)0                                                                                 \
         : (fprintf(stderr, "%s:%d: not so: %s\n", __FILE__, __LINE__, #condition), abort()))

/* For a reader that takes a path. */
static inline void write_file(const char *path, const void *data, size_t bytes)
{
    FILE *file = fopen(path, "w");

    EXPECT(file != NULL && fwrite(data, 1, bytes, file) == bytes && fclose(file) == 0);
}

#endif
