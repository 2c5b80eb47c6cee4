/* List generation and activation, for one instruction set. Each thread first counts what it will
 * append or allocate, so that lists and pools keep the order of the tables. */
#include "plugins/cpu-omp/grids/entries.h"
#include "plugins/cpu-omp/grids/grids.h"

/* Publishes this member's count, and returns the sum of the earlier members' counts. */
static uint64_t count_before(const struct grid_state *state, struct member member, uint64_t count)
{
    uint64_t before = 0;

    state->tallies[member.index].count = count;
    team_barrier(member);
    for (int index = 0; index < member.index; index++) {
        before += state->tallies[index].count;
    }
    return before;
}

/* ---- List generation ----------------------------------------------------------------------- */

/* Returns how many of the entries are active, and lists them unless `items` is NULL. */
INLINE uint64_t list_row(const int64_t *entries, unsigned width, uint64_t first_number,
                         struct listed *restrict items)
{
    const uint64_t active = active_entries(entries, width);

    if (items != NULL && active == first_bits(width)) {
        for (uint64_t index = 0; index < width; index++) {
            items[index] = (struct listed){first_number + index, (uint64_t)entries[index]};
        }
    } else if (items != NULL) {
        for (uint64_t left = active; left != 0; left &= left - 1) {
            const uint64_t index = (uint64_t)__builtin_ctzll(left);

            *items++ = (struct listed){first_number + index, (uint64_t)entries[index]};
        }
    }
    return (uint64_t)__builtin_popcountll(active);
}

INLINE uint64_t list_root(const int64_t *table, struct range share, struct listed *items)
{
    uint64_t count = 0;
    uint64_t entry = share.begin;

    for (; entry + ROW <= share.end; entry += ROW) {
        count += list_row(table + entry, ROW, entry, items != NULL ? items + count : NULL);
    }
    for (; entry < share.end; entry++) {
        count += list_row(table + entry, 1, entry, items != NULL ? items + count : NULL);
    }
    return count;
}

INLINE uint64_t list_children(const int64_t *table, const struct list *parents, struct range share,
                              unsigned fanout, struct listed *items)
{
    uint64_t count = 0;

    for (uint64_t index = share.begin; index < share.end; index++) {
        const struct listed parent = parents->item[index];

        count += list_row(table + parent.place, fanout, parent.number * fanout,
                          items != NULL ? items + count : NULL);
    }
    return count;
}

INLINE uint64_t list_share(const struct ks_kernel *kernel, struct member member,
                           struct listed *items)
{
    const struct grid_state *state = kernel->state;
    const int64_t *table = kernel->buffer[1];
    const struct list *parents = kernel->buffer[2];
    const unsigned fanout = 1U << state->grid.fanout_bits;

    if (state->level == 0) {
        return list_root(table, team_share(member, sparse_grid_nodes(&state->grid, 0), ROW), items);
    }

    const struct range share = team_share(member, parents->count, 1);

    /* The usual fanouts get loops of their own. */
    switch (fanout) {
    case 4:
        return list_children(table, parents, share, 4, items);
    case 16:
        return list_children(table, parents, share, 16, items);
    default:
        return list_children(table, parents, share, fanout, items);
    }
}

static void generate_list(const struct ks_kernel *kernel, struct member member)
{
    struct list *list = kernel->buffer[0];
    const uint64_t mine = member.count > 1 ? list_share(kernel, member, NULL) : 0;
    const uint64_t first = count_before(kernel->state, member, mine);
    const uint64_t end = first + list_share(kernel, member, &list->item[first]);

    if (member.index == member.count - 1) {
        list->count = end;
    }
}

/* ---- Activation ---------------------------------------------------------------------------- */

/* Threads that mark the same node all store the same value, so their order does not matter. */
INLINE void mark_share(const struct ks_kernel *kernel, struct member member, unsigned level)
{
    const struct grid_state *state = kernel->state;
    const struct list *wanted = kernel->buffer[0];
    const struct range share = team_share(member, wanted->count, 1);
    const unsigned fanout_bits = state->grid.fanout_bits;
    const unsigned shift = state->shift;
    int64_t *table = kernel->buffer[1];
    uint64_t previous = UINT64_MAX;

    for (uint64_t index = share.begin; index < share.end; index++) {
        const uint64_t node = wanted->item[index].number >> shift;

        if (node == previous) {
            continue;
        }
        previous = node;

        const int64_t entry = table_entry(table, fanout_bits, level, node);

        if (entry >= 0 && __atomic_load_n(&table[entry], __ATOMIC_RELAXED) == INACTIVE) {
            __atomic_store_n(&table[entry], MARKED, __ATOMIC_RELAXED);
        }
    }
}

static void mark(const struct ks_kernel *kernel, struct member member)
{
    const unsigned level = ((const struct grid_state *)kernel->state)->level;

    switch (level) {
    case 0:
        mark_share(kernel, member, 0);
        break;
    case 1:
        mark_share(kernel, member, 1);
        break;
    default:
        mark_share(kernel, member, level);
    }
}

static uint64_t count_marks(const int64_t *entries, uint64_t count)
{
    uint64_t marks = 0;

    for (uint64_t index = 0; index < count; index++) {
        marks += entries[index] == MARKED;
    }
    return marks;
}

/* Gives the marked entries the children from `child` on, and returns the next free child. */
INLINE int64_t hand_out_row(int64_t *entries, unsigned width, struct allocation task, int64_t child)
{
    const uint64_t marked = entries_below(entries, width, INACTIVE);

    if (marked == first_bits(width) && child + width * task.step <= task.end_child) {
        for (unsigned index = 0; index < width; index++) {
            entries[index] = child;
            child += task.step;
        }
        return child;
    }
    for (uint64_t left = marked; left != 0; left &= left - 1) {
        entries[__builtin_ctzll(left)] = child < task.end_child ? child : INACTIVE;
        child += task.step;
    }
    return child;
}

/* `taken` is the number of children that were handed out before these entries. */
static void hand_out(int64_t *entries, uint64_t count, struct allocation task, int64_t taken)
{
    int64_t child = task.first_child + taken * task.step;
    uint64_t index = 0;

    for (; index + ROW <= count; index += ROW) {
        child = hand_out_row(entries + index, ROW, task, child);
    }
    for (; index < count; index++) {
        child = hand_out_row(entries + index, 1, task, child);
    }
}

static void allocate(const struct ks_kernel *kernel, struct member member)
{
    const struct grid_state *state = kernel->state;
    const struct allocation task = state->allocation;
    int64_t *table = kernel->buffer[0];
    const struct range share =
        team_share(member, (uint64_t)task.count, CACHE_LINE_BYTES / sizeof *table);
    int64_t *mine = table + task.begin + share.begin;

    /* All members read the counter before the barrier in count_before, and the last member updates
     * it after that barrier. */
    const int64_t last = table[task.counter];
    const uint64_t marks = count_marks(mine, share.end - share.begin);
    const int64_t before = (int64_t)count_before(state, member, marks);

    if (marks > 0) {
        hand_out(mine, share.end - share.begin, task, last + 1 + before);
    }
    if (member.index == member.count - 1) {
        table[task.counter] = last + before + (int64_t)marks;
    }
}

const structure_table PER_ISA(structure_tasks) = {
    [STRUCTURE_LIST] = generate_list, [STRUCTURE_MARK] = mark, [STRUCTURE_ALLOCATE] = allocate};
