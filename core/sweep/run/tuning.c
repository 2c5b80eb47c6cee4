#include "core/sweep/run/tuning.h"

#include <inttypes.h>
#include <math.h>

#include "core/measure/supervisor/crew.h"
#include "core/measure/worker/memory.h"
#include "core/sweep/search/search.h"
#include "core/util/clock.h"
#include "workloads/recipe.h"

struct tuning {
    struct ks_steps *steps;
    const struct ks_rivals *rivals;
    struct ks_arena *arena; /* freed with the search */
    struct ks_search *search;
    struct ks_crew *crew;

    uint64_t most; /* configurations to try */
    uint64_t tried;
    double spent; /* the latest search_s */
    double start; /* when it would have begun, had it never been stopped */
    bool is_hopeless;

    double leader_seconds; /* 0 until some configuration is ok */
    struct ks_case_text news;
};

static const struct ks_case *case_of(const struct tuning *tuning, size_t rival)
{
    return &tuning->steps->execution->ledger->plan->cases[tuning->rivals->cases[rival]];
}

static struct ks_mark mark_of(const struct tuning *tuning, size_t rival)
{
    return ks_ledger_mark(tuning->steps->execution->ledger, tuning->rivals->cases[rival], 0);
}

static struct ks_search *start_search(const struct tuning *tuning)
{
    const struct ks_study *study = tuning->rivals->study;
    const size_t count = tuning->rivals->count;
    const size_t key_count = study->best_of.count;
    const char **values = KS_NEW(tuning->arena, const char *, count *key_count);

    for (size_t index = 0; index < count * key_count; index++) {
        values[index] = ks_case_setting(case_of(tuning, index / key_count),
                                        study->best_of.items[index % key_count].text);
    }
    return ks_search_start(tuning->arena, &(struct ks_space){count, key_count, values},
                           study->measuring.seed);
}

/* Takes a row that is in the ledger into account. */
static void learn(struct tuning *tuning, size_t rival)
{
    const struct ks_mark mark = mark_of(tuning, rival);
    const double seconds =
        mark.outcome == KS_OUTCOME_OK ? mark.figures[KS_KEPT_MICROSECONDS] / 1e6 : NAN;

    tuning->tried++;
    tuning->spent = fmax(tuning->spent, mark.figures[KS_KEPT_SEARCH_SECONDS]);
    ks_search_tell(tuning->search, rival, seconds > 0 ? seconds : NAN);
    if (seconds > 0 && (tuning->leader_seconds == 0 || seconds < tuning->leader_seconds)) {
        tuning->leader_seconds = seconds;
        tuning->news.text[0] = '\0';
        ks_append(tuning->news.text, sizeof tuning->news.text, "best so far %s %s",
                  ks_format_seconds(seconds).text, ks_rival_text(case_of(tuning, rival)).text);
        ks_progress_show_next(&tuning->steps->progress);
    }
}

/* The time spent is read from the rows and not from the clock, so that a resumed search ends at the
 * same place. */
static bool is_over(const struct tuning *tuning)
{
    return tuning->is_hopeless || tuning->tried >= tuning->most ||
           tuning->spent >= tuning->rivals->study->measuring.budget.seconds;
}

/* More workers pay only where each configuration is compiled. They may take half the memory. */
static size_t count_seats(const struct tuning *tuning)
{
    const struct ks_case *subject = case_of(tuning, 0);
    const struct ks_target *target = subject->variant->target;
    const struct ks_problem problem = ks_case_problem(subject);
    struct ks_recipe *recipe = KS_NEW(tuning->arena, struct ks_recipe, 1);

    if (problem.workload->sources == NULL && target->library->language != KS_LANGUAGE_OPENCL &&
        target->library->language != KS_LANGUAGE_CUDA) {
        return 1;
    }
    ks_recipe_plan(recipe, &problem);

    const struct ks_memory_need need = ks_memory_need(recipe, target->info, subject->point->is_cold,
                                                      tuning->rivals->study->measuring.inputs);
    const double fitting = fmin((double)ks_available_host_memory("") / (double)need.host,
                                (double)target->info->memory_bytes / (double)need.device);

    return (size_t)fmax(1, fmin(fitting / 2, KS_MOST_SEATS));
}

static enum ks_status finish(struct tuning *tuning, size_t seat, size_t rival,
                             struct ks_message *error)
{
    const struct ks_case *subject = case_of(tuning, rival);
    struct ks_steps *steps = tuning->steps;
    struct ks_result result;
    const struct ks_row_facts facts = {subject, 0, time(NULL), &result};

    tuning->crew->seats[seat].job.effort.leader_seconds = tuning->leader_seconds;
    KS_TRY(ks_crew_finish(tuning->crew, seat, &result, error));
    KS_TRY(ks_step_record(steps, &facts, tuning->start, error));

    steps->silenced |= 1U << result.outcome;
    tuning->is_hopeless =
        result.is_problems_fault || subject->variant->target->verdict.outcome != KS_OUTCOME_OK;
    learn(tuning, rival);
    return KS_OK;
}

/* The default goes first, so that the gain over it is known. */
static size_t choose(struct tuning *tuning, size_t seat)
{
    const size_t standard = tuning->rivals->standard;

    if (seat == 0 && standard != SIZE_MAX && !mark_of(tuning, standard).is_done) {
        return standard;
    }

    const size_t rival = ks_search_next(tuning->search);

    return rival != standard ? rival : ks_search_next(tuning->search);
}

static enum ks_status try_batch(struct tuning *tuning, size_t count, struct ks_message *error)
{
    size_t batch[KS_MOST_SEATS];

    count = count < tuning->most - tuning->tried ? count : tuning->most - tuning->tried;
    KS_TRY(ks_crew_muster(tuning->crew, &count, error));
    for (size_t seat = 0; seat < count; seat++) {
        struct ks_job *job = &tuning->crew->seats[seat].job;

        batch[seat] = choose(tuning, seat);
        ks_step_job(tuning->steps, case_of(tuning, batch[seat]), seat, job);
        job->effort.leader_seconds = tuning->leader_seconds;
    }

    for (size_t seat = 0; seat < count && (seat == 0 || !is_over(tuning)); seat++) {
        ks_progress_step(&tuning->steps->progress, tuning->news.text);
        KS_TRY(seat == 0 ? ks_crew_prepare(tuning->crew, count, error) : KS_OK);
        KS_TRY(finish(tuning, seat, batch[seat], error));
    }
    return KS_OK;
}

static enum ks_status search(struct tuning *tuning, struct ks_message *error)
{
    const struct ks_rivals *rivals = tuning->rivals;
    const struct ks_measuring *measuring = &rivals->study->measuring;
    const struct ks_execution *execution = tuning->steps->execution;
    struct ks_progress *progress = &tuning->steps->progress;
    const size_t seats = count_seats(tuning);
    enum ks_status status = KS_OK;

    tuning->start = ks_now() - tuning->spent;
    ks_progress_start(progress, tuning->most, execution->is_quiet);
    ks_progress_resume(progress, tuning->tried, tuning->start + measuring->budget.seconds);
    if (!execution->is_quiet) {
        fprintf(stderr, "%s: a search among %zu configuration%s\n", rivals->label, rivals->count,
                rivals->count == 1 ? "" : "s");
    }

    ks_crew_init(tuning->crew, execution->supervisor, case_of(tuning, 0)->variant->target,
                 measuring->timeout);
    while (status == KS_OK && !is_over(tuning)) {
        status = try_batch(tuning, seats, error);
    }
    if (tuning->is_hopeless && tuning->tried < tuning->most) {
        fprintf(stderr,
                "%s: the search gives up, since that fault would meet every configuration\n",
                rivals->label);
    }
    ks_crew_dismiss(tuning->crew);
    tuning->steps->silenced = 0;
    return status;
}

static bool lacks_round(const struct tuning *tuning, size_t rival, uint64_t round)
{
    const struct ks_ledger *ledger = tuning->steps->execution->ledger;
    const struct ks_mark before = ks_ledger_mark(ledger, tuning->rivals->cases[rival], round - 1);

    return before.is_done && before.outcome == KS_OUTCOME_OK &&
           !ks_ledger_mark(ledger, tuning->rivals->cases[rival], round).is_done;
}

/* Runs a further round of `rounds`, for the configurations that were ok. */
static enum ks_status run_again(struct tuning *tuning, uint64_t round, struct ks_message *error)
{
    const struct ks_rivals *rivals = tuning->rivals;
    struct ks_steps *steps = tuning->steps;
    uint64_t due = 0;

    for (size_t rival = 0; rival < rivals->count; rival++) {
        due += lacks_round(tuning, rival, round);
    }
    ks_progress_start(&steps->progress, due, steps->execution->is_quiet);
    for (size_t rival = 0; rival < rivals->count; rival++) {
        KS_TRY(lacks_round(tuning, rival, round)
                   ? ks_step_run(steps, rivals->cases[rival], round, error)
                   : KS_OK);
    }
    return KS_OK;
}

enum ks_status ks_tune(struct ks_steps *steps, const struct ks_rivals *rivals,
                       struct ks_message *error)
{
    const struct ks_measuring *measuring = &rivals->study->measuring;
    struct ks_arena arena;
    struct tuning tuning = {steps, rivals, .arena = &arena};

    ks_arena_init(&arena);
    tuning.most = measuring->budget.count < rivals->count ? measuring->budget.count : rivals->count;
    tuning.crew = KS_NEW(&arena, struct ks_crew, 1);
    tuning.search = start_search(&tuning);
    for (size_t rival = 0; rival < rivals->count; rival++) {
        if (mark_of(&tuning, rival).is_done) {
            learn(&tuning, rival);
        }
    }

    enum ks_status status = is_over(&tuning) ? KS_OK : search(&tuning, error);

    for (uint64_t round = 1; status == KS_OK && round < measuring->rounds; round++) {
        status = run_again(&tuning, round, error);
    }
    ks_arena_free(&arena);
    return status;
}
