/* The languages that a kernel file's sources may be in: how users name them, and what follows from
 * each. Nothing else in the runner knows one language from another. */
#ifndef KS_KERNEL_LANGUAGES_H
#define KS_KERNEL_LANGUAGES_H

#include "core/util/text.h"
#include "workloads/workload.h"

/* A list has spaces between its words, and is NULL if it is empty. */
struct ks_language_info {
    const char *name;          /* as `for` and `flags.` spell it */
    const char *aliases;       /* other words that `for` takes */
    const char *title;         /* for sentences */
    const char *endings;       /* of its files, in lower case */
    const char *rarer_endings; /* taken too, but left out of messages */

    /* The bundled backend that takes it. A machine that lacks the backend still plans its rows. */
    const char *backend;

    /* The worker can run it itself, as a setup or a reference. A launch is then one plain call. In
     * any other language a launch needs `grid` or `groups`. */
    bool is_on_host;
    bool takes_local_arguments; /* the others declare local memory in the source */
    bool takes_shared_and_symbols;

    bool compiles_built_ins;    /* its backends compile each configuration of a built-in workload */
    bool compiles_at_launch;    /* on a CPU, compiling ends only during the first launch */
    bool may_compile_at_launch; /* that is so, or cannot be ruled out */

    /* The lines that stand before a source, or NULL: always, and if a case has 16-bit floats. */
    const char *preamble;
    const char *short_float_preamble;

    /* For the host's preprocessor, which lists the headers of a device's source: the -D flags that
     * hold for any device, and a list of NAME=VALUE that holds for only some, from old to new. */
    const char *device_macros;
    const char *const *further_macros;
};

/* The row of KS_LANGUAGE_NONE describes a backend that takes no sources. */
extern const struct ks_language_info ks_languages[KS_LANGUAGE_COUNT];

/* A set of languages has a bit for each. This set also covers a backend that has no language. */
#define KS_EVERY_LANGUAGE ((1U << KS_LANGUAGE_COUNT) - 1)

static inline bool ks_has_language(unsigned set, enum ks_language language)
{
    return (set >> language & 1) != 0;
}

/* Each gives KS_LANGUAGE_NONE if no row fits. A file's ending may be in any letter case. */
enum ks_language ks_language_named(const char *word);
enum ks_language ks_language_of_file(const char *path);
enum ks_language ks_language_of_backend(const char *name);

/* Python counts among the host's sources, though only a helper may be in it. The path must have a
 * language. */
bool ks_is_python(const char *path);

/* Of the languages on the host, the first that `code` has a source in, or else just the first. */
enum ks_language ks_host_language(const struct ks_code code[KS_LANGUAGE_COUNT]);

/* For messages: "opencl, cuda and c" of a set that is not empty, and ".cl, .cu or .c". */
const char *ks_language_names(struct ks_arena *arena, unsigned set, const char *last_joint);
const char *ks_language_endings(struct ks_arena *arena);

#endif
