#include "native/compiler.h"

#include <errno.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "native/fortran.h"

/* With these flags, the user's functions win over the C library's of the same names, and a missing
 * function is a link error. */
#define COMPILE_FLAGS "-g -fno-semantic-interposition"
#define LINK_FLAGS    "-shared -Wl,-Bsymbolic -Wl,-z,defs"

/* A disk that has this much left was not the one that a program overflowed. */
#define AMPLE_BYTES (UINT64_C(256) << 20)

/* The compiler writes to the cache and to its temporary folder, and only its log tells that one of
 * them was full. Gives KS_FAILED if neither was. */
static enum ks_status blame_disk(const char *log, const struct native_entry *entry,
                                 struct ks_message *message)
{
    static const int causes[] = {ENOSPC, EDQUOT};
    char folder[PATH_MAX];
    struct statvfs disk;

    (void)snprintf(folder, sizeof folder, "%.*s", (int)(basename(entry->path) - entry->path),
                   entry->path);
    for (size_t index = 0; index < sizeof causes / sizeof *causes; index++) {
        if (strstr(log, strerror(causes[index])) == NULL) {
            continue;
        }
        if (causes[index] == ENOSPC && statvfs(folder, &disk) == 0 &&
            (uint64_t)disk.f_bavail * disk.f_frsize > AMPLE_BYTES) {
            return ks_say(message, KS_CANNOT_WRITE,
                          "the compiler cannot write its temporary files: %s; name another folder "
                          "in TMPDIR",
                          strerror(ENOSPC));
        }
        return native_cache_refuse(entry, causes[index], message);
    }
    return KS_FAILED;
}

static void make_command(const struct native_build *build, const struct native_unit *unit,
                         struct native_command *command)
{
    const struct ks_source_request *request = build->request;
    const struct native_choices *choices = build->choices;
    const enum native_dialect dialect =
        unit->text == NULL ? NATIVE_FORTRAN : native_main_dialect(unit->path);
    struct ks_message words;

    (void)ks_say(&words, KS_OK, "%s %s",
                 unit->object != NULL     ? COMPILE_FLAGS " -c"
                 : choices->is_executable ? ""
                                          : COMPILE_FLAGS " " LINK_FLAGS,
                 dialect == NATIVE_FORTRAN ? ""
                 : dialect == NATIVE_CXX   ? "-x c++ - -x none"
                                           : "-x c - -x none");
    native_command_init_tuned(command, choices->compilers[dialect], dialect, words.text);
    if (dialect == NATIVE_FORTRAN) {
        native_command_add_fortran(command, unit->path, request->macros, unit->folder);
    }
    for (const char *const *word = unit->linked; word != NULL && *word != NULL; word++) {
        native_command_add(command, *word);
    }
    if (unit->object != NULL) {
        native_command_add_options(command, request->flags, request->flag_count);
    }
    for (size_t index = 0; unit->object == NULL && index < request->flag_count; index++) {
        native_command_add_flag(command, request->flags[index]);
    }
    for (const char *const *flag = choices->last_flags; flag != NULL && *flag != NULL; flag++) {
        native_command_add_flag(command, *flag);
    }
    native_command_add(command, unit->is_lenient ? "-Wno-error" : NULL);
    native_command_add(command, "-lm");
}

bool native_find_program(const struct native_build *build, uint64_t key)
{
    struct native_command command;

    make_command(build, &(struct native_unit){build->request->path, .text = ""}, &command);
    for (size_t index = 0; index < command.count; index++) {
        key = ks_hash(key, command.words[index], strlen(command.words[index]) + 1);
    }
    return native_cache_find(key, build->choices->is_executable ? ".run" : ".so", build->entry);
}

enum ks_status native_compile(const struct native_build *build, const struct native_unit *unit,
                              char **log)
{
    struct native_command command;
    enum ks_status status = KS_OK;

    make_command(build, unit, &command);
    native_command_add(&command, "-o");
    native_command_add(&command, unit->object != NULL ? unit->object : build->entry->draft);
    native_command_start(&command, unit->text != NULL ? unit->text : "");
    if (native_command_wait(&command)) {
        *build->message->text = '\0';
    } else if (command.cause != 0) {
        status = ks_say(build->message, KS_DECLINED,
                        "cannot start the compiler %s: %s; name one in %s", command.words[0],
                        strerror(command.cause), unit->text != NULL ? "CC or CXX" : "FC");
    } else if ((status = blame_disk(command.err, build->entry, build->message)) == KS_FAILED) {
        status = asprintf(log, "%s%s", command.out, command.err) >= 0
                     ? ks_say(build->message, status, "%s did not compile", basename(unit->path))
                     : ks_say(build->message, KS_DECLINED, "out of host memory");
    }
    native_command_close(&command);
    return status;
}

enum ks_status native_end_build(const struct native_build *build, enum ks_status status, char *log)
{
    if (status == KS_FAILED) {
        (void)fputs(log, build->request->log);
        free(log);
    }
    status = status == KS_OK ? native_cache_publish(build->entry, build->message) : status;
    (void)unlink(build->entry->draft);
    return status;
}
