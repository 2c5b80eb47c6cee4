/* The expectations of a kernel file: its fills and its setup, and then its reference. */
#include "core/measure/verify/maker.h"
#include "core/util/text.h"
#include "native/native.h"
#include "workloads/recipe.h"
#include "workloads/scalars.h"

/* A setup may print, open files or leak, so a case calls it only for this many further sets. */
enum { MOST_SETUPS = 64 };

static bool has_program(const struct ks_recipe *recipe)
{
    return recipe->step_count > 0;
}

/* No tunable changes the data, and a reference on the host serves every backend. */
static struct ks_cache_key key(const struct ks_instance *instance)
{
    const struct ks_sources *sources = instance->problem.workload->sources;
    const uint64_t path = ks_hash(0, sources->path, strlen(sources->path));
    struct ks_recipe reference;

    ks_recipe_clear(&reference);
    sources->plan_reference(&instance->problem, &reference);

    const bool is_on_host = reference.fault.text[0] == '\0' &&
                            (reference.program.is_on_host || !has_program(&reference));

    return (struct ks_cache_key){ks_hash(path, sources->digests, sizeof sources->digests),
                                 is_on_host ? 0 : instance->session->target};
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

/* ---- The worker's own process as a backend ------------------------------------------------- */

static unsigned char *address_of(struct ks_buffer *buffer)
{
    return (unsigned char *)buffer;
}

static enum ks_status load_on_host(struct ks_device *device,
                                   const struct ks_source_request *request,
                                   struct ks_kernel **kernel, struct ks_message *message)
{
    (void)device;

    /* A reference keeps to IEEE arithmetic, whatever the kernel's flags are. */
    return native_load(request, "-fno-fast-math", address_of, (struct native_program **)kernel,
                       message);
}

static enum ks_status run_on_host(struct ks_device *device, struct ks_kernel *kernel,
                                  struct ks_message *message)
{
    (void)device, (void)message;
    native_run((struct native_program *)kernel);
    return KS_OK;
}

static void unload_from_host(struct ks_device *device, struct ks_kernel *kernel)
{
    (void)device;
    native_unload((struct native_program *)kernel);
}

/* Its buffers are pageable memory, and its kernels are of type native_program. */
static const struct ks_backend host = {
    .prepare_source = load_on_host,
    .launch = run_on_host,
    .discard = unload_from_host,
    .language = KS_LANGUAGE_C,
};

/* ---- Running the setup and the reference --------------------------------------------------- */

/* Reads the outputs of the helper's run into `results`. */
static enum ks_status run_once(const struct ks_instance *helper, const struct ks_expectation *pass,
                               void *const *results)
{
    double unreported = 0;

    KS_TRY(ks_stage_inputs(helper, pass, NULL));
    KS_TRY(ks_stage_poison(helper, pass, NULL));
    KS_TRY(ks_instance_run(helper, &unreported));
    for (size_t index = 0; index < helper->recipe.array_count; index++) {
        const struct ks_array *array = &helper->recipe.arrays[index];

        if (ks_is_output(array->role) && results[index] != NULL) {
            KS_TRY(ks_buffer_read(helper, index, 0, ks_array_bytes(array), results[index]));
        }
    }
    return KS_OK;
}

static enum ks_status run_pass(const struct ks_instance *helper, const struct ks_expectation *pass,
                               void *const *results)
{
    KS_TRY(ks_stage_guards(helper));
    KS_TRY(run_once(helper, pass, results));
    return ks_compare_untouched(helper, pass);
}

/* The setup or the reference is an instance of its own, so that its buffers have guard zones too.
 * It must start zeroed; close it whatever the status. */
static enum ks_status open_helper(struct ks_instance *helper, const struct ks_instance *instance,
                                  enum ks_phase phase)
{
    const struct ks_sources *sources = instance->problem.workload->sources;
    const bool is_setup = phase == KS_PHASE_SETUP;
    struct ks_recipe *recipe = &helper->recipe;
    struct ks_message unreported = {""};

    KS_TRY(ks_instance_plan(helper, instance->session, &instance->problem,
                            is_setup ? sources->plan_setup : sources->plan_reference));
    if (!has_program(recipe)) {
        return KS_OK;
    }

    ks_enter(instance->session, phase);
    helper->backend = recipe->program.is_on_host ? &host : helper->backend;
    for (struct ks_array *array = recipe->arrays; array < recipe->arrays + recipe->array_count;
         array++) {
        array->place = recipe->program.is_on_host ? KS_IN_PAGEABLE_MEMORY : array->place;

        /* A setup may rewrite any input. */
        array->role = is_setup && ks_is_input(array->role) ? KS_INOUT : array->role;
    }
    KS_TRY(ks_instance_configure(helper));
    KS_TRY(ks_buffers_open(helper));
    return ks_instance_prepare(helper, &unreported);
}

/* Returns `status`, whose message then says that it is the helper's. */
static enum ks_status close_helper(struct ks_instance *helper, enum ks_phase phase,
                                   enum ks_phase after, enum ks_status status)
{
    if (status != KS_OK) {
        ks_append(helper->error->text, sizeof helper->error->text, "%s", ks_phase_note(phase));
    }
    ks_instance_discard(helper);
    ks_buffers_close(helper);
    if (has_program(&helper->recipe)) {
        ks_enter(helper->session, after);
    }
    return status;
}

static enum ks_status run_helper(const struct ks_instance *instance, enum ks_phase phase,
                                 const struct ks_expectation *passes)
{
    const struct ks_problem *problem = &instance->problem;
    const bool is_setup = phase == KS_PHASE_SETUP;
    struct ks_instance helper = {0};
    enum ks_status status = open_helper(&helper, instance, phase);

    for (const struct ks_expectation *pass = passes;
         status == KS_OK && pass < passes + KS_PASS_COUNT; pass++) {
        if (has_program(&helper.recipe)) {
            status = run_pass(&helper, pass, is_setup ? pass->inputs : pass->outputs);
        } else if (!is_setup) {
            status =
                problem->workload->sources->read_expected(problem, pass->outputs, helper.error);
        }
    }
    return close_helper(&helper, phase, KS_PHASE_RUNNER, status);
}

/* ---- The maker ----------------------------------------------------------------------------- */

static enum ks_status fill_inputs(const struct ks_instance *instance,
                                  const struct ks_problem *problem, enum ks_pass pass,
                                  void *const *inputs)
{
    const struct ks_recipe *recipe = &instance->recipe;

    for (size_t index = 0; index < recipe->array_count; index++) {
        KS_TRY(ks_is_input(recipe->arrays[index].role)
                   ? problem->workload->sources->fill_input(problem, recipe, index, pass,
                                                            inputs[index], instance->error)
                   : KS_OK);
    }
    return KS_OK;
}

static enum ks_status make_inputs(struct ks_instance *instance, const struct ks_expectation *passes)
{
    for (enum ks_pass pass = 0; pass < KS_PASS_COUNT; pass++) {
        KS_TRY(fill_inputs(instance, &instance->problem, pass, passes[pass].inputs));
    }
    return run_helper(instance, KS_PHASE_SETUP, passes);
}

/* The setup's guard zones have been checked on the verified sets. */
static enum ks_status make_sets(const struct ks_instance *instance,
                                struct ks_restocking *restocking)
{
    struct ks_instance helper = {0};
    struct ks_expectation sets[KS_PASS_COUNT] = {0};
    enum ks_status status = open_helper(&helper, instance, KS_PHASE_SETUP);

    choose_poison(&helper.recipe, sets);
    if (has_program(&helper.recipe) && restocking->count > MOST_SETUPS) {
        restocking->count = MOST_SETUPS;
    }
    while (status == KS_OK && ks_restocking_add(restocking, instance)) {
        status = fill_inputs(instance, &restocking->problem, KS_PASS_FIRST, restocking->inputs);
        if (status == KS_OK && has_program(&helper.recipe)) {
            memcpy(sets->inputs, restocking->inputs, sizeof sets->inputs);
            status = run_once(&helper, sets, sets->inputs);
        }
    }
    return close_helper(&helper, KS_PHASE_SETUP, KS_PHASE_JOB_AGAIN, status);
}

static void set_criteria(const struct ks_recipe *recipe, bool has_reference,
                         struct ks_criteria *criteria)
{
    bool has_tolerance = false;

    for (size_t index = 0; index < recipe->array_count; index++) {
        criteria->compared[index] = recipe->arrays[index].count;
        criteria->tolerance[index] = recipe->arrays[index].tolerance;
        has_tolerance |= criteria->tolerance[index] > 0;
    }
    criteria->verified = !has_reference  ? KS_VERIFIED_SELF
                         : has_tolerance ? KS_VERIFIED_TOLERANCE
                                         : KS_VERIFIED_EXACT;
}

static enum ks_status make_outputs(struct ks_instance *instance,
                                   const struct ks_expectation *passes)
{
    const bool has_reference = instance->problem.workload->sources->has_reference;

    for (enum ks_pass pass = 0; pass < KS_PASS_COUNT; pass++) {
        set_criteria(&instance->recipe, has_reference, passes[pass].criteria);
    }
    KS_TRY(run_helper(instance, has_reference ? KS_PHASE_REFERENCE : KS_PHASE_DEFAULT_CONFIGURATION,
                      passes));
    return ks_weigh_evidence(&instance->recipe, passes,
                             has_reference ? "the reference" : "the default configuration",
                             instance->error);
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
