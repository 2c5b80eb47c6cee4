#include "native/cache.h"

#include <dirent.h>
#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

/* An entry counts as at least LEAST_BYTES, which bounds their number too. */
#define MOST_BYTES (UINT64_C(512) << 20)
enum { LEAST_BYTES = 32 << 10, KEY_DIGITS = 16, LOOKS_PER_ENTRY = 256 };

/* ---- Digests ------------------------------------------------------------------------------- */

static uint64_t digest_of_start(int file, uint64_t bytes)
{
    uint64_t words[1 << 12];
    uint64_t digest = bytes;

    for (uint64_t offset = 0; offset < bytes; offset += sizeof words) {
        const size_t wanted = MIN(sizeof words, bytes - offset);
        const size_t count = howmany(wanted, sizeof *words);

        words[count - 1] = 0;
        if (pread(file, words, wanted, (off_t)offset) != (ssize_t)wanted) {
            break;
        }
        for (size_t index = 0; index < count; index++) {
            digest = (digest ^ le64toh(words[index])) * UINT64_C(0x9e3779b97f4a7c15);
            digest ^= digest >> 29;
        }
    }
    return ks_hash(0, &digest, sizeof digest);
}

uint64_t native_digest_of(const char *path)
{
    const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;
    const uint64_t digest =
        fstat(file, &status) == 0 ? digest_of_start(file, (uint64_t)status.st_size) : 0;

    (void)close(file);
    return digest;
}

/* ---- The bound ----------------------------------------------------------------------------- */

struct aged {
    const char *name;
    time_t used;
    uint64_t bytes;
};

/* Drafts count too, since a worker that is killed leaves one behind. */
static int is_entry(const struct dirent *file)
{
    return strspn(file->d_name, "0123456789abcdef") == KEY_DIGITS &&
           file->d_name[KEY_DIGITS] == '.';
}

static int newest_first(const void *left, const void *right)
{
    const struct aged *first = left;
    const struct aged *second = right;

    return (first->used < second->used) - (first->used > second->used);
}

static void remove_oldest(int folder, struct dirent **files, size_t count, const char *newest)
{
    struct aged *entries = calloc(count, sizeof *entries);
    uint64_t total = 0;

    if (entries == NULL) {
        return;
    }
    for (size_t index = 0; index < count; index++) {
        struct stat status = {0};

        (void)fstatat(folder, files[index]->d_name, &status, AT_SYMLINK_NOFOLLOW);
        entries[index] = (struct aged){files[index]->d_name, status.st_mtime,
                                       (uint64_t)MAX(status.st_size, LEAST_BYTES)};
    }
    qsort(entries, count, sizeof *entries, newest_first);
    for (const struct aged *entry = entries; entry < entries + count; entry++) {
        total += entry->bytes;
        if (total > MOST_BYTES && strcmp(entry->name, newest) != 0) {
            (void)unlinkat(folder, entry->name, 0);
        }
    }
    free(entries);
}

/* To look at every entry is slow on a network's disk. So in a large cache only some new entries
 * lead to that, chosen by their names. */
static void keep_bound(const char *newest)
{
    const char *name = basename(newest);
    char path[PATH_MAX];
    struct dirent **files = NULL;

    (void)snprintf(path, sizeof path, "%.*s", (int)(name - newest), newest);

    const int folder = open(path, O_PATH | O_CLOEXEC);
    const int count = scandir(path, &files, is_entry, NULL);

    if (count > 0 && ks_hash(0, name, strlen(name)) % (1U + count / LOOKS_PER_ENTRY) == 0) {
        remove_oldest(folder, files, (size_t)count, name);
    }
    for (int index = 0; index < count; index++) {
        free(files[index]);
    }
    free(files);
    (void)close(folder);
}

/* ---- Entries ------------------------------------------------------------------------------- */

/* An entry ends with a digest of all that comes before, which the loader ignores. Its time of
 * modification is that of its last use. */
bool native_cache_find(uint64_t key, const char *ending, struct native_entry *entry)
{
    const char *cache = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    const bool is_named = cache != NULL && cache[0] == '/';
    uint64_t seal = 0;

    *entry->path = '\0';
    if (is_named || home != NULL) {
        (void)snprintf(entry->path, sizeof entry->path, "%s%s/ksweep/%016" PRIx64 "%s",
                       is_named ? cache : home, is_named ? "" : "/.cache", key, ending);
    }

    const int file = open(entry->path, O_RDONLY | O_CLOEXEC);
    const off_t bytes = lseek(file, -(off_t)sizeof seal, SEEK_END);
    const bool is_sound = bytes >= 0 && read(file, &seal, sizeof seal) == sizeof seal &&
                          seal == digest_of_start(file, (uint64_t)bytes);

    if (is_sound) {
        (void)futimens(file, NULL);
    }
    (void)close(file);
    return is_sound;
}

enum ks_status native_cache_refuse(const struct native_entry *entry, int cause,
                                   struct ks_message *message)
{
    return ks_say(message, KS_CANNOT_WRITE,
                  "cannot write to %.*s, the cache of compiled programs: %s; free it, or name "
                  "another folder in XDG_CACHE_HOME",
                  (int)(strrchr(entry->path, '/') - entry->path), entry->path, strerror(cause));
}

enum ks_status native_cache_begin(struct native_entry *entry, struct ks_message *message)
{
    char *draft = entry->draft;
    int cause = 0;

    if (*entry->path == '\0') {
        return ks_say(message, KS_CANNOT_WRITE,
                      "there is no cache for compiled programs: set HOME or XDG_CACHE_HOME");
    }
    (void)snprintf(draft, sizeof entry->draft, "%s.XXXXXX", entry->path);
    for (char *slash = strchr(draft + 1, '/'); slash != NULL; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        cause = mkdir(draft, S_IRWXU) == 0 || errno == EEXIST ? 0 : cause != 0 ? cause : errno;
        *slash = '/';
    }

    const int file = mkostemp(draft, O_CLOEXEC);

    if (file < 0) {
        return native_cache_refuse(entry, cause != 0 ? cause : errno, message);
    }
    (void)close(file);
    return KS_OK;
}

enum ks_status native_cache_publish(const struct native_entry *entry, struct ks_message *message)
{
    const uint64_t seal = native_digest_of(entry->draft);
    FILE *file = fopen(entry->draft, "ae");
    const bool is_written = file != NULL && fwrite(&seal, sizeof seal, 1, file) == 1;

    if (file == NULL || fclose(file) != 0 || !is_written ||
        rename(entry->draft, entry->path) != 0) {
        const int cause = errno;

        (void)unlink(entry->draft);
        return native_cache_refuse(entry, cause, message);
    }
    keep_bound(entry->path);
    return KS_OK;
}
