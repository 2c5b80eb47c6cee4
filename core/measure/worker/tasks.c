#include "core/measure/worker/tasks.h"

#include <dirent.h>
#include <malloc.h>
#include <math.h>
#include <sched.h>

#include "core/input/kernel/languages.h"
#include "core/measure/timing/timing.h"
#include "core/measure/verify/verify.h"
#include "core/measure/worker/watched.h"
#include "core/util/clock.h"
#include "core/util/memory_file.h"
#include "workloads/recipe.h"

/* A first run also wakes threads, faults pages in and loads code. A driver that compiles in this
 * process may do most of its compiling only then, so it is allowed a multiple of the time that it
 * has spent compiling so far. */
static const double STARTING_SECONDS = 1;
static const double LATE_COMPILING = 20;

struct ks_held_job {
    struct ks_arena arena;
    struct ks_job job;
    struct ks_held_job *owner; /* of the buffers and the sets: job 0, which may be this one */
    struct ks_input_sets sets; /* only in the owner */
    struct ks_rotation rotation;

    unsigned done; /* the tasks so far */
    enum ks_status status;
    struct ks_result result;
    struct ks_message notes;   /* of the backend, on preparing */
    struct ks_memory_file log; /* of its compiler */
    double compile_seconds;    /* of CPU time */
};

/* ---- KS_PREPARE ---------------------------------------------------------------------------- */

/* The sets of inputs differ only in their seeds. */
static enum ks_status plan(struct ks_held_job *held)
{
    struct ks_rotation *rotation = &held->rotation;
    struct ks_session *session = rotation->session;
    struct ks_problem problem;

    KS_TRY(ks_job_problem(&held->job, session->backend.language, &held->arena, &problem,
                          &session->error));

    /* Most of a recipe is never touched, and calloc leaves that part unmapped. */
    rotation->instances = calloc(held->job.inputs, sizeof *rotation->instances);
    if (rotation->instances == NULL) {
        return ks_decline(&session->error, "out of host memory");
    }
    for (; rotation->count < held->job.inputs; problem.seed++) {
        struct ks_instance *instance = &rotation->instances[rotation->count++];

        KS_TRY(ks_instance_plan(instance, session, &problem,
                                held->job.runs_reference
                                    ? problem.workload->sources->plan_helper[KS_REFERENCE]
                                    : problem.workload->plan));
        KS_TRY(held->job.tool != KS_NO_TOOL ? ks_submit_to_tool(instance) : KS_OK);
    }
    return KS_OK;
}

static bool has_same_arrays(const struct ks_recipe *recipe, const struct ks_recipe *other)
{
    for (size_t index = 0; index < recipe->array_count; index++) {
        const struct ks_array *array = &recipe->arrays[index];
        const struct ks_array *same = &other->arrays[index];

        if (array->role != KS_SCRATCH &&
            (index >= other->array_count || array->role != same->role ||
             array->place != same->place || ks_array_bytes(array) != ks_array_bytes(same))) {
            return false;
        }
    }
    return ks_recipe_bytes(recipe) == ks_recipe_bytes(other) &&
           ks_lead_bytes(recipe) == ks_lead_bytes(other);
}

static enum ks_status borrow_buffers(struct ks_held_job *held)
{
    const struct ks_held_job *owner = held->owner;
    struct ks_rotation *rotation = &held->rotation;

    if (owner == NULL || (owner->done & KS_PREPARE) == 0 || owner->job.inputs != held->job.inputs ||
        owner->job.is_cold != held->job.is_cold ||
        memcmp(owner->job.options, held->job.options, sizeof held->job.options) != 0 ||
        !has_same_arrays(&rotation->instances->recipe, &owner->rotation.instances->recipe)) {
        return ks_fail(&rotation->session->error,
                       "no job with the same buffers and options has been prepared");
    }
    for (size_t index = 0; index < rotation->count; index++) {
        rotation->instances[index].lender = &owner->rotation.instances[index];
        rotation->instances[index].set = &owner->sets.items[index];
        KS_TRY(ks_buffers_open(&rotation->instances[index]));
    }
    rotation->is_cold = owner->rotation.is_cold;
    rotation->eviction = owner->rotation.eviction;
    return KS_OK;
}

static enum ks_status allocate_buffers(struct ks_held_job *held)
{
    struct ks_rotation *rotation = &held->rotation;
    struct ks_session *session = rotation->session;

    KS_TRY(ks_instance_configure(rotation->instances));
    for (size_t index = 0; index < rotation->count; index++) {
        KS_TRY(ks_buffers_open(&rotation->instances[index]));
    }
    if (!held->job.is_cold) {
        return KS_OK;
    }
    if (session->info.cache_bytes == 0) {
        return ks_decline(&session->error, "cache = cold needs the size of the device's cache, "
                                           "which the backend does not give");
    }
    KS_TRY(session->backend.allocate(session->device, ks_eviction_bytes(&session->info),
                                     &rotation->eviction, &session->error));
    rotation->is_cold = true;
    return KS_OK;
}

static enum ks_status prepare(struct ks_held_job *held)
{
    const struct ks_rotation *rotation = &held->rotation;
    const struct ks_clock *clock = rotation->session->clock;
    const bool is_owner = held->owner == held;

    KS_TRY(plan(held));
    if (is_owner && !rotation->instances->recipe.is_bare) {
        KS_TRY(ks_input_sets_open(&held->sets, &held->arena, rotation->instances));
    }

    const double start = clock->now();
    const double worked = ks_seconds_on(CLOCK_PROCESS_CPUTIME_ID);

    KS_TRY(is_owner ? allocate_buffers(held) : borrow_buffers(held));
    for (size_t index = 0; index < rotation->count; index++) {
        KS_TRY(ks_instance_prepare(&rotation->instances[index], &held->notes));
    }
    held->compile_seconds = ks_seconds_on(CLOCK_PROCESS_CPUTIME_ID) - worked;
    held->result.figures[KS_COLUMN_SETUP_US] = 1e6 * (clock->now() - start);
    held->result.message = held->notes;
    return KS_OK;
}

/* ---- The runs ------------------------------------------------------------------------------ */

/* PoCL finishes compiling on one of its bound threads. Workers that compile side by side could all
 * pick the same CPU for that, so their threads may run wherever the calling thread may. */
static enum ks_status verify_unbound(struct ks_held_job *held, double allowance,
                                     const struct ks_order *order)
{
    struct binding {
        pid_t thread;
        cpu_set_t cpus;
    } *bindings = NULL;
    size_t count = 0;
    cpu_set_t own;
    DIR *threads = sched_getaffinity(0, sizeof own, &own) == 0 ? opendir("/proc/self/task") : NULL;

    for (const struct dirent *entry; threads != NULL && (entry = readdir(threads)) != NULL;) {
        struct binding binding = {.thread = (pid_t)strtol(entry->d_name, NULL, 10)};

        if (binding.thread > 0 &&
            sched_getaffinity(binding.thread, sizeof binding.cpus, &binding.cpus) == 0) {
            *KS_APPEND(&held->arena, bindings, count) = binding;
            sched_setaffinity(binding.thread, sizeof own, &own);
        }
    }
    if (threads != NULL) {
        closedir(threads);
    }

    const enum ks_status status = ks_verify_first(&held->rotation, allowance, order);

    for (size_t index = 0; index < count; index++) {
        sched_setaffinity(bindings[index].thread, sizeof own, &bindings[index].cpus);
    }
    return status;
}

static enum ks_status verify(struct ks_held_job *held, const struct ks_order *order)
{
    const enum ks_language language = held->rotation.session->backend.language;
    const double starting =
        STARTING_SECONDS +
        (ks_languages[language].may_compile_at_launch ? LATE_COMPILING * held->compile_seconds : 0);
    const double limit = order->effort.first_run_seconds;
    const double allowance = limit > 0 ? limit + starting : 0;

    return order->shares_cpus ? verify_unbound(held, allowance, order)
                              : ks_verify_first(&held->rotation, allowance, order);
}

static void record_rates(const struct ks_rotation *rotation, struct ks_result *result)
{
    const struct ks_recipe *recipe = &rotation->instances->recipe;
    double *figures = result->figures;
    const double microseconds = figures[KS_COLUMN_MEDIAN_US];
    uint64_t launches = 0;
    double bytes = 0;

    for (size_t index = 0; index < rotation->count; index++) {
        bytes += (double)rotation->instances[index].recipe.bytes_moved;
    }
    for (const struct ks_step *step = recipe->steps; step < recipe->steps + recipe->step_count;
         step++) {
        launches += recipe->loops * step->count *
                    (step->kernel != NULL ? 1 : recipe->program.call_counts[KS_WHEN_TIMED]);
    }
    figures[KS_COLUMN_LAUNCHES] = (double)launches;
    figures[KS_COLUMN_BYTES_MOVED] = round(bytes / (double)rotation->count);
    figures[KS_COLUMN_FLOPS] = recipe->flops > 0 ? (double)recipe->flops : NAN;
    figures[KS_COLUMN_GB_PER_S] = figures[KS_COLUMN_BYTES_MOVED] / microseconds / 1e3;
    figures[KS_COLUMN_GFLOP_PER_S] = figures[KS_COLUMN_FLOPS] / microseconds / 1e3;
    figures[KS_COLUMN_MELEM_PER_S] = (double)rotation->instances->problem.elements / microseconds;
    figures[KS_COLUMN_LATENCY_NS] =
        recipe->delays > 0 ? 1e3 * microseconds / (double)recipe->delays : NAN;
    result->is_unlike_copy = recipe->is_unlike_copy;
}

/* A backend can only say how many threads it offers to a user's code. If its notes begin so, and
 * another number ran, they are corrected. */
static void correct_threads(struct ks_result *result)
{
    const struct ks_message notes = result->message;
    const double ran = result->figures[KS_COLUMN_THREADS_USED];
    char *rest = NULL;
    const double offered = (double)strtol(notes.text, &rest, 10);

    if (ran > 0 && ran != offered && strncmp(rest, " thread", strlen(" thread")) == 0) {
        ks_say(&result->message, KS_OK, "%.0f thread%s ran in place of %s", ran,
               ran == 1 ? "" : "s", notes.text);
    }
}

/* The result describes the latest samples alone. */
static enum ks_status sample(struct ks_held_job *held, const struct ks_order *order,
                             struct ks_reply *reply)
{
    const struct ks_program *program = &held->rotation.instances->recipe.program;

    if (program->code != NULL && program->call_counts[KS_WHEN_TIMED] == 0) {
        return ks_decline(&held->rotation.session->error,
                          "a run makes no launch, so there is nothing to time");
    }
    held->result.message = held->notes;
    held->result.warnings &= KS_OF_THE_CHECK;
    KS_TRY(ks_take_samples(&held->rotation, &order->effort, &reply->samples));
    record_rates(&held->rotation, &held->result);
    if (held->rotation.instances->problem.workload->sources != NULL) {
        correct_threads(&held->result);
    }
    return KS_OK;
}

static enum ks_status do_task(struct ks_held_job *held, enum ks_task task,
                              const struct ks_order *order, struct ks_reply *reply)
{
    if (task == KS_PREPARE && held->rotation.session->is_open) {
        return prepare(held);
    }
    if (task == KS_VERIFY && (held->done & KS_PREPARE) != 0) {
        return held->rotation.instances->recipe.is_bare
                   ? ks_run_bare(held->rotation.instances, order->effort.max_seconds)
                   : verify(held, order);
    }
    if (task == KS_CHECK && (held->done & KS_VERIFY) != 0) {
        KS_TRY(ks_check_rules(held->rotation.instances));
        return ks_check_timer(&held->rotation);
    }
    if (task == KS_SAMPLE && (held->done & KS_VERIFY) != 0) {
        return sample(held, order, reply);
    }
    if (task == KS_CONFIRM && (held->done & KS_VERIFY) != 0) {
        return ks_verify_last(&held->rotation, order, (held->done & (KS_CHECK | KS_SAMPLE)) != 0);
    }
    return ks_fail(&held->rotation.session->error, "the worker got its tasks out of order");
}

/* ---- Holding jobs -------------------------------------------------------------------------- */

static void hold(struct ks_session *session, const struct ks_order *order)
{
    struct ks_held_job *held = calloc(1, sizeof *held);

    if (held == NULL) {
        ks_out_of_memory();
    }
    ks_release_job(session, order->held);
    session->jobs[order->held] = held;

    ks_arena_init(&held->arena);
    ks_memory_open(&held->log);
    held->job = order->job;
    held->owner = session->jobs[0];
    held->rotation.session = session;
    for (size_t column = 0; column < KS_COLUMN_COUNT; column++) {
        held->result.figures[column] = column == KS_COLUMN_MAX_ERROR ? 0 : NAN;
    }
}

void ks_release_job(struct ks_session *session, size_t index)
{
    struct ks_held_job *held = session->jobs[index];

    for (size_t other = 1; index == 0 && other < KS_MAX_HELD_JOBS; other++) {
        ks_release_job(session, other);
    }
    if (held == NULL) {
        return;
    }

    const struct ks_rotation *rotation = &held->rotation;

    for (size_t set = 0; set < rotation->count; set++) {
        ks_instance_discard(&rotation->instances[set]);
    }
    for (size_t set = 0; set < rotation->count; set++) {
        ks_buffers_close(&rotation->instances[set]);
    }
    if (rotation->is_cold && held->owner == held) {
        session->backend.release(session->device, rotation->eviction);
    }
    ks_stock_close(&held->rotation.new_data.stock);
    ks_input_sets_close(&held->sets);
    ks_memory_close(&held->log);
    ks_arena_free(&held->arena);
    free(held->log.content);
    free(rotation->instances);
    free(held);
    session->jobs[index] = NULL;

    /* malloc keeps freed blocks of up to 32 MiB, and an idle worker should hold none. What is left
     * spares the next small job its page faults. */
    malloc_trim(1 << 20);
}

static void record_failure(struct ks_held_job *held)
{
    const struct ks_rotation *rotation = &held->rotation;

    held->result.message = rotation->session->error;

    /* After a failed launch, earlier launches may still be using the buffers. */
    if (rotation->count > 0 && rotation->instances->kernel_count > 0) {
        ks_instance_wait(rotation->instances);
    }
}

enum ks_status ks_do_tasks(struct ks_session *session, const struct ks_order *order,
                           struct ks_reply *reply)
{
    if ((order->tasks & KS_PREPARE) != 0) {
        hold(session, order);
    }

    struct ks_held_job *held = session->jobs[order->held];

    if (held == NULL) {
        return ks_fail(&reply->result.message, "the worker holds no such job");
    }
    session->job = &held->job;
    session->result = &held->result;
    session->log = held->log.stream;
    session->is_reusing = session->is_making_pattern = false;
    session->pattern = KS_RANDOM;
    for (enum ks_task task = KS_PREPARE; task < KS_RELEASE && held->status == KS_OK; task <<= 1) {
        if ((order->tasks & task) != 0) {
            held->status = do_task(held, task, order, reply);
            held->done |= held->status == KS_OK ? task : 0;
            if (held->status != KS_OK) {
                record_failure(held);
            }
        }
    }

    const enum ks_status status = held->status;

    reply->result = held->result;
    reply->next.is_reusing = session->is_reusing;
    if ((order->tasks & KS_RELEASE) != 0) {
        /* The log waits until now, since only this order knows which logs earlier jobs showed. */
        if (status == KS_FAILED && fflush(held->log.stream) == 0 && held->log.bytes > 0) {
            ks_program_report(held->rotation.instances->problem.workload, order, held->log.content,
                              &reply->result.message);
        }

        /* A thread that a kernel has left running would crash if its code were unloaded. */
        if (!session->ends_with_job || order->held != 0) {
            ks_release_job(session, order->held);
        }
    }
    return status;
}
