/* The stand-in's modules, functions and launches. */
#include "stand_in.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct CUmod_st {
    void *library; /* NULL when only recording */
    struct CUfunc_st *functions;
    struct stand_in_image image;
};

struct CUfunc_st {
    struct CUfunc_st *next;
    struct stand_in_program *program;
    const struct stand_in_symbol *kernel; /* NULL when only recording */
    int most_threads;
    int shared_bytes;
    int most_dynamic_bytes;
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
    (*module)->image = *given;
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
    stand_in_withdraw(hmod);
    if (hmod->library != NULL) {
        (void)dlclose(hmod->library);
    }
    free(hmod);
    stand_in_context()->resources--;
    return CUDA_SUCCESS;
}

static const struct stand_in_symbol *find_symbol(CUmodule module, const char *name)
{
    char symbol[256];

    (void)snprintf(symbol, sizeof symbol, "stand_in_symbol_%s", name);
    return dlsym(module->library, symbol);
}

/* Finds the kernel's line among those that limits.awk wrote. */
static bool read_limits(CUmodule module, CUfunction function)
{
    char path[sizeof module->image.path + 8];
    char line[64];
    Dl_info place;
    bool is_found = false;

    (void)snprintf(path, sizeof path, "%s.limits", module->image.path);
    FILE *file = dladdr(function->kernel->address, &place) != 0 ? fopen(path, "r") : NULL;
    if (file == NULL) {
        return false;
    }
    while (!is_found && fgets(line, sizeof line, file) != NULL) {
        char *rest = line;

        is_found = (char *)place.dli_fbase + strtol(rest, &rest, 10) == function->kernel->address;
        function->shared_bytes = (int)strtol(rest, &rest, 10);
        function->most_threads = (int)strtol(rest, &rest, 10);
    }
    (void)fclose(file);
    return is_found;
}

CUresult cuModuleGetFunction(CUfunction *hfunc, CUmodule hmod, const char *name)
{
    STAND_IN_ENTER("cuModuleGetFunction");
    struct CUfunc_st found = {.next = hmod->functions, .most_threads = STAND_IN_MOST_THREADS};

    if (hmod->library != NULL) {
        found.program = dlsym(hmod->library, "stand_in_program");
        found.kernel = find_symbol(hmod, name);
        if (found.kernel == NULL || found.kernel->call == NULL) {
            return CUDA_ERROR_NOT_FOUND;
        }

        /* A kernel has one handle, which keeps its attributes. */
        for (*hfunc = hmod->functions; *hfunc != NULL; *hfunc = (*hfunc)->next) {
            if ((*hfunc)->kernel->address == found.kernel->address) {
                return CUDA_SUCCESS;
            }
        }
        if (!read_limits(hmod, &found)) {
            return CUDA_ERROR_INVALID_IMAGE;
        }
    }
    found.most_dynamic_bytes = STAND_IN_SHARED_BYTES - found.shared_bytes;

    *hfunc = malloc(sizeof found);
    if (*hfunc == NULL) {
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    **hfunc = found;
    hmod->functions = *hfunc;
    return CUDA_SUCCESS;
}

CUresult cuModuleGetGlobal(CUdeviceptr *dptr, size_t *bytes, CUmodule hmod, const char *name)
{
    STAND_IN_ENTER("cuModuleGetGlobal");
    const struct stand_in_symbol *variable = hmod->library != NULL ? find_symbol(hmod, name) : NULL;
    if (variable == NULL || variable->call != NULL) {
        return CUDA_ERROR_NOT_FOUND;
    }

    if (bytes != NULL) {
        *bytes = variable->bytes;
    }
    return dptr != NULL ? stand_in_expose(hmod, variable->address, variable->bytes, dptr)
                        : CUDA_SUCCESS;
}

CUresult cuFuncGetAttribute(int *pi, CUfunction_attribute attrib, CUfunction hfunc)
{
    STAND_IN_ENTER("cuFuncGetAttribute");
    switch (attrib) {
    case CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK:
        *pi = hfunc->most_threads;
        return CUDA_SUCCESS;
    case CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES:
        *pi = hfunc->shared_bytes;
        return CUDA_SUCCESS;
    case CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES:
        *pi = hfunc->most_dynamic_bytes;
        return CUDA_SUCCESS;
    default:
        return CUDA_ERROR_INVALID_VALUE;
    }
}

CUresult cuFuncSetAttribute(CUfunction hfunc, CUfunction_attribute attrib, int value)
{
    STAND_IN_ENTER("cuFuncSetAttribute");
    if (attrib != CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES || value < 0 ||
        value > STAND_IN_OPT_IN_BYTES - hfunc->shared_bytes) {
        return CUDA_ERROR_INVALID_VALUE;
    }
    hfunc->most_dynamic_bytes = value;
    return CUDA_SUCCESS;
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *numBlocks, CUfunction func, int blockSize,
                                                     size_t dynamicSMemSize)
{
    STAND_IN_ENTER("cuOccupancyMaxActiveBlocksPerMultiprocessor");
    if (func == NULL || blockSize <= 0 || dynamicSMemSize > (size_t)func->most_dynamic_bytes) {
        return CUDA_ERROR_INVALID_VALUE;
    }
    *numBlocks = (int)stand_in_setting("KS_STAND_IN_BLOCKS", STAND_IN_MOST_THREADS / blockSize);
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
static CUresult run(CUfunction function, void **parameters, size_t dynamic_bytes)
{
    const struct stand_in_symbol *kernel = function->kernel;
    void *arguments[STAND_IN_MOST_PARAMETERS];
    void *pointers[STAND_IN_MOST_PARAMETERS];

    for (unsigned index = 0; index < kernel->parameter_count; index++) {
        if (parameters == NULL || parameters[index] == NULL) {
            return CUDA_ERROR_INVALID_VALUE;
        }
        arguments[index] = parameters[index];
        if (kernel->pointer_mask >> index & 1) {
            CUdeviceptr address = 0;

            memcpy(&address, parameters[index], sizeof address);
            pointers[index] = stand_in_translate(address, 1);
            arguments[index] = &pointers[index];
        }
    }

    /* As on a GPU, the launch succeeds and a later call reports its fault. */
    const CUresult injected = stand_in_injected(kernel->expression);
    stand_in_context()->fault = injected != CUDA_SUCCESS ? injected
                                                         : stand_in_run(function->program, kernel,
                                                                        arguments, dynamic_bytes);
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
        block.x * block.y * block.z > (unsigned)f->most_threads ||
        sharedMemBytes > (unsigned)f->most_dynamic_bytes || extra != NULL) {
        return CUDA_ERROR_INVALID_VALUE;
    }
    if (grid.x > stand_in_setting("KS_STAND_IN_LARGEST_GRID", INT32_MAX)) {
        return CUDA_ERROR_INVALID_VALUE;
    }
    stand_in_enqueue((struct stand_in_operation){.is_launch = true});
    if (f->kernel == NULL) {
        return CUDA_SUCCESS;
    }

    f->program->grid_size = grid;
    f->program->block_size = block;
    return run(f, kernelParams, sharedMemBytes);
}
