/* The CUDA stand-in refuses what the driver refuses, and runs kernels as a GPU would. */
#include "tests/cuda/stand_in.h"
#include "unit.h"

#include <ftw.h>
#include <nvrtc.h>
#include <stdio.h>
#include <stdlib.h>

#define WORDS 64

static const char kernels[] =
    "extern \"C\" __global__ __launch_bounds__(64) void store(int *x, long long index)\n"
    "{ x[index] = 1; }\n"
    "extern \"C\" __global__ void misalign(int *x, long long index)\n"
    "{ *(uint4 *)(x + index) = uint4(); }\n"
    "extern \"C\" __global__ void diverge(int *x, long long lanes)\n"
    "{ if (threadIdx.x < lanes) x[0] = __ballot_sync(~0U, 1); }\n"
    "extern \"C\" __global__ void reverse(int *x, long long last)\n"
    "{ __shared__ int staged[64];\n"
    "  const int own = threadIdx.y * blockDim.x + threadIdx.x;\n"
    "  staged[own] = __shfl_up_sync(~0U, own, 1);\n"
    "  __syncthreads();\n"
    "  x[own] = staged[last - own]; }\n";

struct fixture {
    char cache[32];
    CUcontext context;
    CUmodule module;
    CUdeviceptr words;
};

static nvrtcResult compile(const char *source, const char *option, struct stand_in_image *image)
{
    nvrtcProgram program = NULL;

    assert_int_equal(nvrtcCreateProgram(&program, source, NULL, 0, NULL, NULL), NVRTC_SUCCESS);
    const nvrtcResult result = nvrtcCompileProgram(program, 1, &option);
    (void)nvrtcGetCUBIN(program, (char *)image);
    (void)nvrtcDestroyProgram(&program);
    return result;
}

static int set_up(void **state)
{
    static struct fixture fixture = {.cache = "/tmp/stand-in-XXXXXX"};
    struct stand_in_image image;

    *state = &fixture;
    assert_non_null(mkdtemp(fixture.cache));
    assert_int_equal(setenv("KS_STAND_IN_CACHE", fixture.cache, 1), 0);

    assert_int_equal(cuMemAlloc(&fixture.words, 1), CUDA_ERROR_NOT_INITIALIZED);
    assert_int_equal(cuInit(0), CUDA_SUCCESS);
    assert_int_equal(cuDevicePrimaryCtxRetain(&fixture.context, 0), CUDA_SUCCESS);
    assert_int_equal(cuCtxSetCurrent(fixture.context), CUDA_SUCCESS);
    assert_int_equal(compile(kernels, "--gpu-architecture=sm_90", &image), NVRTC_SUCCESS);
    assert_int_equal(cuModuleLoadData(&fixture.module, &image), CUDA_SUCCESS);
    assert_int_equal(cuMemAlloc(&fixture.words, WORDS * sizeof(int)), CUDA_SUCCESS);
    return 0;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status;
    (void)type;
    (void)place;
    return remove(path);
}

static int tear_down(void **state)
{
    const struct fixture *fixture = *state;

    return cuModuleUnload(fixture->module) != CUDA_SUCCESS ||
           nftw(fixture->cache, remove_entry, 4, FTW_DEPTH) != 0;
}

struct launch {
    const char *name;
    CUdeviceptr pointer;
    long long number;
    unsigned grid_y;
    struct stand_in_index block;
    unsigned shared_bytes;
};

static CUresult launch(const struct fixture *fixture, struct launch call)
{
    void *parameters[] = {&call.pointer, &call.number};
    CUfunction function = NULL;

    assert_int_equal(cuModuleGetFunction(&function, fixture->module, call.name), CUDA_SUCCESS);
    return cuLaunchKernel(function, 1, call.grid_y, 1, call.block.x, call.block.y, call.block.z,
                          call.shared_bytes, NULL, parameters, NULL);
}

static void needs_a_current_context(void **state)
{
    const struct fixture *fixture = *state;
    CUdeviceptr address = 0;

    assert_int_equal(cuCtxSetCurrent(NULL), CUDA_SUCCESS);
    assert_int_equal(cuMemAlloc(&address, 1), CUDA_ERROR_INVALID_CONTEXT);
    assert_int_equal(cuStreamSynchronize(NULL), CUDA_ERROR_INVALID_CONTEXT);
    assert_int_equal(cuCtxSetCurrent(fixture->context), CUDA_SUCCESS);
}

static void refuses_bad_copies(void **state)
{
    const CUdeviceptr words = ((const struct fixture *)*state)->words;
    int host[WORDS] = {0};
    const union {
        CUdeviceptr address;
        void *pointer;
    } device = {words};

    assert_int_equal(cuMemcpyHtoDAsync(words, host, sizeof host, NULL), CUDA_SUCCESS);
    assert_int_equal(cuMemcpyHtoDAsync(words + 1, host, sizeof host, NULL),
                     CUDA_ERROR_INVALID_VALUE);
    assert_int_equal(cuMemcpyDtoHAsync(host, words - 1, 1, NULL), CUDA_ERROR_INVALID_VALUE);
    assert_int_equal(cuMemcpyHtoDAsync((uintptr_t)host, host, 1, NULL), CUDA_ERROR_INVALID_VALUE);
    assert_int_equal(cuMemcpyDtoHAsync(device.pointer, words, 1, NULL), CUDA_ERROR_INVALID_VALUE);
    assert_int_equal(cuMemFree(words + 4), CUDA_ERROR_INVALID_VALUE);
}

static void refuses_launches_past_a_limit(void **state)
{
    const struct fixture *fixture = *state;
    const struct launch refused[] = {
        {"store", fixture->words, 0, 1, {65, 1, 1}, 0},
        {"misalign", fixture->words, 0, 1, {32, 33, 1}, 0},
        {"misalign", fixture->words, 0, 1, {1, 1, 65}, 0},
        {"store", fixture->words, 0, 65536, {1, 1, 1}, 0},
        {"store", fixture->words, 0, 0, {1, 1, 1}, 0},
        {"store", fixture->words, 0, 1, {1, 1, 1}, STAND_IN_SHARED_BYTES + 1},
    };

    for (size_t index = 0; index < sizeof refused / sizeof *refused; index++) {
        assert_int_equal(launch(fixture, refused[index]), CUDA_ERROR_INVALID_VALUE);
    }
    assert_int_equal(cuStreamSynchronize(NULL), CUDA_SUCCESS);
}

static void refuses_bad_programs(void **state)
{
    const char *greedy =
        "extern \"C\" __global__ void greedy(char *x)\n"
        "{ __shared__ char staged[49153]; staged[x[0]] = 1; x[1] = staged[x[2]]; }";
    struct stand_in_image image;
    CUmodule module = NULL;

    (void)state;
    assert_int_equal(compile(greedy, "--std=c++17", &image), NVRTC_ERROR_COMPILATION);
    assert_int_equal(compile(kernels, "-DT=float", &image), NVRTC_ERROR_INVALID_OPTION);
    assert_int_equal(compile(kernels, "--gpu-architecture=sm_80", &image), NVRTC_SUCCESS);
    assert_int_equal(cuModuleLoadData(&module, &image), CUDA_ERROR_NO_BINARY_FOR_GPU);
}

static void faults_come_late_and_stick(void **state)
{
    const struct fixture *fixture = *state;
    int host = 0;
    const struct {
        struct launch call;
        CUresult fault;
    } faults[] = {
        {{"store", fixture->words, WORDS, 1, {1, 1, 1}, 0}, CUDA_ERROR_ILLEGAL_ADDRESS},
        {{"store", (uintptr_t)&host, 0, 1, {1, 1, 1}, 0}, CUDA_ERROR_ILLEGAL_ADDRESS},
        {{"misalign", fixture->words, 1, 1, {1, 1, 1}, 0}, CUDA_ERROR_LAUNCH_FAILED},
        {{"diverge", fixture->words, 31, 1, {32, 1, 1}, 0}, CUDA_ERROR_ILLEGAL_INSTRUCTION},
    };

    for (size_t index = 0; index < sizeof faults / sizeof *faults; index++) {
        assert_int_equal(launch(fixture, faults[index].call), CUDA_SUCCESS);
        assert_int_equal(cuStreamSynchronize(NULL), faults[index].fault);
        assert_int_equal(cuMemFree(fixture->words), faults[index].fault);
        fixture->context->fault = CUDA_SUCCESS;
    }
    assert_int_equal(host, 0);
}

static void runs_barriers_and_shuffles(void **state)
{
    const struct fixture *fixture = *state;
    const struct launch reverse = {"reverse", fixture->words, WORDS - 1, 1, {8, 8, 1}, 0};
    int host[WORDS];

    assert_int_equal(launch(fixture, reverse), CUDA_SUCCESS);
    assert_int_equal(cuMemcpyDtoHAsync(host, fixture->words, sizeof host, NULL), CUDA_SUCCESS);
    for (int thread = 0; thread < WORDS; thread++) {
        assert_int_equal(host[WORDS - 1 - thread], thread % 32 == 0 ? thread : thread - 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(needs_a_current_context),
        cmocka_unit_test(refuses_bad_copies),
        cmocka_unit_test(refuses_launches_past_a_limit),
        cmocka_unit_test(refuses_bad_programs),
        cmocka_unit_test(faults_come_late_and_stick),
        cmocka_unit_test(runs_barriers_and_shuffles),
    };

    return cmocka_run_group_tests(tests, set_up, tear_down);
}
