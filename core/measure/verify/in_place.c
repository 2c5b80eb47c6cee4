#include "core/measure/verify/in_place.h"

#include <stdatomic.h>

#include "core/measure/worker/memory.h"
#include "workloads/parts.h"
#include "workloads/recipe.h"

struct task {
    void (*work)(struct ks_part part);
    uint64_t lead; /* bytes of the buffer before the array */
    uint64_t bytes;
    const unsigned char *host;
    unsigned char mask;
    atomic_bool *differs;
};

void ks_copy_masked(unsigned char *to, const unsigned char *from, uint64_t bytes,
                    unsigned char mask)
{
    typedef unsigned char piece __attribute__((vector_size(16), aligned(1), may_alias));
    uint64_t offset = 0;

    for (; offset + sizeof(piece) <= bytes; offset += sizeof(piece)) {
        *(piece *)(to + offset) = *(const piece *)(from + offset) ^ mask;
    }
    for (; offset < bytes; offset++) {
        to[offset] = from[offset] ^ mask;
    }
}

static void write_part(struct ks_part part)
{
    const struct task *task = part.context;

    ks_copy_masked((unsigned char *)part.data[0] + part.begin, task->host + part.begin,
                   part.end - part.begin, task->mask);
}

static void compare_part(struct ks_part part)
{
    const struct task *task = part.context;

    if (!*task->differs && memcmp((unsigned char *)part.data[0] + part.begin,
                                  task->host + part.begin, part.end - part.begin) != 0) {
        *task->differs = true;
    }
}

static void use_buffer(void *address, void *context)
{
    const struct task *task = context;
    void *start = (char *)address + task->lead;

    ks_in_parts(
        (struct ks_part){
            .end = task->bytes, .step = KS_PART_BYTES, .data = &start, .context = task},
        task->work);
}

static enum ks_status carry_out(const struct ks_trial *trial, size_t array, struct task task,
                                bool *is_done)
{
    struct ks_message reason = {""};
    enum ks_status status = KS_DECLINED;

    task.lead = ks_lead_bytes(&trial->recipe);
    if (trial->backend->map != NULL && task.bytes >= KS_PART_BYTES &&
        !ks_is_hosted(&trial->recipe.arrays[array])) {
        status =
            trial->backend->map(trial->device, trial->buffers[array], use_buffer, &task, &reason);
    }
    *is_done = status == KS_OK;
    return status == KS_OK || status == KS_DECLINED
               ? KS_OK
               : ks_say(trial->message, status, "%s", reason.text);
}

enum ks_status ks_write_in_place(const struct ks_trial *trial, size_t array, const void *source,
                                 unsigned char mask, bool *is_done)
{
    const uint64_t bytes = ks_array_bytes(&trial->recipe.arrays[array]);

    return carry_out(trial, array,
                     (struct task){write_part, .bytes = bytes, .host = source, .mask = mask},
                     is_done);
}

enum ks_status ks_match_in_place(const struct ks_trial *trial, size_t array, const void *expected,
                                 uint64_t bytes, bool *is_done)
{
    atomic_bool differs = false;

    KS_TRY(carry_out(
        trial, array,
        (struct task){compare_part, .bytes = bytes, .host = expected, .differs = &differs},
        is_done));
    *is_done &= !differs;
    return KS_OK;
}
