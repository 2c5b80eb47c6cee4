/* Python as a backend for a helper, which is its device. The function runs in a process of its own, which an interpreter forks,
 * and the buffers are memory that is shared with it. */
#ifndef KS_VERIFY_PYTHON_H
#define KS_VERIFY_PYTHON_H

#include <ksweep/backend.h>

extern const struct ks_backend ks_python;

#endif
