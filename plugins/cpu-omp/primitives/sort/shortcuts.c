/* Shortcuts for parts that need no sorting: parts that ascend or descend, and parts with few
 * different keys. Each shortcut first probes a few of the part's items, so that other inputs cost
 * no extra pass and no barrier. */
#include "plugins/cpu-omp/primitives/sort/crew.h"
#include "plugins/cpu-omp/template/simd.h"

/* Items pass through the first-level cache in blocks of this size. `cached` has room for two
 * blocks. */
#define BLOCK_BYTES 4096

/* This many items are probed to see whether a part may be in order. */
#define PROBED_ITEMS 16

/* Counting pays if a key occurs this often on average. */
#define LEAST_REPEATS 8

static uint64_t block_items(const struct crew *crew)
{
    return BLOCK_BYTES / crew->state->type->bytes / GROUP * GROUP;
}

/* ---- Sorted and reversed ------------------------------------------------------------------- */

/* Returns the items that belong in `range` of the output, assuming that the part ascends or, with
 * `reversed`, that it descends. */
static const void *fetch_as(const struct crew *crew, struct part part, struct range range,
                            bool reversed)
{
    if (!reversed) {
        return fetch(crew, part.side, range);
    }

    const uint64_t ends = part.range.begin + part.range.end;
    unsigned char *behind = crew->own->cached + BLOCK_BYTES + CACHE_LINE_BYTES;

    crew->state->type->reverse(
        fetch(crew, part.side, (struct range){ends - range.end, ends - range.begin}),
        range_length(range), behind);
    return behind;
}

/* Like fetch_as, but returns NULL unless the items and the item after them are in order. */
static const void *fetch_in_order(const struct crew *crew, struct part part, struct range range,
                                  bool reversed)
{
    range.end += range.end < part.range.end;

    const void *items = fetch_as(crew, part, range, reversed);
    const unsigned words = crew->state->codec->key_words;

    return part.word == words || crew->state->type->ascends(items, range_length(range), words)
               ? items
               : NULL;
}

static bool write_share_as(const struct crew *crew, struct part part, struct range share,
                           bool reversed)
{
    const uint64_t most = block_items(crew);

    for (uint64_t index = share.begin; index < share.end; index += most) {
        const struct range block = piece_at(index, most, share);
        const void *items = fetch_in_order(crew, part, block, reversed);

        if (items == NULL) {
            return false;
        }
        write_items(crew, block, items);
    }
    return true;
}

bool write_share_in_order(const struct crew *crew, struct part part, struct range share)
{
    return write_share_as(crew, part, share, false);
}

static bool write_as(const struct crew *crew, struct part part, bool reversed)
{
    bool is_written = true;

    crew->own->in_order[reversed] = write_share_as(crew, part, own_share(crew, part), reversed);

    /* If any share is out of order, another thread may write these outputs again. */
    if (crew->member.count > 1) {
        stream_fence();
    }
    team_barrier(crew->member);
    for (int other = 0; other < crew->member.count; other++) {
        is_written &= crew->workspaces[other].in_order[reversed];
    }
    return is_written;
}

/* Probes the first items, and then items from all over the part, since a part may consist of
 * several sorted sequences. */
static bool may_be_in_order(const struct crew *crew, struct part part, bool reversed)
{
    const struct item_type *type = crew->state->type;
    const uint64_t stride = range_length(part.range) / PROBED_ITEMS;
    _Alignas(CACHE_LINE_BYTES) unsigned char spaced[PROBED_ITEMS * CACHE_LINE_BYTES];

    if (fetch_in_order(crew, part, piece_at(part.range.begin, PROBED_ITEMS, part.range),
                       reversed) == NULL) {
        return false;
    }
    if (stride < PROBED_ITEMS) {
        return true;
    }
    for (uint64_t probe = 0; probe < PROBED_ITEMS; probe++) {
        const uint64_t index = part.range.begin + probe * stride;

        memcpy(spaced + probe * type->bytes,
               fetch_as(crew, part, (struct range){index, index + 1}, reversed), type->bytes);
    }
    return type->ascends(spaced, PROBED_ITEMS, crew->state->codec->key_words);
}

bool write_monotonic(const struct crew *crew, struct part part)
{
    /* Reversing would swap the values of equal keys. */
    return (may_be_in_order(crew, part, false) && write_as(crew, part, false)) ||
           (!crew->state->codec->has_values && may_be_in_order(crew, part, true) &&
            write_as(crew, part, true));
}

/* ---- Few keys ------------------------------------------------------------------------------ */

/* Guesses whether the part has at most `capacity` different keys. If it has k, two sets of `half`
 * keys have about half^2 / k matching pairs. So small a count is noisy, and a tally that overflows
 * is wasted work, so the test leaves a margin. */
static bool seems_to_fit(const struct crew *crew, struct part part, uint64_t capacity)
{
    const uint64_t half = larger(1U << bit_width(4 * capacity) / 2, MATCHED_TOGETHER);
    const struct range probed = {part.range.begin, part.range.begin + 2 * half};

    return probed.end <= part.range.end &&
           crew->state->type->keys->count_matches(fetch(crew, part.side, probed), half) * capacity >
               half * half * 5 / 4;
}

static struct tally empty_tally(const struct crew *crew, struct part part, void *entries,
                                uint64_t capacity)
{
    const struct tally tally = {entries, (uint16_t *)crew->own->tables,
                                bit_width(capacity * SLOTS_PER_ENTRY - 1), 1, (uint32_t)capacity};
    struct key_span first = {UINT64_MAX, 0};

    crew->state->type->widen_span(fetch(crew, part.side, piece_at(part.range.begin, 1, part.range)),
                                  1, 0, &first);
    memset(tally.slots, 0, sizeof *tally.slots << tally.slot_bits);
    tally.entries[0] = (struct tally_entry){first.lowest, 0};
    return tally;
}

static bool tally_share(const struct crew *crew, struct part part, struct tally *tally)
{
    const struct range share = own_share(crew, part);

    /* The first block is short, since it is hashed however few keys there are. */
    for (struct range block = piece_at(share.begin, GROUP, share); block.begin < share.end;
         block = piece_at(block.end, block_items(crew), share)) {
        if (!crew->state->type->keys->tally(fetch(crew, part.side, block), range_length(block),
                                            tally)) {
            return false;
        }
    }
    return true;
}

static bool merge_tallies(const struct crew *crew, struct tally *merged)
{
    for (int other = 0; other < crew->member.count; other++) {
        const struct workspace *workspace = &crew->workspaces[other];

        if (workspace->tallied == 0) {
            return false;
        }
        for (const struct tally_entry *entry = workspace->entries;
             entry < workspace->entries + workspace->tallied; entry++) {
            if (!tally_add(merged, entry->key, entry->count)) {
                return false;
            }
        }
    }
    return true;
}

/* Writes this member's share of the runs that the sorted entries describe. */
static void write_runs(const struct crew *crew, struct part part, const struct tally_entry *entry)
{
    const struct item_type *type = crew->state->type;
    const struct range share = own_share(crew, part);
    const uint64_t most = block_items(crew);
    uint64_t run_end = part.range.begin + entry->count;

    for (uint64_t index = share.begin; index < share.end;) {
        const struct range block = piece_at(index, most, share);

        for (; index < block.end; index = smaller(run_end, block.end)) {
            while (run_end <= index) {
                run_end += (++entry)->count;
            }
            type->keys->fill(crew->own->cached + (index - block.begin) * type->bytes,
                             smaller(run_end, block.end) - index, entry->key);
        }
        write_items(crew, block, crew->own->cached);
    }
}

bool write_tallied(const struct crew *crew, struct part part)
{
    const struct radix_state *state = crew->state;
    const uint64_t count = range_length(part.range);
    const uint64_t members = (uint64_t)crew->member.count;
    struct workspace *own = crew->own;

    /* Every member merges all members' tallies, so they must stay small compared with its share. */
    const uint64_t capacity =
        smaller(count / (members * members * LEAST_REPEATS), state->most_tallied);

    if (capacity == 0 || !seems_to_fit(crew, part, capacity)) {
        return false;
    }

    struct tally tally = empty_tally(crew, part, own->entries, capacity);

    own->tallied = tally_share(crew, part, &tally) ? tally.used : 0;
    if (members > 1) {
        team_barrier(crew->member);
        tally = empty_tally(crew, part, own->entries + state->most_tallied, capacity);
    }
    if (members > 1 ? !merge_tallies(crew, &tally) : own->tallied == 0) {
        return false;
    }
    state->entry_type->sort_cached(tally.entries, tally.used, 0, 1, tally.entries, own->spare, own);
    write_runs(crew, part, tally.entries);
    return true;
}
