#include "core/present/charts/speedups.h"

#include <math.h>

/* The axis holds every speedup. A wide interval may double its reach, but no more, so that the
 * other rows stay readable. */
struct ks_speedup_axis ks_speedup_axis_for(double threshold, const struct ks_pair *const *pairs,
                                           const struct ks_interval *intervals, size_t count)
{
    static const double steps[] = {1.05, 1.1, 1.2, 1.25, 1.5, 2, 3, 5, 10, 30, 100};
    double farthest = log1p(threshold);
    double ends = 0;
    size_t chosen = 0;

    for (size_t index = 0; index < count; index++) {
        farthest = fmax(farthest, fabs(log(pairs[index]->speedup)));
        ends = fmax(ends, fmax(-log(intervals[index].low), log(intervals[index].high)));
    }

    const double needed = fmax(farthest, fmin(ends, 2 * farthest));

    while (chosen + 1 < KS_COUNT(steps) && 2 * log(steps[chosen]) < needed) {
        chosen++;
    }

    const double step = steps[chosen];

    return (struct ks_speedup_axis){
        threshold, pow(step, 2.3), {1 / (step * step), 1 / step, 1, step, step * step}};
}

/* In percent of the chart's width. */
static double position(const struct ks_speedup_axis *axis, double speedup)
{
    return 50 + 50 * fmax(-1, fmin(1, log(speedup) / log(axis->reach)));
}

const char *ks_draw_speedup_axis(struct ks_arena *arena, const struct ks_speedup_axis *axis)
{
    struct ks_message svg = {""};

    for (const double *tick = axis->ticks; tick < axis->ticks + KS_COUNT(axis->ticks); tick++) {
        ks_append(svg.text, sizeof svg.text,
                  "<text x=\"%.2f%%\" y=\"70%%\" text-anchor=\"middle\">%sx</text>",
                  position(axis, *tick), ks_format_number(*tick, *tick < 1 ? 2 : 3).text);
    }
    return ks_arena_copy(arena, svg.text);
}

const char *ks_draw_speedup(struct ks_arena *arena, const struct ks_speedup_axis *axis,
                            double speedup, struct ks_interval interval)
{
    const double band = position(axis, 1 + axis->threshold) - 50;
    const double low = position(axis, interval.low);
    const double high = position(axis, interval.high);
    struct ks_message svg = {""};

    ks_append(svg.text, sizeof svg.text,
              "<rect x=\"%.2f%%\" width=\"%.2f%%\" height=\"100%%\" fill=\"#8883\"/>", 50 - band,
              2 * band);
    for (const double *tick = axis->ticks; tick < axis->ticks + KS_COUNT(axis->ticks); tick++) {
        const double x = position(axis, *tick);

        ks_append(svg.text, sizeof svg.text,
                  "<line x1=\"%.2f%%\" x2=\"%.2f%%\" y2=\"100%%\" stroke=\"%s\"/>", x, x,
                  *tick == 1 ? "#888" : "#8884");
    }
    if (!isnan(interval.low)) {
        ks_append(svg.text, sizeof svg.text,
                  "<line %s x1=\"%.2f%%\" x2=\"%.2f%%\" y1=\"50%%\" y2=\"50%%\" "
                  "stroke=\"currentColor\" stroke-width=\"2\"/>",
                  low <= 0 || high >= 100 ? "stroke-dasharray=\"2 3\"" : "class=\"interval\"", low,
                  high);
    }
    if (!isnan(speedup)) {
        ks_append(svg.text, sizeof svg.text, "<circle cx=\"%.2f%%\" cy=\"50%%\" r=\"4\"/>",
                  position(axis, speedup));
    }
    return ks_arena_copy(arena, svg.text);
}
