/* Takes the place of shim.cu in a build without CUB. */
#include "shim.h"

cub_algorithm *cub_shim_find(const char *kernel, enum ks_dtype dtype)
{
    (void)kernel;
    (void)dtype;
    return NULL;
}
