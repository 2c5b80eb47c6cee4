/* The main program of a sanitized kernel, in C that is also C++. The runner compiles it when it is
 * first needed.
 *
 *     launcher LIBRARY DESCRIPTOR WORD...
 *
 * A word `bBYTESNAME` adds a buffer. Its data come next in the file of the descriptor, and go back
 * there after the run. With `k` in place of `b`, it keeps what the calls that are made once leave in
 * it, and does not go back. The file ends with the calls, as in native/calls.h. */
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
static int is_kept[LAUNCHER_MOST_BUFFERS];
static size_t buffer_count;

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

static void add_buffer(const char *word, FILE *file)
{
    char *name = NULL;
    const size_t bytes = strtoull(word + 1, &name, 10);

    require(posix_memalign(&buffers[buffer_count], ALIGNMENT, bytes) == 0 &&
                fread(buffers[buffer_count], 1, bytes, file) == bytes,
            "out of host memory");
    (void)fprintf(stderr, KS_BUFFER_LINE "%s has %zu bytes at %p\n", name, bytes,
                  buffers[buffer_count]);
    is_kept[buffer_count] = *word == 'k';
    sizes[buffer_count++] = bytes;
}

/* Moves all buffers that are not kept into the file, or out of it. */
static void move_buffers(FILE *file, int is_saving)
{
    rewind(file);
    for (size_t index = 0; index < buffer_count; index++) {
        void *data = buffers[index];
        const size_t bytes = sizes[index];

        require(is_kept[index] ? fseek(file, (long)bytes, SEEK_CUR) == 0
                               : (is_saving ? fwrite(data, 1, bytes, file)
                                            : fread(data, 1, bytes, file)) == bytes,
                "the buffers are missing");
    }
}

int main(int count, char **words)
{
    FILE *file = fdopen((int)strtol(words[2], NULL, 10), "r+");
    void *library = dlopen(words[1], RTLD_NOW);
    void *address = library != NULL ? dlsym(library, "ks_launches") : NULL;
    void (*entry)(const uint64_t *calls, void *const *given) = NULL;
    struct {
        uint64_t once, before, timed, count;
    } starts;

    require(address != NULL, NULL);
    require(file != NULL && fseek(file, 0, SEEK_SET) == 0, "the buffers are missing");
    for (int index = 3; index < count; index++) {
        add_buffer(words[index], file);
    }
    require(fread(&starts, sizeof starts, 1, file) == 1, "the calls are missing");

    uint64_t *calls = (uint64_t *)calloc(starts.count, sizeof *calls);

    require(calls != NULL && fread(calls, sizeof *calls, starts.count, file) == starts.count,
            "out of host memory");
    memcpy(&entry, &address, sizeof address);
    if (starts.before > 1) {
        entry(calls + starts.once, buffers);
        move_buffers(file, 0);
    }
    entry(calls + starts.before, buffers);
    entry(calls + starts.timed, buffers);
    move_buffers(file, 1);
    _exit(fclose(file) == 0 ? LAUNCHER_FINISHED : EXIT_FAILURE);
}
