/* The main program of a sanitized kernel, in C that is also C++. The runner compiles it when it is
 * first needed.
 *
 *     launcher LIBRARY DESCRIPTOR WORD...
 *
 * A word `bBYTESNAME` adds a buffer. Its data come next in the file of the descriptor, and go back
 * there after the run. `pINDEX` adds that buffer to the arguments, and `sBITS` a scalar. */
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifndef KS_LAUNCHER_TERMS_H
#include "terms.h"
#endif

/* ASan forbids the room that it needs to align a block, so a far access does not reach the next. */
enum { ALIGNMENT = 1 << 18 };

static void *buffers[LAUNCHER_MOST_BUFFERS];
static size_t sizes[LAUNCHER_MOST_BUFFERS];
static size_t buffer_count;

static void *arguments[LAUNCHER_MOST_ARGUMENTS];
static uint64_t scalars[LAUNCHER_MOST_ARGUMENTS];
static size_t argument_count;

/* glibc takes a size that is no multiple of the alignment, and much code counts on that. The
 * sanitizers' own function does not. */
void *allocate_aligned(size_t alignment, size_t bytes) __asm__("aligned_alloc");

void *allocate_aligned(size_t alignment, size_t bytes)
{
    void *block = NULL;

    return posix_memalign(&block, alignment > sizeof block ? alignment : sizeof block, bytes) == 0
               ? block
               : NULL;
}

static void require(int holds, const char *complaint)
{
    if (!holds) {
        (void)fprintf(stderr, "ksweep: %s\n", complaint != NULL ? complaint : dlerror());
        _exit(EXIT_FAILURE);
    }
}

static void take_word(const char *word, FILE *file)
{
    char *name = NULL;
    const uint64_t number = strtoull(word + 1, &name, 10);

    if (*word != 'b') {
        scalars[argument_count] = number;
        arguments[argument_count] = *word == 'p' ? buffers[number] : &scalars[argument_count];
        argument_count++;
        return;
    }
    require(posix_memalign(&buffers[buffer_count], ALIGNMENT, number) == 0 &&
                fread(buffers[buffer_count], 1, number, file) == number,
            "out of host memory");
    (void)fprintf(stderr, KS_BUFFER_LINE "%s has %zu bytes at %p\n", name, (size_t)number,
                  buffers[buffer_count]);
    sizes[buffer_count++] = number;
}

int main(int count, char **words)
{
    FILE *file = fdopen((int)strtol(words[2], NULL, 10), "r+");
    void *library = dlopen(words[1], RTLD_NOW);
    void *address = library != NULL ? dlsym(library, "ks_launches") : NULL;
    void (*entry)(void *const *given) = NULL;

    require(address != NULL, NULL);
    require(file != NULL && fseek(file, 0, SEEK_SET) == 0, "the buffers are missing");
    for (int index = 3; index < count; index++) {
        take_word(words[index], file);
    }
    memcpy(&entry, &address, sizeof address);
    entry(arguments);

    rewind(file);
    for (size_t index = 0; index < buffer_count; index++) {
        (void)fwrite(buffers[index], 1, sizes[index], file);
    }
    _exit(fclose(file) == 0 ? LAUNCHER_FINISHED : EXIT_FAILURE);
}
