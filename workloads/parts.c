#include "workloads/parts.h"

#include <pthread.h>
#include <stdatomic.h>

#include "workloads/recipe.h"

/* So many elements take several times as long as starting a thread. */
enum { PART_ELEMENTS = 1 << 17 };

static cpu_set_t allowed_cpus;
static unsigned allowed_threads = 1;

void ks_parts_allow(const cpu_set_t *cpus, unsigned threads)
{
    allowed_cpus = *cpus;
    allowed_threads = threads < CPU_SETSIZE ? threads : CPU_SETSIZE;
}

struct loop {
    struct ks_part whole;
    void (*work)(struct ks_part part);
    uint64_t step; /* items in a part */
    uint64_t parts;
    atomic_uint_fast64_t taken;
};

/* Parts are taken and not dealt, since a backend's idle threads may still be spinning on some CPUs. */
static void *take_parts(void *shared)
{
    struct loop *loop = shared;

    for (uint64_t index = 0; (index = atomic_fetch_add(&loop->taken, 1)) < loop->parts;) {
        struct ks_part part = loop->whole;

        part.begin += index * loop->step;
        part.end = index + 1 < loop->parts ? part.begin + loop->step : part.end;
        loop->work(part);
    }
    return NULL;
}

void ks_in_parts(struct ks_part whole, void (*work)(struct ks_part part))
{
    const uint64_t step = ks_divide_up(PART_ELEMENTS, whole.weight > 0 ? whole.weight : 1);
    struct loop loop = {whole, work, step, ks_divide_up(whole.end - whole.begin, step), 0};
    pthread_t helpers[CPU_SETSIZE];
    pthread_attr_t attributes;
    unsigned count = 0;

    /* A backend may have bound the caller to one CPU, which its helpers would inherit. */
    pthread_attr_init(&attributes);
    pthread_attr_setaffinity_np(&attributes, sizeof allowed_cpus, &allowed_cpus);
    while (count + 1 < allowed_threads && count + 1 + loop.taken < loop.parts &&
           pthread_create(&helpers[count], &attributes, take_parts, &loop) == 0) {
        count++;
    }
    pthread_attr_destroy(&attributes);

    take_parts(&loop);
    while (count > 0) {
        pthread_join(helpers[--count], NULL);
    }
}

bool ks_each_element(const struct ks_problem *problem, void *const *data,
                     void (*work)(struct ks_part part))
{
    ks_in_parts((struct ks_part){.end = problem->elements, .problem = problem, .data = data}, work);
    return true;
}

enum { WORD_BYTES = 16 }; /* that are copied in about the time of an element */

static void copy_words(struct ks_part part)
{
    const uint64_t start = part.begin * WORD_BYTES;

    memcpy((char *)part.data[0] + start, (const char *)part.context + start,
           (part.end - part.begin) * WORD_BYTES);
}

void ks_copy_in_parts(void *to, const void *from, uint64_t bytes)
{
    const uint64_t rest = bytes % WORD_BYTES;

    ks_in_parts((struct ks_part){.end = bytes / WORD_BYTES, .data = &to, .context = from},
                copy_words);
    memcpy((char *)to + bytes - rest, (const char *)from + bytes - rest, rest);
}
