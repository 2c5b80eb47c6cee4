#include "core/input/kernel/dependencies.h"

#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/input/kernel/model.h"
#include "core/util/clock.h"
#include "native/compiler.h"
#include "native/lists.h"
#include "workloads/recipe.h"

struct file {
    const char *path;
    enum native_owner owner;
    uint64_t status; /* a digest of what stat says, which is quick to look at again */
    uint64_t content;
};

struct list {
    struct ks_arena *arena;
    struct ks_map seen;
    struct file *files;
    size_t count;
    size_t published; /* so many are among the workload's `files` */

    /* Sums of the files' digests, so that the order in which a compiler names them is no matter. */
    uint64_t own;
    uint64_t all;

    uint64_t stamp;
    const char *toolchain;   /* in a list of libraries */
    struct ks_map by_macros; /* in a list of headers: `own` as another configuration has it */
    const char *newcomer;    /* and a file that has since come to hide one of them */
};

static uint64_t combine(uint64_t first, uint64_t second)
{
    return ks_hash(first, &second, sizeof second);
}

static uint64_t hash_text(uint64_t hash, const char *text)
{
    return ks_hash(hash, text, strlen(text) + 1);
}

/* ---- Files --------------------------------------------------------------------------------- */

/* Brings the file's digests up to date. The system's libraries are large, and nobody edits them. */
static void look_at(struct file *file)
{
    struct stat now = {0};

    stat(file->path, &now);

    const int64_t facts[] = {now.st_size,         now.st_mtim.tv_sec, now.st_mtim.tv_nsec,
                             (int64_t)now.st_ino, now.st_ctim.tv_sec, now.st_ctim.tv_nsec};
    const uint64_t status = ks_hash(0, facts, sizeof facts);

    if (status != file->status) {
        file->status = status;
        file->content = file->owner == NATIVE_SYSTEM_LIBRARY ? ks_hash(0, facts, 3 * sizeof *facts)
                                                             : native_digest_of(file->path);
    }
}

/* Gives NULL if the list has that file already, by whatever path. */
static struct file *keep(struct list *list, const char *path, enum native_owner owner)
{
    char real[PATH_MAX];

    if (!ks_map_add(list->arena, &list->seen,
                    owner == NATIVE_USER && realpath(path, real) != NULL ? real : path)) {
        return NULL;
    }

    struct file *file = KS_APPEND(list->arena, list->files, list->count);

    *file = (struct file){ks_arena_copy(list->arena, path), owner, 0, 0};
    look_at(file);
    return file;
}

static void add_file(void *context, const char *path, enum native_owner owner)
{
    struct list *list = context;
    const struct file *file = keep(list, path, owner);

    if (file != NULL) {
        const uint64_t digest = hash_text(file->content, basename(path));

        list->own += owner == NATIVE_USER ? digest : 0;
        list->all += digest;
    }
}

/* A file that is put back as it was counts as unchanged again. */
static const char *find_change(const struct list *list)
{
    for (struct file *file = list->files; file < list->files + list->count; file++) {
        struct file now = *file;

        look_at(&now);
        if (now.content != file->content) {
            return file->path;
        }
        *file = now;
    }
    return list->newcomer;
}

/* ---- Asking the compiler ------------------------------------------------------------------- */

static bool mentions(const struct list *list, const char *name, size_t length)
{
    char *line = NULL;
    size_t capacity = 0;
    bool is_found = false;

    for (size_t index = 0; index < list->count && !is_found; index++) {
        FILE *file = fopen(list->files[index].path, "re");

        for (ssize_t bytes = 0;
             file != NULL && !is_found && (bytes = getline(&line, &capacity, file)) > 0;) {
            is_found = memmem(line, (size_t)bytes, name, length) != NULL;
        }
        if (file != NULL) {
            fclose(file);
        }
    }
    free(line);
    return is_found;
}

/* Fills `headers`, and `libraries` unless that is NULL. The stamp of the headers stays 0 if the
 * compiler gives no list. A device's source is read again for each further macro that it
 * mentions. */
static void ask(const struct ks_code *code, const char *macros, struct list *headers,
                struct list *libraries)
{
    struct ks_arena *arena = headers->arena;
    const struct ks_language_info *language = &ks_languages[ks_language_of_file(code->path)];
    struct native_source source = {
        code->path, ks_arena_format(arena, "%s#include \"%s\"\n", macros, code->path), code->flags,
        code->flag_count, language->device_macros};
    struct native_lists lists = {add_file, .headers = headers, .libraries = libraries};

    add_file(headers, code->path, NATIVE_USER);
    native_list(&source, &lists);
    if (libraries != NULL) {
        libraries->stamp = combine(lists.tools, libraries->all);
        libraries->toolchain = ks_arena_copy(arena, lists.toolchain.text);
    }
    if (!lists.has_source) {
        return;
    }

    uint64_t names = lists.names;

    for (const char *const *macro = language->further_macros; macro != NULL && *macro != NULL;
         macro++) {
        if (mentions(headers, *macro, strcspn(*macro, "="))) {
            source.device_macros = ks_arena_format(arena, "%s -D%s", source.device_macros, *macro);
            native_list(&source, &lists);
            names = combine(names, lists.names);
        }
    }
    headers->stamp = combine(names, headers->all) | 1;
}

/* An empty entry of the cache says that these macros lead to the same files as the default
 * configuration's. That stays true while the stamp does, so the compiler is asked only once. */
static bool is_known_alike(const struct ks_code *code, const char *macros,
                           struct native_entry *entry)
{
    uint64_t key = hash_text(ks_hash(0, &code->stamp, sizeof code->stamp), macros);

    for (size_t index = 0; index < code->flag_count; index++) {
        key = hash_text(key, code->flags[index]);
    }
    return code->stamp.headers == 0 || native_cache_find(key, ".alike", entry);
}

/* If the cache cannot be written, the compiler is simply asked again. */
static void note_alike(const struct ks_code *code, const char *macros)
{
    struct native_entry entry;
    struct ks_message ignored;

    if (!is_known_alike(code, macros, &entry) && native_cache_begin(&entry, &ignored) == KS_OK) {
        native_cache_publish(&entry, &ignored);
    }
}

/* Returns whether the program reads other files than the default configuration. Then `headers`
 * lists them all. */
static bool includes_others(const struct ks_program *program, struct list *headers)
{
    struct native_entry entry;

    if (is_known_alike(program->code, program->macros, &entry)) {
        return false;
    }
    ask(program->code, program->macros, headers, NULL);
    return headers->stamp != program->code->stamp.headers;
}

uint64_t ks_program_digest(const struct ks_program *program)
{
    const struct ks_stamp *stamp = &program->code->stamp;
    struct ks_arena arena;
    struct list headers = {.arena = &arena};

    ks_arena_init(&arena);

    const uint64_t digest =
        combine(stamp->tools, includes_others(program, &headers) ? headers.stamp : stamp->headers);

    ks_arena_free(&arena);
    return digest;
}

/* Only a program that compiles is sure to lack no header, which might yet come. */
void ks_program_has_compiled(const struct ks_program *program, uint64_t digest)
{
    if (digest == combine(program->code->stamp.tools, program->code->stamp.headers)) {
        note_alike(program->code, program->macros);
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
    struct ks_code *const codes[KS_CODES_OF_CASE] = {
        &kernel->code[problem->language], &kernel->setup_code[ks_host_language(kernel->setup_code)],
        &kernel->reference_code[ks_reference_language(kernel, problem->language)]};

    return codes[0]->path != NULL && codes[index]->path != NULL ? codes[index] : NULL;
}

static struct list *list_named(struct ks_kernel_file *kernel, const char *name)
{
    struct list *list = KS_MAP_ITEM(kernel->arena, &kernel->lists, name, struct list);

    list->arena = kernel->arena;
    return list;
}

/* Sources in one language have the same flags. The list stays empty for a device's language. */
static struct list *libraries_of(struct ks_kernel_file *kernel, const struct ks_code *code)
{
    const struct ks_language_info *language = &ks_languages[ks_language_of_file(code->path)];

    return list_named(kernel,
                      language->is_on_host && native_is_cxx(code->path) ? "c++" : language->name);
}

/* No output may replace one of the user's files. */
static void publish(struct ks_kernel_file *kernel, struct list *list)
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
    ks_kernel_plan_macros(&problem, recipe);
    return recipe->program.macros;
}

/* Also gives the code its stamp. Without a list nothing tells that a header was edited, so then no
 * program outlasts the sweep. */
static struct list *headers_of(struct ks_kernel_file *kernel, struct ks_code *code)
{
    struct list *headers = list_named(kernel, code->path);
    struct list *libraries = libraries_of(kernel, code);
    const bool links = ks_languages[ks_language_of_file(code->path)].is_on_host;
    const char *macros = headers->count == 0 ? default_macros(kernel, code) : NULL;

    if (macros != NULL) {
        ask(code, macros, headers, links && libraries->stamp == 0 ? libraries : NULL);
        if (headers->stamp == 0) {
            libraries->stamp = combine((uint64_t)getpid(), (uint64_t)(ks_now() * 1e9));
        }
        publish(kernel, headers);
        publish(kernel, libraries);
    }
    code->stamp = (struct ks_stamp){libraries->stamp, headers->stamp};
    if (macros != NULL) {
        note_alike(code, macros);
    }
    return headers;
}

static struct list *data_of(struct ks_kernel_file *kernel)
{
    struct list *data = list_named(kernel, ".npy");

    for (size_t index = 0; index < 2 * kernel->buffer_count && data->stamp == 0; index++) {
        const struct ks_buffer_spec *buffer = &kernel->buffers[index / 2];
        const struct ks_npy *npy = index % 2 == 0 ? buffer->data : buffer->expected;

        /* The names in the kernel file may lead to other folders, so the order counts here. */
        if (npy != NULL) {
            add_file(data, npy->path, NATIVE_USER);
            data->own = combine(0, data->own);
        }
    }
    data->stamp = 1;
    return data;
}

/* ---- Stamps -------------------------------------------------------------------------------- */

void ks_stamps_make(const struct ks_problem *problem, struct ks_stamps *stamps)
{
    struct ks_kernel_file *kernel = kernel_of(problem);
    const char *changed = find_change(data_of(kernel));

    for (size_t index = 0; index < KS_CODES_OF_CASE; index++) {
        struct ks_code *code = code_of(problem, index);

        if (code != NULL) {
            const struct list *headers = headers_of(kernel, code);

            changed = changed != NULL ? changed : find_change(headers);
            changed = changed != NULL ? changed : find_change(libraries_of(kernel, code));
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
                  const struct list *others)
{
    struct list *headers = list_named(kernel, code->path);
    struct list again = {.arena = others->arena};
    const size_t known = headers->count;

    for (size_t index = 0; index < others->count; index++) {
        keep(headers, others->files[index].path, others->files[index].owner);
    }
    if (headers->count > known) {
        ask(code, default_macros(kernel, code), &again, NULL);
        headers->newcomer = again.stamp != headers->stamp ? headers->files[known].path : NULL;
    }
}

/* 0 if the user's files in the program are those of the default configuration. */
static uint64_t digest_of_others(struct ks_kernel_file *kernel, const struct ks_program *program,
                                 struct ks_arena *scratch)
{
    struct list *headers = list_named(kernel, program->code->path);
    struct list others = {.arena = scratch};
    uint64_t *digest = ks_map_get(&headers->by_macros, program->macros);

    if (digest == NULL && includes_others(program, &others) && find_change(headers) == NULL) {
        watch(kernel, program->code, &others);
        digest = KS_MAP_ITEM(kernel->arena, &headers->by_macros, program->macros, uint64_t);
        *digest = others.own - headers->own;
    }
    return digest != NULL ? *digest : 0;
}

static uint64_t digest_of_case(const struct ks_problem *problem)
{
    const struct ks_workload *workload = problem->workload;
    void (*const plans[KS_CODES_OF_CASE])(const struct ks_problem *, struct ks_recipe *) = {
        workload->plan, workload->sources->plan_setup, workload->sources->plan_reference};
    struct ks_arena scratch;
    uint64_t digest = 0;

    ks_arena_init(&scratch);

    struct ks_recipe *recipe = KS_NEW(&scratch, struct ks_recipe, 1);

    for (size_t index = 0; index < KS_CODES_OF_CASE; index++) {
        ks_recipe_clear(recipe);
        plans[index](problem, recipe);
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
    uint64_t digest = combine(kernel->sources.digests[problem->language], data_of(kernel)->own);
    struct ks_label label = {""};

    for (size_t index = 0; index < KS_CODES_OF_CASE; index++) {
        struct ks_code *code = code_of(problem, index);

        if (code != NULL) {
            digest = combine(digest, headers_of(kernel, code)->own);
            digest = combine(digest, libraries_of(kernel, code)->own);
        }
    }
    ks_append(label.text, sizeof label.text, "%012" PRIx64, digest >> 16);

    const uint64_t others =
        was_compiled && code_of(problem, 0) != NULL ? digest_of_case(problem) : 0;

    if (others != 0) {
        ks_append(label.text, sizeof label.text, "+%08" PRIx64, combine(0, others) >> 32);
    }
    return label;
}

const char *ks_source_toolchain(const struct ks_problem *problem)
{
    struct ks_code *code = code_of(problem, 0);

    headers_of(kernel_of(problem), code);
    return libraries_of(kernel_of(problem), code)->toolchain;
}
