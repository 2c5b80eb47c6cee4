/* What a chart found, in words. A lead counts only where the two spreads lie apart. */
#include <math.h>

#include "core/present/charts/chart.h"

enum {
    MOST_CLAUSES = 3, /* of a sentence, however often the lead changes */
    ENOUGH_ROUNDS = 3
};

/* A smaller lead is noise, however narrow the spreads. */
static const double least_lead = 1.01;

/* How some candidates stand at one size. */
struct lead {
    double x;
    const char *leader; /* NULL if the best one's lead is within the noise */
    const char *best;
    const char *next; /* the nearest; without a leader, the nearest within the noise */
    double ratio;
    size_t count;
    bool is_of_rates; /* they do different work, so the highest rate may take the longest */
};

static double ratio_of(double first, double second)
{
    return fmax(first, second) / fmin(first, second);
}

bool ks_lie_apart(struct ks_value first, struct ks_value second)
{
    return (first.high < second.low || second.high < first.low) &&
           ratio_of(first.middle, second.middle) >= least_lead;
}

static const char *factor(struct ks_arena *arena, double ratio)
{
    return ks_arena_format(arena, "%.*fx", (ratio < 10) + (ratio < 100), ratio);
}

/* It needs two candidates or more. Of each it reads only the name, the value and the datum. */
static struct lead judge(const struct ks_chart *chart, const struct ks_bar *candidates,
                         size_t count)
{
    const struct ks_bar *best = candidates;
    struct lead lead = {.ratio = INFINITY, .count = count};
    bool is_clear = true;

    for (const struct ks_bar *each = candidates; each < candidates + count; each++) {
        if (chart->is_lower_better ? each->value.middle < best->value.middle
                                   : each->value.middle > best->value.middle) {
            best = each;
        }
    }
    for (const struct ks_bar *each = candidates; each < candidates + count; each++) {
        is_clear &= each == best || ks_lie_apart(best->value, each->value);
        lead.is_of_rates |= !chart->is_lower_better && ks_work_differs(best->datum, each->datum);
    }
    for (const struct ks_bar *each = candidates; each < candidates + count; each++) {
        const double ratio = ratio_of(best->value.middle, each->value.middle);

        if (each != best && ks_lie_apart(best->value, each->value) == is_clear &&
            (lead.next == NULL || ratio < lead.ratio)) {
            lead.next = each->name;
            lead.ratio = ratio;
        }
    }
    lead.best = best->name;
    lead.leader = is_clear ? best->name : NULL;
    return lead;
}

static const char *tell_gain(struct ks_arena *arena, const char *gain, bool is_of_rates)
{
    return is_of_rates ? ks_arena_format(arena, "has a %s higher rate", gain)
                       : ks_arena_format(arena, "is %s faster", gain);
}

static const char *tell_lead(struct ks_arena *arena, struct lead lead)
{
    if (lead.leader == NULL) {
        const char *of_two = lead.is_of_rates ? "have rates" : "are";
        const char *of_more = lead.is_of_rates ? "have the highest rates," : "are the fastest,";

        return ks_arena_format(arena, "%s and %s %s within the noise of each other", lead.best,
                               lead.next, lead.count > 2 ? of_more : of_two);
    }
    return ks_arena_format(arena, "%s %s than %s%s", lead.leader,
                           tell_gain(arena, factor(arena, lead.ratio), lead.is_of_rates),
                           lead.count > 2 ? "the next, " : "", lead.next);
}

/* ---- Sizes --------------------------------------------------------------------------------- */

static const char *tell_course(struct ks_arena *arena, const struct ks_chart *chart,
                               const struct ks_line *line)
{
    const struct ks_vertex *low = line->vertices;
    const struct ks_vertex *high = line->vertices;
    const struct ks_vertex *last = &line->vertices[line->vertex_count - 1];

    for (const struct ks_vertex *vertex = line->vertices; vertex <= last; vertex++) {
        low = vertex->y.middle < low->y.middle ? vertex : low;
        high = vertex->y.middle > high->y.middle ? vertex : high;
    }

    const struct ks_vertex *best = chart->is_lower_better ? low : high;
    const struct ks_vertex *worst = chart->is_lower_better ? high : low;
    const char *figure =
        ks_arena_format(arena, "%s %s at %s", ks_format_number(best->y.middle, 3).text,
                        chart->y_title, ks_spell_size(arena, best->x));

    if (!ks_lie_apart(best->y, worst->y)) {
        return ks_arena_format(arena, "%s gives %s%s.", line->name, figure,
                               line->vertex_count > 1 ? "; its slowest size is within the noise"
                                                      : "");
    }
    return ks_arena_format(arena, "%s is fastest with %s, and %s slower at %s.", line->name, figure,
                           factor(arena, ratio_of(best->y.middle, worst->y.middle)),
                           ks_spell_size(arena, worst->x));
}

/* Some lines of a chart, judged at each size that two of them have. */
struct leads {
    struct lead *items; /* from the largest size down */
    size_t count;
};

/* Judges the lines of one backend, or all lines for KS_NO_BACKEND. */
static struct leads find_leads(struct ks_arena *arena, const struct ks_chart *chart, size_t backend)
{
    struct leads leads = {0};
    size_t *left = KS_NEW(arena, size_t, chart->line_count); /* vertices still to be judged */
    struct ks_bar *candidates = KS_NEW(arena, struct ks_bar, chart->line_count);

    for (size_t index = 0; index < chart->line_count; index++) {
        const struct ks_line *line = &chart->lines[index];

        if (line->kind != KS_REFERENCE && (backend == KS_NO_BACKEND || line->backend == backend)) {
            left[index] = line->vertex_count;
        }
    }
    for (size_t count = 1; count > 0;) {
        double x = 0;

        count = 0;
        for (size_t index = 0; index < chart->line_count; index++) {
            x = left[index] > 0 ? fmax(x, chart->lines[index].vertices[left[index] - 1].x) : x;
        }
        for (size_t index = 0; index < chart->line_count; index++) {
            if (left[index] > 0 && chart->lines[index].vertices[left[index] - 1].x == x) {
                const struct ks_line *line = &chart->lines[index];
                const bool is_short = backend != KS_NO_BACKEND && *line->variant != '\0';
                const struct ks_vertex *vertex = &line->vertices[--left[index]];

                candidates[count++] = (struct ks_bar){.name = is_short ? line->variant : line->name,
                                                      .value = vertex->y,
                                                      .datum = vertex->datum};
            }
        }
        if (count > 1) {
            struct lead lead = judge(chart, candidates, count);

            lead.x = x;
            *KS_APPEND(arena, leads.items, leads.count) = lead;
        }
    }
    return leads;
}

static const char *tell_sizes(struct ks_arena *arena, struct leads leads, size_t first, size_t end)
{
    const char *largest = ks_spell_size(arena, leads.items[first].x);
    const char *smallest = ks_spell_size(arena, leads.items[end - 1].x);

    if (first + 1 == end) {
        return ks_arena_format(arena, "at %s", largest);
    }
    if (first > 0 && end == leads.count) {
        return ks_arena_format(arena, "up to %s", largest);
    }
    if (first == 0 && end < leads.count) {
        return ks_arena_format(arena, "from %s on", smallest);
    }
    return ks_arena_format(arena, "from %s to %s", smallest, largest);
}

/* Words the leads from `first` to before `end`, which all have the same leader or all have
 * none. */
static const char *tell_stretch(struct ks_arena *arena, struct leads leads, size_t first,
                                size_t end)
{
    const struct lead *lead = &leads.items[first];
    const char *sizes = tell_sizes(arena, leads, first, end);
    const char *next = lead->next;
    double least = INFINITY;
    double most = 0;
    bool is_of_rates = false;

    if (lead->leader == NULL) {
        return ks_arena_format(arena, "the lead is within the noise %s", sizes);
    }
    for (size_t index = first; index < end; index++) {
        least = fmin(least, leads.items[index].ratio);
        most = fmax(most, leads.items[index].ratio);
        is_of_rates |= leads.items[index].is_of_rates;
        next = leads.items[index].next == next ? next : "the next";
    }

    const char *gain = factor(arena, least);

    if (strcmp(gain, factor(arena, most)) != 0) {
        gain = ks_arena_format(arena, "%s to %s", gain, factor(arena, most));
    }
    return ks_arena_format(arena, "%s %s than %s %s", lead->leader,
                           tell_gain(arena, gain, is_of_rates), next, sizes);
}

/* There must be some. */
static const char *tell_leads(struct ks_arena *arena, struct leads leads)
{
    const char *sentence = NULL;

    for (size_t first = 0, end = 0, clauses = 1; first < leads.count; first = end, clauses++) {
        while (end < leads.count && leads.items[end].leader == leads.items[first].leader) {
            end++;
        }
        if (clauses == MOST_CLAUSES && end < leads.count) {
            return ks_arena_format(arena, "%s; no lead holds throughout %s.", sentence,
                                   tell_sizes(arena, leads, first, leads.count));
        }
        sentence = ks_join(arena, sentence, "; ", tell_stretch(arena, leads, first, end));
    }
    return ks_arena_format(arena, "%s.", sentence);
}

/* Variants are held against each other on each backend, and then all lines at the largest size. */
static const char *find_in_sizes(struct ks_arena *arena, const struct ks_chart *chart)
{
    const struct ks_line *end = chart->lines + chart->line_count;
    const struct leads all = find_leads(arena, chart, KS_NO_BACKEND);
    const char *text = NULL;
    size_t backend_count = 0;

    for (const struct ks_line *line = chart->lines; line < end && line->kind != KS_REFERENCE;
         line++) {
        if (all.count == 0) {
            text = ks_join(arena, text, "\n", tell_course(arena, chart, line));
        } else if (line->style == 0) { /* the first line of its backend */
            const struct leads own = find_leads(arena, chart, line->backend);

            backend_count++;
            if (own.count > 0) {
                text = ks_join(arena, text, "\n",
                               ks_arena_format(arena, "On %s, %s",
                                               line->vertices->datum->values[KS_BY_BACKEND],
                                               tell_leads(arena, own)));
            }
        }
    }
    if (text == NULL) {
        char *sentence = ks_arena_copy(arena, tell_leads(arena, all));

        if (all.items->leader == NULL) {
            *sentence = 'T'; /* "the lead"; a name keeps its letter case */
        }
        return sentence;
    }
    if (backend_count > 1) {
        text = ks_arena_format(arena, "%s\nAt %s, %s.", text, ks_spell_size(arena, all.items->x),
                               tell_lead(arena, *all.items));
    }
    return text;
}

/* ---- Threads ------------------------------------------------------------------------------- */

static const struct ks_vertex *peak_of(const struct ks_line *line)
{
    const struct ks_vertex *peak = line->vertices;

    for (size_t index = 1; index < line->vertex_count; index++) {
        peak = line->vertices[index].y.middle > peak->y.middle ? &line->vertices[index] : peak;
    }
    return peak;
}

/* The vertex of the slowest thread count, if it is clearly slower than the fewest threads.
 * Otherwise the line's peak. */
static const struct ks_vertex *worst_news_of(const struct ks_line *line)
{
    const struct ks_vertex *worst = peak_of(line);

    for (const struct ks_vertex *vertex = line->vertices;
         vertex < line->vertices + line->vertex_count; vertex++) {
        if (vertex->y.middle < fmin(worst->y.middle, line->vertices->y.middle) &&
            ks_lie_apart(vertex->y, line->vertices->y)) {
            worst = vertex;
        }
    }
    return worst;
}

static const char *tell_scaling(struct ks_arena *arena, const struct ks_line *line)
{
    const struct ks_vertex *base = line->vertices;
    const struct ks_vertex *peak = peak_of(line);
    const struct ks_vertex *worst = worst_news_of(line);
    const char *loss = factor(arena, base->y.middle / worst->y.middle);

    if (ks_lie_apart(peak->y, base->y)) {
        return ks_arena_format(
            arena, "%s is %s faster on %.0f threads than on %.0f%s.", line->name,
            factor(arena, peak->y.middle / base->y.middle), peak->x, base->x,
            worst != peak ? ks_arena_format(arena, ", but %s slower on %.0f", loss, worst->x) : "");
    }
    if (worst != peak) {
        return ks_arena_format(arena, "%s is %s slower on %.0f threads than on %.0f.", line->name,
                               loss, worst->x, base->x);
    }
    return ks_arena_format(arena, "%s gains nothing beyond the noise from more threads.",
                           line->name);
}

/* The lines that gain the most and the least. */
static const char *find_in_threads(struct ks_arena *arena, const struct ks_chart *chart)
{
    const struct ks_line *most = chart->lines;
    const struct ks_line *least = chart->lines;

    for (const struct ks_line *line = chart->lines;
         line < chart->lines + chart->line_count && line->kind != KS_REFERENCE; line++) {
        most = peak_of(line)->y.middle > peak_of(most)->y.middle ? line : most;
        least = worst_news_of(line)->y.middle <= worst_news_of(least)->y.middle ? line : least;
    }
    return ks_join(arena, most != least ? tell_scaling(arena, most) : NULL, "\n",
                   tell_scaling(arena, least));
}

/* ---- Bars ---------------------------------------------------------------------------------- */

static const char *find_in_bars(struct ks_arena *arena, const struct ks_chart *chart)
{
    const struct ks_bar *bar = chart->bars;

    if (chart->bar_count == 1) {
        return chart->y_title != NULL
                   ? ks_arena_format(arena, "%s gives %s %s.", bar->name, bar->figure,
                                     chart->y_title)
                   : ks_arena_format(arena, "%s takes %s.", bar->name, bar->figure);
    }
    return ks_arena_format(arena, "%s.", tell_lead(arena, judge(chart, bar, chart->bar_count)));
}

/* ---- Any chart ----------------------------------------------------------------------------- */

static size_t fewer_rounds(size_t rounds, const struct ks_datum *datum)
{
    return datum != NULL && datum->series->count < rounds ? datum->series->count : rounds;
}

/* A note for a chart with few rounds, whose spread may be much narrower than the noise; or "". */
static const char *note_on_rounds(const struct ks_chart *chart)
{
    size_t rounds = ENOUGH_ROUNDS;

    for (size_t index = 0; index < chart->bar_count; index++) {
        rounds = fewer_rounds(rounds, chart->bars[index].datum);
    }
    for (size_t index = 0; index < chart->line_count; index++) {
        for (size_t vertex = 0; vertex < chart->lines[index].vertex_count; vertex++) {
            rounds = fewer_rounds(rounds, chart->lines[index].vertices[vertex].datum);
        }
    }
    if (rounds == ENOUGH_ROUNDS) {
        return "";
    }
    return rounds == 1 ? " One round: more could change this."
                       : " Few rounds: more could change this.";
}

/* A further sentence on the leader of all parts, or "". */
static const char *find_in_whole(struct ks_arena *arena, const struct ks_chart *whole)
{
    if (whole->bar_count > 0) {
        return ks_arena_format(arena, "\nOf all %zu bars, %s", whole->bar_count,
                               find_in_bars(arena, whole));
    }

    const struct leads all =
        whole->kind == KS_SIZES ? find_leads(arena, whole, KS_NO_BACKEND) : (struct leads){0};

    return all.count == 0
               ? ""
               : ks_arena_format(arena, "\nOf all %zu lines at %s, %s.", all.items->count,
                                 ks_spell_size(arena, all.items->x), tell_lead(arena, *all.items));
}

void ks_chart_finish(struct ks_arena *arena, struct ks_chart *chart)
{
    static const char *(*const finders[])(struct ks_arena *, const struct ks_chart *) = {
        [KS_BARS] = find_in_bars, [KS_SIZES] = find_in_sizes, [KS_THREADS] = find_in_threads};
    struct ks_chart whole = {chart->kind, .is_lower_better = chart->is_lower_better};
    size_t count = 0;
    size_t number = 0;

    for (const struct ks_chart *part = chart; part != NULL; part = part->sequel, count++) {
        for (size_t index = 0; index < part->line_count; index++) {
            *KS_APPEND(arena, whole.lines, whole.line_count) = part->lines[index];
        }
        for (size_t index = 0; index < part->bar_count; index++) {
            *KS_APPEND(arena, whole.bars, whole.bar_count) = part->bars[index];
        }
    }
    for (struct ks_chart *part = chart; part != NULL && count > 1; part = part->sequel) {
        part->title = ks_arena_format(arena, "%s (%zu of %zu)", part->title, ++number, count);
    }
    if (chart->kind != KS_SIZES && chart->kind != KS_THREADS &&
        (chart->bar_count == 0 || chart->bars->name == NULL)) {
        return;
    }

    const char *overall = count > 1 ? find_in_whole(arena, &whole) : "";
    const char *note = note_on_rounds(&whole);

    for (struct ks_chart *part = chart; part != NULL; part = part->sequel) {
        part->finding =
            ks_arena_format(arena, "%s%s%s", finders[part->kind](arena, part), overall, note);
    }
}
