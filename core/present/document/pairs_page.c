/* A comparison as one HTML page, in which each pair is a row of a chart. */
#include <math.h>
#include <sys/param.h>

#include "core/present/document/comparison_summary.h"
#include "core/present/document/forms.h"
#include "core/util/xml.h"

enum { MOST_ROWS = 1000 };

static const char style[] =
    ":root{color-scheme:light dark;--page:#fff;--ink:#1c2128;--dim:#59636e;--rule:#d8dee4;"
    "--bad:#c4302b;--doubt:#9a6700;--good:#0969da}\n"
    "@media(prefers-color-scheme:dark){:root{--page:#14181d;--ink:#e6edf3;--dim:#9aa4af;"
    "--rule:#333b44;--bad:#ff7b72;--doubt:#e3b341;--good:#6cb6ff}}\n"
    "body{font:15px/1.45 system-ui,sans-serif;max-width:80rem;margin:1.5rem auto;padding:0 1rem;"
    "background:var(--page);color:var(--ink);overflow-wrap:anywhere}\n"
    "h1{margin:0}h2{font-size:1.15rem;margin:1.5rem 0 .3rem}p{margin:.4rem 0}\n"
    "table{border-collapse:collapse;margin-top:1rem}\n"
    "th,td{text-align:left;padding:.2rem 1rem .2rem 0;border-bottom:1px solid var(--rule)}\n"
    "th,td:nth-child(3){white-space:nowrap}small{font-size:.87rem}small,.same,.new{color:var(--dim)"
    "}\n"
    ".broken,.missing,.slower,.regression{color:var(--bad)}\n"
    ".unsure,.inconclusive{color:var(--doubt)}.faster{color:var(--good)}\n"
    ".row{display:grid;grid-template-columns:1fr 17rem 1fr;gap:0 1rem;align-items:center;"
    "border-bottom:1px solid var(--rule);font-variant-numeric:tabular-nums}\n"
    ".row>div{padding:.25rem 0}.axis{position:sticky;top:0;background:var(--page)}\n"
    "svg{display:block;width:100%;height:1.6rem;min-height:100%;fill:currentColor}\n"
    "text{font-size:12px;text-anchor:middle}line{stroke:currentColor;stroke-width:2}\n"
    "rect{fill:var(--dim);opacity:.16}.tick{stroke:var(--rule);stroke-width:1}\n"
    ".one{stroke:var(--dim);stroke-width:1}.open{stroke-dasharray:2 3}\n"
    "@media(max-width:55rem){.row{grid-template-columns:1fr}.row>div{padding:.1rem 0}"
    ".axis>div{display:none}}\n";

/* The axis is logarithmic, from 1 / reach to reach. */
struct axis {
    double reach;
    double ticks[5];
};

/* The axis holds every speedup. A wide interval may double its reach, but no more, so that the
 * other rows stay readable. */
static struct axis axis_for(const struct ks_summary *summary, const struct ks_interval *intervals,
                            size_t count)
{
    static const double steps[] = {1.05, 1.1, 1.2, 1.25, 1.5, 2, 3, 5, 10, 30, 100};
    double points = log1p(summary->comparison->threshold);
    double ends = 0;
    size_t chosen = 0;

    for (size_t index = 0; index < count; index++) {
        points = fmax(points, fabs(log(summary->pairs[index]->speedup)));
        ends = fmax(ends, fmax(-log(intervals[index].low), log(intervals[index].high)));
    }

    const double needed = fmax(points, fmin(ends, 2 * points));

    while (chosen + 1 < KS_COUNT(steps) && 2 * log(steps[chosen]) < needed) {
        chosen++;
    }

    const double step = steps[chosen];

    return (struct axis){pow(step, 2.3), {1 / (step * step), 1 / step, 1, step, step * step}};
}

/* In percent of the chart's width. */
static double position(const struct axis *axis, double speedup)
{
    return 50 + 50 * fmax(-1, fmin(1, log(speedup) / log(axis->reach)));
}

static void draw_axis(const struct axis *axis, FILE *page)
{
    fputs("<div class=\"row axis\"><div>case</div><div>speedup (95% interval)</div><svg>", page);
    for (size_t index = 0; index < KS_COUNT(axis->ticks); index++) {
        fprintf(page, "<text x=\"%.2f%%\" y=\"70%%\">%sx</text>",
                position(axis, axis->ticks[index]),
                ks_format_number(axis->ticks[index], axis->ticks[index] < 1 ? 2 : 3).text);
    }
    fputs("</svg></div>\n", page);
}

static void draw_pair(const struct axis *axis, const struct ks_pair *pair,
                      struct ks_interval interval, double threshold, FILE *page)
{
    const double band = position(axis, 1 + threshold) - 50;
    const double low = position(axis, interval.low);
    const double high = position(axis, interval.high);

    fprintf(page, "<rect x=\"%.2f%%\" width=\"%.2f%%\" height=\"100%%\"/>", 50 - band, 2 * band);
    for (size_t index = 0; index < KS_COUNT(axis->ticks); index++) {
        const double x = position(axis, axis->ticks[index]);

        fprintf(page, "<line class=\"%s\" x1=\"%.2f%%\" x2=\"%.2f%%\" y2=\"100%%\"/>",
                axis->ticks[index] == 1 ? "one" : "tick", x, x);
    }
    if (!isnan(interval.low)) {
        fprintf(page, "<line class=\"%s\" x1=\"%.2f%%\" x2=\"%.2f%%\" y1=\"50%%\" y2=\"50%%\"/>",
                low <= 0 || high >= 100 ? "open" : "interval", low, high);
    }
    if (!isnan(pair->speedup)) {
        fprintf(page, "<circle cx=\"%.2f%%\" cy=\"50%%\" r=\"4\"/>", position(axis, pair->speedup));
    }
}

static void write_words(const struct ks_pair_words *words, const char *interval, FILE *page)
{
    const bool has_both = *words->before.text != '\0' && *words->after.text != '\0';

    ks_xml(page, "<div>%s<br><small>%s</small></div>", words->experiment, words->case_text);
    ks_xml(page, "<div><b class=\"%s\">%s %s</b>", words->verdict, words->verdict, words->speedup);
    if (*interval != '\0') {
        ks_xml(page, " (%s)", interval);
    }
    ks_xml(page, "<br><small>%s%s%s%s%s</small></div>", words->before.text, has_both ? " -> " : "",
           words->after.text, *words->rates != '\0' ? ", " : "", words->rates);
}

static void write_chart(const struct ks_summary *summary, FILE *page)
{
    const struct ks_comparison *comparison = summary->comparison;
    const size_t count = MIN(comparison->pair_count, MOST_ROWS);
    struct ks_interval *intervals = KS_NEW(comparison->arena, struct ks_interval, count);
    unsigned warnings = 0;

    for (size_t index = 0; index < count; index++) {
        intervals[index] = ks_pair_interval(summary->pairs[index]);
    }

    const struct axis axis = axis_for(summary, intervals, count);

    fputs("<h2>Speedups, worst first</h2>\n<p><small>Left of 1x is slower, and the band is the "
          "threshold. A line is an interval, which takes three rounds a side; a dotted one runs "
          "off the chart.</small></p>\n",
          page);
    draw_axis(&axis, page);
    for (size_t index = 0; index < count; index++) {
        const struct ks_pair_words words = ks_spell_pair(comparison, summary->pairs[index]);

        fputs("<div class=\"row\">", page);
        write_words(&words, ks_spell_interval(comparison->arena, intervals[index]), page);
        ks_xml(page, "<svg class=\"%s\" aria-hidden=\"true\">", words.verdict);
        draw_pair(&axis, summary->pairs[index], intervals[index], comparison->threshold, page);
        fputs("</svg></div>\n", page);
        warnings |= words.warnings;
    }

    if (count < comparison->pair_count) {
        fprintf(page, "<p>%zu more not shown: -o FILE.csv writes every pair.</p>\n",
                comparison->pair_count - count);
    }
    for (unsigned bit = 0; bit < KS_WARNING_COUNT; bit++) {
        if (warnings & 1U << bit) {
            ks_xml(page, "<p><small>%s %s: %s</small></p>\n", ks_warnings[bit].mark,
                   ks_warnings[bit].name, ks_warnings[bit].meaning);
        }
    }
}

static void write_lines(const struct ks_lines *lines, FILE *page)
{
    for (size_t index = 0; index < lines->count; index++) {
        ks_xml(page, "<p>%s</p>\n", lines->items[index]);
    }
}

static void write_sides(const struct ks_summary *summary, FILE *page)
{
    ks_xml(page, "<table><tr><th>%s<th>against<th>speedup<th>cases\n", summary->comparison->key);
    for (size_t index = 0; index < summary->side_count; index++) {
        const struct ks_side *side = &summary->sides[index];

        ks_xml(page, "<tr><td>%s<td>%s<td>%s<td>%s\n", side->label, side->against, side->speedup,
               side->counts);
    }
    fputs("</table>\n", page);
}

void ks_pairs_write_page(const struct ks_comparison *comparison, FILE *stream)
{
    const struct ks_summary summary = ks_summarise(comparison);

    fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n" KS_PAIRS_PAGE_SIGNATURE
          "\n<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n",
          stream);
    fprintf(stream, "<title>%s</title>\n<style>\n%s</style>\n", summary.conclusion, style);
    ks_xml(stream, "<h1 class=\"%s\">%s</h1>\n<p><b>%s</b></p>\n", summary.conclusion_key,
           summary.conclusion, summary.totals);
    if (comparison->key == NULL) {
        char *files =
            ks_arena_format(comparison->arena, "From %s to %s.", comparison->pairs[0].before_label,
                            comparison->pairs[0].after_label);

        ks_xml(stream, "<p>%s</p>\n", ks_sanitize_text(files, ""));
    }
    write_lines(&summary.advice, stream);
    write_lines(&summary.notes, stream);
    if (summary.side_count > 0) {
        write_sides(&summary, stream);
    }
    write_chart(&summary, stream);
    fputs("</html>\n", stream);
}
