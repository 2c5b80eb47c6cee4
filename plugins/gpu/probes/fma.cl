/* Chains of multiply-adds that stay in registers. A work-item has CHAINS chains, each of one pack.
 * On a CPU a pack is one SIMD vector, and on a GPU it is one scalar. */
#include "dialect/pack.cl"

#define STEP (CHAINS * PACK_LANES)

/* On a GPU, the loop's own instructions take issue slots from the multiply-adds, so each iteration
 * must hold many pairs. */
#if TUNING_CPU
#define PAIRS_IN_TURN 1
#else
#define PAIRS_IN_TURN 32
#endif

typedef struct {
    pack alpha;
    pack first;
    pack second;
} constants;

/* Each multiply-add is one expression, which lets both languages fuse it. */
DEVICE void run_pair(PRIVATE pack *chains, constants given)
{
    UNROLL
    for (int chain = 0; chain < CHAINS; chain++) {
        chains[chain] = given.alpha * chains[chain] + given.first;
    }
    UNROLL
    for (int chain = 0; chain < CHAINS; chain++) {
        chains[chain] = given.alpha * chains[chain] + given.second;
    }
}

DEVICE void run_chains(PRIVATE pack *chains, constants given, i32 times)
{
    NO_UNROLL
    for (; times >= PAIRS_IN_TURN; times -= PAIRS_IN_TURN) {
        UNROLL
        for (int pair = 0; pair < PAIRS_IN_TURN; pair++) {
            run_pair(chains, given);
        }
    }
    NO_UNROLL
    for (; times > 0; times--) {
        run_pair(chains, given);
    }
}

KERNEL void multiply_add(const GLOBAL scalar *restrict x, GLOBAL scalar *restrict y, i64 count,
                         i64 times, i64 alpha, i64 first, i64 second)
{
    const constants given = {pack_splat((scalar)alpha), pack_splat((scalar)first),
                             pack_splat((scalar)second)};
    const span mine = work_span(divide_up(count, STEP));

    for (i64 index = mine.first * STEP; index < mine.end * STEP; index += mine.step * STEP) {
        union {
            pack chains[CHAINS];
            scalar cells[STEP];
        } work;

        UNROLL
        for (int cell = 0; cell < STEP; cell++) {
            work.cells[cell] = x[smaller(index + cell, count - 1)];
        }
        run_chains(work.chains, given, (i32)times);
        UNROLL
        for (int cell = 0; cell < STEP; cell++) {
            if (index + cell < count) {
                y[index + cell] = work.cells[cell];
            }
        }
    }
}
