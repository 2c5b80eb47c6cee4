/* The sentences that qualify a comparison. */
#include <math.h>
#include <strings.h>
#include <sys/param.h>

#include "core/present/document/comparison.h"
#include "core/util/statistics.h"

enum { MOST_CHANGES = 3 /* of each kind */, MOST_TAGS = 8, ROUNDS_OF_A_GATE = 10 };

/* A copy's rate that moves by more than this factor is worth a note. */
static const double copy_tolerance = 1.05;

struct notebook {
    const struct ks_comparison *comparison;
    struct ks_arena *arena;
    struct ks_notes notes;
};

/* The text is sanitized, since it may hold a file's name, which can be any bytes. */
__attribute__((format(printf, 2, 3))) static void note(struct notebook *book, const char *format,
                                                       ...)
{
    va_list arguments;

    va_start(arguments, format);

    const char *line = ks_sanitize_text(ks_arena_vformat(book->arena, format, arguments), "");

    va_end(arguments);
    *KS_APPEND(book->arena, book->notes.lines, book->notes.count) = line;
}

/* Distinct texts, each with the number of cases that it applies to. */
struct counted {
    struct ks_map by_text;
    struct counted_text {
        const char *text;
        size_t count;
    } * *items;
    size_t count;
};

static void count_text(struct ks_arena *arena, struct counted *texts, const char *text)
{
    struct counted_text *item =
        KS_FIND_OR_APPEND(arena, &texts->by_text, text, texts->items, texts->count);

    *item = (struct counted_text){text, item->count + 1};
}

/* With --by, a baseline stands in many pairs, and must count only once. */
static bool is_first_use(struct ks_arena *arena, struct ks_map *seen,
                         const struct ks_series *series)
{
    return ks_map_add(arena, seen, ks_arena_format(arena, "%p", (const void *)series));
}

static bool is_matched(const struct ks_pair *pair)
{
    return pair->before != NULL && pair->after != NULL;
}

/* ---- Conditions ---------------------------------------------------------------------------- */

struct change {
    const char *before;
    const char *after;
    size_t count;
};

/* Returns the terms of `text`, which describes a machine, that `other` lacks; or NULL. */
static const char *own_terms(struct ks_arena *arena, const char *text, const char *other)
{
    const char *own = NULL;

    for (char *rest = ks_arena_copy(arena, text); rest != NULL;) {
        const char *word = strsep(&rest, " ");

        if (*word != '\0' && ks_word_index(other, ' ', word) < 0) {
            own = ks_join(arena, own, " ", word);
        }
    }
    return own;
}

/* If one machine's terms merely add to the other's, both are given whole. */
static const char *spell_change(struct ks_arena *arena, enum ks_condition kind,
                                const struct change *change)
{
    const bool has_terms = kind == KS_ON_MACHINE;
    const char *before = has_terms ? own_terms(arena, change->before, change->after) : NULL;
    const char *after = has_terms ? own_terms(arena, change->after, change->before) : NULL;
    const bool shows_terms = before != NULL && after != NULL;

    return ks_arena_format(arena, "from '%s' to '%s'", shows_terms ? before : change->before,
                           shows_terms ? after : change->after);
}

static void note_changes(struct notebook *book, enum ks_condition kind)
{
    const char *name = ks_columns[ks_condition_columns[kind]].name;
    struct change changes[MOST_CHANGES + 1] = {{0}};

    for (size_t index = 0; index < book->comparison->pair_count; index++) {
        const struct ks_pair *pair = &book->comparison->pairs[index];
        const char *before = is_matched(pair) ? pair->before->on[kind] : "";
        const char *after = is_matched(pair) ? pair->after->on[kind] : "";
        struct change *change = changes;

        if (*before == '\0' || *after == '\0' || strcasecmp(before, after) == 0) {
            continue;
        }
        while (change < changes + MOST_CHANGES && change->count > 0 &&
               (change->before != before || change->after != after)) {
            change++;
        }
        *change = (struct change){before, after, change->count + 1};
    }

    for (size_t index = 0; index <= MOST_CHANGES && changes[index].count > 0; index++) {
        note(book, "Note: %s changed %s (%s).", name,
             index < MOST_CHANGES ? spell_change(book->arena, kind, &changes[index])
                                  : "in other ways too",
             ks_count_of(book->arena, changes[index].count, "case"));
    }
}

/* ---- Sources and builds -------------------------------------------------------------------- */

static const char *workload_of(const struct ks_series *series)
{
    const char *workload = ks_terms_find(series->terms, "workload");

    return workload != NULL ? workload : "?";
}

static bool is_rebuilt(const struct ks_pair *pair)
{
    return *pair->before->build != '\0' && *pair->after->build != '\0' &&
           strcasecmp(pair->before->build, pair->after->build) != 0;
}

static void count_edit(struct ks_arena *arena, struct counted *texts, const struct ks_pair *pair)
{
    const struct ks_series *before = pair->before;
    const struct ks_series *after = pair->after;
    const bool is_edited = is_matched(pair) && strcasecmp(before->source, after->source) != 0;

    if (!is_matched(pair) || (!is_edited && !is_rebuilt(pair))) {
        return;
    }

    /* Two different backends always have different builds, and may take different languages and so
     * different sources. Neither is a change. */
    const char *backend = ks_backend_of(arena, after);

    if (strcasecmp(ks_backend_of(arena, before), backend) != 0) {
        return;
    }
    if (is_rebuilt(pair)) {
        count_text(arena, texts, ks_arena_format(arena, "The build of %s changed", backend));
    }
    if (!is_edited) {
        return;
    }

    const char *how = *before->source == '\0'  ? " from the built-in workload to a kernel file"
                      : *after->source == '\0' ? " from a kernel file to the built-in workload"
                                               : "";
    const bool is_unknown =
        *how == '\0' && ks_is_old_source(before->source) != ks_is_old_source(after->source);

    count_text(
        arena, texts,
        is_unknown
            ? ks_arena_format(
                  arena,
                  "The source of %s may have changed: ksweep 0.2 made its digests in another way",
                  workload_of(after))
            : ks_arena_format(arena, "The source of %s changed%s", workload_of(after), how));
}

static void count_versions(struct notebook *book, struct counted *texts, struct ks_map *seen,
                           const struct ks_series *series, const char *label)
{
    if (series != NULL && series->superseded_count > 0 && is_first_use(book->arena, seen, series)) {
        count_text(book->arena, texts,
                   ks_arena_format(book->arena,
                                   "Note: %s has rounds of %s from different %s; "
                                   "only those of the %s count",
                                   book->comparison->key != NULL ? "the file" : label,
                                   workload_of(series),
                                   series->has_other_source ? "sources" : "builds of its backend",
                                   series->is_undated ? "one given last" : "latest"));
    }
}

static void note_sources(struct notebook *book)
{
    struct counted texts = {0};
    struct ks_map seen = {0};

    for (size_t index = 0; index < book->comparison->pair_count; index++) {
        const struct ks_pair *pair = &book->comparison->pairs[index];

        count_edit(book->arena, &texts, pair);
        count_versions(book, &texts, &seen, pair->before, pair->before_label);
        count_versions(book, &texts, &seen, pair->after, pair->after_label);
    }
    for (size_t index = 0; index < texts.count; index++) {
        note(book, "%s (%s).", texts.items[index]->text,
             ks_count_of(book->arena, texts.items[index]->count, "case"));
    }
}

/* ---- Tags ---------------------------------------------------------------------------------- */

/* The tags that every series has, or NULL if they differ. */
static const char *common_tags(const struct ks_comparison *comparison)
{
    const char *tags = ks_pair_subject(&comparison->pairs[0])->tags;

    for (size_t index = 0; index < comparison->pair_count; index++) {
        const struct ks_pair *pair = &comparison->pairs[index];

        if ((pair->before != NULL && strcmp(pair->before->tags, tags) != 0) ||
            (pair->after != NULL && strcmp(pair->after->tags, tags) != 0)) {
            return NULL;
        }
    }
    return tags;
}

static void count_tags(struct ks_arena *arena, struct counted *texts,
                       const struct ks_series *series, const char *label)
{
    if (series != NULL && *series->tags != '\0') {
        count_text(arena, texts, ks_join(arena, label, ": ", series->tags));
    }
}

static void note_tags(struct notebook *book)
{
    const struct ks_comparison *comparison = book->comparison;
    const char *common = common_tags(comparison);
    struct counted texts = {0};

    if (common != NULL && *common != '\0') {
        note(book, "Tags of both sides: %s", common);
    }
    for (size_t index = 0; index < comparison->pair_count && common == NULL; index++) {
        const struct ks_pair *pair = &comparison->pairs[index];

        count_tags(book->arena, &texts, pair->before, pair->before_label);
        count_tags(book->arena, &texts, pair->after, pair->after_label);
    }
    for (size_t index = 0; index < texts.count && index < MOST_TAGS; index++) {
        note(book, "Tags of %s", texts.items[index]->text);
    }
    if (texts.count > MOST_TAGS) {
        note(book, "Further tags are not shown (%zu).", texts.count - MOST_TAGS);
    }
}

/* ---- The rate of a copy -------------------------------------------------------------------- */

/* The copy is the backend's own code, so its rate tells of the machine only if the build and the
 * toolchain are the same. */
enum builds { SAME_BUILD, OTHER_BUILD, OTHER_TOOLCHAIN, UNKNOWN_BUILD, BUILDS_COUNT };

struct copy_shifts {
    const char *backend;
    enum builds builds;
    double *ratios;
    size_t count;
};

static enum builds builds_of(const struct ks_pair *pair)
{
    if (*pair->before->build == '\0' || *pair->after->build == '\0') {
        return UNKNOWN_BUILD;
    }
    if (is_rebuilt(pair)) {
        return OTHER_BUILD;
    }
    return strcmp(pair->before->on[KS_ON_TOOLCHAIN], pair->after->on[KS_ON_TOOLCHAIN]) != 0
               ? OTHER_TOOLCHAIN
               : SAME_BUILD;
}

static void note_copy_shift(struct notebook *book, struct copy_shifts *shifts)
{
    const double ratio = ks_median(shifts->ratios, shifts->count);
    const char *const causes[BUILDS_COUNT] = {
        [SAME_BUILD] = ratio > 1 ? ": the machine itself may have become faster"
                                 : ": the machine itself may have become slower",
        [OTHER_BUILD] = ", but the copy is part of the backend, whose build changed",
        [OTHER_TOOLCHAIN] = ", but the copy ran on a toolchain that changed",
        [UNKNOWN_BUILD] = "; the files do not say whether one build of the backend ran both",
    };

    if (ratio > copy_tolerance || ratio < 1 / copy_tolerance) {
        note(book, "Note: copy_gb_per_s of %s %s by %.0f%%%s.", shifts->backend,
             ratio > 1 ? "rose" : "fell", 100 * fabs(ratio - 1), causes[shifts->builds]);
    }
}

static void note_copy_shifts(struct notebook *book)
{
    struct ks_map by_backend[BUILDS_COUNT] = {{0}};
    struct copy_shifts **backends = NULL;
    size_t count = 0;

    for (size_t index = 0; index < book->comparison->pair_count; index++) {
        const struct ks_pair *pair = &book->comparison->pairs[index];
        const double ratio =
            is_matched(pair) ? pair->after->copy_rate / pair->before->copy_rate : NAN;
        const char *backend = isnan(ratio) ? NULL : ks_terms_find(pair->after->terms, "backend");

        if (backend != NULL) {
            const enum builds builds = builds_of(pair);
            struct copy_shifts *shifts =
                KS_FIND_OR_APPEND(book->arena, &by_backend[builds], backend, backends, count);

            shifts->backend = backend;
            shifts->builds = builds;
            *KS_APPEND(book->arena, shifts->ratios, shifts->count) = ratio;
        }
    }
    for (size_t index = 0; index < count; index++) {
        note_copy_shift(book, backends[index]);
    }
}

struct ks_notes ks_comparison_notes(const struct ks_comparison *comparison)
{
    struct notebook book = {comparison, .arena = comparison->arena};
    const bool is_two_files = comparison->key == NULL;
    const bool is_by_host = ks_comparison_is_by(comparison, KS_COLUMN_HOST);

    for (size_t index = 0; index < comparison->notes.count; index++) {
        note(&book, "%s", comparison->notes.lines[index]);
    }
    note_tags(&book);
    note_sources(&book);

    /* The key of --by is expected to differ, and so are the device and toolchain of another
     * backend. */
    if (is_two_files) {
        note_changes(&book, KS_ON_HOST);
    }
    if (is_two_files || is_by_host) {
        note_changes(&book, KS_ON_DEVICE);
    }
    if (is_two_files || is_by_host || ks_comparison_is_by(comparison, KS_COLUMN_DEVICE)) {
        note_changes(&book, KS_ON_TOOLCHAIN);
    }
    if (is_two_files || is_by_host) {
        note_changes(&book, KS_ON_MACHINE);
    }
    note_changes(&book, KS_ON_SETTINGS);
    if (is_two_files) {
        note_copy_shifts(&book);
    }
    return book.notes;
}

/* ---- Advice -------------------------------------------------------------------------------- */

static void advise_on_rounds(struct notebook *book)
{
    size_t too_few = 0;
    size_t too_noisy = 0;
    size_t rounds = ROUNDS_OF_A_GATE;

    for (size_t index = 0; index < book->comparison->pair_count; index++) {
        const struct ks_pair *pair = &book->comparison->pairs[index];

        if (pair->verdict == KS_VERDICT_UNSURE) {
            const size_t had = MIN(pair->before->count, pair->after->count);

            too_few += had < KS_LEAST_ROUNDS;
            too_noisy += had >= KS_LEAST_ROUNDS;
            rounds = MAX(rounds, 2 * had);
        }
    }

    if (too_few > 0) {
        note(book,
             "%zu unsure: with fewer than %d rounds on a side, only a change of 2x or more can "
             "be confirmed. Measure both sides again with --set rounds=%zu.",
             too_few, KS_LEAST_ROUNDS, rounds);
    }
    if (too_noisy > 0) {
        note(book,
             "%zu unsure: beyond the threshold, but within the noise between rounds. Measure "
             "both sides again with --set rounds=%zu, or with fewer cases.",
             too_noisy, rounds);
    }
}

static void count_warnings(struct ks_arena *arena, struct ks_map *seen,
                           const struct ks_series *series, struct ks_warning_tally *tally)
{
    if (series != NULL && series->warnings != 0 && is_first_use(arena, seen, series)) {
        ks_series_count_warnings(series, tally);
    }
}

static void note_warnings(struct notebook *book)
{
    enum { OLD, NEW, ONE_FILE };
    static const char *const names[] = {"Old rows", "New rows", "Rows"};
    const bool is_one_file = book->comparison->key != NULL;
    struct ks_warning_tally tallies[KS_COUNT(names)] = {{0}};
    struct ks_map seen = {0};

    for (size_t index = 0; index < book->comparison->pair_count; index++) {
        const struct ks_pair *pair = &book->comparison->pairs[index];

        count_warnings(book->arena, &seen, pair->before, &tallies[is_one_file ? ONE_FILE : OLD]);
        count_warnings(book->arena, &seen, pair->after, &tallies[is_one_file ? ONE_FILE : NEW]);
    }
    for (size_t index = 0; index < KS_COUNT(names); index++) {
        if (tallies[index].warned > 0) {
            note(book, "%s: %s.", names[index], ks_warnings_summary(&tallies[index]).text);
        }
    }
}

struct ks_notes ks_comparison_advice(const struct ks_comparison *comparison)
{
    struct notebook book = {comparison, .arena = comparison->arena};

    advise_on_rounds(&book);
    if (comparison->unpaired_count > 0) {
        note(&book, "%zu left out: no other case differs from them only in %s.",
             comparison->unpaired_count, comparison->key);
    }
    note_warnings(&book);
    return book.notes;
}
