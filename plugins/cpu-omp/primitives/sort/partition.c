/* One pass of the radix sort: a crew moves items into buckets, by the leading bits in which their
 * keys differ. Equal keys keep their order. */
#include "plugins/cpu-omp/primitives/sort/crew.h"
#include "plugins/cpu-omp/template/simd.h"

/* Fewer buckets would deepen the recursion on skewed keys. */
#define LEAST_BUCKET_BITS 6

/* Inputs are encoded this many at a time. A chunk is small, so that its prefetches overlap the work
 * on another chunk. On Zen 3, items of over 8 bytes take a quarter longer in chunks of 256. */
static uint64_t chunk_items(const struct item_type *type)
{
    return type->bytes > sizeof(uint64_t) ? 64 : 256;
}

/* A bucket of up to this size stays in the caches when it is partitioned again. */
#define MOST_UNSTAGED_BYTES (1 << 20)

/* About this many keys are read to guess the span of all the keys. */
#define SAMPLES 512

/* Returns a span that is likely to hold every key, which saves a pass to find the true span. */
static struct key_span guess_span(const struct crew *crew, struct part part)
{
    const struct item_type *type = crew->state->type;
    const uint64_t greatest = type->bytes == sizeof(uint32_t) ? UINT32_MAX : UINT64_MAX;
    const uint64_t stride = range_length(part.range) / SAMPLES | 1;
    struct key_span span = {UINT64_MAX, 0};

    /* A thread must bring its own bucket into its cache anyway, so the true span costs little. */
    if (part.side != INPUTS && crew->member.count == 1) {
        type->widen_span(fetch(crew, part.side, part.range), range_length(part.range), part.word,
                         &span);
        return span;
    }
    for (uint64_t index = part.range.begin; index < part.range.end; index += stride) {
        type->widen_span(fetch(crew, part.side, (struct range){index, index + 1}), 1, part.word,
                         &span);
    }

    const uint64_t margin = (span.highest - span.lowest) / 32;

    return (struct key_span){span.lowest - smaller(margin, span.lowest),
                             span.highest + smaller(margin, greatest - span.highest)};
}

unsigned bucket_bits(const struct radix_state *state, uint64_t count, int threads)
{
    const uint64_t wanted =
        larger(count / state->bucket_items, (uint64_t)threads * BUCKETS_PER_THREAD);

    return (unsigned)smaller(larger(bit_width(wanted - 1), LEAST_BUCKET_BITS), MOST_BUCKET_BITS);
}

static struct digit choose_digit(const struct crew *crew, struct part part, struct key_span span)
{
    const unsigned differing = bit_width(span.highest - span.lowest);
    const unsigned bits = (unsigned)smaller(
        differing, bucket_bits(crew->state, range_length(part.range), crew->member.count));

    return (struct digit){span.lowest, (UINT64_C(1) << bits) - 1, differing - bits, part.word};
}

/* Counts each member's share by bucket, and returns the true span of the part's keys. */
static struct key_span count_buckets(const struct crew *crew, struct part part, struct digit digit)
{
    const struct item_type *type = crew->state->type;
    const struct range share = own_share(crew, part);
    struct workspace *own = crew->own;
    struct key_span span = {UINT64_MAX, 0};

    memset(own->places, 0, (digit.mask + 1) * sizeof *own->places);
    for (uint64_t index = share.begin; index < share.end; index += chunk_items(type)) {
        const struct range chunk = piece_at(index, chunk_items(type), share);
        const void *items = fetch(crew, part.side, chunk);

        type->widen_span(items, range_length(chunk), part.word, &span);
        type->count(items, range_length(chunk), digit, own->places);
    }

    own->span = span;
    team_barrier(crew->member);
    for (int other = 0; other < crew->member.count; other++) {
        span.lowest = smaller(span.lowest, crew->workspaces[other].span.lowest);
        span.highest = larger(span.highest, crew->workspaces[other].span.highest);
    }
    return span;
}

/* Finds a digit that splits the part, moving on to later words of the key where it must, and
 * counts by it. */
static struct digit find_digit(const struct crew *crew, struct part *part)
{
    struct digit digit = choose_digit(crew, *part, guess_span(crew, *part));

    for (;;) {
        struct key_span span = count_buckets(crew, *part, digit);

        if (span.lowest == span.highest) {
            part->word++;
            span = guess_span(crew, *part);
        } else if (span.lowest >= digit.base &&
                   (span.highest - digit.base) >> digit.shift <= digit.mask) {
            return digit;
        }
        digit = choose_digit(crew, *part, span);

        /* Others may still be reading this member's span. */
        team_barrier(crew->member);
    }
}

/* Turns the counts into places, and finds the edges of the buckets. */
static void place_buckets(const struct crew *crew, uint64_t begin, uint64_t buckets,
                          uint64_t *edges)
{
    const struct range columns =
        team_share(crew->member, buckets, CACHE_LINE_BYTES / sizeof *edges);
    struct workspace *own = crew->own;
    uint64_t *totals = crew->member.count > 1 ? crew->state->totals : edges + 1;

    memset(totals + columns.begin, 0, range_length(columns) * sizeof *totals);
    for (int other = 0; other < crew->member.count; other++) {
        struct workspace *workspace = &crew->workspaces[other];

        for (uint64_t bucket = columns.begin; bucket < columns.end; bucket++) {
            workspace->starts[bucket] = totals[bucket];
            totals[bucket] += workspace->places[bucket];
        }
    }
    team_barrier(crew->member);

    edges[0] = begin;
    for (uint64_t bucket = 0; bucket < buckets; bucket++) {
        own->starts[bucket] += edges[bucket];
        own->places[bucket] = own->starts[bucket];
        edges[bucket + 1] = edges[bucket] + totals[bucket];
    }
}

static void empty_stages(const struct item_type *type, const struct workspace *workspace,
                         uint64_t buckets, unsigned char *destination)
{
    for (uint64_t bucket = 0; bucket < buckets; bucket++) {
        const uint64_t end = workspace->places[bucket];
        const uint64_t begin = larger(workspace->starts[bucket], end & ~(type->stage_items - 1));
        const uint64_t slot = bucket * type->stage_items + (begin & (type->stage_items - 1));

        memcpy(destination + begin * type->bytes, workspace->tables + slot * type->bytes,
               (end - begin) * type->bytes);
    }
}

static bool should_stage(const struct crew *crew, struct part part, uint64_t buckets)
{
    const struct item_type *type = crew->state->type;

    return crew->kernel->streaming &&
           buckets * type->stage_items * type->bytes <= crew->state->table_bytes &&
           (part.side == INPUTS || range_length(part.range) * type->bytes > MOST_UNSTAGED_BYTES);
}

static void scatter_share(const struct crew *crew, struct part part, struct digit digit,
                          unsigned char *destination)
{
    const struct item_type *type = crew->state->type;
    const struct range share = own_share(crew, part);
    const bool staged = should_stage(crew, part, digit.mask + 1);
    struct workspace *own = crew->own;

    for (uint64_t index = share.begin; index < share.end; index += chunk_items(type)) {
        const struct range chunk = piece_at(index, chunk_items(type), share);
        const void *items = fetch(crew, part.side, chunk);

        (staged ? type->scatter_staged : type->scatter)(items, range_length(chunk), digit,
                                                        destination, own);
    }

    if (staged) {
        empty_stages(type, own, digit.mask + 1, destination);
        stream_fence();
    }
    team_barrier(crew->member);
}

uint64_t partition(const struct crew *crew, struct part *part, uint64_t *edges)
{
    const struct digit digit = find_digit(crew, part);
    const struct part moved = {part->range, part->side == 0, part->word + (digit.shift == 0)};

    place_buckets(crew, part->range.begin, digit.mask + 1, edges);
    scatter_share(crew, *part, digit, crew->state->sides[moved.side]);
    *part = moved;
    return digit.mask + 1;
}
