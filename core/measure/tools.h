/* The tools under which `runner check` runs a kernel, and how each is started. */
#ifndef KS_MEASURE_TOOLS_H
#define KS_MEASURE_TOOLS_H

#include <stdbool.h>
#include <stdint.h>

#include <ksweep/backend.h>

#include "native/launcher/terms.h"

enum ks_tool {
    KS_NO_TOOL,
    KS_ASAN,        /* with UBSan; new memory on the heap and the stack holds large numbers */
    KS_ASAN_ZEROED, /* the same, but that memory holds zeros */
    KS_TSAN,
    KS_OCLGRIND_RACES,
    KS_OCLGRIND_UNINITIALISED,
    KS_MEMCHECK,
    KS_RACECHECK,
    KS_SYNCCHECK,
    KS_INITCHECK,
    KS_TOOL_COUNT
};

enum { KS_MOST_TOOL_FLAGS = 12 };

/* A tool on the host is compiled into the kernel. A device's tool runs the whole worker. Each list
 * ends with NULL. */
struct ks_tool_info {
    const char *title;
    enum ks_language language;
    const char *check;    /* the name of its line in the summary; NULL if it has none */
    size_t shapes;        /* how many it takes, if there is time */
    const char *program;  /* that it needs in PATH, or NULL */
    const char *packages; /* that have it, for people */
    const char *flags[KS_MOST_TOOL_FLAGS];

    const char *compilers[2];  /* for C and C++; NULL for the kernel's own */
    const char *fine_flags[4]; /* are dropped if the source does not compile with them */
    const char *host_flags[4]; /* for the program that loads the kernel */

    /* Of the environment. A sanitizer also obeys those of its relatives, so a user's are
     * cleared. */
    const char *variables[10];

    const char *wrapper[16];
    const char *abridging_flag; /* lets the wrapper run only some of the work-groups; or NULL */
    const char *all_clear;      /* what it says if it has finished and found nothing; or NULL */
    uint64_t address_step;      /* its Nth buffer lies at N times this, or 0 if it is not known */
};

extern const struct ks_tool_info ks_tools[KS_TOOL_COUNT];

static inline bool ks_wraps_worker(enum ks_tool tool)
{
    return ks_tools[tool].wrapper[0] != NULL;
}

#endif
