/* Rate or time against size, and speedup against threads. */
#include <math.h>

#include "core/present/charts/chart.h"

enum { MOST_FOLDED_LINES = 4, MOST_CACHES = 5 };

/* A built-in workload whose rate is this close to copy's at every size is copy itself, and needs no
 * reference line. */
static const double same_rate = 1e-3;

static int by_x(const void *left, const void *right)
{
    const struct ks_vertex *first = left;
    const struct ks_vertex *second = right;

    if (first->x != second->x) {
        return first->x < second->x ? -1 : 1;
    }
    return (first->y.middle < second->y.middle) - (first->y.middle > second->y.middle);
}

/* Orders the vertices, of which there must be some, and keeps the highest at each x. */
static void tidy(struct ks_line *line)
{
    size_t kept = 0;

    qsort(line->vertices, line->vertex_count, sizeof *line->vertices, by_x);
    for (size_t index = 0; index < line->vertex_count; index++) {
        if (kept == 0 || line->vertices[kept - 1].x != line->vertices[index].x) {
            line->vertices[kept++] = line->vertices[index];
        }
    }
    line->vertex_count = kept;
}

static size_t count_lines_of(const struct ks_chart *chart, size_t backend)
{
    size_t count = 0;

    for (size_t index = 0; index < chart->line_count; index++) {
        count += chart->lines[index].backend == backend;
    }
    return count;
}

static bool has_room(const struct ks_chart *chart, size_t backend)
{
    return chart->line_count < KS_MOST_LINES && count_lines_of(chart, backend) < KS_LINE_STYLES;
}

/* An empty line for the data that agree with `datum` in `by_line`. */
static struct ks_line *add_line(struct ks_chart *chart, const struct ks_datum *datum,
                                ks_dimensions by_line)
{
    const size_t style = count_lines_of(chart, datum->backend);
    struct ks_line *line = KS_APPEND(datum->block->arena, chart->lines, chart->line_count);

    line->label = ks_datum_label(datum, by_line, KS_BRIEF);
    line->name = ks_datum_name(datum, by_line);
    line->variant = ks_datum_label(datum, by_line & ~KS_BIT(KS_BY_BACKEND), KS_BRIEF);
    line->backend = datum->backend;
    line->style = style;
    return line;
}

/* ---- Sizes --------------------------------------------------------------------------------- */

/* A line per backend and set of options. Where that leaves room, one parameter's values share the
 * chart too, since comparing them is often the point of the experiment. */
static ks_dimensions choose_lines(const struct ks_charting *charting)
{
    const struct ks_block *block = charting->block;
    const ks_dimensions lines = KS_BIT(KS_BY_BACKEND) | charting->options;
    const size_t unfolded = ks_group_by(charting->arena, charting->data, lines).count;

    /* A pair of variants on each of three backends can still be read. */
    const size_t most = 2 * unfolded == KS_MOST_LINES ? KS_MOST_LINES : MOST_FOLDED_LINES;

    /* The key that came last is the outermost of the section, which its author wrote first. */
    for (size_t dimension = block->dimension_count; dimension-- > 0;) {
        const ks_dimensions folded = lines | KS_BIT(dimension);

        if (folded != lines && dimension != KS_BY_EXTENT && ks_has(charting->varying, dimension) &&
            ks_group_by(charting->arena, charting->data, folded).count <= most) {
            return folded;
        }
    }
    return lines;
}

/* One per backend: the fastest copy that its lines were measured against, at each size. */
static void add_references(struct ks_arena *arena, struct ks_chart *chart, struct ks_data shown)
{
    const struct ks_groups backends = ks_group_by(arena, shown, KS_BIT(KS_BY_BACKEND));

    for (size_t index = 0; index < backends.count; index++) {
        const struct ks_data *data = backends.items[index];
        struct ks_line copy = {KS_REFERENCE, .label = "copy", .backend = data->items[0]->backend};
        bool differs = false;

        for (size_t member = 0; member < data->count; member++) {
            const struct ks_datum *datum = data->items[member];
            const double rate = datum->series->copy_rate;

            if (!isnan(rate)) {
                ks_line_add(arena, &copy, datum->size_bytes, rate, NULL);
                differs = differs || *datum->series->source != '\0' ||
                          fabs(datum->rate.middle / rate - 1) > same_rate;
            }
        }
        if (differs) {
            tidy(&copy);
            *KS_APPEND(arena, chart->lines, chart->line_count) = copy;
        }
    }
}

static void mark_cache(struct ks_arena *arena, struct ks_chart *chart, const char *label, double x)
{
    bool is_new = chart->cache_count < MOST_CACHES;

    for (size_t index = 0; index < chart->cache_count; index++) {
        is_new &= chart->caches[index].x != x;
    }
    if (is_new) {
        *KS_APPEND(arena, chart->caches, chart->cache_count) = (struct ks_cache_mark){label, x};
    }
}

/* Marks each cache at its size for all cores together. For a latency, it marks the size of one
 * instance. */
static void mark_caches(const struct ks_charting *charting, struct ks_chart *chart,
                        struct ks_data shown)
{
    struct ks_arena *arena = charting->arena;

    for (size_t index = 0; index < shown.count; index++) {
        const char *record = shown.items[index]->series->on[KS_ON_MACHINE];

        if (index > 0 && record == shown.items[index - 1]->series->on[KS_ON_MACHINE]) {
            continue;
        }

        const struct ks_hierarchy levels = ks_hierarchy_of(arena, record);

        for (const struct ks_memory_level *level = levels.items;
             level < levels.items + levels.count - 1; level++) {
            mark_cache(
                arena, chart,
                levels.is_cpu ? level->name : ks_arena_format(arena, "GPU %s", level->name),
                (double)(charting->unit == KS_NANOSECONDS ? level->bytes : level->total_bytes));
        }
    }
}

/* Dividing by the size keeps the order of the times at each size, and brings all sizes onto one
 * scale. */
static struct ks_value time_per_mib(const struct ks_datum *datum)
{
    const double mib = datum->size_bytes / 0x1p20;

    return (struct ks_value){datum->time.middle / mib, datum->time.low / mib,
                             datum->time.high / mib};
}

/* Charts as many of `lines` as can be read, from `first` on, and returns where it stopped. */
static size_t chart_some_lines(const struct ks_charting *charting, struct ks_chart *chart,
                               struct ks_groups lines, size_t first, ks_dimensions by_line)
{
    struct ks_arena *arena = charting->arena;
    const bool is_time = charting->is_by_time;
    struct ks_data shown = {0};

    chart->x_title = "size";
    chart->y_title = charting->lacks_rate ? "us"
                     : is_time            ? "us per MiB"
                                          : ks_unit_names[charting->unit];
    chart->is_lower_better = is_time || charting->unit == KS_NANOSECONDS;
    chart->kind = KS_SIZES;
    for (; first < lines.count && has_room(chart, lines.items[first]->items[0]->backend); first++) {
        const struct ks_data *data = lines.items[first];
        struct ks_line *line = add_line(chart, data->items[0], by_line);

        for (size_t index = 0; index < data->count; index++) {
            struct ks_datum *datum = data->items[index];

            *KS_APPEND(arena, line->vertices, line->vertex_count) =
                (struct ks_vertex){datum->size_bytes,
                                   charting->lacks_rate ? datum->time
                                   : is_time            ? time_per_mib(datum)
                                                        : datum->rate,
                                   datum};
            *KS_APPEND(arena, shown.items, shown.count) = datum;
        }
        tidy(line);
    }
    mark_caches(charting, chart, shown);
    if (charting->unit == KS_GB_PER_S && !is_time) {
        add_references(arena, chart, shown);
    }
    return first;
}

void ks_chart_sizes(struct ks_charting charting)
{
    const ks_dimensions by_line = choose_lines(&charting);
    const ks_dimensions facets = charting.varying & ~by_line & ~KS_BIT(KS_BY_EXTENT);
    const struct ks_groups charts = ks_group_by(charting.arena, charting.data, facets);
    const char *subject = charting.lacks_rate ? "time, as some rows have no rate; lower is better"
                          : charting.is_by_time
                              ? "time, as the variants move different bytes; lower is better"
                              : NULL;

    for (size_t index = 0; index < charts.count; index++) {
        const struct ks_groups lines = ks_group_by(charting.arena, *charts.items[index], by_line);
        struct ks_chart *chart = NULL;

        for (size_t next = 0; next < lines.count;) {
            chart = ks_chart_add(&charting, chart, lines.items[next]->items[0], facets, subject);
            next = chart_some_lines(&charting, chart, lines, next, by_line);
        }
    }
}

/* ---- Threads ------------------------------------------------------------------------------- */

/* 0 for a word such as `auto`. */
static double threads_of(const struct ks_datum *datum, size_t dimension)
{
    return (double)strtoul(datum->values[dimension], NULL, 10);
}

/* The datum with the fewest threads, or NULL unless there are two counts to compare. */
static const struct ks_datum *fewest_threads(const struct ks_data *data, size_t dimension)
{
    const struct ks_datum *fewest = NULL;
    size_t count = 0;

    for (size_t index = 0; index < data->count; index++) {
        const double threads = threads_of(data->items[index], dimension);

        if (threads > 0 && (count++ == 0 || threads < threads_of(fewest, dimension))) {
            fewest = data->items[index];
        }
    }
    return count > 1 ? fewest : NULL;
}

static void add_speedups(struct ks_line *line, const struct ks_data *data, size_t dimension,
                         double base)
{
    for (size_t index = 0; index < data->count; index++) {
        const struct ks_datum *datum = data->items[index];
        const struct ks_value speedup = {base / datum->time.middle, base / datum->time.high,
                                         base / datum->time.low};

        if (threads_of(datum, dimension) > 0) {
            *KS_APPEND(datum->block->arena, line->vertices, line->vertex_count) =
                (struct ks_vertex){threads_of(datum, dimension), speedup, datum};
        }
    }
    tidy(line);
}

static void add_ideal(struct ks_arena *arena, struct ks_chart *chart)
{
    const struct ks_vertex *vertices = chart->lines[0].vertices;
    struct ks_line ideal = {KS_REFERENCE, .label = "ideal", .backend = KS_NO_BACKEND};

    for (size_t index = 0; index < chart->lines[0].vertex_count; index++) {
        ks_line_add(arena, &ideal, vertices[index].x, vertices[index].x / vertices[0].x, NULL);
    }
    *KS_APPEND(arena, chart->lines, chart->line_count) = ideal;
}

static void chart_speedups(struct ks_charting *charting, size_t dimension)
{
    struct ks_arena *arena = charting->arena;
    const ks_dimensions by_line =
        KS_BIT(KS_BY_BACKEND) | (charting->varying & KS_BIT(KS_BY_EXTENT));
    const ks_dimensions facets = charting->varying & ~by_line & ~KS_BIT(dimension);
    const struct ks_groups charts = ks_group_by(arena, charting->data, facets);

    for (size_t index = 0; index < charts.count; index++) {
        const struct ks_groups lines = ks_group_by(arena, *charts.items[index], by_line);
        struct ks_chart *chart = NULL;

        for (size_t line = 0; line < lines.count; line++) {
            const struct ks_datum *base = fewest_threads(lines.items[line], dimension);

            if (base == NULL) {
                continue;
            }
            if (chart == NULL || !has_room(chart, base->backend)) {
                chart = ks_chart_add(charting, chart, base, facets, "thread scaling");
                chart->kind = KS_THREADS;
                chart->x_title = "threads";
                chart->y_title =
                    ks_arena_format(arena, "speedup over %s %s", base->values[dimension],
                                    threads_of(base, dimension) > 1 ? "threads" : "thread");
            }
            add_speedups(add_line(chart, base, by_line), lines.items[line], dimension,
                         base->time.middle);
        }
    }
}

void ks_chart_threads(struct ks_charting charting, ks_dimensions threads)
{
    const size_t first_chart = charting.experiment->chart_count;

    for (size_t dimension = 0; dimension < charting.block->dimension_count; dimension++) {
        if (ks_has(threads, dimension)) {
            chart_speedups(&charting, dimension);
        }
    }
    for (size_t index = first_chart; index < charting.experiment->chart_count; index++) {
        add_ideal(charting.arena, charting.experiment->charts[index]);
    }
}
