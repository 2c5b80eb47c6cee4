/* The stand-in's modules, functions and launches. */
#include "stand_in.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct CUmod_st {
    void *library; /* NULL when only recording */
    struct CUfunc_st *functions;
};

struct CUfunc_st {
    struct CUfunc_st *next;
    struct stand_in_program *program;
    const struct stand_in_kernel *kernel;
    char name[128];
};

static bool runs_here(const struct stand_in_image *image)
{
    const int own = stand_in_context()->architecture;

    return image->architecture <= own && (image->is_ptx || image->architecture / 10 == own / 10);
}

CUresult cuModuleLoadData(CUmodule *module, const void *image)
{
    STAND_IN_ENTER("cuModuleLoadData");
    const struct stand_in_image *given = image;
    if (given == NULL || strcmp(given->magic, STAND_IN_MAGIC) != 0) {
        return CUDA_ERROR_INVALID_IMAGE;
    }
    if (!runs_here(given)) {
        return CUDA_ERROR_NO_BINARY_FOR_GPU;
    }

    const bool is_compiled = given->path[0] != '\0';
    void *library = is_compiled ? dlopen(given->path, RTLD_NOW) : NULL;
    if (is_compiled && library == NULL) {
        (void)fprintf(stderr, "stand-in: %s\n", dlerror());
        return CUDA_ERROR_INVALID_IMAGE;
    }
    *module = calloc(1, sizeof **module);
    if (*module == NULL) {
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    (*module)->library = library;
    stand_in_context()->resources++;
    return CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule hmod)
{
    STAND_IN_ENTER("cuModuleUnload");
    while (hmod->functions != NULL) {
        CUfunction function = hmod->functions;

        hmod->functions = function->next;
        free(function);
    }
    if (hmod->library != NULL) {
        (void)dlclose(hmod->library);
    }
    free(hmod);
    stand_in_context()->resources--;
    return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *hfunc, CUmodule hmod, const char *name)
{
    STAND_IN_ENTER("cuModuleGetFunction");
    struct CUfunc_st found = {.next = hmod->functions};
    char symbol[256];

    (void)snprintf(found.name, sizeof found.name, "%s", name);
    (void)snprintf(symbol, sizeof symbol, "stand_in_kernel_%s", name);
    if (hmod->library != NULL) {
        found.program = dlsym(hmod->library, "stand_in_program");
        found.kernel = dlsym(hmod->library, symbol);
        if (found.kernel == NULL) {
            return CUDA_ERROR_NOT_FOUND;
        }
    }

    *hfunc = malloc(sizeof found);
    if (*hfunc == NULL) {
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    **hfunc = found;
    hmod->functions = *hfunc;
    return CUDA_SUCCESS;
}

static unsigned most_threads(CUfunction function)
{
    return function->kernel != NULL ? function->kernel->most_threads : STAND_IN_MOST_THREADS;
}

CUresult cuFuncGetAttribute(int *pi, CUfunction_attribute attrib, CUfunction hfunc)
{
    STAND_IN_ENTER("cuFuncGetAttribute");
    if (attrib != CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK) {
        return CUDA_ERROR_INVALID_VALUE;
    }
    *pi = (int)most_threads(hfunc);
    return CUDA_SUCCESS;
}

/* `first_limit` is the attribute for x; those for y and z follow it. */
static bool is_within(struct stand_in_index size, CUdevice_attribute first_limit)
{
    const unsigned extents[] = {size.x, size.y, size.z};

    for (int axis = 0; axis < 3; axis++) {
        int limit = 0;

        (void)cuDeviceGetAttribute(&limit, first_limit + axis, stand_in_context()->device);
        if (extents[axis] == 0 || extents[axis] > (unsigned)limit) {
            return false;
        }
    }
    return true;
}

/* A pointer to anything but device memory would fault as soon as the kernel followed it. */
static CUresult run(CUfunction function, void **parameters)
{
    uint64_t arguments[STAND_IN_MOST_PARAMETERS] = {0};

    for (unsigned index = 0; index < function->kernel->parameter_count; index++) {
        if (parameters == NULL || parameters[index] == NULL) {
            return CUDA_ERROR_INVALID_VALUE;
        }
        memcpy(&arguments[index], parameters[index], sizeof *arguments);
        if (function->kernel->pointer_mask >> index & 1) {
            arguments[index] = (uintptr_t)stand_in_translate(arguments[index], 1);
        }
    }

    /* As on a GPU, the launch succeeds and a later call reports its fault. */
    const CUresult injected = stand_in_injected(function->name);
    stand_in_context()->fault = injected != CUDA_SUCCESS
                                    ? injected
                                    : stand_in_run(function->program, function->kernel, arguments);
    return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction f, unsigned int gridDimX, unsigned int gridDimY,
                        unsigned int gridDimZ, unsigned int blockDimX, unsigned int blockDimY,
                        unsigned int blockDimZ, unsigned int sharedMemBytes, CUstream hStream,
                        void **kernelParams, void **extra)
{
    STAND_IN_ENTER("cuLaunchKernel");
    const struct stand_in_index grid = {gridDimX, gridDimY, gridDimZ};
    const struct stand_in_index block = {blockDimX, blockDimY, blockDimZ};

    if (f == NULL || !stand_in_is_stream(hStream)) {
        return CUDA_ERROR_INVALID_HANDLE;
    }
    if (!is_within(grid, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X) ||
        !is_within(block, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X) ||
        block.x * block.y * block.z > most_threads(f) || sharedMemBytes > STAND_IN_SHARED_BYTES ||
        extra != NULL) {
        return CUDA_ERROR_INVALID_VALUE;
    }
    if (f->kernel == NULL) {
        return CUDA_SUCCESS;
    }

    f->program->grid_size = grid;
    f->program->block_size = block;
    return run(f, kernelParams);
}
