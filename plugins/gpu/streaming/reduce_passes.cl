/* reduce with several passes over integers. All passes are in one launch, so that the cost of
 * launching does not hide a cache's bandwidth. Each group writes one sum. The host defines BATCH,
 * the number of loads in flight. */
#include "dialect/pack.cl"
#include "streaming/reduce_group.cl"

DEVICE void add_share(PRIVATE pack *sums, const GLOBAL scalar *x, span mine)
{
    i64 next = mine.first;

    NO_UNROLL
    for (; next + (BATCH - 1) * mine.step < mine.end; next += BATCH * mine.step) {
        UNROLL
        for (int slot = 0; slot < BATCH; slot++) {
            sums[slot] =
                pack_add(sums[slot], pack_load(x + (next + slot * mine.step) * PACK_LANES));
        }
    }
    NO_UNROLL
    for (; next < mine.end; next += mine.step) {
        sums[0] = pack_add(sums[0], pack_load(x + next * PACK_LANES));
    }
}

/* After each pass, a work-item moves to the share of the work-item `turn` further on. On a GPU,
 * `turn` is a whole group, because the first-level caches would otherwise keep the shares. On a CPU
 * it is 0, but the compiler cannot know that, and so cannot replace all passes by one. */
KERNEL void reduce_passes(const GLOBAL scalar *restrict x, GLOBAL scalar *restrict totals,
                          i64 count, i64 passes, i64 turn)
{
    SHARED scalar slots[GROUP_SLOTS];
    const i64 packs = count / PACK_LANES;
    span mine = work_span(packs);
    pack sums[BATCH];
    scalar total = 0;

    UNROLL
    for (int slot = 0; slot < BATCH; slot++) {
        sums[slot] = pack_splat(0);
    }
    for (i64 pass = 0; pass < passes; pass++) {
        add_share(sums, x, mine);
        NO_UNROLL
        for (i64 index = packs * PACK_LANES + global_id(0); index < count;
             index += global_size(0)) {
            total = scalar_add(total, x[index]);
        }
        mine.first += turn;
#if !TUNING_CPU
        mine.first -= mine.first >= mine.step ? mine.step : 0;
#endif
    }

    UNROLL
    for (int slot = 0; slot < BATCH; slot++) {
        UNROLL
        for (int lane = 0; lane < PACK_LANES; lane++) {
            total = scalar_add(total, pack_lane(sums[slot], lane));
        }
    }
    total = reduce_group(total, slots);
    if (local_id(0) == 0) {
        totals[group_id(0)] = total;
    }
}
