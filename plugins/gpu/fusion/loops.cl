/* The dense loops of the task workloads. At each index, a loop reads x, y or both, and may write y
 * and z. The host defines BATCH, the number of packs that are loaded before the first is stored. */
#include "fusion/sum.cl"

enum { ADD, ADD_CHAIN, INCREMENT, ADD_INTO, SUM_INTO, AUTODIFF };

/* `kind` is a constant in each kernel, so the code for other kinds is compiled away. */
typedef struct {
    int kind;
    const GLOBAL scalar *x;
    GLOBAL scalar *y;
    GLOBAL scalar *z;
    i64 first; /* also holds the parameters `value` and `times` */
    i64 second;
} loop;

#define READS_X(kind)  ((kind) != INCREMENT)
#define READS_Y(kind)  ((kind) == INCREMENT || (kind) == ADD_INTO || (kind) == AUTODIFF)
#define WRITES_Y(kind) ((kind) != SUM_INTO)
#define WRITES_Z(kind) ((kind) == ADD_CHAIN || (kind) == AUTODIFF)

typedef struct {
    pack x;
    pack y;
} operands;

/* Integer additions fold into a single addition. Float additions round, so each must be made. */
DEVICE void increment_all(PRIVATE operands *cells, int count, i64 times)
{
    const pack gain = pack_splat(SCALAR_IS_FLOAT ? (scalar)1 : (scalar)times);

    for (i64 left = SCALAR_IS_FLOAT ? times : 1; left > 0; left--) {
        UNROLL
        for (int slot = 0; slot < BATCH; slot++) {
            if (slot < count) {
                cells[slot].y = pack_add(cells[slot].y, gain);
            }
        }
    }
}

DEVICE pack read_cells(const GLOBAL scalar *source, bool is_pack)
{
    return is_pack ? pack_load(source) : pack_splat(*source);
}

DEVICE void write_cells(GLOBAL scalar *target, pack values, bool is_pack)
{
    if (is_pack) {
        pack_store(target, values);
    } else {
        *target = pack_lane(values, 0);
    }
}

/* Processes `count` packs, or single cells, that lie `stride` apart. Returns the sum of their x. */
DEVICE pack run_batch(loop work, i64 index, i64 stride, int count, bool is_pack)
{
    const pack zero = pack_splat(0);
    operands cells[BATCH];
    pack sum = zero;

    UNROLL
    for (int slot = 0; slot < BATCH; slot++) {
        const i64 place = index + slot * stride;

        cells[slot].x =
            slot < count && READS_X(work.kind) ? read_cells(work.x + place, is_pack) : zero;
        cells[slot].y =
            slot < count && READS_Y(work.kind) ? read_cells(work.y + place, is_pack) : zero;
    }
    if (work.kind == INCREMENT || work.kind == AUTODIFF) {
        increment_all(cells, count, work.first);
    }

    UNROLL
    for (int slot = 0; slot < BATCH; slot++) {
        const i64 place = index + slot * stride;
        pack y = cells[slot].y;
        pack z = pack_splat(1);

        if (work.kind == ADD || work.kind == ADD_CHAIN) {
            y = pack_add(cells[slot].x, pack_splat((scalar)work.first));
            z = pack_add(y, pack_splat((scalar)work.second));
        } else if (work.kind == ADD_INTO) {
            y = pack_add(y, cells[slot].x);
        }
        if (slot < count && WRITES_Y(work.kind)) {
            write_cells(work.y + place, y, is_pack);
        }
        if (slot < count && WRITES_Z(work.kind)) {
            write_cells(work.z + place, z, is_pack);
        }
        sum = pack_add(sum, cells[slot].x);
    }
    return sum;
}

/* Processes this work-item's share, and returns the sum of x over that share. */
DEVICE scalar run(loop work, i64 count)
{
    const i64 packs = count / PACK_LANES;
    const span mine = work_span(packs);
    pack sums = pack_splat(0);
    i64 next = mine.first;

    for (; next + (BATCH - 1) * mine.step < mine.end; next += BATCH * mine.step) {
        sums =
            pack_add(sums, run_batch(work, next * PACK_LANES, mine.step * PACK_LANES, BATCH, true));
    }
    for (; next < mine.end; next += mine.step) {
        sums = pack_add(sums, run_batch(work, next * PACK_LANES, 0, 1, true));
    }

    scalar sum = sum_of_lanes(sums);

    for (i64 index = packs * PACK_LANES + global_id(0); index < count; index += global_size(0)) {
        sum = scalar_add(sum, pack_lane(run_batch(work, index, 0, 1, false), 0));
    }
    return sum;
}

KERNEL void add(const GLOBAL scalar *restrict x, GLOBAL scalar *restrict y, i64 count, i64 value)
{
    const loop work = {ADD, x, y, y, value, 0};

    run(work, count);
}

KERNEL void add_chain(const GLOBAL scalar *restrict x, GLOBAL scalar *restrict y,
                      GLOBAL scalar *restrict z, i64 count, i64 first, i64 second)
{
    const loop work = {ADD_CHAIN, x, y, z, first, second};

    run(work, count);
}

KERNEL void increment(GLOBAL scalar *restrict x, i64 count, i64 times)
{
    const loop work = {INCREMENT, x, x, x, times, 0};

    run(work, count);
}

KERNEL void add_into(const GLOBAL scalar *restrict x, GLOBAL scalar *restrict y, i64 count)
{
    const loop work = {ADD_INTO, x, y, y, 0, 0};

    run(work, count);
}

KERNEL void sum_into(const GLOBAL scalar *restrict x, GLOBAL scalar *restrict total, i64 count)
{
    SHARED scalar slots[GROUP_SLOTS];
    const loop work = {SUM_INTO, x, total, total, 0, 0};

    add_to_total(total, run(work, count), slots);
}

KERNEL void autodiff(const GLOBAL scalar *restrict a, GLOBAL scalar *restrict grad,
                     GLOBAL scalar *restrict b, GLOBAL scalar *restrict loss, i64 count, i64 times)
{
    SHARED scalar slots[GROUP_SLOTS];
    const loop work = {AUTODIFF, a, b, grad, times, 0};

    add_to_total(loss, run(work, count), slots);
}
