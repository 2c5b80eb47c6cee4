/* The scan across a work-group. The including file first defines the type `partial`, its identity
 * partial_none(), and partial_join(earlier, later), which need not commute.
 *
 * Rows of work-items are scanned on their own, and each item then joins the rows before its own. */
#if HAS_WARPS
#define SCAN_ROW   WARP_SIZE
#define SCAN_ROWS  (GROUP_SIZE / SCAN_ROW)
#define SCAN_SLOTS SCAN_ROWS

DEVICE partial shuffle_partial_up(partial value, int distance)
{
    union {
        partial whole;
        u32 word[(sizeof(partial) + 3) / 4];
    } view = {};

    view.whole = value;
    UNROLL
    for (int word = 0; word < (int)(sizeof view.word / 4); word++) {
        view.word[word] = warp_shuffle_up(view.word[word], distance);
    }
    return view.whole;
}

/* Returns what precedes this item in its row, and leaves each row's total at the start of `slots`. */
DEVICE partial scan_rows(partial mine, LOCAL partial *slots)
{
    const i32 lane = local_id(0) % WARP_SIZE;

    UNROLL
    for (int distance = 1; distance < WARP_SIZE; distance *= 2) {
        const partial earlier = shuffle_partial_up(mine, distance);

        if (lane >= distance) {
            mine = partial_join(earlier, mine);
        }
    }
    if (lane == WARP_SIZE - 1) {
        slots[local_id(0) / WARP_SIZE] = mine;
    }
    local_barrier();

    mine = shuffle_partial_up(mine, 1);
    if (lane == 0) {
        mine = partial_none();
    }
    return mine;
}
#else
/* The row's length is near the square root of the usual group size. It is odd, so that the rows
 * start in different banks. */
#define SCAN_ROW   17
#define SCAN_ROWS  ((GROUP_SIZE + SCAN_ROW - 1) / SCAN_ROW)
#define SCAN_SLOTS (SCAN_ROWS + GROUP_SIZE)

DEVICE partial scan_rows(partial mine, LOCAL partial *slots)
{
    LOCAL partial *items = slots + SCAN_ROWS;
    const i32 row = local_id(0);

    items[local_id(0)] = mine;
    local_barrier();

    if (row < SCAN_ROWS) {
        partial running = partial_none();

        for (i32 item = row * SCAN_ROW; item < (row + 1) * SCAN_ROW && item < GROUP_SIZE; item++) {
            const partial value = items[item];

            items[item] = running;
            running = partial_join(running, value);
        }
        slots[row] = running;
    }
    local_barrier();
    return items[local_id(0)];
}
#endif

typedef struct {
    partial before; /* of the items before this one */
    partial total;
} scanned;

/* Every item of the group must call it. `slots` has SCAN_SLOTS entries, and is free again after it. */
DEVICE scanned scan_group(partial mine, LOCAL partial *slots)
{
    const partial before_in_row = scan_rows(mine, slots);
    scanned result;

    result.before = partial_none();
    result.total = partial_none();
    for (i32 row = 0; row < SCAN_ROWS; row++) {
        if (row == local_id(0) / SCAN_ROW) {
            result.before = partial_join(result.total, before_in_row);
        }
        result.total = partial_join(result.total, slots[row]);
    }
    local_barrier();
    return result;
}
