#include "core/input/kernel/dependencies.h"

#include <inttypes.h>
#include <unistd.h>

#include "core/input/kernel/file_list.h"
#include "core/input/kernel/model.h"
#include "core/util/clock.h"
#include "native/compiler.h"
#include "workloads/recipe.h"

uint64_t ks_program_digest(const struct ks_program *program)
{
    const struct ks_stamp *stamp = &program->code->stamp;
    struct ks_arena arena;
    struct ks_file_list headers = {.arena = &arena};

    ks_arena_init(&arena);

    const uint64_t digest = ks_combine(
        stamp->tools, ks_includes_others(program, &headers) ? headers.stamp : stamp->headers);

    ks_arena_free(&arena);
    return digest;
}

/* Only a program that compiles is sure to lack no header, which might yet come. */
void ks_program_has_compiled(const struct ks_program *program, uint64_t digest)
{
    if (digest == ks_combine(program->code->stamp.tools, program->code->stamp.headers)) {
        ks_note_alike(program->code, program->macros);
    }
}

/* ---- A kernel file's lists ----------------------------------------------------------------- */

/* The lists are made when they are first needed, so they are no constant part of the workload. */
static struct ks_kernel_file *kernel_of(const struct ks_problem *problem)
{
    return (struct ks_kernel_file *)problem->workload->context;
}

static struct ks_code *code_of(const struct ks_problem *problem, size_t index)
{
    struct ks_kernel_file *kernel = kernel_of(problem);
    struct ks_code *own = &kernel->code[problem->language];
    struct ks_code *code =
        index == 0 ? own
                   : &kernel->helpers[index - 1]
                          .code[ks_helper_language(kernel, index - 1, problem->language)];

    return own->path != NULL && code->path != NULL ? code : NULL;
}

static struct ks_file_list *list_named(struct ks_kernel_file *kernel, const char *name)
{
    struct ks_file_list *list =
        KS_MAP_ITEM(kernel->arena, &kernel->lists, name, struct ks_file_list);

    list->arena = kernel->arena;
    return list;
}

/* A file may be among the sources of several programs. */
static struct ks_file_list *list_of(struct ks_kernel_file *kernel, const struct ks_code *code)
{
    struct ks_label name;
    uint64_t hash = 0;

    for (size_t index = 0; index < code->path_count; index++) {
        hash = ks_hash(hash, code->paths[index], strlen(code->paths[index]) + 1);
    }
    snprintf(name.text, sizeof name.text, "%" PRIx64, hash);
    return list_named(kernel, name.text);
}

/* Sources in one language have the same flags. The list stays empty for a device's language, and
 * for Python. */
static struct ks_file_list *libraries_of(struct ks_kernel_file *kernel, const struct ks_code *code)
{
    const struct ks_language_info *language = &ks_languages[ks_language_of_file(code->path)];

    return list_named(kernel, code->is_python                                     ? "python"
                              : language->is_on_host && native_is_cxx(code->path) ? "c++"
                                                                                  : language->name);
}

/* No output may replace one of the user's files. */
static void publish(struct ks_kernel_file *kernel, struct ks_file_list *list)
{
    struct ks_sources *sources = &kernel->sources;

    for (; list->published < list->count; list->published++) {
        if (list->files[list->published].owner == NATIVE_USER) {
            *KS_APPEND(kernel->arena, sources->files, sources->file_count) =
                list->files[list->published].path;
        }
    }
}

/* They depend on nothing that an experiment can set, so neither does the digest. */
static const char *default_macros(struct ks_kernel_file *kernel, const struct ks_code *code)
{
    const struct ks_workload *workload = &kernel->workload;
    struct ks_recipe *recipe = KS_NEW(kernel->arena, struct ks_recipe, 1);
    struct ks_given defaults[KS_MAX_PARAMETERS];
    struct ks_problem problem = {
        .workload = workload,
        .dtype = ks_dtype_named(
            ks_arena_copy_span(kernel->arena, workload->dtypes, strcspn(workload->dtypes, " "))),
        .shape = ks_cube(workload->rank, 1024),
        .language = ks_language_of_file(code->path),
    };

    problem.elements = ks_shape_elements(&problem.shape);
    ks_problem_take_defaults(&problem, defaults);
    ks_plan_macros(&problem, recipe);
    return recipe->program.macros;
}

/* Also gives the code its stamp. Without a list nothing tells that a header was edited, so then no
 * program outlasts the sweep. */
static struct ks_file_list *headers_of(struct ks_kernel_file *kernel, struct ks_code *code)
{
    struct ks_file_list *headers = list_of(kernel, code);
    struct ks_file_list *libraries = libraries_of(kernel, code);
    const bool links = ks_languages[ks_language_of_file(code->path)].is_on_host && !code->is_python;
    const char *macros = headers->count == 0 ? default_macros(kernel, code) : NULL;

    if (macros != NULL) {
        ks_list_ask(code, macros, headers, links && libraries->stamp == 0 ? libraries : NULL);
        if (headers->stamp == 0) {
            libraries->stamp = ks_combine((uint64_t)getpid(), (uint64_t)(ks_now() * 1e9));
        }
        publish(kernel, headers);
        publish(kernel, libraries);
    }
    code->stamp = (struct ks_stamp){libraries->stamp, headers->stamp};
    if (macros != NULL) {
        ks_note_alike(code, macros);
    }
    return headers;
}

static struct ks_file_list *data_of(struct ks_kernel_file *kernel)
{
    struct ks_file_list *data = list_named(kernel, ".npy");

    for (size_t index = 0; index < 2 * kernel->buffer_count && data->stamp == 0; index++) {
        const struct ks_buffer_spec *buffer = &kernel->buffers[index / 2];
        const struct ks_npy *npy = index % 2 == 0 ? buffer->data : buffer->expected;

        /* The names in the kernel file may lead to other folders, so the order counts here. */
        if (npy != NULL) {
            ks_list_add(data, npy->path, NATIVE_USER);
            data->own = ks_combine(0, data->own);
        }
    }
    data->stamp = 1;
    return data;
}

/* ---- Stamps -------------------------------------------------------------------------------- */

void ks_stamps_make(const struct ks_problem *problem, struct ks_stamps *stamps)
{
    struct ks_kernel_file *kernel = kernel_of(problem);
    const char *changed = ks_list_find_change(data_of(kernel));

    for (size_t index = 0; index < KS_CODES_OF_CASE; index++) {
        struct ks_code *code = code_of(problem, index);

        if (code != NULL) {
            const struct ks_file_list *headers = headers_of(kernel, code);

            changed = changed != NULL ? changed : ks_list_find_change(headers);
            changed = changed != NULL ? changed : ks_list_find_change(libraries_of(kernel, code));
            stamps->codes[index] = code->stamp;
        }
    }
    snprintf(stamps->changed, sizeof stamps->changed, "%s",
             changed != NULL ? basename(changed) : "");
}

void ks_stamps_take(const struct ks_problem *problem, const struct ks_stamps *stamps)
{
    for (size_t index = 0; index < KS_CODES_OF_CASE; index++) {
        if (code_of(problem, index) != NULL) {
            code_of(problem, index)->stamp = stamps->codes[index];
        }
    }
}

/* ---- The digest in `settings` -------------------------------------------------------------- */

/* The files of another configuration are watched from now on. One that the default configuration
 * would now read too was not there when the sweep began. */
static void watch(struct ks_kernel_file *kernel, const struct ks_code *code,
                  const struct ks_file_list *others)
{
    struct ks_file_list *headers = list_of(kernel, code);
    struct ks_file_list again = {.arena = others->arena};
    const size_t known = headers->count;

    for (size_t index = 0; index < others->count; index++) {
        ks_list_watch(headers, others->files[index].path, others->files[index].owner);
    }
    if (headers->count > known) {
        ks_list_ask(code, default_macros(kernel, code), &again, NULL);
        headers->newcomer = again.stamp != headers->stamp ? headers->files[known].path : NULL;
    }
}

/* 0 if the user's files in the program are those of the default configuration. */
static uint64_t digest_of_others(struct ks_kernel_file *kernel, const struct ks_program *program,
                                 struct ks_arena *scratch)
{
    struct ks_file_list *headers = list_of(kernel, program->code);
    struct ks_file_list others = {.arena = scratch};
    uint64_t *digest = ks_map_get(&headers->by_macros, program->macros);

    if (digest == NULL && ks_includes_others(program, &others) &&
        ks_list_find_change(headers) == NULL) {
        watch(kernel, program->code, &others);
        digest = KS_MAP_ITEM(kernel->arena, &headers->by_macros, program->macros, uint64_t);
        *digest = others.own - headers->own;
    }
    return digest != NULL ? *digest : 0;
}

static uint64_t digest_of_case(const struct ks_problem *problem)
{
    const struct ks_workload *workload = problem->workload;
    struct ks_arena scratch;
    uint64_t digest = 0;

    ks_arena_init(&scratch);

    struct ks_recipe *recipe = KS_NEW(&scratch, struct ks_recipe, 1);

    for (size_t index = 0; index < KS_CODES_OF_CASE; index++) {
        ks_recipe_clear(recipe);
        (index == 0 ? workload->plan : workload->sources->plan_helper[index - 1])(problem, recipe);
        if (recipe->fault.text[0] == '\0' && recipe->program.code != NULL) {
            digest += digest_of_others(kernel_of(problem), &recipe->program, &scratch);
        }
    }
    ks_arena_free(&scratch);
    return digest;
}

struct ks_label ks_source_digest(const struct ks_problem *problem, bool was_compiled)
{
    struct ks_kernel_file *kernel = kernel_of(problem);
    uint64_t digest = ks_combine(kernel->sources.digests[problem->language], data_of(kernel)->own);
    struct ks_label label = {""};

    for (size_t index = 0; index < KS_CODES_OF_CASE; index++) {
        struct ks_code *code = code_of(problem, index);

        if (code != NULL) {
            digest = ks_combine(digest, headers_of(kernel, code)->own);
            digest = ks_combine(digest, libraries_of(kernel, code)->own);
        }
    }
    ks_append(label.text, sizeof label.text, "%012" PRIx64, digest >> 16);

    const uint64_t others =
        was_compiled && code_of(problem, 0) != NULL ? digest_of_case(problem) : 0;

    if (others != 0) {
        ks_append(label.text, sizeof label.text, "+%08" PRIx64, ks_combine(0, others) >> 32);
    }
    return label;
}

const char *ks_source_toolchain(const struct ks_problem *problem)
{
    struct ks_code *code = code_of(problem, 0);

    headers_of(kernel_of(problem), code);
    return libraries_of(kernel_of(problem), code)->toolchain;
}
