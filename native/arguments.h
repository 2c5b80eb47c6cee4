/* The text for one argument of a launch, in C or C++. */
#ifndef KS_NATIVE_ARGUMENTS_H
#define KS_NATIVE_ARGUMENTS_H

#include <stdbool.h>

#include <ksweep/backend.h>

/* The variable that holds what a function has returned. */
#define NATIVE_RESULT "ks_result"

struct native_argument {
    FILE *text;
    const struct ks_argument *given;
    const char *type; /* that it is converted to in C */
    bool is_cxx;
    bool is_converted;
    struct ks_struct value;
    size_t word; /* its first, among its call's */
    struct ks_message place;
    char name[48];
};

static inline const char *native_type_of(const struct ks_argument *argument)
{
    return ks_dtype_describe(argument->dtype).in[KS_LANGUAGE_C];
}

/* Declares NAME_type, which is that of the argument's copy, or the one that it is converted to. */
void native_write_type(const struct native_argument *argument);

/* Defines NAME. Each call has a copy of its own, which the function may change. */
void native_write_copy(const struct native_argument *argument);

/* The expression that the function gets. */
void native_write_value(const struct native_argument *argument);

/* Stores what `function` has returned into a buffer of `bytes`. */
void native_write_result(const struct native_argument *result, uint64_t bytes,
                         const char *function);
struct ks_message native_misfit_of_result(const struct native_argument *result,
                                          const char *function);

/* For C: returns the complaint unless NAME_type is made of the argument's elements. */
void native_write_probe(const struct native_argument *argument, const char *complaint);

#endif
