/* The CUDA stand-in refuses what the driver refuses, and runs kernels as a GPU would. */
#include "tests/cuda/stand_in.h"
#include "unit.h"

#include <ftw.h>
#include <nvrtc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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
    assert_int_equal(compile(kernels, "-ffast-math", &image), NVRTC_ERROR_INVALID_OPTION);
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

/* ---- Users' own CUDA C++ ------------------------------------------------------------------- */

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

struct program {
    nvrtcProgram compiled;
    nvrtcResult result;
    CUmodule module;
};

static void write_file(const struct fixture *fixture, const char *name, const char *text)
{
    char path[128];

    (void)snprintf(path, sizeof path, "%s/%s", fixture->cache, name);
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    assert_true(fputs(text, file) >= 0 && fclose(file) == 0);
}

/* As the backend does it: macros, then an #include of the user's file. */
static struct program build(const struct fixture *fixture, const char *source,
                            const char *const *names)
{
    const char *const options[] = {"--gpu-architecture=sm_90", "-DFLAG=3", "--use_fast_math",
                                   "--maxrregcount=64", "-lineinfo"};
    struct program program = {0};
    struct stand_in_image image;
    char text[256];

    write_file(fixture, "my kernel.cu", source);
    (void)snprintf(text, sizeof text, "#define T float\n#include \"%s/my kernel.cu\"\n// %p\n",
                   fixture->cache, (const void *)source);
    assert_int_equal(nvrtcCreateProgram(&program.compiled, text, NULL, 0, NULL, NULL),
                     NVRTC_SUCCESS);
    for (; *names != NULL; names++) {
        assert_int_equal(nvrtcAddNameExpression(program.compiled, *names), NVRTC_SUCCESS);
    }

    program.result =
        nvrtcCompileProgram(program.compiled, sizeof options / sizeof *options, options);
    if (nvrtcGetCUBIN(program.compiled, (char *)&image) == NVRTC_SUCCESS) {
        assert_int_equal(cuModuleLoadData(&program.module, &image), CUDA_SUCCESS);
    }
    return program;
}

static void discard(struct program *program)
{
    assert_true(program->module == NULL || cuModuleUnload(program->module) == CUDA_SUCCESS);
    assert_int_equal(nvrtcDestroyProgram(&program->compiled), NVRTC_SUCCESS);
}

static const char *lowered(const struct program *program, const char *expression)
{
    const char *name = NULL;

    assert_int_equal(nvrtcGetLoweredName(program->compiled, expression, &name), NVRTC_SUCCESS);
    return name;
}

static CUfunction function_of(const struct program *program, const char *expression)
{
    CUfunction function = NULL;

    assert_int_equal(cuModuleGetFunction(&function, program->module, lowered(program, expression)),
                     CUDA_SUCCESS);
    return function;
}

static int attribute(CUfunction function, CUfunction_attribute which)
{
    int value = -1;

    assert_int_equal(cuFuncGetAttribute(&value, which, function), CUDA_SUCCESS);
    return value;
}

static CUresult launch_block(CUfunction function, unsigned threads, unsigned shared_bytes,
                             void **parameters)
{
    return cuLaunchKernel(function, 1, 1, 1, threads, 1, 1, shared_bytes, NULL, parameters, NULL);
}

static void assert_floats(CUdeviceptr address, const float *expected, size_t count)
{
    float got[WORDS];

    assert_int_equal(cuMemcpyDtoHAsync(got, address, count * sizeof *got, NULL), CUDA_SUCCESS);
    for (size_t index = 0; index < count; index++) {
        assert_float_equal(got[index], expected[index], 1e-6);
    }
}

static void each_instance_of_a_template_has_its_limits(void **state)
{
    const struct fixture *fixture = *state;
    CUdeviceptr words = fixture->words;
    unsigned unwritten = 0;

    write_file(fixture, "beside.h", "#define TWICE(x) (2 * (x))\n");
    struct program program =
        build(fixture,
              "#include \"beside.h\"\n"
              "namespace ns { template <typename Type, int N>\n"
              "__global__ void __launch_bounds__(TWICE(N) * FLAG, 2) peek(Type *__restrict__ x)\n"
              "{ static __shared__ Type staged[N]; *x = staged[1]; staged[1] = 0; } }\n"
              "extern \"C\" { __global__ void plain() {} }\n",
              NAMES("ns::peek<T, 8>", "ns::peek<double, 100>", "plain"));
    const struct {
        const char *name;
        int threads;
        int shared_bytes;
    } expected[] = {
        {"ns::peek<T, 8>", 48, 32}, {"ns::peek<double, 100>", 600, 800}, {"plain", 1024, 0}};

    for (size_t index = 0; index < sizeof expected / sizeof *expected; index++) {
        CUfunction function = function_of(&program, expected[index].name);

        assert_int_equal(attribute(function, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
                         expected[index].threads);
        assert_int_equal(attribute(function, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES),
                         expected[index].shared_bytes);
        assert_int_equal(launch_block(function, 1, 0, (void *[]){&words}), CUDA_SUCCESS);
    }
    assert_int_equal(cuMemcpyDtoHAsync(&unwritten, words, sizeof unwritten, NULL), CUDA_SUCCESS);
    assert_int_equal(unwritten, 0xa5a5a5a5);
    discard(&program);
}

static void passes_scalars_and_inner_pointers(void **state)
{
    const struct fixture *fixture = *state;
    struct program program =
        build(fixture,
              "#include <cuda_fp16.h>\n#include <cuda_bf16.h>\n"
              "__global__ void mix(signed char a, float b, T *x, unsigned short c, double d, long "
              "long e,\n"
              "                    __half f, __nv_bfloat16 g)\n"
              "{ *(float4 *)x = make_float4(a, sqrtf(b), min(c, 70000), fabs(d));\n"
              "  x[4] = e >> 40; x[5] = f; x[6] = g; x[7] = fmaf(__ldg(x), warpSize, expf(0));\n"
              "  atomicAdd(x, 0.5f); __threadfence(); }\n",
              NAMES("mix"));
    CUdeviceptr inner = fixture->words + 16;
    void *parameters[] = {&(int8_t){-3},       &(float){6.25F},    &inner,
                          &(uint16_t){65535},  &(double){-0.125},  &(int64_t){INT64_C(5) << 40},
                          &(uint16_t){0x3e00}, &(uint16_t){0xc020}};

    assert_int_equal(launch_block(function_of(&program, "mix"), 1, 0, parameters), CUDA_SUCCESS);
    assert_floats(inner, (float[]){-2.5F, 2.5F, 65535, 0.125F, 5, 1.5F, -2.5F, -95}, 8);
    discard(&program);
}

static void constants_are_device_memory_while_loaded(void **state)
{
    CUdeviceptr words = ((const struct fixture *)*state)->words;
    struct program program = build(*state,
                                   "__constant__ T weights[4];\n"
                                   "__global__ void turn(T *x) { x[threadIdx.x] = "
                                   "__shfl_down_sync(~0U, weights[threadIdx.x % 4], 1, 2); }\n",
                                   NAMES("turn", "&weights"));
    const float weights[] = {1, 2, 3, 4};
    CUdeviceptr symbol = 0;
    size_t bytes = 0;

    assert_int_equal(cuModuleGetGlobal(&symbol, &bytes, program.module, lowered(&program, "turn")),
                     CUDA_ERROR_NOT_FOUND);
    assert_int_equal(
        cuModuleGetGlobal(&symbol, &bytes, program.module, lowered(&program, "&weights")),
        CUDA_SUCCESS);
    assert_int_equal(bytes, sizeof weights);
    assert_int_equal(cuMemcpyHtoDAsync(words, weights, bytes, NULL), CUDA_SUCCESS);
    assert_int_equal(cuMemcpyDtoDAsync(symbol, words, bytes + 1, NULL), CUDA_ERROR_INVALID_VALUE);
    assert_int_equal(cuMemcpyDtoDAsync(symbol, words, bytes, NULL), CUDA_SUCCESS);
    assert_int_equal(launch_block(function_of(&program, "turn"), 32, 0, (void *[]){&words}),
                     CUDA_SUCCESS);
    assert_floats(words, (float[]){2, 2, 4, 4}, 4);

    discard(&program);
    assert_int_equal(cuMemcpyDtoDAsync(symbol, words, bytes, NULL), CUDA_ERROR_INVALID_VALUE);
}

static void dynamic_shared_memory_is_asked_for_and_bounded(void **state)
{
    const struct fixture *fixture = *state;
    struct program program =
        build(fixture,
              "extern __shared__ __align__(16) unsigned char bytes[];\n"
              "template <typename Type> __global__ void swap(Type *x, int row)\n"
              "{ extern __shared__ Type rows[][2]; __shared__ int own[4]; own[0] = row;\n"
              "  rows[own[0]][threadIdx.x] = threadIdx.x + 1; __syncthreads();\n"
              "  x[threadIdx.x] = ((Type *)bytes)[2 * row + 1 - threadIdx.x]; }\n",
              NAMES("swap<T>"));
    const CUfunction_attribute most = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
    CUfunction swap = function_of(&program, "swap<T>");
    CUdeviceptr words = fixture->words;
    void *parameters[] = {&words, &(int){8191}};

    assert_int_equal(launch_block(swap, 2, STAND_IN_SHARED_BYTES, parameters),
                     CUDA_ERROR_INVALID_VALUE);
    assert_int_equal(cuFuncSetAttribute(swap, most, STAND_IN_OPT_IN_BYTES),
                     CUDA_ERROR_INVALID_VALUE);
    assert_int_equal(cuFuncSetAttribute(swap, most, 65536), CUDA_SUCCESS);
    assert_int_equal(launch_block(function_of(&program, "swap<T>"), 2, 65536, parameters),
                     CUDA_SUCCESS);
    assert_floats(words, (float[]){2, 1}, 2);

    assert_int_equal(launch_block(swap, 2, 65536 - 16, parameters), CUDA_SUCCESS);
    assert_int_equal(cuStreamSynchronize(NULL), CUDA_ERROR_ILLEGAL_ADDRESS);
    fixture->context->fault = CUDA_SUCCESS;
    discard(&program);
}

static void logs_every_error_at_the_users_line(void **state)
{
    struct program program = build(*state,
                                   "#define TEN(x) x x x x x x x x x x\n"
                                   "__global__ __launch_bounds__(32)\nvoid broken()\n"
                                   "{ TEN(TEN(static_assert(false);))\n"
                                   "  undeclared(); }\n",
                                   NAMES("broken", "missing"));
    size_t bytes = 0;

    assert_int_equal(program.result, NVRTC_ERROR_COMPILATION);
    assert_int_equal(nvrtcGetProgramLogSize(program.compiled, &bytes), NVRTC_SUCCESS);
    char *log = test_malloc(bytes);
    assert_int_equal(nvrtcGetProgramLog(program.compiled, log), NVRTC_SUCCESS);
    assert_true(bytes > 8192);
    assert_non_null(strstr(log, "my kernel.cu(5): error: 'undeclared'"));
    assert_non_null(strstr(log, "'missing'"));
    test_free(log);
    discard(&program);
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
        cmocka_unit_test(each_instance_of_a_template_has_its_limits),
        cmocka_unit_test(passes_scalars_and_inner_pointers),
        cmocka_unit_test(constants_are_device_memory_while_loaded),
        cmocka_unit_test(dynamic_shared_memory_is_asked_for_and_bounded),
        cmocka_unit_test(logs_every_error_at_the_users_line),
    };

    return cmocka_run_group_tests(tests, set_up, tear_down);
}
