#include "native/compiler.h"

#include <errno.h>
#include <strings.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "native/command.h"

/* With these flags, the user's functions win over the C library's of the same names, and a missing
 * function is a link error. */
#define LINK_FLAGS "-g -fno-semantic-interposition -shared -Wl,-Bsymbolic -Wl,-z,defs"

/* A disk that has this much left was not the one that a program overflowed. */
#define AMPLE_BYTES (UINT64_C(256) << 20)

bool native_is_cxx(const char *path)
{
    return strcasecmp(strrchr(path, '.'), ".c") != 0;
}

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

static enum ks_status build(struct native_command *command, const struct ks_source_request *request,
                            const char *text, const struct native_entry *entry,
                            struct ks_message *message)
{
    enum ks_status status = KS_OK;

    native_command_add(command, "-o");
    native_command_add(command, entry->draft);
    native_command_start(command, text);
    if (native_command_wait(command)) {
        status = native_cache_publish(entry, message);
    } else if (command->cause != 0) {
        status =
            ks_say(message, KS_DECLINED, "cannot start the compiler %s: %s; name one in CC or CXX",
                   command->words[0], strerror(command->cause));
    } else if ((status = blame_disk(command->err, entry, message)) == KS_FAILED) {
        (void)fprintf(request->log, "%s%s", command->out, command->err);
        (void)ks_say(message, status, "%s did not compile", basename(request->path));
    }
    native_command_close(command);
    (void)unlink(entry->draft);
    return status;
}

enum ks_status native_compile(const struct ks_source_request *request, const char *key_text,
                              const char *text, const struct native_build *how,
                              struct native_entry *entry, struct ks_message *message)
{
    const bool is_cxx = native_is_cxx(request->path);
    uint64_t key = ks_hash(0, key_text, strlen(key_text));
    struct native_command command;
    struct ks_message words;

    (void)ks_say(&words, KS_OK, "%s -x %s - -x none", how->is_executable ? "" : LINK_FLAGS,
                 is_cxx ? "c++" : "c");
    native_command_init_tuned(&command,
                              how->compiler != NULL ? how->compiler : native_compiler(is_cxx),
                              is_cxx, words.text);
    for (size_t index = 0; index < request->flag_count; index++) {
        native_command_add_flag(&command, request->flags[index]);
    }
    for (const char *const *flag = how->last_flags; flag != NULL && *flag != NULL; flag++) {
        native_command_add(&command, *flag);
    }
    native_command_add(&command, "-lm");

    for (size_t index = 0; index < command.count; index++) {
        key = ks_hash(key, command.words[index], strlen(command.words[index]) + 1);
    }
    if (native_cache_find(key, how->is_executable ? ".run" : ".so", entry)) {
        return KS_OK;
    }

    const enum ks_status status = native_cache_begin(entry, message);

    return status == KS_OK ? build(&command, request, text, entry, message) : status;
}
