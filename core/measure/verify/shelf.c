#include "core/measure/verify/shelf.h"

#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "core/measure/worker/memory.h"
#include "workloads/parts.h"
#include "workloads/recipe.h"

/* Linux has had MADV_COLLAPSE since 6.1. An older kernel refuses it, and the shelf keeps small
 * pages. */
#ifndef MADV_COLLAPSE
#define MADV_COLLAPSE 25
#endif

enum { PLACE_BYTES = 4096 }; /* the label and each twin begin at a multiple of this */

/* The second copy of `inout` arrays may add this much, and a fifth of the problem's size. */
#define SPARE_BYTES (UINT64_C(80) << 20)

/* The start of the file says which problem the shelf holds, and what the reference added to the
 * recipe. */
struct label {
    uint64_t key; /* 0 while the shelf holds no problem */
    uint64_t bytes_moved;
    uint64_t flops;
    uint64_t compared[KS_MAX_ARRAYS];
};

static uint64_t key_of(const struct ks_trial *trial)
{
    const struct ks_workload *workload = trial->problem.workload;
    const struct ks_job *job = trial->job;
    const uint64_t numbers[] = {job->dtype, job->seed};
    uint64_t key = ks_hash(ks_hash(0, numbers, sizeof numbers), &job->shape, sizeof job->shape);

    for (size_t index = 0; index < workload->parameter_count; index++) {
        const char *value = workload->parameters[index].keeps_answer ? "" : job->parameters[index];

        key = ks_hash(key, value, strlen(value) + 1);
    }
    return ks_hash(key, workload->name, strlen(workload->name)) | 1;
}

/* Places the twins from `start` on, and returns the bytes that they take. With a NULL `start` it
 * only counts. */
static uint64_t lay_out(struct ks_trial *trial, char *start)
{
    uint64_t offset = PLACE_BYTES;

    for (size_t index = 0; index < trial->recipe.array_count; index++) {
        const struct ks_array *array = &trial->recipe.arrays[index];
        const uint64_t bytes =
            ks_times(ks_divide_up(ks_array_bytes(array), PLACE_BYTES), PLACE_BYTES);

        if (start != NULL && array->role != KS_SCRATCH) {
            trial->host[index] = start + offset;
            trial->initial[index] = start + offset + (array->role == KS_INOUT ? bytes : 0);
        }
        offset =
            ks_plus(offset, ks_times(bytes, ks_is_input(array->role) + ks_is_output(array->role)));
    }
    return offset;
}

static void clear_part(struct ks_part part)
{
    memset((char *)part.data[0] + part.begin, 0, part.end - part.begin);
}

/* Few systems give a memory file huge pages at the first touch. Collapsing into huge pages is
 * several times faster than touching all the small ones, but needs one small page present in
 * each. */
void ks_shelf_clear(struct ks_trial *trial)
{
    struct ks_mapping *shelf = &trial->shelf;

    for (uint64_t offset = 0; offset < shelf->bytes; offset += KS_HUGE_PAGE_BYTES) {
        ((char *)shelf->start)[offset] = 0;
    }
    madvise(shelf->start, shelf->bytes, MADV_COLLAPSE);
    ks_in_parts((struct ks_part){.end = shelf->bytes, .step = KS_PART_BYTES, .data = &shelf->start},
                clear_part);
}

/* The file is mapped over memory that is reserved first. That aligns the mapping, and fails where
 * the system would not commit the memory. */
static bool map(int file, uint64_t bytes, struct ks_mapping *mapping)
{
    const int access = PROT_READ | PROT_WRITE;
    char *room = mmap(NULL, bytes + KS_HUGE_PAGE_BYTES, access, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (room == MAP_FAILED) {
        return false;
    }

    char *start = room + -(uintptr_t)room % KS_HUGE_PAGE_BYTES;

    if (mmap(start, bytes, access, MAP_SHARED | MAP_FIXED, file, 0) == MAP_FAILED) {
        munmap(room, bytes + KS_HUGE_PAGE_BYTES);
        return false;
    }
    *mapping = (struct ks_mapping){room, start, bytes};
    return true;
}

static void protect(struct ks_trial *trial)
{
    mprotect(trial->shelf.start, trial->shelf.bytes, PROT_READ);
    trial->is_shelved = true;
}

static void take(struct ks_trial *trial, const struct label *label)
{
    trial->recipe.bytes_moved = label->bytes_moved;
    trial->recipe.flops = label->flops;
    for (size_t index = 0; index < trial->recipe.array_count; index++) {
        trial->recipe.arrays[index].compared = label->compared[index];
    }
    protect(trial);
}

/* A small problem would gain nothing, and jobs that are ahead would use the shelf at the same
 * time. */
static bool may_share(const struct ks_trial *trial)
{
    return trial->recipe.program.code == NULL && trial->job->inputs == 1 && !trial->job->is_ahead &&
           ks_recipe_bytes(&trial->recipe) >= KS_HUGE_PAGE_BYTES;
}

uint64_t ks_shelf_open(struct ks_trial *trial, uint64_t host_bytes)
{
    /* A yardstick comes between two cases that may share the shelf, so it leaves the shelf alone
     * and uses the other half of the memory. */
    if (trial->job->is_yardstick) {
        return 0;
    }

    const int file = trial->session->shelf;
    const uint64_t held = (uint64_t)lseek(file, 0, SEEK_END);
    const uint64_t half = ks_plus(ks_available_host_memory(""), held) / 2;
    const uint64_t twins = ks_recipe_bytes(&trial->recipe);
    const uint64_t bytes =
        ks_times(ks_divide_up(lay_out(trial, NULL), KS_HUGE_PAGE_BYTES), KS_HUGE_PAGE_BYTES);
    const bool shares = may_share(trial) && bytes - twins <= SPARE_BYTES + twins / 5 &&
                        ks_plus(host_bytes, bytes - twins) <= half;
    const uint64_t wanted = shares ? bytes : 0;

    /* New pages are costly, so the shelf keeps its spare pages while there is room. */
    const uint64_t size = ks_plus(host_bytes, held) <= half ? MAX(held, wanted) : wanted;

    if ((size != held && ftruncate(file, (off_t)size) != 0) || !shares ||
        !map(file, bytes, &trial->shelf)) {
        return 0;
    }
    lay_out(trial, trial->shelf.start);

    struct label *label = trial->shelf.start;

    if (label->key == key_of(trial) && held >= bytes) {
        take(trial, label);
    } else {
        label->key = 0;
    }
    return MIN(held, twins);
}

void ks_shelf_publish(struct ks_trial *trial)
{
    struct label *label = trial->shelf.start;

    label->bytes_moved = trial->recipe.bytes_moved;
    label->flops = trial->recipe.flops;
    for (size_t index = 0; index < trial->recipe.array_count; index++) {
        label->compared[index] = trial->recipe.arrays[index].compared;
    }
    label->key = key_of(trial);
    protect(trial);
}

void ks_shelf_close(struct ks_trial *trial)
{
    munmap(trial->shelf.room, trial->shelf.bytes + KS_HUGE_PAGE_BYTES);
    memset(trial->host, 0, sizeof trial->host);
}
