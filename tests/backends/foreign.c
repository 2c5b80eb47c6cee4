/* A shared object that is not a sound backend. Tests compile it with one of these macros changed. */
#include <ksweep/backend.h>

#ifndef SYMBOL
#define SYMBOL ksweep_backend
#endif
#ifndef MAGIC
#define MAGIC KS_ABI_MAGIC
#endif
#ifndef ABI_VERSION
#define ABI_VERSION KS_ABI_VERSION
#endif
#ifndef TABLE_BYTES
#define TABLE_BYTES sizeof(struct ks_backend)
#endif

const struct ks_backend SYMBOL = {
    .magic = MAGIC,
    .abi_version = ABI_VERSION,
    .size = TABLE_BYTES,
    .name = "foreign",
};
