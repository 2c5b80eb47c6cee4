#include "core/sweep/run/tuning.h"

#include <inttypes.h>
#include <math.h>

#include "core/input/kernel/languages.h"
#include "core/measure/memory.h"
#include "core/measure/supervisor/pool.h"
#include "core/sweep/run/race.h"
#include "core/sweep/run/summary.h"
#include "core/sweep/search/search.h"
#include "core/util/clock.h"
#include "workloads/recipe.h"

struct tuning {
    struct ks_steps *steps;
    const struct ks_candidates *candidates;
    struct ks_arena *arena; /* freed with the search */
    struct ks_search *search;
    struct ks_pool *pool;

    uint64_t most; /* configurations to try */
    uint64_t tried;
    double spent; /* the latest search_s */
    double start; /* when it would have begun, had it never been stopped */
    bool is_hopeless;

    double leader_seconds; /* 0 until some configuration is ok */
    struct ks_case_text news;
};

static const struct ks_case *case_of(const struct tuning *tuning, size_t candidate)
{
    return &tuning->steps->execution->rows->plan->cases[tuning->candidates->cases[candidate]];
}

static const struct ks_observation *find_row(const struct tuning *tuning, size_t candidate,
                                             uint64_t round)
{
    return ks_rows_find(tuning->steps->execution->rows, tuning->candidates->cases[candidate],
                        round);
}

static struct ks_search *start_search(const struct tuning *tuning)
{
    const struct ks_study *study = tuning->candidates->study;
    const size_t count = tuning->candidates->count;
    const size_t key_count = study->best_of.count;
    const char **values = KS_NEW(tuning->arena, const char *, count *key_count);

    for (size_t index = 0; index < count * key_count; index++) {
        values[index] = ks_case_setting(case_of(tuning, index / key_count),
                                        study->best_of.items[index % key_count].text);
    }
    return ks_search_start(tuning->arena, &(struct ks_space){count, key_count, values},
                           study->measuring.seed);
}

/* Takes a candidate's first row into account. */
static void learn(struct tuning *tuning, size_t candidate)
{
    const struct ks_observation *row = find_row(tuning, candidate, 1);
    const double seconds = row->outcome == KS_OUTCOME_OK ? row->microseconds / 1e6 : NAN;

    tuning->tried++;
    tuning->spent = fmax(tuning->spent, row->figures[KS_FIGURE_SEARCH_S]);
    ks_search_tell(tuning->search, candidate, seconds > 0 ? seconds : NAN);
    if (seconds > 0 && (tuning->leader_seconds == 0 || seconds < tuning->leader_seconds)) {
        tuning->leader_seconds = seconds;
        tuning->news.text[0] = '\0';
        ks_append(tuning->news.text, sizeof tuning->news.text, "best so far %s %s",
                  ks_format_seconds(seconds).text,
                  ks_candidate_text(case_of(tuning, candidate)).text);
        ks_progress_show_next(&tuning->steps->progress);
    }
}

/* The time spent is read from the rows and not from the clock, so that a resumed search ends at the
 * same place. */
static bool is_over(const struct tuning *tuning)
{
    return tuning->is_hopeless || tuning->tried >= tuning->most ||
           tuning->spent >= tuning->candidates->study->measuring.budget.seconds;
}

/* More workers pay only where each configuration is compiled. They may take half the memory. */
static size_t count_slots(const struct tuning *tuning)
{
    const struct ks_case *subject = case_of(tuning, 0);
    const struct ks_target *target = subject->variant->target;
    const struct ks_problem problem = ks_case_problem(subject);
    struct ks_recipe *recipe = KS_NEW(tuning->arena, struct ks_recipe, 1);

    if (problem.workload->sources == NULL &&
        !ks_languages[target->library->language].compiles_built_ins) {
        return 1;
    }
    ks_recipe_plan(recipe, &problem);

    const struct ks_memory_need need = ks_memory_need(recipe, target->info, subject->point->is_cold,
                                                      tuning->candidates->study->measuring.inputs);
    const double fitting = fmin((double)ks_available_host_memory("") / (double)need.host,
                                (double)target->info->memory_bytes / (double)need.device);

    return (size_t)fmax(1, fmin(fitting / 2, KS_MOST_SLOTS));
}

/* Whether every configuration would fail like this one. A reference that a device declines may yet
 * run under other options of the backend. */
static bool meets_all(const struct tuning *tuning, const struct ks_result *result)
{
    bool is_shared = result->is_problems_fault;

    for (size_t candidate = 1; is_shared && result->outcome == KS_OUTCOME_SKIPPED &&
                               candidate < tuning->candidates->count;
         candidate++) {
        is_shared = case_of(tuning, candidate)->variant == case_of(tuning, 0)->variant;
    }
    return is_shared;
}

static enum ks_status finish(struct tuning *tuning, size_t slot, size_t candidate,
                             struct ks_message *error)
{
    const struct ks_case *subject = case_of(tuning, candidate);
    struct ks_steps *steps = tuning->steps;
    struct ks_reply reply;
    struct ks_result *result = &reply.result;
    const struct ks_row_facts facts = {subject, 1, time(NULL), result};

    ks_race_limit(&tuning->pool->slots[slot].order.effort, tuning->leader_seconds);
    KS_TRY(ks_pool_finish(tuning->pool, slot, &reply, error));
    ks_race_explain(result, tuning->leader_seconds);
    KS_TRY(ks_step_record(steps, &facts, &reply.samples, tuning->start, error));

    steps->silenced |= 1U << result->outcome;
    tuning->is_hopeless =
        meets_all(tuning, result) || subject->variant->target->verdict.outcome != KS_OUTCOME_OK;
    learn(tuning, candidate);
    return KS_OK;
}

/* The default goes first, so that the gain over it is known. */
static size_t choose(struct tuning *tuning, size_t slot)
{
    const size_t by_default = tuning->candidates->by_default;

    if (slot == 0 && by_default != SIZE_MAX && find_row(tuning, by_default, 1) == NULL) {
        return by_default;
    }

    const size_t candidate = ks_search_next(tuning->search);

    return candidate != by_default ? candidate : ks_search_next(tuning->search);
}

static enum ks_status try_batch(struct tuning *tuning, size_t count, struct ks_message *error)
{
    size_t batch[KS_MOST_SLOTS];

    count = count < tuning->most - tuning->tried ? count : tuning->most - tuning->tried;
    KS_TRY(ks_pool_start(tuning->pool, &count, error));
    for (size_t slot = 0; slot < count; slot++) {
        struct ks_order *order = &tuning->pool->slots[slot].order;

        batch[slot] = choose(tuning, slot);
        ks_step_order(tuning->steps, case_of(tuning, batch[slot]), slot, order);
        ks_race_limit(&order->effort, tuning->leader_seconds);
    }

    for (size_t slot = 0; slot < count && (slot == 0 || !is_over(tuning)); slot++) {
        ks_progress_step(&tuning->steps->progress, tuning->news.text);
        KS_TRY(slot == 0 ? ks_pool_prepare(tuning->pool, count, error) : KS_OK);
        KS_TRY(finish(tuning, slot, batch[slot], error));
    }
    return KS_OK;
}

static enum ks_status search(struct tuning *tuning, struct ks_message *error)
{
    const struct ks_candidates *candidates = tuning->candidates;
    const struct ks_measuring *measuring = &candidates->study->measuring;
    const struct ks_execution *execution = tuning->steps->execution;
    struct ks_progress *progress = &tuning->steps->progress;
    const struct ks_case *first = case_of(tuning, 0);
    const char *label = ks_arena_format(
        tuning->arena, "[%s] %s %s on %s", candidates->study->experiment,
        ks_dtype_describe(first->point->problem.dtype).name,
        ks_extent_label(tuning->arena, first->point), first->variant->target->title);
    const size_t slots = count_slots(tuning);
    enum ks_status status = KS_OK;

    tuning->start = ks_now() - tuning->spent;
    ks_progress_start(progress, tuning->most, execution->is_quiet);
    ks_progress_resume(progress, tuning->tried, tuning->start + measuring->budget.seconds);
    if (!execution->is_quiet) {
        fprintf(stderr, "%s: a search among %zu configuration%s\n", label, candidates->count,
                candidates->count == 1 ? "" : "s");
    }

    ks_pool_init(tuning->pool, execution->supervisor, case_of(tuning, 0)->variant->target,
                 measuring->timeout);

    /* A kernel file's first configuration goes alone, so that one worker runs the reference for
     * all. */
    for (size_t count = first->point->study->workload->sources != NULL ? 1 : slots;
         status == KS_OK && !is_over(tuning); count = slots) {
        status = try_batch(tuning, count, error);
    }
    if (tuning->is_hopeless && tuning->tried < tuning->most) {
        fprintf(stderr,
                "%s: the search gives up, since that fault would meet every configuration\n",
                label);
    }
    ks_pool_stop(tuning->pool);
    tuning->steps->silenced = 0;
    return status;
}

static bool lacks_round(const struct tuning *tuning, size_t candidate, uint64_t round)
{
    const struct ks_observation *before = find_row(tuning, candidate, round - 1);

    return before != NULL && before->outcome == KS_OUTCOME_OK &&
           find_row(tuning, candidate, round) == NULL;
}

/* Runs a further round of `rounds`, for the configurations that were ok. */
static enum ks_status run_again(struct tuning *tuning, uint64_t round, struct ks_message *error)
{
    const struct ks_candidates *candidates = tuning->candidates;
    struct ks_steps *steps = tuning->steps;
    uint64_t due = 0;

    for (size_t candidate = 0; candidate < candidates->count; candidate++) {
        due += lacks_round(tuning, candidate, round);
    }
    ks_progress_start(&steps->progress, due, steps->execution->is_quiet);
    for (size_t candidate = 0; candidate < candidates->count; candidate++) {
        KS_TRY(lacks_round(tuning, candidate, round)
                   ? ks_step_run(steps, candidates->cases[candidate], round, error)
                   : KS_OK);
    }
    return KS_OK;
}

enum ks_status ks_tune(struct ks_steps *steps, const struct ks_candidates *candidates,
                       struct ks_message *error)
{
    const struct ks_measuring *measuring = &candidates->study->measuring;
    struct ks_arena arena;
    struct tuning tuning = {steps, candidates, .arena = &arena};

    ks_arena_init(&arena);
    tuning.most =
        measuring->budget.count < candidates->count ? measuring->budget.count : candidates->count;
    tuning.pool = KS_NEW(&arena, struct ks_pool, 1);
    tuning.search = start_search(&tuning);
    for (size_t candidate = 0; candidate < candidates->count; candidate++) {
        if (find_row(&tuning, candidate, 1) != NULL) {
            learn(&tuning, candidate);
        }
    }

    enum ks_status status = is_over(&tuning) ? KS_OK : search(&tuning, error);

    for (uint64_t round = 2; status == KS_OK && round <= measuring->rounds; round++) {
        status = run_again(&tuning, round, error);
    }
    ks_arena_free(&arena);
    return status;
}
