#include "core/cli/seal.h"

#include <endian.h>
#include <inttypes.h>
#include <sys/stat.h>

#include "core/util/text.h"

enum { CHUNK_BYTES = 8192 };

/* How a sealed file ends. Its length does not depend on the digest. */
struct tail {
    char bytes[128];
    size_t length;
    size_t replaced; /* how many of the last bytes of the unsealed file it stands in for */
};

static void add(struct tail *tail, const void *bytes, size_t length)
{
    memcpy(tail->bytes + tail->length, bytes, length);
    tail->length += length;
}

/* The seal is a tEXt chunk: its length, type, keyword, text and CRC. The chunk IEND comes last. */
static struct tail png_tail(const char *seal)
{
    static const char keyword[] = "tEXtSoftware";
    static const char end[] = "\0\0\0\0IEND\xae\x42\x60\x82";
    struct tail tail = {.replaced = sizeof end - 1};
    uint32_t word = htobe32((uint32_t)(sizeof "Software" + strlen(seal)));
    uint32_t crc = UINT32_MAX;

    add(&tail, &word, sizeof word);
    add(&tail, keyword, sizeof keyword);
    add(&tail, seal, strlen(seal));
    for (size_t index = sizeof word; index < tail.length; index++) {
        crc ^= (unsigned char)tail.bytes[index];
        for (int bit = 0; bit < 8; bit++) {
            crc = crc >> 1 ^ (crc & 1) * 0xedb88320;
        }
    }
    word = htobe32(~crc);
    add(&tail, &word, sizeof word);
    add(&tail, end, tail.replaced);
    return tail;
}

static struct tail tail_of(enum ks_form form, const char *command, uint64_t digest)
{
    static const struct frame {
        char replaced[4];
        char before[16];
        char after[8];
    } frames[KS_FORM_COUNT] = {
        [KS_FORM_CSV] = {"\r\n", "\"", "\"\r\n"}, /* the last row's last cell was empty */
        [KS_FORM_HTML] = {"\n", "<!-- ", " -->\n"},
        [KS_FORM_MARKDOWN] = {"\n", " <!-- ", " -->\n"},
        [KS_FORM_JSON] = {"}\n", ", \"seal\": \"", "\"}\n"},
        [KS_FORM_SVG] = {"\n", "<!-- ", " -->\n"},
    };
    struct ks_label seal = {""};
    struct tail tail = {0};

    ks_append(seal.text, sizeof seal.text, "ksweep %s %016" PRIx64, command, digest);
    if (form == KS_FORM_PNG) {
        return png_tail(seal.text);
    }
    if (form == KS_FORM_WORKBOOK) { /* a zip file ends in its comment's length, and the comment */
        const uint16_t length = htole16((uint16_t)strlen(seal.text));

        tail.replaced = sizeof length;
        add(&tail, &length, sizeof length);
        add(&tail, seal.text, strlen(seal.text));
        return tail;
    }
    ks_append(tail.bytes, sizeof tail.bytes, "%s%s%s", frames[form].before, seal.text,
              frames[form].after);
    tail.length = strlen(tail.bytes);
    tail.replaced = strlen(frames[form].replaced);
    return tail;
}

static size_t chunk_length(size_t left)
{
    return left < CHUNK_BYTES ? left : CHUNK_BYTES;
}

void ks_seal(struct ks_memory_file *file, enum ks_form form, const char *command)
{
    uint64_t digest = 0;

    /* Flushing brings `content` and `bytes` up to date, here to all that the seal leaves. */
    if (fseeko(file->stream, -(off_t)tail_of(form, command, 0).replaced, SEEK_CUR) != 0 ||
        fflush(file->stream) != 0) {
        ks_out_of_memory();
    }
    for (size_t done = 0; done < file->bytes; done += CHUNK_BYTES) {
        digest = ks_hash(digest, file->content + done, chunk_length(file->bytes - done));
    }

    const struct tail tail = tail_of(form, command, digest);

    fwrite(tail.bytes, 1, tail.length, file->stream);
}

bool ks_seal_is_intact(const char *path, enum ks_form form, const char *command)
{
    const size_t length = tail_of(form, command, 0).length;
    char chunk[CHUNK_BYTES];
    uint64_t digest = 0;
    struct stat about;
    FILE *file =
        stat(path, &about) == 0 && (size_t)about.st_size > length ? fopen(path, "re") : NULL;

    if (file == NULL) {
        return false;
    }

    size_t left = (size_t)about.st_size - length;

    for (size_t bytes = 0; (bytes = fread(chunk, 1, chunk_length(left), file)) > 0; left -= bytes) {
        digest = ks_hash(digest, chunk, bytes);
    }

    const bool is_intact = left == 0 && fread(chunk, 1, sizeof chunk, file) == length &&
                           memcmp(chunk, tail_of(form, command, digest).bytes, length) == 0;

    fclose(file);
    return is_intact;
}
