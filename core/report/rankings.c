#include "core/report/rankings.h"

#include <math.h>
#include <strings.h>

enum {
    LEADERS = 6,       /* of a ranking that is too long to show whole */
    LONGEST_NAME = 40, /* of a configuration, if it is to fit beside its bar */
};

/* One ranking, as it is being charted. */
struct ranking {
    const struct ks_points *points;
    ks_dimensions keys;     /* the ranked ones that tell its points apart */
    ks_dimensions searched; /* a point that sets none of these is always shown, in a pale bar */
    ks_dimensions facets;
    bool is_time;
    const char *measure;
};

static ks_dimensions facets_of(const struct ks_charting *charting, ks_dimensions ranked)
{
    return (charting->varying & ~ranked) | KS_BIT(KS_BY_BACKEND);
}

/* ---- Ranks --------------------------------------------------------------------------------- */

static int by_time(const void *left, const void *right)
{
    const struct ks_point *first = *(const struct ks_point *const *)left;
    const struct ks_point *second = *(const struct ks_point *const *)right;

    if (first->microseconds != second->microseconds) {
        return first->microseconds < second->microseconds ? -1 : 1;
    }
    return strcmp(first->series->identity, second->series->identity);
}

struct ks_groups ks_rank(const struct ks_charting *charting, ks_dimensions ranked)
{
    struct ks_arena *arena = charting->arena;
    struct ks_block *block = charting->block;
    const struct ks_groups rankings =
        ks_group_by(arena, charting->points, facets_of(charting, ranked));
    struct ks_points ordered = {0};

    for (size_t index = 0; index < rankings.count; index++) {
        struct ks_points *ranking = rankings.items[index];

        qsort(ranking->items, ranking->count, sizeof *ranking->items, by_time);
        for (size_t place = 0; place < ranking->count; place++) {
            ranking->items[place]->rank = place + 1;
            *KS_APPEND(arena, ordered.items, ordered.count) = ranking->items[place];
        }
    }

    /* Then what has no time, or has its rate in the other unit. */
    for (size_t index = 0; index < block->points.count; index++) {
        struct ks_point *point = block->points.items[index];

        if (point->rank == 0 || ks_series_unit(point->series) != charting->unit) {
            *KS_APPEND(arena, ordered.items, ordered.count) = point;
        }
    }
    block->points = ordered;
    return rankings;
}

/* ---- The leaders --------------------------------------------------------------------------- */

static const char *name_winner(const struct ks_charting *charting, const struct ks_points *ranking,
                               ks_dimensions ranked)
{
    const struct ks_point *best = ranking->items[0];
    const char *name = ks_point_label(charting->arena, charting->block, best, ranked, KS_FULL);
    size_t close = 0;

    for (size_t index = 1; index < ranking->count; index++) {
        close += ranking->items[index]->low_microseconds <= best->high_microseconds;
    }

    const char *lead = ks_arena_format(
        charting->arena, "Fastest of %zu: %s, %.1f%% ahead of the next.", ranking->count, name,
        100 * (ranking->items[1]->microseconds / best->microseconds - 1));

    if (close > 0) {
        return ks_arena_format(charting->arena, "%s %zu %s within the noise.", lead, close,
                               close == 1 ? "other is" : "others are");
    }
    return best->series->count > 1
               ? lead
               : ks_arena_format(charting->arena, "%s One round: more would confirm it.", lead);
}

static bool is_pale(const struct ks_block *block, const struct ranking *ranking,
                    const struct ks_point *point)
{
    return (ks_point_choices(block, point) & ranking->searched) == 0;
}

/* All of a short ranking. Of a long one the leaders, the pale ones and the last. */
static struct ks_points choose_shown(const struct ks_charting *charting,
                                     const struct ranking *ranking)
{
    const size_t count = ranking->points->count;
    struct ks_points shown = {0};

    for (size_t index = 0; index < count; index++) {
        struct ks_point *point = ranking->points->items[index];

        if (count <= KS_FEW_RIVALS || index < LEADERS || index + 1 == count ||
            (shown.count + 1 < KS_MOST_BARS && is_pale(charting->block, ranking, point))) {
            *KS_APPEND(charting->arena, shown.items, shown.count) = point;
        }
    }
    return shown;
}

static bool has_long_names(const struct ks_charting *charting, const struct ranking *ranking,
                           struct ks_points shown)
{
    for (size_t index = 0; index < shown.count; index++) {
        if (strlen(ks_point_label(charting->arena, charting->block, shown.items[index],
                                  ranking->keys, KS_BRIEF)) > LONGEST_NAME) {
            return true;
        }
    }
    return false;
}

/* A point by what sets it apart from the winner, whom the chart's finding names in full. */
static const char *short_name(const struct ks_charting *charting, const struct ranking *ranking,
                              const struct ks_point *point)
{
    const struct ks_block *block = charting->block;
    const struct ks_point *best = ranking->points->items[0];
    ks_dimensions changed = 0;
    size_t count = 0;

    if (point == best) {
        return "the fastest";
    }
    if ((ks_point_choices(block, point) & ranking->keys) == 0) {
        return "the default";
    }
    if (point->rank == ranking->points->count) {
        return "the slowest";
    }
    for (size_t key = 0; key < block->dimension_count; key++) {
        if ((ranking->keys & KS_BIT(key)) != 0 &&
            strcasecmp(point->values[key], best->values[key]) != 0) {
            changed |= KS_BIT(key);
            count++;
        }
    }

    const char *name = ks_point_label(charting->arena, block, point, changed, KS_BRIEF);

    return strlen(name) <= LONGEST_NAME ? name
                                        : ks_arena_format(charting->arena, "differs in %zu %s",
                                                          count, count == 1 ? "key" : "keys");
}

static void chart_leaders(struct ks_charting *charting, const struct ranking *ranking)
{
    struct ks_arena *arena = charting->arena;
    const struct ks_block *block = charting->block;
    const struct ks_points shown = choose_shown(charting, ranking);
    const bool is_abridged = has_long_names(charting, ranking, shown);
    struct ks_chart *chart = ks_chart_add(charting, shown.items[0], ranking->facets, NULL);
    bool has_pale = false;

    for (size_t index = 0; index < shown.count; index++) {
        const struct ks_point *point = shown.items[index];
        const char *name = is_abridged
                               ? short_name(charting, ranking, point)
                               : ks_point_label(arena, block, point, ranking->keys, KS_BRIEF);
        struct ks_bar *bar = ks_chart_add_bar(arena, chart, point,
                                              ks_arena_format(arena, "%zu. %s", point->rank, name),
                                              ranking->is_time);

        bar->starts_group = index > 0 && point->rank > shown.items[index - 1]->rank + 1;
        bar->is_pale = is_pale(block, ranking, point);
        has_pale = has_pale || bar->is_pale;
        if (ranking->points->count > KS_FEW_RIVALS) {
            bar->reference = NAN;
        }
        if (ranking->is_time) {
            ks_bar_add_launches(arena, bar, point);
        }
    }

    const char *pale = ranking->searched == ranking->keys ? "; the pale bar is the default"
                                                          : "; dark bars are the searched values";

    chart->finding = name_winner(charting, ranking->points, ranking->keys);
    chart->subtitle =
        ks_arena_format(arena, "ranking by %s%s%s", ranking->measure, has_pale ? pale : "",
                        is_abridged ? "; labels say what differs from the fastest" : "");
}

/* ---- What each key is worth ---------------------------------------------------------------- */

struct champion {
    const char *value;
    const struct ks_point *point; /* the fastest that has it */
};

static int by_value(const void *left, const void *right)
{
    const char *first = ((const struct champion *)left)->value;
    const char *second = ((const struct champion *)right)->value;
    const double first_number = ks_is_numeric(first) ? (double)strtoll(first, NULL, 10) : INFINITY;
    const double second_number =
        ks_is_numeric(second) ? (double)strtoll(second, NULL, 10) : INFINITY;

    if (first_number != second_number) {
        return first_number < second_number ? -1 : 1;
    }
    return strverscmp(first, second);
}

/* One for each value of the key, in the order of the values. Returns 0 if they do not fit. */
static size_t find_champions(const struct ks_points *ranking, size_t key,
                             struct champion champions[KS_MOST_BARS])
{
    size_t count = 0;

    for (size_t index = 0; index < ranking->count; index++) {
        const char *value = ranking->items[index]->values[key];
        bool is_new = *value != '\0';

        for (size_t seen = 0; seen < count && is_new; seen++) {
            is_new = strcasecmp(champions[seen].value, value) != 0;
        }
        if (is_new && count == KS_MOST_BARS) {
            return 0;
        }
        if (is_new) {
            champions[count++] = (struct champion){value, ranking->items[index]};
        }
    }
    qsort(champions, count, sizeof *champions, by_value);
    return count;
}

static void chart_keys(struct ks_charting *charting, const struct ranking *ranking)
{
    struct ks_arena *arena = charting->arena;
    const char *subject =
        ks_arena_format(arena, "the best %s that each value reaches; the winner's values are dark",
                        ranking->measure);
    struct ks_chart *chart = NULL;

    for (size_t key = 0; key < charting->block->dimension_count; key++) {
        struct champion champions[KS_MOST_BARS];
        const size_t count = (ranking->keys & KS_BIT(key)) != 0
                                 ? find_champions(ranking->points, key, champions)
                                 : 0;

        for (size_t index = 0; index < count; index++) {
            const struct ks_point *point = champions[index].point;

            if (chart == NULL || (index == 0 && chart->bar_count + count > KS_MOST_BARS)) {
                chart = ks_chart_add(charting, point, ranking->facets, subject);
            }

            struct ks_bar *bar = ks_chart_add_bar(
                arena, chart, point,
                ks_point_label(arena, charting->block, point, KS_BIT(key), KS_FULL),
                ranking->is_time);

            bar->starts_group = index == 0;
            bar->is_pale = point->rank > 1;
            bar->reference = NAN;
        }
    }
}

/* ---- Both ---------------------------------------------------------------------------------- */

static struct ranking describe(const struct ks_charting *charting, const struct ks_roles *roles,
                               const struct ks_points *points)
{
    struct ranking ranking = {
        .points = points,
        .keys = ks_varying(charting->block, *points) & roles->ranked,
        .facets = facets_of(charting, roles->ranked),
        .is_time = points->items[0]->size_bytes < KS_LEAST_RATED_BYTES,
    };

    ranking.searched = (roles->nested & ranking.keys) != 0 ? roles->nested : ranking.keys;

    /* Rates would not be in the order of the times where the rivals count different work. */
    for (size_t index = 1; index < points->count; index++) {
        ranking.is_time |= ks_work_differs(points->items[0], points->items[index]);
    }
    ranking.measure = ranking.is_time ? "time" : ks_unit_names[charting->unit];
    return ranking;
}

void ks_chart_rankings(const struct ks_charting *charting, const struct ks_roles *roles,
                       struct ks_groups rankings)
{
    struct ks_charting leaders = *charting;
    struct ks_charting keys = *charting;

    for (size_t index = 0; index < rankings.count; index++) {
        const struct ranking ranking = describe(charting, roles, rankings.items[index]);

        if (ranking.points->count > 1) {
            chart_leaders(&leaders, &ranking);
        }

        /* The pale bars of a nested search already say what its outer key is worth. */
        if (ranking.points->count > KS_FEW_RIVALS && roles->nested == 0) {
            chart_keys(&keys, &ranking);
        }
    }
}
