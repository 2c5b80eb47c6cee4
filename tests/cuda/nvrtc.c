/* The stand-in's NVRTC: keeps each source, and has compile.sh build it for the CPU once.
 *
 * A kept source is the whole job, for compile.sh and real_nvrtc.c alike. It ends with a line
 * `//@option TEXT` for each option but the architecture and the standard, and a line `//@name TEXT`
 * for each name expression. The kernel or variable of the Nth of those is called lowered_N.
 */
#include "stand_in.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <nvrtc.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cache.h"

#define MOST_NAMES 128

struct name {
    char *expression;
    char lowered[32];
};

struct _nvrtcProgram {
    char *source;
    struct name names[MOST_NAMES];
    size_t name_count;
    char *log; /* or NULL */
    bool is_compiled;
    struct stand_in_image image;
};

static const int architectures[] = {75, 80, 86, 89, 90, 100, 120};
#define ARCHITECTURE_COUNT (sizeof architectures / sizeof *architectures)

nvrtcResult nvrtcVersion(int *major, int *minor)
{
    *major = CUDA_VERSION / 1000;
    *minor = CUDA_VERSION % 1000 / 10;
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetNumSupportedArchs(int *numArchs)
{
    *numArchs = ARCHITECTURE_COUNT;
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetSupportedArchs(int *supportedArchs)
{
    memcpy(supportedArchs, architectures, sizeof architectures);
    return NVRTC_SUCCESS;
}

const char *nvrtcGetErrorString(nvrtcResult result)
{
    return result == NVRTC_ERROR_COMPILATION ? "NVRTC_ERROR_COMPILATION" : "another NVRTC error";
}

nvrtcResult nvrtcCreateProgram(nvrtcProgram *prog, const char *src, const char *name,
                               int numHeaders, const char *const *headers,
                               const char *const *includeNames)
{
    (void)name;
    if (src == NULL || numHeaders != 0 || headers != NULL || includeNames != NULL) {
        return NVRTC_ERROR_INVALID_INPUT;
    }

    *prog = calloc(1, sizeof **prog);
    if (*prog == NULL) {
        return NVRTC_ERROR_OUT_OF_MEMORY;
    }
    (*prog)->source = strdup(src);
    return (*prog)->source != NULL ? NVRTC_SUCCESS : NVRTC_ERROR_OUT_OF_MEMORY;
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram *prog)
{
    for (size_t index = 0; index < (*prog)->name_count; index++) {
        free((*prog)->names[index].expression);
    }
    free((*prog)->log);
    free((*prog)->source);
    free(*prog);
    *prog = NULL;
    return NVRTC_SUCCESS;
}

/* ---- Name expressions ---------------------------------------------------------------------- */

nvrtcResult nvrtcAddNameExpression(nvrtcProgram prog, const char *const name_expression)
{
    if (prog->is_compiled) {
        return NVRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION;
    }
    if (prog->name_count == MOST_NAMES) {
        return NVRTC_ERROR_OUT_OF_MEMORY;
    }

    struct name *name = &prog->names[prog->name_count];
    (void)snprintf(name->lowered, sizeof name->lowered, "lowered_%zu", prog->name_count);
    name->expression = strdup(name_expression);
    prog->name_count += name->expression != NULL;
    return name->expression != NULL ? NVRTC_SUCCESS : NVRTC_ERROR_OUT_OF_MEMORY;
}

nvrtcResult nvrtcGetLoweredName(nvrtcProgram prog, const char *const name_expression,
                                const char **lowered_name)
{
    if (!prog->is_compiled) {
        return NVRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION;
    }
    for (size_t index = 0; index < prog->name_count; index++) {
        if (strcmp(prog->names[index].expression, name_expression) == 0) {
            *lowered_name = prog->names[index].lowered;
            return NVRTC_SUCCESS;
        }
    }
    return NVRTC_ERROR_NAME_EXPRESSION_NOT_VALID;
}

/* ---- Compiling ----------------------------------------------------------------------------- */

/* Matches the NVRTC options that a kernel file is likely to have. The first three patterns reach
 * the preprocessor, and the others change nothing here. */
static bool is_further_option(const char *option)
{
    static const char *const known[] = {
        "-D?*",
        "-U?*",
        "-I?*",
        "?(-)-use_fast_math",
        "?(-)-maxrregcount=+([0-9])",
        "-lineinfo",
        "--generate-line-info",
        "?(-)-@(fmad|ftz|prec-div|prec-sqrt)=@(true|false)",
        "?(-)-restrict",
        "?(-)-extra-device-vectorization",
        "-default-device",
        "--device-as-default-execution-space",
        "--ptxas-options=?*",
        "-w",
        "--disable-warnings",
    };

    for (size_t index = 0; index < sizeof known / sizeof *known; index++) {
        if (fnmatch(known[index], option, FNM_EXTMATCH) == 0) {
            return true;
        }
    }
    return false;
}

/* These are the options that real_nvrtc.c passes by itself. */
static bool take_option(struct stand_in_image *image, const char *option)
{
    for (size_t index = 0; index < 2 * ARCHITECTURE_COUNT; index++) {
        const bool is_ptx = index % 2;
        char known[64];

        (void)snprintf(known, sizeof known, "--gpu-architecture=%s_%d", is_ptx ? "compute" : "sm",
                       architectures[index / 2]);
        if (strcmp(option, known) == 0) {
            image->is_ptx = is_ptx;
            image->architecture = architectures[index / 2];
            return true;
        }
    }
    return strcmp(option, "--std=c++17") == 0;
}

static bool run_compiler(nvrtcProgram program, char *source_path)
{
    char *const arguments[] = {STAND_IN_FOLDER "/compile.sh", source_path, program->image.path,
                               NULL};
    posix_spawn_file_actions_t actions;
    pid_t child = 0;
    int status = -1;

    FILE *log = tmpfile();
    if (log == NULL) {
        return false;
    }
    (void)posix_spawn_file_actions_init(&actions);
    (void)posix_spawn_file_actions_adddup2(&actions, fileno(log), STDOUT_FILENO);
    (void)posix_spawn_file_actions_adddup2(&actions, fileno(log), STDERR_FILENO);
    if (posix_spawn(&child, arguments[0], &actions, NULL, arguments, environ) == 0) {
        (void)waitpid(child, &status, 0);
    }
    (void)posix_spawn_file_actions_destroy(&actions);

    rewind(log);
    if (getdelim(&program->log, &(size_t){0}, '\0', log) < 0) {
        free(program->log);
        program->log = NULL;
    }
    (void)fclose(log);
    return status == 0;
}

static nvrtcResult refuse(nvrtcProgram program, nvrtcResult result, const char *reason,
                          const char *subject)
{
    if (asprintf(&program->log, "%s %s", reason, subject) < 0) {
        program->log = NULL;
    }
    return result;
}

static nvrtcResult write_job(nvrtcProgram program, int option_count, const char *const *options,
                             FILE *job)
{
    (void)fprintf(job, "%s\n", program->source);
    for (int index = 0; index < option_count; index++) {
        if (is_further_option(options[index])) {
            (void)fprintf(job, "//@option %s\n", options[index]);
        } else if (!take_option(&program->image, options[index])) {
            return refuse(program, NVRTC_ERROR_INVALID_OPTION, "unknown option", options[index]);
        }
    }
    for (size_t index = 0; index < program->name_count; index++) {
        (void)fprintf(job, "//@name %s\n", program->names[index].expression);
    }
    return NVRTC_SUCCESS;
}

static nvrtcResult compile(nvrtcProgram program, const char *job)
{
    const char *cache = getenv("KS_STAND_IN_CACHE");
    const uint64_t key = cache_key(job);
    struct stand_in_image *image = &program->image;
    char source_path[sizeof image->path];

    (void)snprintf(source_path, sizeof source_path, "%s/%016" PRIx64 ".cu",
                   cache != NULL ? cache : "", key);
    if (cache == NULL || !cache_keep(job, source_path)) {
        return refuse(program, NVRTC_ERROR_INTERNAL_ERROR, "no folder is named by",
                      "KS_STAND_IN_CACHE");
    }

    if (!stand_in_setting("KS_STAND_IN_RECORD_ONLY", 0)) {
        (void)snprintf(image->path, sizeof image->path, "%s/%016" PRIx64 ".so", cache, key);
        if (access(image->path, F_OK) != 0 && !run_compiler(program, source_path)) {
            return NVRTC_ERROR_COMPILATION;
        }
    }
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram prog, int numOptions, const char *const *options)
{
    char *job = NULL;
    size_t bytes = 0;

    free(prog->log);
    prog->log = NULL;
    prog->image =
        (struct stand_in_image){.magic = STAND_IN_MAGIC, .is_ptx = true, .architecture = 75};

    FILE *stream = open_memstream(&job, &bytes);
    if (stream == NULL) {
        return NVRTC_ERROR_OUT_OF_MEMORY;
    }
    nvrtcResult result = write_job(prog, numOptions, options, stream);
    if (fclose(stream) != 0) {
        result = NVRTC_ERROR_OUT_OF_MEMORY;
    }
    if (result == NVRTC_SUCCESS) {
        result = compile(prog, job);
    }
    free(job);
    prog->is_compiled = result == NVRTC_SUCCESS;
    return result;
}

/* ---- Results ------------------------------------------------------------------------------- */

static const char *log_of(nvrtcProgram program)
{
    return program->log != NULL ? program->log : "";
}

nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram prog, size_t *logSizeRet)
{
    *logSizeRet = strlen(log_of(prog)) + 1;
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetProgramLog(nvrtcProgram prog, char *log)
{
    memcpy(log, log_of(prog), strlen(log_of(prog)) + 1);
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetPTXSize(nvrtcProgram prog, size_t *ptxSizeRet)
{
    *ptxSizeRet = sizeof prog->image;
    return prog->is_compiled ? NVRTC_SUCCESS : NVRTC_ERROR_INVALID_PROGRAM;
}

nvrtcResult nvrtcGetPTX(nvrtcProgram prog, char *ptx)
{
    struct stand_in_image image = prog->image;

    image.is_ptx = true;
    memcpy(ptx, &image, sizeof image);
    return prog->is_compiled ? NVRTC_SUCCESS : NVRTC_ERROR_INVALID_PROGRAM;
}

/* A virtual architecture has no cubin, and that is not an error. */
nvrtcResult nvrtcGetCUBINSize(nvrtcProgram prog, size_t *cubinSizeRet)
{
    *cubinSizeRet = prog->image.is_ptx ? 0 : sizeof prog->image;
    return prog->is_compiled ? NVRTC_SUCCESS : NVRTC_ERROR_INVALID_PROGRAM;
}

nvrtcResult nvrtcGetCUBIN(nvrtcProgram prog, char *cubin)
{
    size_t bytes = 0;
    const nvrtcResult result = nvrtcGetCUBINSize(prog, &bytes);

    memcpy(cubin, &prog->image, bytes);
    return result;
}
