/* The stand-in's NVRTC: keeps each source, and has compile.sh build it for the CPU once. */
#include "stand_in.h"

#include <inttypes.h>
#include <nvrtc.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

struct _nvrtcProgram {
    char *source;
    char log[8192];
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
    free((*prog)->source);
    free(*prog);
    *prog = NULL;
    return NVRTC_SUCCESS;
}

/* ---- Compiling ----------------------------------------------------------------------------- */

/* It knows only the options that real_nvrtc.c also passes, so the two cannot drift apart. */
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

/* FNV-1a. */
static uint64_t hash(const char *text)
{
    uint64_t value = UINT64_C(0xcbf29ce484222325);

    for (; *text != '\0'; text++) {
        value = (value ^ (unsigned char)*text) * UINT64_C(0x100000001b3);
    }
    return value;
}

/* Test files run side by side on one cache, so a file appears there whole or not at all. */
static bool keep_source(const char *source, const char *path)
{
    char draft[4200];

    (void)snprintf(draft, sizeof draft, "%s.%d", path, (int)getpid());
    FILE *file = fopen(draft, "w");
    if (file == NULL) {
        return false;
    }
    (void)fputs(source, file);
    return fclose(file) == 0 && rename(draft, path) == 0;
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
    program->log[fread(program->log, 1, sizeof program->log - 1, log)] = '\0';
    (void)fclose(log);
    return status == 0;
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram prog, int numOptions, const char *const *options)
{
    const char *cache = getenv("KS_STAND_IN_CACHE");
    const uint64_t key = hash(prog->source);
    struct stand_in_image *image = &prog->image;
    char source_path[sizeof image->path];

    *image = (struct stand_in_image){.magic = STAND_IN_MAGIC, .is_ptx = true, .architecture = 75};
    for (int index = 0; index < numOptions; index++) {
        if (!take_option(image, options[index])) {
            (void)snprintf(prog->log, sizeof prog->log, "unknown option %s", options[index]);
            return NVRTC_ERROR_INVALID_OPTION;
        }
    }

    (void)snprintf(source_path, sizeof source_path, "%s/%016" PRIx64 ".cu",
                   cache != NULL ? cache : "", key);
    if (cache == NULL || !keep_source(prog->source, source_path)) {
        (void)snprintf(prog->log, sizeof prog->log, "KS_STAND_IN_CACHE must name a folder");
        return NVRTC_ERROR_INTERNAL_ERROR;
    }

    if (!stand_in_setting("KS_STAND_IN_RECORD_ONLY", 0)) {
        (void)snprintf(image->path, sizeof image->path, "%s/%016" PRIx64 ".so", cache, key);
        if (access(image->path, F_OK) != 0 && !run_compiler(prog, source_path)) {
            return NVRTC_ERROR_COMPILATION;
        }
    }
    prog->is_compiled = true;
    return NVRTC_SUCCESS;
}

/* ---- Results ------------------------------------------------------------------------------- */

nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram prog, size_t *logSizeRet)
{
    *logSizeRet = strlen(prog->log) + 1;
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetProgramLog(nvrtcProgram prog, char *log)
{
    memcpy(log, prog->log, strlen(prog->log) + 1);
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
