/* Loops in which the result at each index depends on that index alone. Some also take a sum. */
#include "plugins/cpu-omp/fusion/batch_tmpl.h"

struct TYPED(operands) {
    scalar *array[3];
    struct loop_state constants;
};

/* Integer additions fold into a single addition. Float additions round, so each must be made. */
INLINE batch TYPED(incremented)(batch values, int64_t times)
{
    if (!SCALAR_IS_FLOAT) {
        return batch_add(values, batch_splat((scalar)times));
    }
    for (; times > 0; times--) {
        values = batch_add(values, batch_splat(1));
    }
    return values;
}

/* Processes `lanes` cells from `index` on, and returns the values that they had in the first
 * array. */
INLINE batch TYPED(step)(enum loop loop, const struct TYPED(operands) * operands, uint64_t index,
                         uint64_t lanes, bool streaming)
{
    scalar *const *array = operands->array;
    const struct loop_state *constants = &operands->constants;
    const batch x = batch_load(array[0] + index, lanes);
    batch y;

    switch (loop) {
    case LOOP_ADD:
        y = batch_add(x, batch_splat((scalar)constants->first));
        batch_put(array[1] + index, y, lanes, streaming);
        break;
    case LOOP_ADD_CHAIN:
        y = batch_add(x, batch_splat((scalar)constants->first));
        batch_put(array[1] + index, y, lanes, streaming);
        y = batch_add(y, batch_splat((scalar)constants->second));
        batch_put(array[2] + index, y, lanes, streaming);
        break;
    case LOOP_INCREMENT:
        batch_put(array[0] + index, TYPED(incremented)(x, constants->times), lanes, false);
        break;
    case LOOP_ADD_INTO:
        y = batch_add(x, batch_load(array[1] + index, lanes));
        batch_put(array[1] + index, y, lanes, false);
        break;
    case LOOP_AUTODIFF:
        batch_put(array[1] + index, batch_splat(1), lanes, streaming);
        y = TYPED(incremented)(batch_load(array[2] + index, lanes), constants->times);
        batch_put(array[2] + index, y, lanes, false);
        break;
    default:
        break;
    }
    return x;
}

/* `total` is where the sum of the first array goes, or NULL. */
INLINE void TYPED(run)(enum loop loop, const struct ks_kernel *kernel, struct member member,
                       scalar *total)
{
    const struct range share = team_share(member, kernel->elements, BATCH_LANES);
    const struct TYPED(operands) operands = {
        {kernel->buffer[0], kernel->buffer[1], kernel->buffer[2]},
        *(const struct loop_state *)kernel->state,
    };
    const bool streaming = kernel->streaming;
    batch sums = batch_splat(0);
    uint64_t index = share.begin;

    for (; index + BATCH_LANES <= share.end; index += BATCH_LANES) {
        sums = batch_add(sums, TYPED(step)(loop, &operands, index, BATCH_LANES, streaming));
    }
    if (index < share.end) {
        const uint64_t rest = (share.end - index) % BATCH_LANES;

        sums = batch_add(sums, TYPED(step)(loop, &operands, index, rest, false));
    }
    if (total != NULL) {
        batch_add_to(total, sums);
    }
}

static void TYPED(add)(const struct ks_kernel *kernel, struct member member)
{
    TYPED(run)(LOOP_ADD, kernel, member, NULL);
}

static void TYPED(add_chain)(const struct ks_kernel *kernel, struct member member)
{
    TYPED(run)(LOOP_ADD_CHAIN, kernel, member, NULL);
}

static void TYPED(increment)(const struct ks_kernel *kernel, struct member member)
{
    TYPED(run)(LOOP_INCREMENT, kernel, member, NULL);
}

static void TYPED(add_into)(const struct ks_kernel *kernel, struct member member)
{
    TYPED(run)(LOOP_ADD_INTO, kernel, member, NULL);
}

static void TYPED(sum_into)(const struct ks_kernel *kernel, struct member member)
{
    TYPED(run)(LOOP_SUM_INTO, kernel, member, kernel->buffer[1]);
}

static void TYPED(autodiff)(const struct ks_kernel *kernel, struct member member)
{
    TYPED(run)(LOOP_AUTODIFF, kernel, member, kernel->buffer[3]);
}

static const struct loop_tasks TYPED(tasks) = {{
    [LOOP_ADD] = TYPED(add),
    [LOOP_ADD_CHAIN] = TYPED(add_chain),
    [LOOP_INCREMENT] = TYPED(increment),
    [LOOP_ADD_INTO] = TYPED(add_into),
    [LOOP_SUM_INTO] = TYPED(sum_into),
    [LOOP_AUTODIFF] = TYPED(autodiff),
}};
