/* Hands a kernel file's OpenCL source to the driver's compiler. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "opencl.h"

#define DESCRIPTORS "/proc/self/fd/"

/* PoCL's files for one program take a megabyte or two. */
enum { MOST_FLAGS = 512 /* more than the runner gives */, ROOM_BYTES = 4 << 20 };

/* Returns 0 if a program has room in the folder, and otherwise an errno. */
static int try_folder(const char *folder)
{
    char path[PATH_MAX + 16];
    struct statvfs disk;

    (void)snprintf(path, sizeof path, "%s/ksweep.XXXXXX", folder);

    const int file = mkostemp(path, O_CLOEXEC);
    if (file < 0) {
        return errno;
    }

    const int cause = write(file, "", 1) != 1 ? errno
                      : fstatvfs(file, &disk) == 0 && disk.f_blocks > 0 &&
                              (uint64_t)disk.f_bavail * disk.f_frsize < ROOM_BYTES
                          ? ENOSPC
                          : 0;

    (void)close(file);
    (void)unlink(path);
    return cause;
}

/* PoCL writes to its cache for every program. If it cannot, it gives no reason, or ends the
 * process. */
static enum ks_status check_cache(const struct gpu_context *context, struct ks_message *message)
{
    const char *named = getenv("POCL_CACHE_DIR");
    const char *caches = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    cl_platform_id platform = NULL;
    char text[PATH_MAX] = "";

    (void)clGetDeviceInfo(context->device, CL_DEVICE_PLATFORM, sizeof platform, &platform, NULL);
    (void)clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof text, text, NULL);
    if (strcmp(text, "Portable Computing Language") != 0) {
        return KS_OK;
    }

    if (named != NULL) {
        (void)snprintf(text, sizeof text, "%s", named);
    } else if (caches != NULL && *caches != '\0') {
        (void)snprintf(text, sizeof text, "%s/pocl", caches);
    } else {
        (void)snprintf(text, sizeof text, "%s/.cache/pocl", home != NULL ? home : "");
    }

    const int cause = try_folder(text);

    if (cause != ENOSPC && cause != EDQUOT && cause != EROFS && cause != EACCES) {
        return KS_OK;
    }
    return ks_say(message, KS_CANNOT_WRITE,
                  "cannot write to %s, PoCL's cache of compiled programs: %s; free it, or name "
                  "another folder in POCL_CACHE_DIR",
                  text, strerror(cause));
}

/* A driver splits its options at spaces, and PoCL and Oclgrind do so even within quotation marks. A
 * space in a flag can only be part of a path, which is then named by a descriptor. Returns that
 * descriptor, or -1. */
static int write_flag(FILE *text, const char *flag)
{
    const char *path = strchr(flag, ' ') != NULL ? strchr(flag, '/') : NULL;

    if (path == NULL) {
        (void)fprintf(text, " %s", flag);
        return -1;
    }

    const int file = open(path, O_PATH | O_CLOEXEC);

    (void)fprintf(text, " %.*s" DESCRIPTORS "%d", (int)(path - flag), flag, file);
    return file;
}

/* Copies the log, with the true path in place of each descriptor. */
static void write_log(FILE *stream, const char *log)
{
    for (const char *found = NULL; (found = strstr(log, DESCRIPTORS)) != NULL;) {
        const size_t length =
            strlen(DESCRIPTORS) + strspn(found + strlen(DESCRIPTORS), "0123456789");
        char link[64];
        char path[PATH_MAX];

        (void)snprintf(link, sizeof link, "%.*s", (int)length, found);
        (void)fprintf(stream, "%.*s%s", (int)(found - log), log,
                      realpath(link, path) != NULL ? path : link);
        log = found + length;
    }
    (void)fputs(log, stream);
}

static enum ks_status build(struct gpu_context *context, struct ks_source_request source,
                            const char *options, struct gpu_module **module,
                            struct ks_message *message)
{
    FILE *const stream = source.log;
    char *log = NULL;
    size_t bytes = 0;

    source.log = open_memstream(&log, &bytes);
    if (source.log == NULL) {
        return gpu_out_of_host_memory(message);
    }

    const enum ks_status status =
        opencl_build(context, source.text, options, &source, module, message);

    if (fclose(source.log) == 0) {
        write_log(stream, log);
    }
    free(log);
    return status;
}

enum ks_status opencl_compile_source(struct gpu_context *context,
                                     const struct ks_source_request *source,
                                     struct gpu_module **module, struct ks_message *message)
{
    if (check_cache(context, message) != KS_OK) {
        return KS_CANNOT_WRITE;
    }

    const size_t count = gpu_smaller(source->flag_count, MOST_FLAGS);
    int files[MOST_FLAGS];
    char *options = NULL;
    size_t bytes = 0;
    FILE *text = open_memstream(&options, &bytes);

    if (text == NULL) {
        return gpu_out_of_host_memory(message);
    }
    (void)fputs("-cl-kernel-arg-info -w", text);
    for (size_t index = 0; index < count; index++) {
        files[index] = write_flag(text, source->flags[index]);
    }

    const enum ks_status status = fclose(text) == 0
                                      ? build(context, *source, options, module, message)
                                      : gpu_out_of_host_memory(message);

    for (size_t index = 0; index < count; index++) {
        (void)close(files[index]);
    }
    free(options);
    return status;
}
