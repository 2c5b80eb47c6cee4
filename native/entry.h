/* Each source gets an entry function that makes its launches, with each argument cast to its
 * declared type. So the compiler checks the arguments, and one program serves every size. */
#ifndef KS_NATIVE_ENTRY_H
#define KS_NATIVE_ENTRY_H

#include "native/compiler.h"

/* The entry takes an array with the arguments of all launches: a pointer as itself, and a scalar by
 * its address. */
#define NATIVE_ENTRY "ks_launches"

enum ks_status native_compile_with_entry(const struct ks_source_request *request,
                                         const struct native_build *how, struct native_entry *entry,
                                         struct ks_message *message);

#endif
