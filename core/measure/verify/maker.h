/* How a workload produces the expectations of one set of inputs. Nothing else in verification tells
 * a built-in workload from a kernel file. */
#ifndef KS_VERIFY_MAKER_H
#define KS_VERIFY_MAKER_H

#include "core/measure/verify/expectation.h"

/* The making of further sets of inputs, which are only timed. */
struct ks_restocking {
    struct ks_stock *stock;
    size_t count;    /* that the stock should reach */
    double seconds;  /* after which the making ends anyway */
    double deadline; /* 0 until the first set is begun */

    /* These are the set to make. */
    struct ks_problem problem;
    void *inputs[KS_MAX_ARRAYS];
};

/* Adds a set of zeros, with the next seed. Returns false if there are enough. */
static inline bool ks_restocking_add(struct ks_restocking *restocking,
                                     const struct ks_instance *instance)
{
    struct ks_stock *stock = restocking->stock;
    const double now = instance->session->clock->now();

    restocking->deadline =
        restocking->deadline > 0 ? restocking->deadline : now + restocking->seconds;
    if (stock->count >= restocking->count || stock->count == stock->capacity ||
        now > restocking->deadline) {
        return false;
    }
    ks_stock_add(stock, &instance->recipe, restocking->inputs);
    restocking->problem.seed = instance->problem.seed + stock->count;
    return true;
}

/* `instance` is planned, and gives the problem and the arrays. `passes` has an expectation for each
 * pass, whose data start as zeros. */
struct ks_maker {
    bool has_two_inputs; /* otherwise both passes share their data and criteria */

    /* It runs a user's programs. Those may be slow, so their results are always cached; and they
     * may need the device, so they run before the job's own buffers exist. */
    bool runs_programs;

    /* All that the data depend on, besides the problem's dtype, shape and seed. */
    struct ks_cache_key (*key)(const struct ks_instance *instance);

    void (*choose_poison)(const struct ks_recipe *recipe, struct ks_expectation *passes);

    /* The second also sets the criteria. If an `inout` array has only one place on the host, it
     * overwrites those inputs. */
    enum ks_status (*make_inputs)(struct ks_instance *instance,
                                  const struct ks_expectation *passes);
    enum ks_status (*make_outputs)(struct ks_instance *instance,
                                   const struct ks_expectation *passes);

    /* Adds a set to the stock for as long as ks_restocking_add gives one. */
    enum ks_status (*make_sets)(const struct ks_instance *instance,
                                struct ks_restocking *restocking);
};

extern const struct ks_maker ks_built_in_maker;
extern const struct ks_maker ks_kernel_file_maker;

#endif
