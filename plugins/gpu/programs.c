#include "programs.h"

#include "device.h"

/* More than any bundled experiment uses in turn; `container = field` makes one for every size. */
#define MOST_PROGRAMS 512

#define DEEPEST_INCLUDE 8

struct gpu_compiled {
    struct gpu_compiled *older;
    struct gpu_module *module;
    const char *file; /* a string literal of the launch logic */
    char defines[];
};

/* ---- Sources ------------------------------------------------------------------------------- */

const char *gpu_embedded_file(const char *name)
{
    for (const struct gpu_file *file = gpu_files; file->name != NULL; file++) {
        if (strcmp(file->name, name) == 0) {
            return file->text;
        }
    }
    return NULL;
}

/* Writes a file with its `#include "..."` lines replaced, since no compiler can see embedded files. */
static enum ks_status write_file(FILE *source, const char *name, int depth,
                                 struct ks_message *message)
{
    const char *line = gpu_embedded_file(name);
    enum ks_status status = KS_OK;

    if (line == NULL) {
        return ks_say(message, KS_FAILED, "the kernel file %s is not embedded", name);
    }
    if (depth > DEEPEST_INCLUDE) {
        return ks_say(message, KS_FAILED, "the kernel file %s includes itself", name);
    }

    (void)fprintf(source, "#line 1 \"%s\"\n", name);
    for (int number = 1; *line != '\0' && status == KS_OK; number++) {
        const int length = (int)strcspn(line, "\n");
        char included[128];

        if (line[0] == '#' && sscanf(line, "#include \"%127[^\"]", included) == 1) {
            status = write_file(source, included, depth + 1, message);
            (void)fprintf(source, "#line %d \"%s\"\n", number + 1, name);
        } else {
            (void)fprintf(source, "%.*s\n", length, line);
        }
        line += length + (line[length] == '\n');
    }
    return status;
}

static enum ks_status compile(struct ks_device *device, const struct gpu_program *program,
                              struct gpu_module **module, struct ks_message *message)
{
    const char *const files[] = {device->layer->dialect, "dialect/common.cl", program->file};
    enum ks_status status = KS_OK;
    char *text = NULL;
    size_t length = 0;

    FILE *source = open_memstream(&text, &length);
    if (source == NULL) {
        return gpu_out_of_host_memory(message);
    }
    (void)fprintf(source, "/* %s */\n%s", program->file, program->defines);
    for (size_t index = 0; index < sizeof files / sizeof *files && status == KS_OK; index++) {
        status = write_file(source, files[index], 0, message);
    }
    if (fclose(source) != 0) {
        status = gpu_out_of_host_memory(message);
    }

    if (status == KS_OK) {
        status = device->layer->compile(device->context, text, module, message);
    }
    free(text);
    return status;
}

/* ---- The cache ----------------------------------------------------------------------------- */

enum ks_status gpu_programs_get(struct ks_device *device, const struct gpu_program *program,
                                struct gpu_module **module, struct ks_message *message)
{
    for (const struct gpu_compiled *known = device->programs.newest; known != NULL;
         known = known->older) {
        if (strcmp(known->file, program->file) == 0 &&
            strcmp(known->defines, program->defines) == 0) {
            *module = known->module;
            return KS_OK;
        }
    }

    const size_t defines_bytes = strlen(program->defines) + 1;
    struct gpu_compiled *compiled = malloc(sizeof *compiled + defines_bytes);
    if (compiled == NULL) {
        return gpu_out_of_host_memory(message);
    }
    const struct ks_source_request *source = program->plan->source;
    const enum ks_status status =
        source != NULL ? device->layer->compile_source(device->context, source, module, message)
                       : compile(device, program, module, message);
    if (status != KS_OK) {
        free(compiled);
        return status;
    }

    compiled->older = device->programs.newest;
    compiled->module = *module;
    compiled->file = program->file;
    memcpy(compiled->defines, program->defines, defines_bytes);
    device->programs.newest = compiled;
    device->programs.count++;
    return KS_OK;
}

void gpu_programs_trim(struct ks_device *device)
{
    if (device->programs.count > MOST_PROGRAMS) {
        gpu_programs_clear(device);
    }
}

void gpu_programs_clear(struct ks_device *device)
{
    while (device->programs.newest != NULL) {
        struct gpu_compiled *compiled = device->programs.newest;

        device->programs.newest = compiled->older;
        device->layer->unload(device->context, compiled->module);
        free(compiled);
    }
    device->programs.count = 0;
}
