#include "core/analysis/best/cautions.h"

enum { MOST_NAMED = 3 };

/* The cases of one configuration that were wrong or crashed. */
struct failures {
    const struct ks_series **items;
    size_t count;
};

/* The same code has the same key, at any size and in any experiment. A digest's `+` starts what
 * depends on the case. */
static const char *key_of(struct ks_arena *arena, const struct ks_series *series)
{
    static const char *const others[] = {"dtype", "size", "elements", "shape", "cache"};

    return ks_identity(arena,
                       ks_arena_copy_span(arena, series->source, strcspn(series->source, "+")),
                       ks_terms_text(arena, series->terms, others, KS_COUNT(others)));
}

static void add(struct ks_arena *arena, struct ks_contest *contest, const char *caution)
{
    *KS_APPEND(arena, contest->cautions, contest->caution_count) =
        ks_sanitized(arena, "%s", caution);
}

static void add_failures(struct ks_arena *arena, struct ks_contest *contest,
                         const struct failures *failures)
{
    const char *list = NULL;

    for (size_t index = 0; index < failures->count && index < MOST_NAMED; index++) {
        const struct ks_series *series = failures->items[index];

        list = ks_join(arena, list, ", and ",
                       ks_arena_format(arena, "%s at %s %s",
                                       series->outcome == KS_OUTCOME_WRONG ? "is wrong" : "crashed",
                                       ks_series_value(series, "dtype"),
                                       ks_series_value(series, "shape")));
    }
    if (failures->count > MOST_NAMED) {
        list = ks_arena_format(arena, "%s, and failed in %zu more", list,
                               failures->count - MOST_NAMED);
    }
    add(arena, contest, ks_join(arena, "the winner", " ", list));
}

/* With no reference, every configuration that is ok sides with the default. The first of the others
 * has nothing to agree with, so its row does not say so. */
static void add_dissent(struct ks_arena *arena, struct ks_contest *contest)
{
    size_t against = 1;

    for (size_t index = 0; index < contest->count; index++) {
        against += contest->series[index]->outcome == KS_OUTCOME_WRONG &&
                   strstr(contest->series[index]->reason, KS_SUSPECT_THE_DEFAULT) != NULL;
    }
    if (against > 1 && against >= contest->counts[KS_OUTCOME_OK]) {
        add(arena, contest,
            ks_arena_format(arena,
                            "%zu configurations agree against the default, " KS_SUSPECT_THE_DEFAULT
                            " and this winner; add a [reference]",
                            against));
    }
}

void ks_add_cautions(const struct ks_series_set *set, struct ks_contests contests)
{
    struct ks_arena *arena = set->arena;
    struct ks_map by_key = {0};

    for (size_t index = 0; index < set->count && contests.count > 0; index++) {
        const struct ks_series *series = set->series[index];

        if (series->outcome == KS_OUTCOME_WRONG || series->outcome == KS_OUTCOME_CRASHED) {
            struct failures *failures =
                KS_MAP_ITEM(arena, &by_key, key_of(arena, series), struct failures);

            *KS_APPEND(arena, failures->items, failures->count) = series;
        }
    }
    for (size_t index = 0; index < contests.count; index++) {
        struct ks_contest *contest = contests.items[index];

        if (contest->ranking == NULL) {
            continue;
        }

        const struct failures *failures =
            ks_map_get(&by_key, key_of(arena, contest->ranking->series));

        if (failures != NULL) {
            add_failures(arena, contest, failures);
        }
        add_dissent(arena, contest);
    }
}

void ks_print_cautions(const struct ks_contest *contest, const char *lead, FILE *stream)
{
    for (size_t index = 0; index < contest->caution_count; index++) {
        fprintf(stream, "%s%s\n", lead, contest->cautions[index]);
    }
}
