/* The radix sort's plan. The team partitions the items by the leading bits in which keys differ,
 * and each thread then sorts whole buckets within its cache. A bucket too large for that is
 * partitioned again: by its thread, or by the team if it would leave the others idle. */
#include "plugins/cpu-omp/primitives/sort/sort.h"
#include "plugins/cpu-omp/template/simd.h"

/* Buckets are meant to be this large, so that one and its copies stay near the first cache. */
#define BUCKET_BYTES 32768

/* Fewer buckets would deepen the recursion on skewed keys. */
#define LEAST_BUCKET_BITS 6

/* With this many buckets or more each, threads finish at nearly the same time. */
#define BUCKETS_PER_THREAD 8

/* Inputs are encoded this many at a time: so few that the prefetches of one chunk overlap the
 * work on another. */
#define CHUNK_ITEMS 64

/* Keys that are looked at to guess the span of all. */
#define SAMPLES 512

/* Sorting an item takes as long as streaming this many bytes from cache. */
#define WORK_BYTES_PER_ITEM 64

/* The `side` of items that are still in the kernel's inputs. */
#define INPUTS (-1)

/* Threads that sort together: the team, or one thread as a team of its own. */
struct crew {
    const struct ks_kernel *kernel;
    const struct radix_state *state;
    struct member member;
    struct workspace *workspaces; /* by member.index */
    unsigned char *cached;        /* this thread's two arrays */
};

/* Items that belong in `range` of the output, and whose keys agree before `word`. */
struct part {
    struct range range;
    int side;
    unsigned word;
};

static struct workspace *own_workspace(const struct crew *crew)
{
    return &crew->workspaces[crew->member.index];
}

static struct range own_share(const struct crew *crew, struct part part)
{
    const struct range share = team_share(crew->member, range_length(part.range), GROUP);

    return (struct range){part.range.begin + share.begin, part.range.begin + share.end};
}

/* The items of `range`. Inputs are encoded into the first of the thread's arrays. */
static const void *fetch(const struct crew *crew, int side, struct range range)
{
    if (side != INPUTS) {
        return crew->state->sides[side] + range.begin * crew->state->type->bytes;
    }
    crew->state->codec->encode(crew->kernel, range, crew->cached);
    return crew->cached;
}

static struct range chunk_at(uint64_t index, struct range range)
{
    return (struct range){index, smaller(index + CHUNK_ITEMS, range.end)};
}

/* ---- Partitioning -------------------------------------------------------------------------- */

/* A span that is likely to hold every key, which saves a pass to find the true one. */
static struct key_span guess_span(const struct crew *crew, struct part part)
{
    const struct item_type *type = crew->state->type;
    const uint64_t greatest = type->bytes == sizeof(uint32_t) ? UINT32_MAX : UINT64_MAX;
    const uint64_t stride = range_length(part.range) / SAMPLES | 1;
    struct key_span span = {UINT64_MAX, 0};

    for (uint64_t index = part.range.begin; index < part.range.end; index += stride) {
        type->widen_span(fetch(crew, part.side, (struct range){index, index + 1}), 1, part.word,
                         &span);
    }

    const uint64_t margin = (span.highest - span.lowest) / 32;

    return (struct key_span){span.lowest - smaller(margin, span.lowest),
                             span.highest + smaller(margin, greatest - span.highest)};
}

static struct digit choose_digit(const struct crew *crew, struct part part, struct key_span span)
{
    const uint64_t for_cache = range_length(part.range) * crew->state->type->bytes / BUCKET_BYTES;
    const uint64_t for_crew = (uint64_t)crew->member.count * BUCKETS_PER_THREAD * 2;
    const uint64_t wanted = bit_width(larger(for_cache, for_crew) - 1);
    const unsigned differing = bit_width(span.highest - span.lowest);
    const unsigned bits =
        (unsigned)smaller(differing, smaller(larger(wanted, LEAST_BUCKET_BITS), MOST_BUCKET_BITS));

    return (struct digit){span.lowest, (UINT64_C(1) << bits) - 1, differing - bits, part.word};
}

/* Counts each member's share by bucket, and returns the true span of the part's keys. */
static struct key_span count_buckets(const struct crew *crew, struct part part, struct digit digit)
{
    const struct item_type *type = crew->state->type;
    const struct range share = own_share(crew, part);
    struct workspace *own = own_workspace(crew);
    struct key_span span = {UINT64_MAX, 0};

    memset(own->places, 0, (digit.mask + 1) * sizeof *own->places);
    for (uint64_t index = share.begin; index < share.end; index += CHUNK_ITEMS) {
        const struct range chunk = chunk_at(index, share);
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
    team_barrier(crew->member);
    return span;
}

/* Finds a digit that splits the part, moving on to later words of the key where it must, and
 * counts by it. Returns false if all keys are equal. */
static bool find_digit(const struct crew *crew, struct part *part, struct digit *digit)
{
    for (; part->word < crew->state->codec->key_words; part->word++) {
        *digit = choose_digit(crew, *part, guess_span(crew, *part));

        const struct key_span span = count_buckets(crew, *part, *digit);

        if (span.lowest == span.highest) {
            continue;
        }
        if (span.lowest < digit->base ||
            (span.highest - digit->base) >> digit->shift > digit->mask) {
            *digit = choose_digit(crew, *part, span);
            (void)count_buckets(crew, *part, *digit);
        }
        return true;
    }
    return false;
}

/* Turns the counts into places. Bucket b will lie from edges[b] to edges[b + 1]. */
static void place_buckets(const struct crew *crew, uint64_t begin, uint64_t buckets,
                          uint64_t *edges)
{
    const struct range columns =
        team_share(crew->member, buckets, CACHE_LINE_BYTES / sizeof *edges);
    struct workspace *own = own_workspace(crew);
    uint64_t *totals = crew->workspaces[0].totals;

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

        memcpy(destination + begin * type->bytes, workspace->stages + slot * type->bytes,
               (end - begin) * type->bytes);
    }
}

static void scatter_share(const struct crew *crew, struct part part, struct digit digit,
                          unsigned char *destination)
{
    const struct item_type *type = crew->state->type;
    const struct range share = own_share(crew, part);
    const bool staged = crew->kernel->streaming;
    struct workspace *own = own_workspace(crew);

    for (uint64_t index = share.begin; index < share.end; index += CHUNK_ITEMS) {
        const struct range chunk = chunk_at(index, share);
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

/* ---- Sorting ------------------------------------------------------------------------------- */

static void write_unchanged(const struct crew *crew, struct part part)
{
    const struct range share = own_share(crew, part);

    for (uint64_t index = share.begin; index < share.end; index += MOST_CACHED_ITEMS) {
        const struct range range = {index, smaller(index + MOST_CACHED_ITEMS, share.end)};

        crew->state->codec->decode(crew->kernel, range, fetch(crew, part.side, range),
                                   crew->cached + crew->state->cached_bytes);
    }
}

static void sort_in_cache(const struct crew *crew, struct part part)
{
    const struct radix_state *state = crew->state;
    unsigned char *spare = crew->cached + state->cached_bytes;

    state->type->sort_cached(fetch(crew, part.side, part.range), range_length(part.range),
                             part.word, state->codec->key_words, crew->cached, spare,
                             own_workspace(crew));
    state->codec->decode(crew->kernel, part.range, crew->cached, spare);
}

static void sort_part(const struct crew *crew, struct part part);

/* Sorts the buckets of `whole`: each large one with the whole crew, then the others apart. */
static void sort_buckets(const struct crew *crew, struct part whole, const uint64_t *edges,
                         uint64_t buckets)
{
    const struct crew alone = {
        crew->kernel, crew->state, {0, 1}, own_workspace(crew), crew->cached};
    const uint64_t fair = range_length(whole.range) / (uint64_t)crew->member.count;
    const uint64_t largest_alone = larger(fair / (BUCKETS_PER_THREAD / 2), MOST_CACHED_ITEMS);
    struct part part = whole;
    uint64_t left = range_length(whole.range);

    for (uint64_t bucket = 0; bucket < buckets; bucket++) {
        part.range = (struct range){edges[bucket], edges[bucket + 1]};
        if (range_length(part.range) > largest_alone) {
            sort_part(crew, part);
            left -= range_length(part.range);
        }
    }

    /* A bucket goes to the member whose share of the items that are left holds its middle. */
    const struct range share = team_share(crew->member, left, 1);
    uint64_t passed = 0;

    for (uint64_t bucket = 0; bucket < buckets; bucket++) {
        const uint64_t count = edges[bucket + 1] - edges[bucket];
        const uint64_t middle = passed + count / 2;

        if (count == 0 || count > largest_alone) {
            continue;
        }
        if (middle >= share.begin && middle < share.end) {
            part.range = (struct range){edges[bucket], edges[bucket + 1]};
            sort_part(&alone, part);
        }
        passed += count;
    }
}

/* Members may arrive at different times: until the first barrier, each writes to its own
 * workspace only. */
static void sort_part(const struct crew *crew, struct part part)
{
    struct digit digit;

    if (crew->member.count == 1 && range_length(part.range) <= MOST_CACHED_ITEMS) {
        sort_in_cache(crew, part);
    } else if (find_digit(crew, &part, &digit)) {
        const struct part moved = {part.range, part.side == 0, part.word + (digit.shift == 0)};
        uint64_t edges[MOST_BUCKETS + 1];

        place_buckets(crew, part.range.begin, digit.mask + 1, edges);
        scatter_share(crew, part, digit, crew->state->sides[moved.side]);
        sort_buckets(crew, moved, edges, digit.mask + 1);
    } else {
        write_unchanged(crew, part);
    }
}

static void radix_sort(const struct ks_kernel *kernel, struct member member)
{
    const struct radix_state *state = kernel->state;
    const struct crew team = {kernel, state, member, state->workspaces,
                              state->cached + 2 * state->cached_bytes * (uint64_t)member.index};

    sort_part(&team, (struct part){{0, kernel->elements}, INPUTS, 0});
}

enum ks_status radix_prepare(struct ks_kernel *kernel, const struct codec *codec,
                             struct ks_message *message)
{
    const struct item_type *const *type = FOR_ISA(item_types, kernel->isa);
    const uint64_t threads = (uint64_t)kernel->most_threads;
    const uint64_t cached_groups = smaller(kernel->elements, MOST_CACHED_ITEMS) / GROUP + 1;
    struct radix_state *state = kernel->state;

    while ((*type)->bytes != codec->item_bytes) {
        type++;
    }
    state->codec = codec;
    state->type = *type;
    state->cached_bytes = cached_groups * GROUP * codec->item_bytes;

    state->sides[0] = kernel_scratch(kernel, kernel->elements, codec->item_bytes, message);
    state->sides[1] = kernel_scratch(kernel, kernel->elements, codec->item_bytes, message);
    state->workspaces = kernel_scratch(kernel, threads, sizeof *state->workspaces, message);
    state->cached = kernel_scratch(kernel, threads, 2 * state->cached_bytes, message);
    if (state->sides[0] == NULL || state->sides[1] == NULL || state->workspaces == NULL ||
        state->cached == NULL) {
        return KS_DECLINED;
    }

    kernel->task = radix_sort;
    kernel->stream_policy = STREAM_PAST_CACHE;
    kernel->footprint_bytes += kernel->elements * codec->item_bytes;
    kernel->work_bytes = kernel->elements * WORK_BYTES_PER_ITEM;
    return KS_OK;
}
