/* Asks the compiler and the linker which files a source needs. Neither builds anything for that. */
#ifndef KS_NATIVE_LISTS_H
#define KS_NATIVE_LISTS_H

#include <stdbool.h>

#include <ksweep/backend.h>

struct native_source {
    const char *const *paths;
    size_t path_count;
    const char *macros; /* the lines that stand before each */
    const char *const *flags;
    size_t flag_count;

    /* NULL on the host. The compiler of OpenCL or CUDA gives no list, so the host's preprocessor
     * reads the source with these -D flags in place of its own macros and headers. */
    const char *device_macros;
};

enum native_owner {
    NATIVE_USER,          /* the file would be the same on another machine */
    NATIVE_SYSTEM_HEADER, /* these two come with the machine or its compiler */
    NATIVE_SYSTEM_LIBRARY
};

struct native_lists {
    /* Gets each file, perhaps several times. If a file is the user's, the first call says so. */
    void (*add)(void *list, const char *path, enum native_owner owner);
    void *headers;   /* the list for sources and headers */
    void *libraries; /* or NULL, to ask nothing of the linker */

    uint64_t names;  /* a digest of the headers' paths */
    bool has_source; /* each source was listed, so the compiler did answer */
    bool has_errors; /* is set if the preprocessor found any, and never cleared */

    /* Set only with `libraries`: a digest of the compiler, of what -march=native means to it and of
     * the libraries' paths and times; and the text for the column `toolchain`. */
    uint64_t tools;
    struct ks_message toolchain;
};

/* A source that does not compile gives the lists as far as the compiler got. */
void native_list(const struct native_source *source, struct native_lists *lists);

#endif
