/* Builds a request's sources into one shared object with an entry (entry.h), or finds it in the
 * cache. On a failure, the compiler's output goes to the request's log. */
#ifndef KS_NATIVE_UNITS_H
#define KS_NATIVE_UNITS_H

#include "native/compiler.h"

enum ks_status native_build_sources(const struct native_build *build);

#endif
