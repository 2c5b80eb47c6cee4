#include "workloads/parts.h"

#include <pthread.h>
#include <stdatomic.h>

#include "workloads/recipe.h"

static cpu_set_t allowed_cpus;
static unsigned allowed_threads = 1;

/* A loop within a part is not shared out again. */
static _Thread_local bool is_in_part;

void ks_parts_allow(const cpu_set_t *cpus, unsigned threads)
{
    allowed_cpus = *cpus;
    allowed_threads = threads < CPU_SETSIZE ? threads : CPU_SETSIZE;
}

const cpu_set_t *ks_parts_cpus(void)
{
    return &allowed_cpus;
}

struct loop {
    struct ks_part whole;
    void (*work)(struct ks_part part);
    uint64_t step; /* items in a part */
    uint64_t parts;
    atomic_uint_fast64_t taken;
};

/* Each thread takes the next part when it is free. Fixed shares would be slow, since a backend's
 * idle threads may still be spinning on some CPUs. */
static void *take_parts(void *shared)
{
    struct loop *loop = shared;

    is_in_part = true;
    for (uint64_t index = 0; (index = atomic_fetch_add(&loop->taken, 1)) < loop->parts;) {
        struct ks_part part = loop->whole;

        part.begin += index * loop->step;
        part.end = index + 1 < loop->parts ? part.begin + loop->step : part.end;
        loop->work(part);
    }
    is_in_part = false;
    return NULL;
}

static void share_out(struct ks_part whole, uint64_t step, void (*work)(struct ks_part part))
{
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

void ks_in_parts(struct ks_part whole, void (*work)(struct ks_part part))
{
    const uint64_t step = whole.step > 0 ? whole.step : KS_PART_ELEMENTS;

    if (whole.end - whole.begin <= step || is_in_part) {
        work(whole);
    } else {
        share_out(whole, step, work);
    }
}

uint64_t ks_part_step(uint64_t elements)
{
    return ks_divide_up(KS_PART_ELEMENTS, elements);
}

bool ks_each_element(const struct ks_problem *problem, void *const *data,
                     void (*work)(struct ks_part part))
{
    ks_in_parts((struct ks_part){.end = problem->elements, .problem = problem, .data = data}, work);
    return true;
}

static void copy_bytes(struct ks_part part)
{
    memcpy((char *)part.data[0] + part.begin, (const char *)part.context + part.begin,
           part.end - part.begin);
}

void ks_copy_in_parts(void *to, const void *from, uint64_t bytes)
{
    ks_in_parts((struct ks_part){.end = bytes, .step = KS_PART_BYTES, .data = &to, .context = from},
                copy_bytes);
}
