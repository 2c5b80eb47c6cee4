#include "native/calls.h"

size_t native_words_of(const struct ks_source_request *request, const struct ks_argument *argument)
{
    return (ks_value_of(request, argument).bytes + sizeof(uint64_t) - 1) / sizeof(uint64_t);
}

/* Returns the number of the call's words, and writes them unless `words` is NULL. */
static size_t write_call(const struct ks_source_request *request, const struct ks_call *call,
                         uint64_t *words)
{
    size_t count = 1;

    for (size_t index = 0; index < call->launch.argument_count; index++) {
        const struct ks_argument *argument = &call->launch.arguments[index];
        const struct ks_struct value = ks_value_of(request, argument);

        if (words != NULL) {
            memcpy(words + count, value.data, ks_is_struct(argument) ? value.bytes : sizeof *words);
        }
        count += native_words_of(request, argument);
    }
    if (words != NULL) {
        *words = call->origin;
    }
    return count;
}

struct native_calls *native_calls_make(const struct ks_source_request *request)
{
    const struct ks_call *end = request->calls + request->call_count;
    size_t count = KS_WHEN_TIMED + 1;

    for (const struct ks_call *call = request->calls; call < end; call++) {
        count += write_call(request, call, NULL);
    }

    struct native_calls *calls = calloc(1, sizeof *calls + count * sizeof *calls->words);
    const struct ks_call *call = request->calls;

    for (enum ks_when when = KS_WHEN_ONCE; calls != NULL && when <= KS_WHEN_TIMED; when++) {
        calls->starts[when] = calls->count;
        for (; call < end && call->when == when; call++) {
            calls->count += write_call(request, call, calls->words + calls->count);
        }
        calls->words[calls->count++] = UINT64_MAX;
    }
    return calls;
}
