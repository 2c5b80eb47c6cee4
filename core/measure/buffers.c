/* An instance's buffers, and the ways to move data in and out of them. */
#include <malloc.h>
#include <stdatomic.h>
#include <sys/param.h>

#include "core/measure/instance.h"
#include "workloads/parts.h"
#include "workloads/recipe.h"

static bool is_borrowed(const struct ks_instance *instance, size_t array)
{
    return instance->lender != NULL && instance->recipe.arrays[array].role != KS_SCRATCH;
}

static enum ks_status allocate(struct ks_instance *instance, size_t index)
{
    const struct ks_backend *backend = instance->backend;
    const struct ks_array *array = &instance->recipe.arrays[index];
    const uint64_t lead = ks_lead_bytes(&instance->recipe);
    const uint64_t bytes = instance->recipe.is_bare ? MAX(ks_array_bytes(array), 1)
                                                    : lead + ks_array_bytes(array) + KS_GUARD_BYTES;

    if (is_borrowed(instance, index)) {
        instance->buffers[index] = instance->lender->buffers[index];
        instance->hosted[index] = instance->lender->hosted[index];
        return KS_OK;
    }
    if (array->place == KS_ON_THE_DEVICE) {
        return backend->allocate(instance->device, bytes, &instance->buffers[index],
                                 instance->error);
    }
    if (array->place == KS_IN_PAGEABLE_MEMORY) {
        /* A program may rely on aligned arrays. For a transfer, plain malloc gives the memory that
         * a user's program would have, with no request for huge pages. */
        instance->hosted[index] = lead > 0 ? memalign(lead, bytes) : malloc(bytes);
        instance->buffers[index] = (struct ks_buffer *)instance->hosted[index];
        if (lead > 0) {
            ks_ask_for_huge_pages(instance->hosted[index], bytes);
        }
        return instance->hosted[index] != NULL ? KS_OK
                                               : ks_decline(instance->error, "out of host memory");
    }
    if (backend->allocate_pinned == NULL) {
        return ks_decline(instance->error,
                          "this backend gives no pinned memory: it has no allocate_pinned");
    }
    return backend->allocate_pinned(instance->device, bytes, &instance->buffers[index],
                                    (void **)&instance->hosted[index], instance->error);
}

enum ks_status ks_buffers_open(struct ks_instance *instance)
{
    for (size_t index = 0; index < instance->recipe.array_count; index++) {
        const struct ks_array *array = &instance->recipe.arrays[index];

        KS_TRY(allocate(instance, index));
        instance->buffer_count++;
        if (array->is_judged) {
            KS_TRY(ks_allocate_on_host(ks_array_bytes(array), &instance->judged[index],
                                       instance->error));
        }
    }
    return KS_OK;
}

void ks_buffers_close(struct ks_instance *instance)
{
    for (size_t index = 0; index < instance->buffer_count; index++) {
        free(instance->judged[index]);
        if (is_borrowed(instance, index)) {
            continue;
        }
        if (instance->recipe.arrays[index].place == KS_IN_PAGEABLE_MEMORY) {
            free(instance->hosted[index]);
        } else {
            instance->backend->release(instance->device, instance->buffers[index]);
        }
    }
}

enum ks_status ks_buffer_write(const struct ks_instance *instance, size_t array, int64_t offset,
                               uint64_t bytes, const void *source)
{
    const uint64_t start = ks_lead_bytes(&instance->recipe) + offset;

    if (ks_is_hosted(&instance->recipe.arrays[array])) {
        memcpy(instance->hosted[array] + start, source, bytes);
        return KS_OK;
    }
    return instance->backend->write(instance->device, instance->buffers[array], start, bytes,
                                    source, instance->error);
}

enum ks_status ks_buffer_read(const struct ks_instance *instance, size_t array, int64_t offset,
                              uint64_t bytes, void *destination)
{
    const uint64_t start = ks_lead_bytes(&instance->recipe) + offset;

    if (ks_is_hosted(&instance->recipe.arrays[array])) {
        memcpy(destination, instance->hosted[array] + start, bytes);
        return KS_OK;
    }
    return instance->backend->read(instance->device, instance->buffers[array], start, bytes,
                                   destination, instance->error);
}

uint64_t ks_chunk_length(uint64_t offset, uint64_t bytes)
{
    return bytes - offset < KS_CHUNK_BYTES ? bytes - offset : KS_CHUNK_BYTES;
}

/* ---- Whole arrays, in place ---------------------------------------------------------------- */

struct work {
    void (*on_part)(struct ks_part part);
    uint64_t lead; /* bytes of the buffer before the array */
    uint64_t bytes;
    const unsigned char *host;
    uint64_t mask;
    atomic_bool *differs;
};

/* Writes the `bytes` that a fill has at `start`, which is a multiple of 8. */
static void write_masked(unsigned char *to, const struct work *work, uint64_t start, uint64_t bytes)
{
    typedef uint64_t piece __attribute__((vector_size(16), aligned(1), may_alias));
    const unsigned char *from = work->host != NULL ? work->host + start : NULL;
    const piece mask = {work->mask, work->mask};
    uint64_t offset = 0;

    for (; offset + sizeof(piece) <= bytes; offset += sizeof(piece)) {
        piece value = mask;

        if (from != NULL) {
            value ^= *(const piece *)(from + offset);
        }
        *(piece *)(to + offset) = value;
    }
    for (; offset < bytes; offset++) {
        to[offset] = (from != NULL ? from[offset] : 0) ^
                     ((const unsigned char *)&work->mask)[offset % sizeof work->mask];
    }
}

static void fill_part(struct ks_part part)
{
    write_masked((unsigned char *)part.data[0] + part.begin, part.context, part.begin,
                 part.end - part.begin);
}

static void match_part(struct ks_part part)
{
    const struct work *work = part.context;

    if (!*work->differs && memcmp((unsigned char *)part.data[0] + part.begin,
                                  work->host + part.begin, part.end - part.begin) != 0) {
        *work->differs = true;
    }
}

static void use_buffer(void *address, void *context)
{
    const struct work *work = context;
    void *start = (char *)address + work->lead;

    ks_in_parts(
        (struct ks_part){
            .end = work->bytes, .step = KS_PART_BYTES, .data = &start, .context = work},
        work->on_part);
}

/* Declines, with no reason, an array that is small or cannot be mapped. */
static enum ks_status work_in_place(const struct ks_instance *instance, size_t array,
                                    struct work *work)
{
    struct ks_message reason = {""};

    if (instance->backend->map == NULL || work->bytes < KS_PART_BYTES ||
        ks_is_hosted(&instance->recipe.arrays[array])) {
        return KS_DECLINED;
    }
    work->lead = ks_lead_bytes(&instance->recipe);

    const enum ks_status status = instance->backend->map(instance->device, instance->buffers[array],
                                                         use_buffer, work, &reason);

    return status == KS_OK || status == KS_DECLINED
               ? status
               : ks_say(instance->error, status, "%s", reason.text);
}

enum ks_status ks_buffer_fill(const struct ks_instance *instance, size_t array, const void *source,
                              uint64_t mask)
{
    const uint64_t bytes = ks_array_bytes(&instance->recipe.arrays[array]);
    struct work work = {fill_part, .bytes = bytes, .host = source, .mask = mask};
    const enum ks_status status = work_in_place(instance, array, &work);

    if (status != KS_DECLINED) {
        return status;
    }
    if (source != NULL && mask == 0) {
        return ks_buffer_write(instance, array, 0, bytes, source);
    }
    for (uint64_t offset = 0; offset < bytes; offset += KS_CHUNK_BYTES) {
        const uint64_t length = ks_chunk_length(offset, bytes);

        write_masked(instance->session->chunk, &work, offset, length);
        KS_TRY(ks_buffer_write(instance, array, (int64_t)offset, length, instance->session->chunk));
    }
    return KS_OK;
}

enum ks_status ks_buffer_match(const struct ks_instance *instance, size_t array,
                               const void *expected, uint64_t bytes, bool *is_equal)
{
    atomic_bool differs = false;
    struct work work = {match_part, .bytes = bytes, .host = expected, .differs = &differs};
    const enum ks_status status = work_in_place(instance, array, &work);

    *is_equal = status == KS_OK && !differs;
    return status == KS_DECLINED ? KS_OK : status;
}
