/* What one device can do, on part of a screen. */
#include <inttypes.h>
#include <math.h>

#include "core/analysis/machine/survey.h"
#include "core/util/grid.h"
#include "workloads/machine.h"

enum { MOST_NODES = 64, MOST_FIGURES = 8 /* on one line */ };

/* The column `peak_gflop_per_s` is a fastest sample, so noise alone puts it somewhat above a
 * median. A peak on the card is doubted if that column is this many times as high. */
static const double PEAK_GAP = 1.3;

struct card {
    struct ks_arena *arena;
    const struct ks_survey *survey;
    FILE *stream;
    unsigned warnings;      /* of the figures so far */
    const char *peak_notes; /* whole lines, to print below the figures */
};

static const enum ks_unit probe_units[KS_PROBE_COUNT] = {
    [KS_ONE_CORE] = KS_GB_PER_S, [KS_ALL_CORES] = KS_GB_PER_S, [KS_LATENCY] = KS_NANOSECONDS};

static const char *marked(struct card *card, const struct ks_series *series, const char *figure)
{
    card->warnings |= series->warnings;
    return ks_arena_copy(card->arena, ks_warnings_mark(series->warnings, figure).text);
}

static const char *figure_of(struct card *card, const struct ks_series *series, enum ks_unit unit)
{
    const double rate = ks_series_rate(series, unit);

    return isnan(rate)
               ? "-"
               : marked(card, series,
                        ks_arena_format(card->arena, "%s %s", ks_format_number(rate, 3).text,
                                        ks_unit_names[unit]));
}

static const char *size_of(struct ks_arena *arena, const struct ks_memory_level *level)
{
    const bool are_alike = level->count > 1 && level->bytes * level->count == level->total_bytes;

    return are_alike                ? ks_arena_format(arena, "%" PRIu64 " x %s", level->count,
                                                      ks_format_bytes(level->bytes).text)
           : level->total_bytes > 0 ? ks_arena_copy(arena, ks_format_bytes(level->total_bytes).text)
                                    : "";
}

static void print_levels(struct card *card)
{
    const struct ks_survey *survey = card->survey;
    const char *headings[KS_PROBE_COUNT] = {
        "one core", survey->levels.is_cpu ? "all cores" : "bandwidth", "latency"};
    struct ks_grid grid = {.arena = card->arena};
    size_t cases = 0;

    for (size_t line = 0; line <= survey->levels.count; line++) {
        const struct ks_memory_level *level = line > 0 ? &survey->levels.items[line - 1] : NULL;

        ks_grid_add(&grid, KS_LEFT, level != NULL ? level->name : "        ");
        ks_grid_add(&grid, KS_RIGHT, level != NULL ? size_of(card->arena, level) : "size");
        for (enum ks_probe probe = 0; probe < KS_PROBE_COUNT; probe++) {
            if (survey->probes[probe].count > 0) {
                cases++;
                ks_grid_add(&grid, KS_RIGHT,
                            level != NULL
                                ? figure_of(card, ks_survey_level(survey, line - 1, probe),
                                            probe_units[probe])
                                : headings[probe]);
            }
        }
        ks_grid_end_row(&grid);
    }
    if (cases > 0) {
        ks_grid_print(&grid, "  ", card->stream);
    }
}

/* ---- Lines of figures ---------------------------------------------------------------------- */

static const char *spell_peak(struct card *card, const struct ks_series *series,
                              const char *caption)
{
    if (series->peak_rate > PEAK_GAP * ks_series_rate(series, KS_GFLOP_PER_S)) {
        card->peak_notes = ks_arena_format(
            card->arena,
            "%s  The peak in %s is too low: the same sweep also measured %s GFLOP/s.\n",
            card->peak_notes, ks_sanitized(card->arena, "%s", caption),
            ks_format_number(series->peak_rate, 3).text);
    }
    return ks_arena_format(card->arena, "%s in %s", figure_of(card, series, KS_GFLOP_PER_S),
                           caption);
}

static const char *spell_balance(struct card *card, const struct ks_series *series,
                                 const char *caption)
{
    const struct ks_series *memory =
        ks_survey_level(card->survey, card->survey->levels.count - 1, KS_ALL_CORES);
    const double balance =
        ks_series_rate(series, KS_GFLOP_PER_S) / ks_series_rate(memory, KS_GB_PER_S);

    return isnan(balance) ? NULL
                          : ks_arena_format(card->arena, "%s flops a byte in %s",
                                            ks_format_number(balance, 2).text, caption);
}

static const char *spell_transfer(struct card *card, const struct ks_series *series,
                                  const char *caption)
{
    return ks_arena_format(card->arena, "%s %s", figure_of(card, series, KS_GB_PER_S), caption);
}

static const char *spell_launch(struct card *card, const struct ks_series *series,
                                const char *caption)
{
    return ks_arena_format(card->arena, "%s %s",
                           marked(card, series, ks_format_seconds(series->median / 1e6).text),
                           caption);
}

/* For each value of its key, a line shows the case with the highest rate. A line that is limited
 * by `only`, as those of the transfers are, shows the largest case instead. */
struct line {
    const struct ks_card_line *form;
    const struct ks_survey_cases *cases;
    const char *(*spell)(struct card *card, const struct ks_series *series, const char *caption);
};

static bool is_better(const struct line *line, const struct ks_series *series,
                      const struct ks_series *best)
{
    const enum ks_unit unit = isnan(series->flops) ? KS_GB_PER_S : KS_GFLOP_PER_S;

    if (line->form->only.name != NULL && series->bytes != best->bytes) {
        return series->bytes > best->bytes;
    }
    return ks_series_rate(series, unit) > ks_series_rate(best, unit);
}

static void print_line(struct card *card, const struct line *line)
{
    const struct ks_card_line *form = line->form;
    const struct ks_series *best[MOST_FIGURES];
    size_t count = 0;
    struct ks_message figures = {""};

    for (size_t index = 0; index < line->cases->count && count < MOST_FIGURES; index++) {
        const struct ks_series *series = line->cases->items[index].series;
        size_t position = 0;

        if (form->only.name != NULL &&
            strcmp(ks_series_value(series, form->only.name), form->only.value) != 0) {
            continue;
        }
        while (position < count && strcmp(ks_series_value(best[position], form->key),
                                          ks_series_value(series, form->key)) != 0) {
            position++;
        }
        if (position == count) {
            best[count++] = series;
        } else if (is_better(line, series, best[position])) {
            best[position] = series;
        }
    }
    for (size_t position = 0; position < count; position++) {
        const char *value = ks_series_value(best[position], form->key);
        const char *figure =
            line->spell(card, best[position], form->caption != NULL ? form->caption(value) : value);

        if (figure != NULL) {
            ks_note(&figures, "%s", figure);
        }
    }
    if (*figures.text != '\0') {
        fprintf(card->stream, "  %-12s %s\n", form->title, ks_sanitize_text(figures.text, ""));
    }
}

/* ---- NUMA nodes ---------------------------------------------------------------------------- */

static const char *between(struct card *card, const char *cpu_node, const char *memory_node,
                           enum ks_probe probe)
{
    const struct ks_survey_cases *cases = &card->survey->between_nodes[probe];
    const struct ks_series *found = NULL;

    for (const struct ks_survey_case *one = cases->items; one < cases->items + cases->count;
         one++) {
        if (strcmp(one->cpu_node, cpu_node) == 0 && strcmp(one->memory_node, memory_node) == 0) {
            found = one->series;
        }
    }
    return figure_of(card, found, probe_units[probe]);
}

struct nodes {
    struct ks_map seen;
    const char *names[MOST_NODES];
    size_t count;
};

static void add_node(struct ks_arena *arena, struct nodes *nodes, const char *name)
{
    if (nodes->count < MOST_NODES && ks_map_add(arena, &nodes->seen, name)) {
        nodes->names[nodes->count++] = name;
    }
}

static void print_nodes(struct card *card)
{
    struct ks_arena *arena = card->arena;
    struct ks_grid grid = {.arena = arena};
    struct nodes cpus = {0};
    struct nodes memories = {0};

    for (enum ks_probe probe = KS_ALL_CORES; probe < KS_PROBE_COUNT; probe++) {
        const struct ks_survey_cases *cases = &card->survey->between_nodes[probe];

        for (size_t index = 0; index < cases->count; index++) {
            add_node(arena, &cpus, cases->items[index].cpu_node);
            add_node(arena, &memories, cases->items[index].memory_node);
        }
    }
    if (cpus.count == 0) {
        return;
    }

    ks_grid_add(&grid, KS_LEFT, "NUMA");
    for (size_t column = 0; column < memories.count; column++) {
        ks_grid_add(&grid, KS_RIGHT, ks_join(arena, "memory of node", " ", memories.names[column]));
    }
    for (const char **cpu = cpus.names; cpu < cpus.names + cpus.count; cpu++) {
        ks_grid_end_row(&grid);
        ks_grid_add(&grid, KS_LEFT, ks_join(arena, "cores of node", " ", *cpu));
        for (size_t column = 0; column < memories.count; column++) {
            const char *memory = memories.names[column];

            ks_grid_add(&grid, KS_RIGHT,
                        ks_join(arena, between(card, *cpu, memory, KS_ALL_CORES), ", ",
                                between(card, *cpu, memory, KS_LATENCY)));
        }
    }
    ks_grid_print(&grid, "  ", card->stream);
}

/* ---- The card ------------------------------------------------------------------------------ */

static void print_notes(const struct card *card)
{
    bool has_notes = false;

    for (size_t level = 0; level + 1 < card->survey->levels.count; level++) {
        const char *note = ks_survey_note(card->arena, card->survey, level);

        if (note != NULL) {
            fprintf(card->stream, "  %s\n", note);
            has_notes = true;
        }
    }
    if (has_notes) {
        fputs("  A virtual machine may be told of caches that it shares with others, or does not "
              "have.\n",
              card->stream);
    }
}

void ks_card_print(struct ks_arena *arena, const struct ks_survey *survey, FILE *stream)
{
    static const struct ks_card_line peak = {.title = "peak", .key = "dtype"};
    static const struct ks_card_line balance = {.title = "balance", .key = "dtype"};
    struct card card = {arena, survey, stream, 0, ""};
    const struct line lines[] = {
        {&peak, &survey->peaks, spell_peak},
        {&balance, &survey->peaks, spell_balance},
        {&ks_to_device_line, &survey->transfers, spell_transfer},
        {&ks_from_device_line, &survey->transfers, spell_transfer},
        {&ks_launch_line, &survey->launches, spell_launch},
    };

    fprintf(stream, "%s\n",
            ks_sanitized(arena, "%s on %s: %s", survey->backend, survey->first->on[KS_ON_HOST],
                         survey->first->on[KS_ON_DEVICE]));
    print_levels(&card);
    for (size_t index = 0; index < KS_COUNT(lines); index++) {
        print_line(&card, &lines[index]);
    }
    print_nodes(&card);
    fputs(card.peak_notes, stream);
    print_notes(&card);
    ks_warnings_explain(card.warnings, "  ", stream);
}
