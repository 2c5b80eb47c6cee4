#include "core/present/charts/rankings.h"

#include <math.h>

enum {
    LEADERS = 6,       /* of a ranking that is too long to show whole */
    LONGEST_NAME = 40, /* of a configuration, if it is to fit beside its bar */
};

static ks_dimensions facets_of(const struct ks_charting *charting, ks_dimensions ranked)
{
    return (charting->varying & ~ranked) | KS_BIT(KS_BY_BACKEND);
}

/* ---- Ranks --------------------------------------------------------------------------------- */

static void put_in_order(struct ks_arena *arena, struct ks_data *ranking)
{
    const struct ks_series **series = KS_NEW(arena, const struct ks_series *, ranking->count);
    struct ks_datum **ordered = KS_NEW(arena, struct ks_datum *, ranking->count);

    for (size_t index = 0; index < ranking->count; index++) {
        series[index] = ranking->items[index]->series;
    }

    const struct ks_candidate *candidates = ks_rank_candidates(arena, series, ranking->count);

    for (size_t index = 0; index < ranking->count; index++) {
        ordered[index] = ranking->items[candidates[index].index];
        ordered[index]->rank = index + 1;
        ordered[index]->candidate = &candidates[index];
    }
    memcpy(ranking->items, ordered, ranking->count * sizeof *ordered);
}

struct ks_groups ks_rank(const struct ks_charting *charting, ks_dimensions ranked)
{
    struct ks_arena *arena = charting->arena;
    struct ks_block *block = charting->block;
    const struct ks_groups rankings =
        ks_group_by(arena, charting->data, facets_of(charting, ranked));
    struct ks_data ordered = {0};

    for (size_t index = 0; index < rankings.count; index++) {
        struct ks_data *ranking = rankings.items[index];

        put_in_order(arena, ranking);
        for (size_t rank = 0; rank < ranking->count; rank++) {
            *KS_APPEND(arena, ordered.items, ordered.count) = ranking->items[rank];
        }
    }

    /* The data that have no time, or whose rate is in another unit, come last. */
    for (size_t index = 0; index < block->data.count; index++) {
        struct ks_datum *datum = block->data.items[index];

        if (datum->rank == 0 || ks_series_unit(datum->series) != charting->unit) {
            *KS_APPEND(arena, ordered.items, ordered.count) = datum;
        }
    }
    block->data = ordered;
    return rankings;
}

/* ---- The leaders --------------------------------------------------------------------------- */

static const char *others_are(struct ks_arena *arena, size_t count, const char *what)
{
    return count == 0 ? ""
                      : ks_arena_format(arena, " %zu %s %s.", count,
                                        count == 1 ? "other is" : "others are", what);
}

static const char *name_winner(struct ks_arena *arena, const struct ks_data *ranking,
                               ks_dimensions ranked)
{
    const struct ks_datum *best = ranking->items[0];
    const char *name = ks_datum_label(best, ranked, KS_FULL);
    size_t counts[KS_STANDING_COUNT] = {0};
    double next = 1; /* the nearest that is behind */
    bool is_sure = true;

    for (size_t index = ranking->count - 1; index > 0; index--) {
        const struct ks_candidate *candidate = ranking->items[index]->candidate;

        counts[candidate->standing]++;
        if (candidate->ratio >= 1) {
            next = candidate->ratio;
            is_sure = candidate->standing != KS_UNSURE;
        }
    }

    const char *lead = ks_arena_format(
        arena, is_sure ? "%.1f%% ahead of the next" : "but noise may explain its lead of %.1f%%",
        100 * (next - 1));

    return ks_arena_format(arena, "Fastest of %zu: %s, %s.%s%s%s", ranking->count, name, lead,
                           others_are(arena, counts[KS_TIE], "shown to be within 5%"),
                           others_are(arena, counts[KS_UNSURE], "within the noise"),
                           best->series->count > 1 ? "" : " One round: more could change this.");
}

static bool is_pale(const struct ks_ranking *ranking, const struct ks_datum *datum)
{
    return (ks_datum_choices(datum) & ranking->searched) == 0;
}

/* A short ranking is shown whole. A long one shows its leaders, its pale bars and its last
 * datum. */
static struct ks_data choose_shown(const struct ks_charting *charting,
                                   const struct ks_ranking *ranking)
{
    const size_t count = ranking->data->count;
    struct ks_data shown = {0};

    for (size_t index = 0; index < count; index++) {
        struct ks_datum *datum = ranking->data->items[index];

        if (count <= KS_FEW_CANDIDATES || index < LEADERS || index + 1 == count ||
            (shown.count + 1 < KS_MOST_BARS && is_pale(ranking, datum))) {
            *KS_APPEND(charting->arena, shown.items, shown.count) = datum;
        }
    }
    return shown;
}

/* Names a datum by what sets it apart from the winner. The chart's finding names the winner in
 * full. */
static const char *short_name(struct ks_arena *arena, const struct ks_ranking *ranking,
                              const struct ks_datum *datum)
{
    const struct ks_datum *best = ranking->data->items[0];
    const ks_dimensions changed = ks_differences(datum, best) & ranking->keys;
    const char *name = ks_datum_label(datum, changed, KS_BRIEF);
    size_t count = 0;

    if (datum == best) {
        return "the fastest";
    }
    if ((ks_datum_choices(datum) & ranking->keys) == 0) {
        return "the default";
    }
    if (datum->rank == ranking->data->count) {
        return "the slowest";
    }
    for (ks_dimensions rest = changed; rest != 0; rest &= rest - 1) {
        count++;
    }
    return strlen(name) <= LONGEST_NAME
               ? name
               : ks_arena_format(arena, "differs in %s", ks_count_of(arena, count, "key"));
}

static void chart_leaders(struct ks_charting *charting, const struct ks_ranking *ranking)
{
    struct ks_arena *arena = charting->arena;
    const struct ks_data shown = choose_shown(charting, ranking);
    struct ks_chart *chart = ks_chart_add(charting, NULL, shown.items[0], ranking->facets, NULL);
    bool is_abridged = false;
    bool has_pale = false;

    for (size_t index = 0; index < shown.count; index++) {
        is_abridged |=
            strlen(ks_datum_label(shown.items[index], ranking->keys, KS_BRIEF)) > LONGEST_NAME;
    }
    for (size_t index = 0; index < shown.count; index++) {
        const struct ks_datum *datum = shown.items[index];
        const char *name = is_abridged ? short_name(arena, ranking, datum)
                                       : ks_datum_label(datum, ranking->keys, KS_BRIEF);
        struct ks_bar *bar = ks_chart_add_bar(
            chart, datum, ks_arena_format(arena, "%zu. %s", datum->rank, name), ranking->is_time);

        bar->starts_group = index > 0 && datum->rank > shown.items[index - 1]->rank + 1;
        bar->is_pale = is_pale(ranking, datum);
        has_pale = has_pale || bar->is_pale;
        if (ranking->data->count > KS_FEW_CANDIDATES) {
            bar->reference = NAN;
        }
        if (ranking->is_time) {
            ks_bar_add_launches(bar, datum);
        }
    }

    const char *pale = ranking->searched == ranking->keys ? "; the pale bar is the default"
                                                          : "; dark bars are the searched values";

    chart->finding = name_winner(arena, ranking->data, ranking->keys);
    chart->subtitle =
        ks_arena_format(arena, "ranking by %s%s%s", ranking->measure, has_pale ? pale : "",
                        is_abridged ? "; labels say what differs from the fastest" : "");
}

/* ---- All ----------------------------------------------------------------------------------- */

static struct ks_ranking describe(const struct ks_charting *charting, const struct ks_roles *roles,
                                  const struct ks_data *data)
{
    struct ks_ranking ranking = {
        .data = data,
        .keys = ks_varying(charting->block, *data) & roles->ranked,
        .facets = facets_of(charting, roles->ranked),
        .is_time = charting->lacks_rate || data->items[0]->size_bytes < KS_LEAST_RATED_BYTES,
    };

    ranking.searched = (roles->nested & ranking.keys) != 0 ? roles->nested : ranking.keys;

    /* Rates would not be in the order of the times where the candidates count different work. */
    ranking.is_time |= ks_any_differs(*data, ks_work_differs);
    ranking.measure = ranking.is_time ? "time" : ks_unit_names[charting->unit];
    return ranking;
}

void ks_chart_rankings(const struct ks_charting *charting, const struct ks_roles *roles,
                       struct ks_groups rankings)
{
    struct ks_charting leaders = *charting;
    struct ks_charting keys = *charting;
    struct ks_charting searches = *charting;
    const struct ks_groups tried =
        ks_group_by(charting->arena, charting->block->data, facets_of(charting, roles->ranked));

    for (size_t index = 0; index < rankings.count; index++) {
        const struct ks_ranking ranking = describe(charting, roles, rankings.items[index]);

        if (ranking.data->count > 1) {
            chart_leaders(&leaders, &ranking);
        }

        /* The pale bars of a nested search already say what its outer key is worth. */
        const bool is_long = ranking.data->count > KS_FEW_CANDIDATES && roles->nested == 0;

        if (ks_chart_trials(&searches, &ranking, tried) || is_long) {
            ks_chart_importance(&searches, &ranking);
        }
        if (is_long) {
            ks_chart_values(&keys, &ranking);
        }
    }
}
