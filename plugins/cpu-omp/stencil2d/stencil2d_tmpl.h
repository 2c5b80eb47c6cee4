/* Every variant of the stencil for one dtype. Loads may reach a little beyond a buffer, into the
 * margin that memory.h promises; those lanes are masked off. */

#if SCALAR_BYTES == 4
typedef int32_t TYPED(mask_lane);
#else
typedef int64_t TYPED(mask_lane);
#endif
typedef TYPED(mask_lane) TYPED(mask) __attribute__((vector_size(VECTOR_BYTES)));

INLINE vector TYPED(keep)(vector value, TYPED(mask) mask)
{
    return (vector)((TYPED(mask))value & mask);
}

INLINE vector TYPED(lane_numbers)(void)
{
    static const scalar numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

    return vector_load(numbers);
}

/* target[i] += source[i] for i below `count`, which may be negative. Unless `ahead` is 0, the loop
 * prefetches that many bytes beyond the source as it goes. Prefetches issued in one burst would
 * queue up. */
INLINE void TYPED(add_run)(scalar *restrict target, const scalar *restrict source, int64_t count,
                           uint64_t ahead)
{
    const int64_t last = count - VECTOR_LANES;

    if (last < 0) {
        for (int64_t index = 0; index < count; index++) {
            target[index] += source[index];
        }
        return;
    }

    /* The last vector overlaps the one before, so it is read before that one is written. */
    const vector tail = vector_load(target + last) + vector_load(source + last);

    for (int64_t index = 0; index < last; index += VECTOR_LANES) {
        if (ahead != 0) {
            prefetch_ahead(source + index, ahead);
        }
        vector_store(target + index, vector_load(target + index) + vector_load(source + index));
    }
    if (ahead != 0) {
        prefetch_ahead(source + last, ahead);
    }
    vector_store(target + last, tail);
}

INLINE void TYPED(prefetch_run)(const scalar *start, int64_t count, uint64_t distance)
{
    for (int64_t index = 0; index < count; index += LINE_LANES) {
        prefetch_ahead(start + index, distance);
    }
}

#include "plugins/cpu-omp/stencil2d/dense_tmpl.h"
#include "plugins/cpu-omp/stencil2d/sparse_tmpl.h"
#include "plugins/cpu-omp/stencil2d/tiled_tmpl.h"

static const struct stencil_tasks TYPED(tasks) = {
    .dense = {.gather = {TYPED(dense_gather), TYPED(tiled_gather)},
              .scatter = {TYPED(dense_scatter), TYPED(tiled_scatter)}},
    .sparse = {.gather = {TYPED(sparse_gather), TYPED(sparse_local_gather)},
               .scatter = {TYPED(sparse_scatter), TYPED(sparse_local_scatter)}},
};
