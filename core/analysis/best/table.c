/* Verdicts in the terminal. */
#include <math.h>
#include <strings.h>

#include "core/analysis/best/cautions.h"
#include "core/analysis/best/formats.h"

/* A verdict shows the first LEADERS candidates unless they are slower, and ties up to MOST_LINES
 * lines. */
enum { LEADERS = 8, MOST_LINES = 16 };

/* This share counts as reaching the roof, since the baselines themselves vary by 5%. */
static const double NEAR_ROOF = 0.95;

struct listing {
    struct ks_arena *arena;
    FILE *stream;
    const struct ks_contest *contest;
    const char *first_values[MOST_LINES]; /* of the first key, by line */
    size_t line_count;
    unsigned warnings; /* of all lines under this title */
};

void ks_print_title(struct ks_arena *arena, const char *experiment, const char *workload,
                    FILE *stream)
{
    const bool is_named = strcasecmp(experiment, workload) != 0;

    fprintf(
        stream, "%s\n",
        ks_sanitized(arena, "[%s]%s%s", experiment, is_named ? " " : "", is_named ? workload : ""));
}

static struct ks_label time_of(const struct ks_candidate *candidate)
{
    return ks_format_seconds(candidate->series->median / 1e6);
}

static void print_candidate(struct listing *listing, const struct ks_candidate *candidate)
{
    struct ks_arena *arena = listing->arena;
    const struct ks_contest *contest = listing->contest;
    const bool is_winner = candidate->standing == KS_FASTEST;
    const char *figure = is_winner ? ks_arena_copy(arena, time_of(candidate).text)
                                   : ks_arena_format(arena, "%+.*f%%", candidate->ratio < 2,
                                                     100 * (candidate->ratio - 1));

    fprintf(listing->stream, "    %-7s %10s %s%s\n", ks_standing_names[candidate->standing],
            ks_warnings_mark(candidate->series->warnings, figure).text,
            ks_contest_configuration(arena, contest, candidate->series),
            is_winner ? ks_arena_format(arena, " (of %zu)", contest->counts[KS_OUTCOME_OK]) : "");
    listing->warnings |= candidate->series->warnings;
    listing->first_values[listing->line_count++] =
        ks_series_value(candidate->series, contest->keys[0]);
}

/* The first key of a built-in workload is a method, such as `policy`, and each method's best is of
 * interest. The first key of a kernel file is just one tunable among others. */
static bool has_new_method(const struct listing *listing, const struct ks_candidate *candidate)
{
    const char *value = ks_series_value(candidate->series, listing->contest->keys[0]);
    bool is_new = *candidate->series->source == '\0' || listing->contest->key_count == 1;

    for (size_t line = 0; line < listing->line_count; line++) {
        is_new &= strcasecmp(listing->first_values[line], value) != 0;
    }
    return is_new;
}

static void print_ranking(struct listing *listing)
{
    const struct ks_contest *contest = listing->contest;
    size_t hidden[KS_STANDING_COUNT] = {0};

    listing->line_count = 0;
    for (size_t index = 0; index < contest->counts[KS_OUTCOME_OK]; index++) {
        const struct ks_candidate *candidate = &contest->ranking[index];
        const bool is_near = index < LEADERS && candidate->standing != KS_SLOWER;

        if (listing->line_count < MOST_LINES &&
            (index < 2 || is_near || candidate->standing == KS_TIE ||
             has_new_method(listing, candidate))) {
            print_candidate(listing, candidate);
        } else {
            hidden[candidate->standing]++;
        }
    }

    const char *lead = "    and";

    for (size_t standing = 0; standing < KS_STANDING_COUNT; standing++) {
        if (hidden[standing] > 0) {
            fprintf(listing->stream, "%s %zu more that %s %s", lead, hidden[standing],
                    hidden[standing] == 1 ? "is" : "are",
                    standing == KS_TIE ? "tied" : ks_standing_names[standing]);
            lead = ",";
        }
    }
    fputs(*lead == ',' ? "\n" : "", listing->stream);
}

static void print_gain(const struct listing *listing)
{
    const struct ks_candidate *winner = listing->contest->ranking;
    const struct ks_candidate *by_default = listing->contest->by_default;
    const enum ks_unit unit = ks_series_unit(winner->series);
    const double rate = ks_series_rate(winner->series, unit);
    struct ks_message line = {""};

    if (isfinite(rate)) {
        ks_note(&line, "the fastest reaches %s %s", ks_format_number(rate, 3).text,
                ks_unit_names[unit]);
    }
    if (by_default == winner) {
        ks_note(&line, "it is the default");
    } else if (by_default != NULL) {
        ks_note(&line, "%.2fx the speed of the default (%s%s)", by_default->ratio,
                time_of(by_default).text,
                by_default->standing == KS_SLOWER ? ""
                : by_default->standing == KS_TIE  ? ", within 5%"
                                                  : ", within the noise");
    }
    if (line.text[0] != '\0') {
        fprintf(listing->stream, "    %s\n", line.text);
    }
}

static void print_roof(const struct listing *listing)
{
    const struct ks_series *series = listing->contest->ranking->series;
    const struct ks_roof roof = ks_series_roof(series);

    if (isfinite(roof.share)) {
        fprintf(
            listing->stream, "    it is bound by %s, at %.0f%% of the roof: %s\n",
            ks_bound_name(roof.is_arithmetic), 100 * roof.share,
            roof.share >= NEAR_ROOF
                ? "little is left to gain"
                : ks_arena_format(listing->arena, "up to %sx is left to gain",
                                  ks_format_number(1 / roof.share, roof.share > 0.5 ? 3 : 2).text));
    }
    if (series->cores.used > 0) {
        fprintf(listing->stream, "    it %s\n", ks_cores_text(series->cores).text);
    }
}

void ks_print_outcomes(const size_t *counts, enum ks_outcome first, FILE *stream)
{
    const char *separator = ":";

    for (enum ks_outcome outcome = first; outcome < KS_OUTCOME_COUNT; outcome++) {
        if (counts[outcome] > 0) {
            fprintf(stream, "%s %zu %s", separator, counts[outcome], ks_outcome_names[outcome]);
            separator = ",";
        }
    }
}

static bool share_title(const struct ks_contest *first, const struct ks_contest *second)
{
    return first->keys == second->keys;
}

void ks_best_print_table(struct ks_arena *arena, struct ks_contests contests, FILE *stream)
{
    struct listing listing = {arena, .stream = stream};

    for (size_t index = 0; index < contests.count; index++) {
        const struct ks_contest *contest = contests.items[index];
        const size_t failures = contest->count - contest->counts[KS_OUTCOME_OK];

        listing.contest = contest;
        if (index == 0 || !share_title(contests.items[index - 1], contest)) {
            ks_print_title(arena, contest->experiment, contest->workload, stream);
        }
        fprintf(stream, "  %s\n", contest->label);
        if (contest->ranking != NULL) {
            print_ranking(&listing);
            print_gain(&listing);
            print_roof(&listing);
            ks_print_cautions(contest, "    warning: ", stream);
        }
        if (failures > 0) {
            fprintf(stream, "    %zu of %zu were not ok", failures, contest->count);
            ks_print_outcomes(contest->counts, KS_OUTCOME_OK + 1, stream);
            fputc('\n', stream);
        }

        if (index + 1 == contests.count || !share_title(contest, contests.items[index + 1])) {
            ks_warnings_explain(listing.warnings, "  ", stream);
            listing.warnings = 0;
            fputc('\n', stream);
        }
    }
}

void ks_best_print_winners(struct ks_arena *arena, struct ks_contests contests, FILE *stream)
{
    for (size_t index = 0; index < contests.count; index++) {
        const struct ks_contest *contest = contests.items[index];
        const struct ks_candidate *winner = contest->ranking;

        if (winner != NULL) {
            fprintf(stream, "fastest %s %s for [%s] %s\n",
                    ks_warnings_mark(winner->series->warnings, time_of(winner).text).text,
                    ks_contest_configuration(arena, contest, winner->series),
                    ks_sanitized(arena, "%s", contest->experiment), contest->label);
            ks_print_cautions(contest, "warning: ", stderr);
        }
    }
}
