#include "native/units.h"

#include <errno.h>

#include "native/complaints.h"
#include "native/fortran.h"
#include "system/programs.h"

/* A single source in C or C++ is one unit with the entry. Otherwise each source becomes an object, and
 * makes the launches whose functions it is the first to declare. The unit with the entry then makes
 * the rest, and is linked with them. */
struct units {
    const struct native_build *build;
    unsigned left; /* a bit for each launch that no unit has taken */
    bool has_fortran;
    char *log;

    char folder[PATH_MAX];
    char *objects[KS_MAX_SOURCES];
    const char *linked[KS_MAX_SOURCES + 3];
    size_t linked_count;
};

static bool has_objects(const struct ks_source_request *request)
{
    return request->path_count > 1 || native_is_fortran(request->path);
}

/* Gives NULL if there is no memory. `path` is NULL for the unit with the entry. */
static char *text_of(const struct ks_source_request *request, const char *path,
                     const struct native_wiring *wiring)
{
    char *whole = NULL;
    size_t bytes = 0;
    FILE *text = open_memstream(&whole, &bytes);

    if (text == NULL) {
        return NULL;
    }
    if (path == NULL) {
        (void)fputs(has_objects(request) ? request->macros : request->text, text);
    } else {
        (void)fprintf(text, "%s#include \"%s\"\n", request->macros, path);
    }
    native_write_entry(text, request, wiring);
    if (fclose(text) != 0) {
        free(whole);
        return NULL;
    }
    return whole;
}

/* A bit for each launch whose function's name is a plain word, as in C and Fortran. */
static unsigned find_plain(const struct ks_source_request *request)
{
    unsigned plain = 0;

    for (size_t number = 0; number < request->launch_count; number++) {
        plain |= (unsigned)(strpbrk(request->launches[number].function, ":<( *") == NULL) << number;
    }
    return plain;
}

/* Returns whether the failure in the log has changed the wiring. */
static bool learn(const struct units *units, struct native_wiring *wiring)
{
    const struct ks_source_request *request = units->build->request;
    unsigned unknown = native_find_undeclared(request, units->log) & wiring->launches;

    if (wiring->has_entry) {
        unknown &= units->has_fortran ? find_plain(request) & ~wiring->undeclared : 0;
        wiring->undeclared |= unknown;
    } else {
        wiring->launches &= ~unknown;
    }
    return native_add_conversions(request, units->log, wiring) || unknown != 0;
}

static enum ks_status compile_wired(struct units *units, struct native_unit unit)
{
    const struct ks_source_request *request = units->build->request;
    const bool is_main = unit.object == NULL;
    const bool is_cxx = native_is_cxx(unit.path);
    struct native_wiring wiring = {
        .is_cxx = is_cxx,
        .has_entry = is_main,
        .launches = units->left & (is_main || is_cxx ? ~0U : find_plain(request)),
        .undeclared = native_is_fortran(unit.path) ? find_plain(request) : 0,
    };

    for (;;) {
        char *text = text_of(request, is_main ? NULL : unit.path, &wiring);

        unit.text = text;

        const enum ks_status status =
            text != NULL ? native_compile(units->build, &unit, &units->log)
                         : ks_say(units->build->message, KS_DECLINED, "out of host memory");

        free(text);
        if (status != KS_FAILED || !learn(units, &wiring)) {
            units->left &= ~wiring.launches;
            return status;
        }
        free(units->log);
        units->log = NULL;
        unit.is_lenient = true;
    }
}

static enum ks_status compile_object(struct units *units, size_t index)
{
    const char *path = units->build->request->paths[index];

    if (asprintf(&units->objects[index], "%s/%zu.o", units->folder, index) < 0) {
        units->objects[index] = NULL;
        return ks_say(units->build->message, KS_DECLINED, "out of host memory");
    }

    const struct native_unit unit = {path, .folder = units->folder,
                                     .object = units->objects[index]};

    units->linked[units->linked_count++] = unit.object;
    return native_is_fortran(path) ? native_compile(units->build, &unit, &units->log)
                                   : compile_wired(units, unit);
}

static enum ks_status compile_all(struct units *units)
{
    const struct ks_source_request *request = units->build->request;
    const size_t count = has_objects(request) ? request->path_count : 0;
    enum ks_status status = KS_OK;
    bool has_cxx = false;

    if (count > 0 && !native_folder_make(units->folder)) {
        return ks_say(
            units->build->message, KS_CANNOT_WRITE,
            "the compiler cannot write its temporary files: %s; name another folder in TMPDIR",
            strerror(errno));
    }
    for (size_t index = 0; index < count && status == KS_OK; index++) {
        has_cxx |= native_is_cxx(request->paths[index]);
        units->has_fortran |= native_is_fortran(request->paths[index]);
        status = compile_object(units, index);
    }
    if (has_cxx) {
        units->linked[units->linked_count++] = "-lstdc++";
    }
    if (units->has_fortran && native_has_gfortran()) {
        units->linked[units->linked_count++] = "-lgfortran";
    }
    if (status == KS_OK) {
        status = compile_wired(units, (struct native_unit){request->path, .linked = units->linked});
    }

    for (size_t index = 0; index < request->path_count; index++) {
        free(units->objects[index]);
    }
    if (count > 0) {
        native_folder_remove(units->folder);
    }
    return status;
}

/* The request's text has a digest of the first source's compiler, but not of the others'. */
static uint64_t hash_sources(const struct ks_source_request *request, const char *text)
{
    uint64_t key = ks_hash(0, text, strlen(text));

    for (size_t index = 0; has_objects(request) && index < request->path_count; index++) {
        const char *path = request->paths[index];
        const char *compiler = native_compiler(native_dialect_of(path));

        key = ks_hash(key ^ system_program_stamp(compiler), path, strlen(path) + 1);
        key = ks_hash(key, compiler, strlen(compiler) + 1);
    }
    return key;
}

enum ks_status native_build_sources(const struct native_build *build)
{
    const struct ks_source_request *request = build->request;
    struct units units = {build, .left = (1U << request->launch_count) - 1};
    char *declared =
        text_of(request, NULL, &(struct native_wiring){.has_entry = true, .launches = units.left});

    if (declared == NULL) {
        return ks_say(build->message, KS_DECLINED, "out of host memory");
    }

    const bool is_found = native_find_program(build, hash_sources(request, declared));
    enum ks_status status = is_found ? KS_OK : native_cache_begin(build->entry, build->message);

    free(declared);
    if (is_found || status != KS_OK) {
        return status;
    }
    status = compile_all(&units);
    if (status == KS_FAILED) {
        native_explain(request, units.log, build->message);
    }
    return native_end_build(build, status, units.log);
}
