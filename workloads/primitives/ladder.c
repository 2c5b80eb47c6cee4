#include "workloads/primitives/ladder.h"

static uint64_t power(uint64_t base, uint32_t exponent)
{
    uint64_t result = 1;

    while (exponent-- > 0) {
        result = ks_times(result, base);
    }
    return result;
}

struct ks_ladder ks_ladder_of(const struct ks_problem *problem, enum ks_dtype dtype, uint64_t rungs)
{
    struct ks_ladder ladder = {ks_dtype_describe(dtype), ks_stream(problem, "ladder"), 0, 0, 0};
    const uint64_t keys = ks_plus(ks_last_key(ladder.type.scalar), 1);
    const uint64_t most = power(keys, ladder.type.lanes);

    ladder.rungs = rungs < most ? rungs : most;
    ladder.base = ladder.type.lanes == 1 ? ladder.rungs : 1;
    while (power(ladder.base, ladder.type.lanes) < ladder.rungs) {
        ladder.base++;
    }
    ladder.stride = keys / ladder.base;
    return ladder;
}

void ks_ladder_store(const struct ks_ladder *ladder, void *data, uint64_t element, uint64_t rung)
{
    const uint64_t slack = ks_last_key(ladder->type.scalar) - (ladder->base * ladder->stride - 1);

    for (uint32_t lane = ladder->type.lanes; lane-- > 0;
         rung = lane > 0 ? rung / ladder->base : 0) {
        const uint64_t place = lane > 0 ? rung % ladder->base : rung;
        const uint64_t within = ks_draw_up_to(ladder->stream + lane, place, ladder->stride - 1);

        ks_store_key(ladder->type.scalar, data, element * ladder->type.lanes + lane,
                     slack / 2 + place * ladder->stride + within);
    }
}

void ks_ladder_fill(const struct ks_ladder *ladder, const struct ks_problem *problem, uint64_t runs,
                    uint64_t first, uint64_t step, void *data)
{
    /* Picks the elements that end a run. The last element always ends one. An even spacing picks it
     * anyway, but a random choice must leave it out and pick one fewer. */
    const uint64_t certain = !ks_problem_has(problem, "pattern", "regular");
    struct ks_picker ends = ks_picker_of(problem, problem->elements - certain, runs - certain);
    uint64_t rung = first;

    for (uint64_t element = 0; element < problem->elements; element++) {
        ks_ladder_store(ladder, data, element, rung);
        if (element + 1 < problem->elements && ks_pick_next(&ends)) {
            rung += step;
        }
    }
}
