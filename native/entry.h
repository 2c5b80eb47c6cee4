/* The text that follows a source and makes its launches. It gives each argument its declared type,
 * so that the compiler checks it. */
#ifndef KS_NATIVE_ENTRY_H
#define KS_NATIVE_ENTRY_H

#include <stdbool.h>

#include <ksweep/backend.h>

/* The entry takes the words of some calls (calls.h), and the buffers' addresses. */
#define NATIVE_ENTRY "ks_launches"
typedef void native_entry_function(const uint64_t *words, void *const *buffers);

/* A program may also have such functions, each with `_` and a launch's number after this name. They
 * tell of a buffer that does not fit its parameter, or give NULL. */
#define NATIVE_MISFIT "ks_misfit"

/* How one unit of a program calls its functions. The sets have a bit for each launch. */
struct native_wiring {
    bool is_cxx;
    bool has_entry;      /* which also calls the launches of other units */
    unsigned launches;   /* that this unit makes */
    unsigned undeclared; /* of those, the ones that it declares itself, as it must for Fortran */

    /* An argument whose declared type the compiler has refused is converted. In C, that takes the
     * type that its parameter has or points to. */
    struct native_conversion {
        bool is_needed;
        char type[127];
    } conversions[KS_MAX_LAUNCHES][KS_MAX_ARGUMENTS];
};

/* The names that the compiler's errors give to a call and to one of its arguments. */
struct ks_message native_place_of_call(const struct ks_launch *launch);
struct ks_message native_place_of_argument(const struct ks_launch *launch, size_t index);

void native_write_entry(FILE *text, const struct ks_source_request *request,
                        const struct native_wiring *wiring);

#endif
