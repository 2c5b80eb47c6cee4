/* real-nvrtc ARCHITECTURE FOLDER SOURCE.cu...
 *
 * Compiles each source to a cubin with the toolkit's NVRTC, which needs no GPU, and leaves
 * FOLDER/SOURCE.cu.txt: ptxas's report, then the PTX. ARCHITECTURE is a number such as 90, or
 * `newest`. A source that has its result already is passed over. A source may end with options and
 * name expressions, as nvrtc.c writes them.
 */
#include <nvrtc.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MOST_OPTIONS 64

static int newest_architecture(void)
{
    int known[256] = {0};
    int count = 1;

    (void)nvrtcGetNumSupportedArchs(&count);
    (void)nvrtcGetSupportedArchs(known);
    return known[count - 1];
}

static char *read_text(const char *path)
{
    FILE *file = fopen(path, "r");
    char *text = NULL;
    size_t size = 0;

    if (file != NULL) {
        (void)!getdelim(&text, &size, '\0', file);
        (void)fclose(file);
    }
    return text;
}

static void print_part(nvrtcProgram program, nvrtcResult (*get_size)(nvrtcProgram, size_t *),
                       nvrtcResult (*get)(nvrtcProgram, char *), FILE *out)
{
    size_t bytes = 0;

    (void)get_size(program, &bytes);
    char *text = calloc(bytes + 1, 1);
    if (text != NULL && get(program, text) == NVRTC_SUCCESS) {
        (void)fprintf(out, "%s\n", text);
    }
    free(text);
}

/* The first line of a source names its kernel file. */
static bool save_result(nvrtcProgram program, const char *source, const char *path)
{
    char draft[4200];

    (void)snprintf(draft, sizeof draft, "%s.%d", path, (int)getpid());
    FILE *out = fopen(draft, "w");
    if (out == NULL) {
        perror(draft);
        return false;
    }

    (void)fprintf(out, "%.*s\n", (int)strcspn(source, "\n"), source);
    print_part(program, nvrtcGetProgramLogSize, nvrtcGetProgramLog, out);
    print_part(program, nvrtcGetPTXSize, nvrtcGetPTX, out);
    return fclose(out) == 0 && rename(draft, path) == 0;
}

/* Adds the name expressions in `job` to the program, and appends its options to the `count` that
 * are already in `options`. This cuts `job` into pieces in place. */
static int read_job(nvrtcProgram program, char *job, const char **options, int count)
{
    static const char name[] = "//@name ";
    static const char option[] = "//@option ";

    for (const char *line = NULL; (line = strsep(&job, "\n")) != NULL;) {
        if (strncmp(line, name, strlen(name)) == 0) {
            (void)nvrtcAddNameExpression(program, line + strlen(name));
        } else if (strncmp(line, option, strlen(option)) == 0 && count < MOST_OPTIONS) {
            options[count++] = line + strlen(option);
        }
    }
    return count;
}

static bool compile(const char *target, const char *source_path, const char *result_path)
{
    const char *options[MOST_OPTIONS] = {target, "--std=c++17", "--ptxas-options=--verbose"};
    char *source = read_text(source_path);
    nvrtcProgram program = NULL;
    size_t cubin_bytes = 0;

    if (nvrtcCreateProgram(&program, source, "ksweep.cu", 0, NULL, NULL) != NVRTC_SUCCESS) {
        (void)fprintf(stderr, "%s cannot be read\n", source_path);
        free(source);
        return false;
    }

    const int count = read_job(program, source, options, 3);
    const bool is_done = nvrtcCompileProgram(program, count, options) == NVRTC_SUCCESS &&
                         nvrtcGetCUBINSize(program, &cubin_bytes) == NVRTC_SUCCESS &&
                         cubin_bytes > 0 && save_result(program, source, result_path);
    if (!is_done) {
        (void)fprintf(stderr, "%s gave no cubin with %s\n", source_path, target);
        print_part(program, nvrtcGetProgramLogSize, nvrtcGetProgramLog, stderr);
    }

    (void)nvrtcDestroyProgram(&program);
    free(source);
    return is_done;
}

int main(int argc, char **argv)
{
    char target[64];

    if (argc < 4) {
        (void)fputs("usage: real-nvrtc ARCHITECTURE FOLDER SOURCE.cu...\n", stderr);
        return 2;
    }
    (void)snprintf(target, sizeof target, "--gpu-architecture=sm_%ld",
                   strcmp(argv[1], "newest") == 0 ? newest_architecture()
                                                  : strtol(argv[1], NULL, 10));

    for (int index = 3; index < argc; index++) {
        char result[4096];

        (void)snprintf(result, sizeof result, "%s/%s.txt", argv[2], basename(argv[index]));
        if (access(result, F_OK) != 0 && !compile(target, argv[index], result)) {
            return 1;
        }
    }
    return 0;
}
