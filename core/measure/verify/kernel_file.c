/* The expectations of a kernel file: its fills and its setup, and then its reference. */
#include "core/measure/verify/checker.h"
#include "core/measure/verify/evidence.h"
#include "core/measure/verify/helper.h"
#include "core/measure/verify/maker.h"
#include "core/measure/verify/patterns.h"
#include "core/util/clock.h"
#include "workloads/data.h"
#include "workloads/recipe.h"
#include "workloads/scalars.h"

/* A setup may print, open files or leak, so a case calls it only for this many further sets. */
enum { MOST_SETUPS = 64 };

/* CPU time over length. */
static const double MOST_SERIAL_THREADS = 1.2;

/* No tunable changes the data, and a reference on the host serves every backend. */
static struct ks_cache_key key(const struct ks_instance *instance)
{
    const struct ks_sources *sources = instance->problem.workload->sources;
    const uint64_t path = ks_hash(0, sources->path, strlen(sources->path));
    struct ks_recipe reference;

    ks_recipe_clear(&reference);
    sources->plan_helper[KS_REFERENCE](&instance->problem, &reference);

    const bool is_on_host = reference.fault.text[0] == '\0' &&
                            (reference.program.is_on_host || !ks_has_program(&reference));

    return (struct ks_cache_key){ks_hash(path, sources->digests, sizeof sources->digests),
                                 is_on_host ? 0 : instance->session->target, 0};
}

/* Arithmetic changes a signalling NaN, so even `y[i] += 0` shows as a write. */
static uint64_t poison_of(enum ks_dtype scalar, enum ks_pass pass)
{
    const struct ks_dtype_info type = ks_dtype_describe(scalar);
    const uint64_t bits =
        type.kind == 'f'
            ? ks_float_traits_of(scalar).signalling_nan ^ (pass == KS_PASS_LAST ? 0xf : 0)
            : (pass == KS_PASS_LAST ? 0xda : 0xa5) * UINT64_C(0x0101010101010101);
    uint64_t word = 0;

    for (uint32_t byte = 0; byte < sizeof word; byte += type.bytes) {
        word |= bits << 8 * byte;
    }
    return word;
}

/* The reference's outputs start as the kernel's do, so an element that neither writes compares
 * equal. */
static void choose_poison(const struct ks_recipe *recipe, struct ks_expectation *passes)
{
    for (enum ks_pass pass = 0; pass < KS_PASS_COUNT; pass++) {
        for (size_t index = 0; index < recipe->array_count; index++) {
            const struct ks_array *array = &recipe->arrays[index];

            passes[pass].poison[index] =
                array->role == KS_SCRATCH && array->is_zeroed ? 0 : poison_of(array->dtype, pass);
        }
    }
}

/* ---- The maker ----------------------------------------------------------------------------- */

/* Sums of narrower numbers can be exact too. */
static bool has_fractions(const struct ks_recipe *recipe)
{
    bool has = false;

    for (const struct ks_array *array = recipe->arrays;
         array < recipe->arrays + recipe->array_count; array++) {
        has |= array->is_drawn && ks_is_float(array->dtype);
    }
    return has;
}

/* Adds the time of the run to the criteria. Returns in `threads` how many CPUs it kept busy. */
static enum ks_status run_timed(struct ks_helper *helper, const struct ks_expectation *pass,
                                double *threads)
{
    const double start = ks_now();
    const double worked = ks_seconds_on(CLOCK_PROCESS_CPUTIME_ID);

    KS_TRY(ks_helper_run(helper, pass));

    const double work = ks_seconds_on(CLOCK_PROCESS_CPUTIME_ID) - worked;
    const double length = ks_now() - start;

    pass->criteria->seconds += fmax(work, length);
    pass->criteria->only_selects = helper->was_exact && has_fractions(&helper->instance.recipe);
    *threads = work / length;
    return KS_OK;
}

/* The other patterns are begun beside the last pass, unless the reference has threads of its own:
 * those would spin while they waited for each other. */
static enum ks_status run_passes(struct ks_instance *instance, enum ks_helper_kind kind,
                                 const struct ks_expectation *passes)
{
    struct ks_helper helper = {0};
    double threads = 0;
    enum ks_status status = ks_helper_open(&helper, instance, kind);

    status = status == KS_OK ? run_timed(&helper, &passes[KS_PASS_FIRST], &threads) : status;
    if (status == KS_OK && kind == KS_REFERENCE && threads < MOST_SERIAL_THREADS) {
        ks_patterns_begin(instance);
        ks_enter(instance->session, KS_PHASE_JOB_AGAIN);
        ks_enter(instance->session, helper.phase);
    }
    status = status == KS_OK ? ks_helper_run(&helper, &passes[KS_PASS_LAST]) : status;
    return ks_helper_close(&helper, KS_PHASE_RUNNER, status);
}

static enum ks_status make_inputs(struct ks_instance *instance, const struct ks_expectation *passes)
{
    for (enum ks_pass pass = 0; pass < KS_PASS_COUNT; pass++) {
        KS_TRY(ks_fill_inputs(instance, &instance->problem, &passes[pass]));
    }
    return run_passes(instance, KS_SETUP, passes);
}

static enum ks_status make_outputs(struct ks_instance *instance,
                                   const struct ks_expectation *passes)
{
    KS_TRY(run_passes(instance, KS_REFERENCE, passes));
    KS_TRY(ks_weigh_passes(instance, passes));
    return ks_admit_checker(instance, passes);
}

/* The setup's guard zones have been checked on the verified sets. */
static enum ks_status make_sets(const struct ks_instance *instance,
                                struct ks_restocking *restocking)
{
    struct ks_helper helper = {.is_trusted = true};
    struct ks_expectation sets[KS_PASS_COUNT] = {0};
    enum ks_status status = ks_helper_open(&helper, instance, KS_SETUP);

    choose_poison(&helper.instance.recipe, sets);
    if (ks_has_program(&helper.instance.recipe) && restocking->count > MOST_SETUPS) {
        restocking->count = MOST_SETUPS;
    }
    while (status == KS_OK && ks_restocking_add(restocking, instance)) {
        memcpy(sets->inputs, restocking->inputs, sizeof sets->inputs);
        status = ks_fill_inputs(instance, &restocking->problem, sets);
        status = status == KS_OK ? ks_helper_run(&helper, sets) : status;
    }
    return ks_helper_close(&helper, KS_PHASE_JOB_AGAIN, status);
}

const struct ks_maker ks_kernel_file_maker = {
    .has_two_inputs = true,
    .runs_programs = true,
    .key = key,
    .choose_poison = choose_poison,
    .make_inputs = make_inputs,
    .make_outputs = make_outputs,
    .make_sets = make_sets,
};
