#include "core/sweep/run/finals.h"

#include "core/analysis/best/ranking.h"
#include "core/analysis/compare/significance.h"

/* A final is a block of HEATS further rounds, called heats. The first SURE_FINALISTS always take
 * part, and up to NEAR_FINALISTS if they are near the leader. */
enum { HEATS = 8, SURE_FINALISTS = 3, NEAR_FINALISTS = 6, MOST_FINALISTS = 10 };

/* Ratios of a case's time to the leader's. A case that is beyond FAR is not worth the time that its
 * heats would take. */
static const double NEAR = 1.25;
static const double FAR = 3;

struct entrant {
    size_t rival;
    double microseconds;
};

struct final {
    struct ks_steps *steps;
    const struct ks_ledger *ledger;
    const struct ks_rivals *rivals;
    struct ks_arena *arena; /* freed with the final */
    size_t cases[MOST_FINALISTS];
    size_t count;
    uint64_t start; /* its first round */
};

static int by_time(const void *left, const void *right)
{
    const struct entrant *first = left;
    const struct entrant *second = right;

    if (first->microseconds != second->microseconds) {
        return first->microseconds < second->microseconds ? -1 : 1;
    }
    return (first->rival > second->rival) - (first->rival < second->rival);
}

static bool has_failed(const struct final *final, size_t case_index)
{
    const struct ks_marks *marks = &final->ledger->marks[case_index];

    for (size_t round = 0; round < marks->count; round++) {
        if (marks->items[round].outcome != KS_OUTCOME_OK) {
            return true;
        }
    }
    return marks->count == 0;
}

/* Outside a search, the best of each value of the first key, such as `policy`, takes part. */
static bool brings_new_value(const struct final *final, size_t case_index)
{
    const struct ks_study *study = final->rivals->study;
    const struct ks_case *cases = final->ledger->plan->cases;
    const char *key = study->best_of.items[0].text;
    bool is_new = !study->measuring.budget.is_set;

    for (size_t index = 0; index < final->count && is_new; index++) {
        is_new = strcmp(ks_case_setting(&cases[final->cases[index]], key),
                        ks_case_setting(&cases[case_index], key)) != 0;
    }
    return is_new;
}

static void choose_finalists(struct final *final)
{
    const struct ks_rivals *rivals = final->rivals;
    struct entrant *entrants = KS_NEW(final->arena, struct entrant, rivals->count);
    size_t count = 0;

    for (size_t rival = 0; rival < rivals->count; rival++) {
        if (!has_failed(final, rivals->cases[rival])) {
            entrants[count++] =
                (struct entrant){rival, ks_ledger_overall(final->ledger, rivals->cases[rival])
                                            .figures[KS_KEPT_MICROSECONDS]};
        }
    }
    qsort(entrants, count, sizeof *entrants, by_time);

    for (size_t place = 0; place < count && final->count < MOST_FINALISTS; place++) {
        const size_t case_index = rivals->cases[entrants[place].rival];
        const double ratio = entrants[place].microseconds / entrants->microseconds;

        if (place < SURE_FINALISTS || (place < NEAR_FINALISTS && ratio <= NEAR) ||
            (ratio <= FAR &&
             (entrants[place].rival == rivals->standard || brings_new_value(final, case_index)))) {
            final->cases[final->count++] = case_index;
        }
    }
}

/* A final continues in the latest block of rounds. It starts a new block if that one is past its
 * first heat and lacks one of the finalists, as after a failure or a resume with a larger
 * budget. */
static void choose_start(struct final *final)
{
    const uint64_t rounds = final->rivals->study->measuring.rounds;
    uint64_t end = rounds + 1;
    bool is_whole = true;

    for (size_t rival = 0; rival < final->rivals->count; rival++) {
        const size_t count = final->ledger->marks[final->rivals->cases[rival]].count;

        end = count > end ? count : end;
    }
    final->start = rounds + (end - 1 - rounds) / HEATS * HEATS;
    for (size_t index = 0; index < final->count; index++) {
        is_whole &= ks_ledger_mark(final->ledger, final->cases[index], final->start).is_done;
    }
    final->start += !is_whole && end > final->start + 1 ? HEATS : 0;
}

/* A finalist's heats before `end`, as they would be read from the file. */
static const struct ks_series *series_of(const struct final *final, size_t case_index, uint64_t end)
{
    struct ks_series *series = KS_NEW(final->arena, struct ks_series, 1);

    series->identity = ks_arena_format(final->arena, "%020zu", case_index);
    for (uint64_t round = final->start; round < end; round++) {
        const struct ks_mark mark = ks_ledger_mark(final->ledger, case_index, round);

        series->median = mark.figures[KS_KEPT_MICROSECONDS];
        series->warnings |= mark.warnings;
        *KS_APPEND(final->arena, series->observations, series->count) = (struct ks_observation){
            .microseconds = mark.figures[KS_KEPT_MICROSECONDS], .round = (uint32_t)round + 1};
    }
    return series;
}

/* Drops the finalists that are clearly slower. Returns whether any remaining one is still
 * unsure. */
static bool drop_the_slower(struct final *final, uint64_t end)
{
    const struct ks_series *series[MOST_FINALISTS];
    bool stays[MOST_FINALISTS] = {false};
    const size_t count = final->count;
    bool is_open = false;

    for (size_t index = 0; index < count; index++) {
        series[index] = series_of(final, final->cases[index], end);
    }

    const struct ks_candidate *places = ks_rank_candidates(final->arena, series, count);

    for (size_t index = 0; index < count; index++) {
        stays[places[index].index] = places[index].standing != KS_SLOWER;
        is_open |= places[index].standing == KS_UNSURE;
    }
    final->count = 0;
    for (size_t index = 0; index < count; index++) {
        final->cases[final->count] = final->cases[index];
        final->count += stays[index];
    }
    return is_open;
}

/* A finalist that fails spoils the final, and another takes its place. */
static enum ks_status run_heats(struct final *final, bool *is_spoilt, struct ks_message *error)
{
    struct ks_steps *steps = final->steps;

    ks_progress_start(&steps->progress, HEATS * final->count, steps->execution->is_quiet);
    steps->progress.stage = "finals";
    for (uint64_t heat = 0; heat < HEATS && final->count > 1; heat++) {
        const uint64_t round = final->start + heat;

        steps->progress.total = steps->progress.begun + (HEATS - heat) * final->count;
        for (size_t turn = 0; turn < final->count; turn++) {
            const size_t case_index = final->cases[heat % 2 == 0 ? turn : final->count - 1 - turn];

            KS_TRY(ks_step_run(steps, case_index, round, error));
            *is_spoilt = has_failed(final, case_index);
            if (*is_spoilt) {
                return KS_OK;
            }
        }
        if (heat + 1 >= KS_LEAST_ROUNDS && !drop_the_slower(final, round + 1)) {
            break;
        }
    }
    return KS_OK;
}

enum ks_status ks_hold_finals(struct ks_steps *steps, const struct ks_rivals *rivals,
                              struct ks_message *error)
{
    enum ks_status status = KS_OK;

    for (bool is_spoilt = true; is_spoilt && status == KS_OK;) {
        struct ks_arena arena;
        struct final final = {steps, steps->execution->ledger, rivals, .arena = &arena};

        is_spoilt = false;
        ks_arena_init(&arena);
        choose_finalists(&final);
        choose_start(&final);
        if (final.start + HEATS <= rivals->study->measuring.rounds + KS_MOST_FINAL_ROUNDS) {
            status = run_heats(&final, &is_spoilt, error);
        }
        ks_arena_free(&arena);
    }
    return status;
}
