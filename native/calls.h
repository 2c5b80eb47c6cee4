/* A request's calls as the words that a compiled program's entry reads. So one program serves every
 * size, and any number of turns. */
#ifndef KS_NATIVE_CALLS_H
#define KS_NATIVE_CALLS_H

#include <ksweep/backend.h>

/* For each call, its origin and then its arguments: a buffer's index, or the bytes of a value. The
 * calls of each `when` start at its `starts`, and end with a word that is no origin. */
struct native_calls {
    uint64_t starts[KS_WHEN_TIMED + 1];
    uint64_t count;
    uint64_t words[];
};

size_t native_words_of(const struct ks_source_request *request, const struct ks_argument *argument);

/* Gives NULL if there is no memory. The caller frees the calls. */
struct native_calls *native_calls_make(const struct ks_source_request *request);

#endif
