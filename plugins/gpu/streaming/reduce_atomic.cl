/* reduce with method = atomic: one atomic update of the total for each of COUNT elements. */
#include "dialect/atomics.cl"
#include "streaming/operation.cl"

KERNEL void start_total(GLOBAL scalar *total)
{
    total[0] = IDENTITY;
}

KERNEL void update_total(const GLOBAL scalar *restrict x, GLOBAL scalar *restrict total, i64 count,
                         i64 first, i64 portion)
{
    const span mine = work_span(smaller(COUNT - first, portion));

    for (i64 index = mine.first; index < mine.end; index += mine.step) {
        combine_atomic(total, x[first + index]);
    }
}
