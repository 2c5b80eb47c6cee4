/* cpu-omp's radix sort, called directly: on keys that are shaped to reach each of its paths, and with
 * its loops wrapped so that the work of each thread can be counted. */
#include <omp.h>
#include <stdlib.h>
#include <string.h>

#include "plugins/cpu-omp/primitives/sort/sort.h"
#include "unit.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

enum { ALIGNMENT = 256, MOST_BLOCKS = 16, POISON = 0xa5, LARGE_TEAM = 64 };

/* ---- Memory, with a guard behind each block ------------------------------------------------ */

static struct block {
    unsigned char *data;
    uint64_t bytes;
} blocks[MOST_BLOCKS];
static size_t block_count;

void *kernel_scratch(struct ks_kernel *kernel, uint64_t count, uint64_t item_bytes,
                     struct ks_message *message)
{
    const uint64_t bytes = count * item_bytes;
    unsigned char *data = aligned_alloc(ALIGNMENT, (bytes / ALIGNMENT + 2) * ALIGNMENT);

    (void)kernel;
    (void)message;
    memset(data, 0, bytes);
    memset(data + bytes, POISON, ALIGNMENT);
    blocks[block_count++] = (struct block){data, bytes};
    return data;
}

void memory_use_small_pages(void *start, uint64_t bytes)
{
    (void)start;
    (void)bytes;
}

static void free_blocks(void)
{
    while (block_count > 0) {
        const struct block block = blocks[--block_count];

        for (int offset = 0; offset < ALIGNMENT; offset++) {
            assert_int_equal(block.data[block.bytes + (uint64_t)offset], POISON);
        }
        free(block.data);
    }
}

/* ---- Keys ---------------------------------------------------------------------------------- */

enum shape { RANDOM, BELL, HALF_EQUAL, LATE_KEYS, ONE_SWAP, ONE_SWAP_REVERSED, TOP, SHAPES };

struct sorting {
    enum { SORT_U32, SORT_I64, SORT_PAIRS } kind;
    uint64_t count;
    int threads;
    enum isa isa;
    struct ks_kernel kernel;
    struct radix_state state;
};

static uint64_t mix(uint64_t bits)
{
    for (int round = 0; round < 3; round++) {
        bits = (bits ^ bits >> 31) * UINT64_C(0xd6e8feb86659fd93) + 1;
    }
    return bits;
}

/* A key's place in the order, of which a u32 takes the upper half. `knob` is the number of
 * different keys, or the place of the swap. */
static uint64_t rank_at(enum shape shape, uint64_t knob, uint64_t index, uint64_t count)
{
    const uint64_t draw = mix(index + (knob << 32));
    const uint64_t swapped = index + (index + 1 == knob) - (index == knob);

    switch (shape) {
    case RANDOM:
        return mix(draw % knob);
    case BELL: /* a flat top, so that neighbouring columns overflow but not too many */
        return draw / 5 * 4 + mix(draw) / 5;
    case HALF_EQUAL:
        return draw % 2 == 0 ? mix(draw % 3) : mix(draw % knob);
    case LATE_KEYS:
        return mix(draw % (index < count / 4 * 3 ? 2 : knob));
    case ONE_SWAP:
        return UINT64_MAX / count * swapped;
    case ONE_SWAP_REVERSED:
        return ~(UINT64_MAX / count * swapped);
    default: /* the columns' padding is a key too */
        return draw % 256 == 0 ? UINT64_MAX : draw;
    }
}

static uint64_t rank_in(const struct sorting *sorting, const void *keys, uint64_t index)
{
    return sorting->kind == SORT_U32 ? ((const uint32_t *)keys)[index]
                                     : ((const uint64_t *)keys)[index] ^ UINT64_C(1) << 63;
}

static void fill(struct sorting *sorting, enum shape shape, uint64_t knob)
{
    void **buffers = sorting->kernel.buffer;

    for (uint64_t index = 0; index < sorting->count; index++) {
        const uint64_t rank = rank_at(shape, knob, index, sorting->count);

        if (sorting->kind == SORT_U32) {
            ((uint32_t *)buffers[0])[index] = (uint32_t)(rank >> 32);
        } else {
            ((uint64_t *)buffers[0])[index] = rank ^ UINT64_C(1) << 63;
        }
        if (sorting->kind == SORT_PAIRS) {
            ((uint64_t *)buffers[1])[index] = index;
        }
    }
}

/* ---- One sort ------------------------------------------------------------------------------ */

static void prepare(struct sorting *sorting)
{
    struct ks_kernel *kernel = &sorting->kernel;
    const bool is_narrow = sorting->kind == SORT_U32;
    const bool has_values = sorting->kind == SORT_PAIRS;
    const struct codecs *codecs = FOR_ISA(sort_codecs, sorting->isa)[is_narrow ? KS_U32 : KS_I64];

    kernel->isa = sorting->isa;
    kernel->elements = sorting->count;
    kernel->most_threads = sorting->threads;
    kernel->state = &sorting->state;
    for (int buffer = 0; buffer < (has_values ? 4 : 2); buffer++) {
        kernel->buffer[buffer] = kernel_scratch(kernel, sorting->count, is_narrow ? 4 : 8, NULL);
    }
    assert_int_equal(radix_prepare(kernel, has_values ? &codecs->pairs : &codecs->elements, NULL),
                     KS_OK);
}

/* The keys ascend and have the same checksum. A value is the place that its key came from. */
static bool is_right(const struct sorting *sorting)
{
    void *const *buffers = sorting->kernel.buffer;
    const void *sorted = buffers[sorting->kind == SORT_PAIRS ? 2 : 1];
    const uint64_t *values = buffers[3];
    uint64_t checksum = 0;

    for (uint64_t index = 0; index < sorting->count; index++) {
        const uint64_t rank = rank_in(sorting, sorted, index);
        const uint64_t previous = index > 0 ? rank_in(sorting, sorted, index - 1) : 0;

        if (rank < previous) {
            return false;
        }
        if (values != NULL &&
            (rank_in(sorting, buffers[0], values[index] % sorting->count) != rank ||
             (index > 0 && rank == previous && values[index] <= values[index - 1]))) {
            return false;
        }
        checksum += mix(rank) - mix(rank_in(sorting, buffers[0], index));
    }
    return checksum == 0;
}

static void sort_and_verify(struct sorting *sorting, enum shape shape, uint64_t knob)
{
    fill(sorting, shape, knob);
#pragma omp parallel num_threads(sorting->threads)
    sorting->kernel.task(&sorting->kernel,
                         (struct member){omp_get_thread_num(), omp_get_num_threads()});

    if (!is_right(sorting)) {
        fail_msg("kind %d, %zu items, %d threads, %s: shape %d with %zu is wrong", sorting->kind,
                 (size_t)sorting->count, sorting->threads, isa_names[sorting->isa], shape,
                 (size_t)knob);
    }
}

static void try_every_shape(struct sorting sorting)
{
    const uint64_t count = sorting.count;

    /* As counts of keys, these lie around the limits for comparing and for tallying. As places of a
     * swap, they lie where blocks and threads' shares meet. */
    const uint64_t knobs[] = {1, 9, 17, 64, 1024, count / 9 + 1, (count / 128 + 1) * 64, count - 1};

    prepare(&sorting);
    for (size_t knob = 0; knob < COUNT(knobs); knob++) {
        sorting.kernel.streaming = knob % 2 == 1;
        for (enum shape shape = 0; shape < SHAPES; shape++) {
            sort_and_verify(&sorting, shape, knobs[knob]);
        }
    }
    free_blocks();
}

static void test_shapes(void **state)
{
    static const struct {
        uint64_t count;
        int threads;
    } sizes[] = {{25, 1}, {131, 2}, {2561, 1}, {9001, 3}, {30011, 1}, {70001, 2}};

    (void)state;
    for (enum isa isa = ISA_PORTABLE; isa <= isa_widest(); isa++) {
        for (size_t size = 0; size < COUNT(sizes); size++) {
            for (int kind = SORT_U32; kind <= SORT_PAIRS; kind++) {
                try_every_shape((struct sorting){.kind = kind,
                                                 .count = sizes[size].count,
                                                 .threads = sizes[size].threads,
                                                 .isa = isa});
            }
        }
    }
}

/* ---- Work, as items that pass through a loop ----------------------------------------------- */

static uint64_t work[LARGE_TEAM];
static struct radix_state plain;

static void counted_encode(const struct ks_kernel *kernel, struct range range, void *items)
{
    work[omp_get_thread_num()] += range_length(range);
    plain.codec->encode(kernel, range, items);
}

static void counted_decode(const struct ks_kernel *kernel, struct range range, const void *items,
                           void *spare)
{
    work[omp_get_thread_num()] += range_length(range);
    plain.codec->decode(kernel, range, items, spare);
}

/* Every pass of a partition, and every sample, goes through here. */
static void counted_widen(const void *items, uint64_t count, unsigned word, struct key_span *span)
{
    work[omp_get_thread_num()] += count;
    plain.type->widen_span(items, count, word, span);
}

static void check_shares(struct sorting *sorting, enum shape shape, uint64_t knob)
{
    uint64_t total = 0;
    uint64_t most = 0;

    memset(work, 0, sizeof work);
    sort_and_verify(sorting, shape, knob);
    for (int thread = 0; thread < LARGE_TEAM; thread++) {
        total += work[thread];
        most = larger(most, work[thread]);
    }

    /* A sort takes about four passes, so this fails if every thread repeats much of the work. */
    assert_in_range(total, 2 * sorting->count, 6 * sorting->count);

    /* A thread's share consists of whole buckets, and a bucket that holds several long runs can be
     * a fifth of a share. */
    assert_in_range(most * LARGE_TEAM, total, total + total / 5);
}

static void test_large_team(void **state)
{
    static const uint64_t distinct[] = {3, 50, 200, 1000, UINT32_MAX};

    (void)state;
    for (int kind = SORT_U32; kind <= SORT_PAIRS; kind += SORT_PAIRS) {
        struct sorting sorting = {
            .kind = kind, .count = 1 << 21, .threads = LARGE_TEAM, .isa = isa_widest()};
        uint64_t table_bytes = 0;

        prepare(&sorting);
        plain = sorting.state;

        /* The buffers and the two sides each have twice the items' bytes. */
        const uint64_t data_bytes = 2 * sorting.count * plain.codec->item_bytes;
        struct codec codec = *plain.codec;
        struct item_type type = *plain.type;

        for (size_t block = 0; block < block_count; block++) {
            table_bytes += blocks[block].bytes;
        }
        assert_in_range(table_bytes - 2 * data_bytes, 1, data_bytes / 3);

        codec.encode = counted_encode;
        codec.decode = counted_decode;
        type.widen_span = counted_widen;
        sorting.state.codec = &codec;
        sorting.state.type = &type;
        for (size_t index = 0; index < COUNT(distinct); index++) {
            check_shares(&sorting, RANDOM, distinct[index]);
        }
        check_shares(&sorting, ONE_SWAP, UINT32_MAX);
        free_blocks();
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_shapes),
        cmocka_unit_test(test_large_team),
    };

    omp_set_dynamic(0);
    return cmocka_run_group_tests_name("cpu-omp's sort", tests, NULL, NULL);
}
