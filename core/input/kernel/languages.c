#include "core/input/kernel/languages.h"

#include <strings.h>

#include "core/input/experiment/ini.h"
#include "native/dialects.h"

#define PYTHON_ENDING ".py"

static const char *const further_opencl_macros[] = {"cl_khr_fp64=1",
                                                    "cl_khr_fp16=1",
                                                    "cl_khr_int64_base_atomics=1",
                                                    "cl_khr_subgroups=1",
                                                    "cl_intel_subgroups=1",
                                                    "__OPENCL_VERSION__=200",
                                                    "__OPENCL_VERSION__=300",
                                                    "__OPENCL_C_VERSION__=200",
                                                    "__OPENCL_C_VERSION__=300",
                                                    "__FAST_RELAXED_MATH__=1",
                                                    "__clang__=1",
                                                    "__x86_64__=1",
                                                    "__AMDGCN__=1",
                                                    "cl_nv_pragma_unroll=1",
                                                    "__NV_CL_C_VERSION=120",
                                                    NULL};

static const char *const further_cuda_macros[] = {"__CUDA_ARCH__=700",       "__CUDA_ARCH__=750",
                                                  "__CUDA_ARCH__=800",       "__CUDA_ARCH__=860",
                                                  "__CUDA_ARCH__=890",       "__CUDA_ARCH__=900",
                                                  "__CUDA_ARCH__=1000",      "__CUDA_ARCH__=1200",
                                                  "__CUDACC_VER_MAJOR__=13", NULL};

const struct ks_language_info ks_languages[KS_LANGUAGE_COUNT] = {
    [KS_LANGUAGE_NONE] = {.may_compile_at_launch = true},
    [KS_LANGUAGE_OPENCL] =
        {
            .name = "opencl",
            .title = "OpenCL C",
            .endings = ".cl",
            .rarer_endings = ".opencl .ocl .clc",
            .backend = "opencl",
            .takes_local_arguments = true,
            .compiles_built_ins = true,
            .compiles_at_launch = true,
            .may_compile_at_launch = true,
            .preamble =
                "#ifdef cl_khr_fp64\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#endif\n"
                "#ifdef cl_khr_fp16\n#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n#endif\n",
            .device_macros =
                "-D__OPENCL_VERSION__=120 -D__OPENCL_C_VERSION__=120 -D__ENDIAN_LITTLE__ "
                "-DCL_VERSION_1_0=100 -DCL_VERSION_1_1=110 -DCL_VERSION_1_2=120 "
                "-DCL_VERSION_2_0=200 -DCL_VERSION_3_0=300",
            .further_macros = further_opencl_macros,
        },
    [KS_LANGUAGE_CUDA] =
        {
            .name = "cuda",
            .title = "CUDA C++",
            .endings = ".cu",
            .rarer_endings = ".cuda",
            .backend = "cuda",
            .takes_shared_and_symbols = true,
            .compiles_built_ins = true,
            .short_float_preamble = "#include <cuda_bf16.h>\n#include <cuda_fp16.h>\n",
            .device_macros = "-D__cplusplus=201703L -D__CUDACC__ -D__CUDACC_RTC__ "
                             "-D__CUDACC_VER_MAJOR__=12 -D__CUDA_ARCH__=600",
            .further_macros = further_cuda_macros,
        },
    [KS_LANGUAGE_C] =
        {
            .name = "c",
            .aliases = "c++ cpp fortran",
            .title = "C, C++ or Fortran",
            .endings = ".c .cpp .f90 " PYTHON_ENDING,
            .rarer_endings = NATIVE_CXX_ENDINGS " " NATIVE_FORTRAN_ENDINGS,
            .backend = "cpu-omp",
            .is_on_host = true,
        },
};

static bool is_among(const char *list, const char *word)
{
    return ks_word_index(list, ' ', word) >= 0;
}

enum ks_language ks_language_named(const char *word)
{
    for (enum ks_language language = 0; language < (int)KS_LANGUAGE_COUNT; language++) {
        if (is_among(ks_languages[language].name, word) ||
            is_among(ks_languages[language].aliases, word)) {
            return language;
        }
    }
    return KS_LANGUAGE_NONE;
}

enum ks_language ks_language_of_file(const char *path)
{
    const char *dot = strrchr(path, '.');
    struct ks_label ending;

    snprintf(ending.text, sizeof ending.text, "%s", dot != NULL ? dot : "");
    ks_lower(ending.text);
    for (enum ks_language language = 0; language < (int)KS_LANGUAGE_COUNT; language++) {
        if (is_among(ks_languages[language].endings, ending.text) ||
            is_among(ks_languages[language].rarer_endings, ending.text)) {
            return language;
        }
    }
    return KS_LANGUAGE_NONE;
}

bool ks_is_python(const char *path)
{
    return strcasecmp(strrchr(path, '.'), PYTHON_ENDING) == 0;
}

enum ks_language ks_language_of_backend(const char *name)
{
    for (enum ks_language language = 0; language < (int)KS_LANGUAGE_COUNT; language++) {
        if (is_among(ks_languages[language].backend, name)) {
            return language;
        }
    }
    return KS_LANGUAGE_NONE;
}

enum ks_language ks_host_language(const struct ks_code code[KS_LANGUAGE_COUNT])
{
    enum ks_language first = KS_LANGUAGE_NONE;

    for (enum ks_language language = 0; language < (int)KS_LANGUAGE_COUNT; language++) {
        if (ks_languages[language].is_on_host && code[language].path != NULL) {
            return language;
        }
        if (ks_languages[language].is_on_host && first == KS_LANGUAGE_NONE) {
            first = language;
        }
    }
    return first;
}

const char *ks_language_names(struct ks_arena *arena, unsigned set, const char *last_joint)
{
    const char *words = NULL;

    for (size_t language = 1; language < KS_LANGUAGE_COUNT; language++) {
        if (ks_has_language(set, language)) {
            words = ks_join(arena, words, " ", ks_languages[language].name);
        }
    }
    return ks_list_words(arena, words, last_joint);
}

const char *ks_language_endings(struct ks_arena *arena)
{
    const char *words = NULL;

    for (size_t language = 1; language < KS_LANGUAGE_COUNT; language++) {
        words = ks_join(arena, words, " ", ks_languages[language].endings);
    }
    return ks_list_words(arena, words, " or ");
}
