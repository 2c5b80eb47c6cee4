#include "core/sweep/run/finals.h"

#include "core/analysis/best/ranking.h"
#include "core/analysis/compare/significance.h"
#include "core/sweep/plan/case.h"

/* A final is a block of HEATS further rounds, called heats. The first SURE_FINALISTS always take
 * part, and up to NEAR_FINALISTS if they are near the leader. */
enum { HEATS = 8, SURE_FINALISTS = 3, NEAR_FINALISTS = 6, MOST_FINALISTS = 10 };

/* Ratios of a case's time to the leader's. A case that is beyond FAR is not worth the time that its
 * heats would take. */
static const double NEAR = 1.25;
static const double FAR = 3;

struct final {
    struct ks_steps *steps;
    const struct ks_rows *rows;
    const struct ks_candidates *candidates;
    struct ks_arena *arena; /* freed with the final */
    size_t cases[MOST_FINALISTS];
    size_t count;
    uint64_t start; /* its first round */
};

/* Orders the positions of candidates by their `times`. */
static int by_time(const void *left, const void *right, void *context)
{
    const double *times = context;
    const size_t first = *(const size_t *)left;
    const size_t second = *(const size_t *)right;

    if (times[first] != times[second]) {
        return times[first] < times[second] ? -1 : 1;
    }
    return (first > second) - (first < second);
}

static bool has_failed(const struct final *final, size_t case_index)
{
    const struct ks_rounds *rounds = &final->rows->by_case[case_index];

    for (size_t index = 0; index < rounds->count; index++) {
        if (rounds->items[index].outcome != KS_OUTCOME_OK) {
            return true;
        }
    }
    return false;
}

/* Outside a search, the best of each value of the first key, such as `policy`, takes part. */
static bool brings_new_value(const struct final *final, size_t case_index)
{
    const struct ks_study *study = final->candidates->study;
    const struct ks_case *cases = final->rows->plan->cases;
    const char *key = study->best_of.items[0].text;
    bool is_new = !study->measuring.budget.is_set;

    for (size_t index = 0; index < final->count && is_new; index++) {
        is_new = strcmp(ks_case_setting(&cases[final->cases[index]], key),
                        ks_case_setting(&cases[case_index], key)) != 0;
    }
    return is_new;
}

/* Only the rounds before the finals count. */
static void choose_finalists(struct final *final)
{
    const struct ks_candidates *candidates = final->candidates;
    const uint64_t rounds = candidates->study->measuring.rounds;
    double *times = KS_NEW(final->arena, double, candidates->count);
    size_t *order = KS_NEW(final->arena, size_t, candidates->count);
    size_t count = 0;

    for (size_t candidate = 0; candidate < candidates->count; candidate++) {
        const size_t case_index = candidates->cases[candidate];

        if (ks_rows_find(final->rows, case_index, 1) != NULL && !has_failed(final, case_index)) {
            times[candidate] = ks_rows_series(final->rows, case_index, 1, rounds).median;
            order[count++] = candidate;
        }
    }
    qsort_r(order, count, sizeof *order, by_time, times);

    for (size_t rank = 0; rank < count && final->count < MOST_FINALISTS; rank++) {
        const size_t case_index = candidates->cases[order[rank]];
        const double ratio = times[order[rank]] / times[order[0]];

        if (rank < SURE_FINALISTS || (rank < NEAR_FINALISTS && ratio <= NEAR) ||
            (ratio <= FAR &&
             (order[rank] == candidates->by_default || brings_new_value(final, case_index)))) {
            final->cases[final->count++] = case_index;
        }
    }
}

/* A final continues in the latest block of rounds. It starts a new block if that one is past its
 * first heat and lacks one of the finalists, as after a failure or a resume with a larger
 * budget. */
static void choose_start(struct final *final)
{
    const uint64_t earliest = final->candidates->study->measuring.rounds + 1;
    uint64_t last = earliest;
    bool is_whole = true;

    for (size_t candidate = 0; candidate < final->candidates->count; candidate++) {
        const size_t count = final->rows->by_case[final->candidates->cases[candidate]].count;

        last = count > last ? count : last;
    }
    final->start = earliest + (last - earliest) / HEATS * HEATS;
    for (size_t index = 0; index < final->count; index++) {
        is_whole &= ks_rows_find(final->rows, final->cases[index], final->start) != NULL;
    }
    final->start += !is_whole && last > final->start ? HEATS : 0;
}

/* Drops the finalists that are clearly slower. Returns whether any remaining one is still
 * unsure. */
static bool drop_the_slower(struct final *final, uint64_t last)
{
    struct ks_series heats[MOST_FINALISTS];
    const struct ks_series *series[MOST_FINALISTS] = {NULL};
    bool stays[MOST_FINALISTS] = {false};
    const size_t count = final->count;
    bool is_open = false;

    /* The ranking breaks a tie by identity, which here is the order of the plan. */
    for (size_t index = 0; index < count; index++) {
        heats[index] = ks_rows_series(final->rows, final->cases[index], final->start, last);
        heats[index].identity = ks_arena_format(final->arena, "%020zu", final->cases[index]);
        series[index] = &heats[index];
    }

    const struct ks_candidate *ranking = ks_rank_candidates(final->arena, series, count);

    for (size_t rank = 0; rank < count; rank++) {
        stays[ranking[rank].index] = ranking[rank].standing != KS_SLOWER;
        is_open |= ranking[rank].standing == KS_UNSURE;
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
        if (heat + 1 >= KS_LEAST_ROUNDS && !drop_the_slower(final, round)) {
            break;
        }
    }
    return KS_OK;
}

/* ---- The winner ---------------------------------------------------------------------------- */

/* A final that started again leaves gaps in the rounds. */
static const struct ks_series *whole_series(const struct final *final, size_t case_index)
{
    const struct ks_rounds *rounds = &final->rows->by_case[case_index];
    const struct ks_case *subject = &final->rows->plan->cases[case_index];
    struct ks_series *series = KS_NEW(final->arena, struct ks_series, 1);

    series->identity = ks_lower_copy(final->arena, ks_case_text(subject).text);
    for (size_t index = 0; index < rounds->count; index++) {
        if (rounds->items[index].round != 0) {
            *KS_APPEND(final->arena, series->observations, series->count) = rounds->items[index];
        }
    }
    ks_series_sum_up(series);
    return series;
}

/* Confirms the case that `best` would name from the rows, unless that is `confirmed` already. It
 * goes on if that has added a row, which may change the ranking. */
static enum ks_status confirm_winner(const struct final *final, size_t *confirmed, bool *is_spoilt,
                                     struct ks_message *error)
{
    const struct ks_candidates *candidates = final->candidates;
    const struct ks_series **series =
        KS_NEW(final->arena, const struct ks_series *, candidates->count);
    size_t *cases = KS_NEW(final->arena, size_t, candidates->count);
    size_t count = 0;

    for (size_t candidate = 0; candidate < candidates->count; candidate++) {
        const size_t case_index = candidates->cases[candidate];

        if (final->rows->by_case[case_index].count > 0 && !has_failed(final, case_index)) {
            cases[count] = case_index;
            series[count++] = whole_series(final, case_index);
        }
    }

    const struct ks_candidate *winner =
        count > 0 ? ks_rank_candidates(final->arena, series, count) : NULL;
    const uint64_t rows_before = final->rows->tally.total;

    if (winner == NULL || cases[winner->index] == *confirmed) {
        return KS_OK;
    }
    *confirmed = cases[winner->index];
    KS_TRY(ks_step_confirm(final->steps, *confirmed, (winner->series->warnings & KS_WEAK) != 0,
                           error));
    *is_spoilt = has_failed(final, *confirmed);
    return !*is_spoilt && final->rows->tally.total > rows_before
               ? confirm_winner(final, confirmed, is_spoilt, error)
               : KS_OK;
}

enum ks_status ks_hold_finals(struct ks_steps *steps, const struct ks_candidates *candidates,
                              struct ks_message *error)
{
    const struct ks_study *study = candidates->study;
    enum ks_status status = KS_OK;
    size_t confirmed = SIZE_MAX;

    for (bool is_spoilt = true; is_spoilt && status == KS_OK;) {
        struct ks_arena arena;
        struct final final = {steps, steps->execution->rows, candidates, .arena = &arena};

        is_spoilt = false;
        ks_arena_init(&arena);
        choose_finalists(&final);
        choose_start(&final);

        /* The last block of rounds is left to the winners. */
        if (final.start + 2 * HEATS - 1 <= study->measuring.rounds + KS_MOST_FINAL_ROUNDS) {
            status = run_heats(&final, &is_spoilt, error);
        }
        if (status == KS_OK && !is_spoilt && study->workload->sources != NULL) {
            status = confirm_winner(&final, &confirmed, &is_spoilt, error);
        }
        ks_arena_free(&arena);
    }
    return status;
}
