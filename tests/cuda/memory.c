/* The stand-in's device memory. Each allocation lies between two inaccessible regions, and is known
 * by an address that the host cannot follow. */
#include "stand_in.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define DEVICE_BIT       (UINT64_C(1) << 62)
#define MAPPED_BIT       (UINT64_C(1) << 61)
#define ALIGNMENT        256
#define SHARED_ALIGNMENT 16
#define FENCE            ((size_t)1 << 16) /* a multiple of every page size */

struct allocation {
    struct allocation *next;
    char *mapping;
    size_t mapped_bytes;
    char *start;
    size_t bytes;
    CUmodule module; /* set for a module's variable, which has no mapping */
};

static struct allocation *allocations;
static size_t allocated_bytes;

static size_t round_up(size_t bytes, size_t unit)
{
    return (bytes + unit - 1) / unit * unit;
}

static CUdeviceptr address_of(const struct allocation *allocation)
{
    return (uintptr_t)allocation->start | DEVICE_BIT;
}

CUresult cuMemAlloc(CUdeviceptr *dptr, size_t bytesize)
{
    STAND_IN_ENTER("cuMemAlloc");
    const size_t limit = stand_in_setting("KS_STAND_IN_MEMORY", STAND_IN_MEMORY_BYTES);
    if (bytesize == 0) {
        return CUDA_ERROR_INVALID_VALUE;
    }
    if (bytesize > limit - allocated_bytes) {
        return CUDA_ERROR_OUT_OF_MEMORY;
    }

    const size_t usable = round_up(bytesize, FENCE);
    char *mapping = mmap(NULL, usable + 2 * FENCE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    struct allocation *allocation = malloc(sizeof *allocation);
    if (allocation == NULL || mapping == MAP_FAILED ||
        mprotect(mapping + FENCE, usable, PROT_READ | PROT_WRITE) != 0) {
        free(allocation);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }

    char *start = mapping + FENCE + usable - round_up(bytesize, ALIGNMENT);
    *allocation =
        (struct allocation){allocations, mapping, usable + 2 * FENCE, start, bytesize, NULL};
    allocations = allocation;
    allocated_bytes += bytesize;
    stand_in_context()->resources++;

    /* Device memory is not cleared, and no kernel may count on that. */
    memset(start, 0xa5, bytesize);
    *dptr = address_of(allocation);
    return CUDA_SUCCESS;
}

CUresult cuMemFree(CUdeviceptr dptr)
{
    STAND_IN_ENTER("cuMemFree");
    for (struct allocation **link = &allocations; *link != NULL; link = &(*link)->next) {
        struct allocation *allocation = *link;

        if (address_of(allocation) == dptr && allocation->module == NULL) {
            *link = allocation->next;
            allocated_bytes -= allocation->bytes;
            stand_in_context()->resources--;
            (void)munmap(allocation->mapping, allocation->mapped_bytes);
            free(allocation);
            return CUDA_SUCCESS;
        }
    }
    return CUDA_ERROR_INVALID_VALUE;
}

void *stand_in_translate(CUdeviceptr address, size_t bytes)
{
    for (const struct allocation *known = allocations; known != NULL; known = known->next) {
        const CUdeviceptr offset = address - address_of(known);

        if (offset < known->bytes && bytes <= known->bytes - offset) {
            return known->start + offset;
        }
    }
    return NULL;
}

CUresult stand_in_expose(CUmodule module, void *variable, size_t bytes, CUdeviceptr *address)
{
    struct allocation *allocation = malloc(sizeof *allocation);
    if (allocation == NULL) {
        return CUDA_ERROR_OUT_OF_MEMORY;
    }

    *allocation = (struct allocation){allocations, NULL, 0, variable, bytes, module};
    allocations = allocation;
    *address = address_of(allocation);
    return CUDA_SUCCESS;
}

void stand_in_withdraw(CUmodule module)
{
    for (struct allocation **link = &allocations; *link != NULL;) {
        struct allocation *allocation = *link;

        if (allocation->module == module) {
            *link = allocation->next;
            free(allocation);
        } else {
            link = &allocation->next;
        }
    }
}

char *stand_in_dynamic_shared(size_t bytes)
{
    static char *end;

    if (end == NULL) {
        const size_t usable = round_up(STAND_IN_OPT_IN_BYTES, FENCE);
        char *mapping = mmap(NULL, usable + FENCE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

        if (mapping == MAP_FAILED || mprotect(mapping, usable, PROT_READ | PROT_WRITE) != 0) {
            return NULL;
        }
        end = mapping + usable;
    }
    return end - round_up(bytes, SHARED_ALIGNMENT);
}

CUresult cuMemHostAlloc(void **pp, size_t bytesize, unsigned int Flags)
{
    STAND_IN_ENTER("cuMemHostAlloc");
    if ((Flags & ~(unsigned)CU_MEMHOSTALLOC_DEVICEMAP) != 0) {
        return CUDA_ERROR_INVALID_VALUE;
    }
    *pp = malloc(bytesize);
    if (*pp == NULL) {
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    memset(*pp, 0xa5, bytesize);
    stand_in_context()->resources++;
    return CUDA_SUCCESS;
}

/* The only word of host memory that is mapped for the device. */
static _Atomic uint32_t *mapped_word;

CUresult cuMemHostGetDevicePointer(CUdeviceptr *pdptr, void *p, unsigned int Flags)
{
    STAND_IN_ENTER("cuMemHostGetDevicePointer");
    mapped_word = p;
    *pdptr = MAPPED_BIT;
    return Flags == 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemFreeHost(void *p)
{
    STAND_IN_ENTER("cuMemFreeHost");
    mapped_word = p == (void *)mapped_word ? NULL : mapped_word;
    stand_in_context()->resources--;
    free(p);
    return CUDA_SUCCESS;
}

_Atomic uint32_t *stand_in_mapped_word(CUdeviceptr address)
{
    return address == MAPPED_BIT ? mapped_word : NULL;
}

static CUresult copy(void *destination, const void *source, size_t bytes, CUstream stream)
{
    if (!stand_in_is_stream(stream)) {
        return CUDA_ERROR_INVALID_HANDLE;
    }
    if (destination == NULL || source == NULL ||
        (((uintptr_t)destination | (uintptr_t)source) & DEVICE_BIT) != 0) {
        return CUDA_ERROR_INVALID_VALUE;
    }
    memcpy(destination, source, bytes);
    return CUDA_SUCCESS;
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr dstDevice, const void *srcHost, size_t ByteCount,
                           CUstream hStream)
{
    STAND_IN_ENTER("cuMemcpyHtoDAsync");
    return copy(stand_in_translate(dstDevice, ByteCount), srcHost, ByteCount, hStream);
}

CUresult cuMemcpyDtoHAsync(void *dstHost, CUdeviceptr srcDevice, size_t ByteCount, CUstream hStream)
{
    STAND_IN_ENTER("cuMemcpyDtoHAsync");
    return copy(dstHost, stand_in_translate(srcDevice, ByteCount), ByteCount, hStream);
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr dstDevice, CUdeviceptr srcDevice, size_t ByteCount,
                           CUstream hStream)
{
    STAND_IN_ENTER("cuMemcpyDtoDAsync");
    return copy(stand_in_translate(dstDevice, ByteCount), stand_in_translate(srcDevice, ByteCount),
                ByteCount, hStream);
}
