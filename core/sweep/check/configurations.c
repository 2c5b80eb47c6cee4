#include "core/sweep/check/configurations.h"

#include "core/sweep/plan/case.h"
#include "workloads/recipe.h"

/* A tunable's words have no order, so each of them is an end. */
enum { MOST_ENDS = 8 };

struct tunable {
    struct ks_given *values; /* numbers rise */
    size_t count;
    bool has_words;
};

/* The search for the further configurations of one case. */
struct variation {
    struct ks_arena *arena;
    struct ks_case start;
    struct tunable tunables[KS_MAX_PARAMETERS];
    size_t tunable_count;

    struct ks_given given[KS_MAX_PARAMETERS]; /* the configuration in hand */
    struct ks_case *found;                    /* with the start first */
    size_t count;
};

static int by_number(const void *left, const void *right)
{
    const int64_t first = ((const struct ks_given *)left)->number;
    const int64_t second = ((const struct ks_given *)right)->number;

    return (first > second) - (first < second);
}

static struct tunable read_tunable(struct ks_arena *arena, const char *words)
{
    struct tunable tunable = {.has_words = words[strspn(words, KS_DIGITS "- ")] != '\0'};

    for (char *rest = ks_arena_copy(arena, words); rest != NULL;) {
        *KS_APPEND(arena, tunable.values, tunable.count) = ks_given_of(strsep(&rest, " "));
    }
    if (!tunable.has_words && tunable.count > 1) {
        qsort(tunable.values, tunable.count, sizeof *tunable.values, by_number);
    }
    return tunable;
}

static bool is_valid(const struct variation *variation)
{
    struct ks_problem problem = ks_case_problem(&variation->start);

    problem.parameters = variation->given;
    return ks_problem_is_admitted(&problem);
}

static void restart(struct variation *variation)
{
    memcpy(variation->given, variation->start.point->problem.parameters,
           variation->tunable_count * sizeof *variation->given);
}

/* Whether a configuration so far has these tunables' values of the one in hand. */
static bool is_covered(const struct variation *variation, size_t first, size_t end)
{
    bool is_known = false;

    for (size_t known = 0; known < variation->count && !is_known; known++) {
        is_known = true;
        for (size_t index = first; index < end; index++) {
            is_known &= variation->found[known].point->problem.parameters[index].number ==
                        variation->given[index].number;
        }
    }
    return is_known;
}

static void keep(struct variation *variation)
{
    const size_t count = variation->tunable_count;

    if (!is_valid(variation) || is_covered(variation, 0, count)) {
        return;
    }

    struct ks_point *point = KS_NEW(variation->arena, struct ks_point, 1);

    *point = *variation->start.point;
    point->problem.parameters = memcpy(KS_NEW(variation->arena, struct ks_given, count),
                                       variation->given, count * sizeof *variation->given);
    *KS_APPEND(variation->arena, variation->found, variation->count) =
        (struct ks_case){point, variation->start.variant};
}

/* Gives a tunable its lowest or highest value that leaves the configuration valid, if any does. */
static bool push(struct variation *variation, size_t index, bool is_up)
{
    const struct tunable *tunable = &variation->tunables[index];
    const struct ks_given before = variation->given[index];

    for (size_t step = 0; step < tunable->count; step++) {
        variation->given[index] = tunable->values[is_up ? tunable->count - 1 - step : step];
        if (is_valid(variation)) {
            return true;
        }
    }
    variation->given[index] = before;
    return false;
}

/* `ups` has a bit for every second tunable, and one for the others. A move may make room for an
 * earlier one, hence the second pass. */
static void add_corner(struct variation *variation, unsigned ups)
{
    restart(variation);
    for (size_t step = 0; step < 2 * variation->tunable_count; step++) {
        const size_t index = step % variation->tunable_count;

        push(variation, index, (ups >> index % 2 & 1) != 0);
    }
    keep(variation);
}

/* Starts from each configuration so far, and lets one other tunable make way. */
static void add_end(struct variation *variation, size_t index, struct ks_given end)
{
    variation->given[index] = end;
    for (size_t known = 0; known < variation->count && !is_covered(variation, index, index + 1);
         known++) {
        memcpy(variation->given, variation->found[known].point->problem.parameters,
               variation->tunable_count * sizeof *variation->given);
        variation->given[index] = end;
        for (size_t other = 0; other < variation->tunable_count && !is_valid(variation); other++) {
            if (other != index) {
                push(variation, other, false);
            }
        }
        keep(variation);
    }
}

static void vary(struct variation *variation)
{
    const struct ks_problem *problem = &variation->start.point->problem;

    variation->tunable_count = problem->workload->parameter_count;
    for (size_t index = 0; index < variation->tunable_count; index++) {
        if (problem->parameters[index].text != NULL) {
            variation->tunables[index] =
                read_tunable(variation->arena, problem->workload->parameters[index].words);
        }
    }
    *KS_APPEND(variation->arena, variation->found, variation->count) = variation->start;

    add_corner(variation, 0);
    add_corner(variation, 3);
    for (size_t index = 0; index < variation->tunable_count; index++) {
        const struct tunable *tunable = &variation->tunables[index];

        for (size_t value = 0; value < tunable->count; value++) {
            if (value == 0 || value + 1 == tunable->count ||
                (tunable->has_words && value < MOST_ENDS)) {
                add_end(variation, index, tunable->values[value]);
            }
        }
    }
    add_corner(variation, 1);
    add_corner(variation, 2);
}

static bool names_tunable(const struct ks_workload *workload, const struct ks_section *overrides)
{
    bool names = false;

    for (size_t index = 0; index < workload->parameter_count; index++) {
        names |= ks_section_entry(overrides, workload->parameters[index].name) != NULL;
    }
    return names;
}

struct ks_examinees ks_examinees_of(struct ks_arena *arena, const struct ks_plan *plan,
                                    const struct ks_section *overrides)
{
    enum { OTHER_DTYPES_TURN = 3 }; /* after the lowest and the highest corner */
    const bool varies = !names_tunable(plan->studies.items->workload, overrides);
    const bool names_dtypes = ks_section_entry(overrides, "dtype") != NULL;
    const bool has_fixed_shape = ks_section_extent(overrides) != NULL;
    struct variation *variations = KS_NEW(arena, struct variation, varies ? plan->case_count : 0);
    struct ks_examinees examinees = {0};
    size_t turns = OTHER_DTYPES_TURN + 1;

    for (size_t turn = 0; turn < turns; turn++) {
        for (size_t index = 0; index < plan->case_count; index++) {
            const struct ks_case *subject = &plan->cases[index];
            const bool is_asked =
                names_dtypes || subject->point->problem.dtype == plan->cases->point->problem.dtype;

            if (varies && is_asked && turn == 0) {
                variations[index] = (struct variation){arena, .start = *subject};
                vary(&variations[index]);
                turns = variations[index].count > turns ? variations[index].count : turns;
            }
            if (turn == (is_asked ? 0 : OTHER_DTYPES_TURN)) {
                *KS_APPEND(arena, examinees.items, examinees.count) =
                    (struct ks_examinee){*subject, !is_asked, has_fixed_shape};
            } else if (varies && turn < variations[index].count) {
                *KS_APPEND(arena, examinees.items, examinees.count) =
                    (struct ks_examinee){variations[index].found[turn], true, has_fixed_shape};
            }
        }
    }
    return examinees;
}
