/* Says what changed between the sides of a comparison besides the times. */
#include <math.h>
#include <strings.h>

#include "core/present/document/comparison_summary.h"
#include "core/util/statistics.h"

enum { MOST_CHANGES = 3 /* of each kind */, MOST_TAGS = 8 };

/* A copy's rate that moves by more than this factor is worth a warning. */
static const double copy_tolerance = 1.05;

struct change {
    const char *before;
    const char *after;
    size_t count;
};

static bool is_matched(const struct ks_pair *pair)
{
    return pair->before != NULL && pair->after != NULL;
}

/* Returns the terms of `text`, which describes a machine, that `other` lacks. */
static const char *own_terms(struct ks_arena *arena, const char *text, const char *other)
{
    const char *own = "";

    for (char *rest = ks_arena_copy(arena, text); rest != NULL;) {
        const char *word = strsep(&rest, " ");

        if (*word != '\0' && ks_word_index(other, ' ', word) < 0) {
            own = ks_arena_format(arena, "%s%s%s", own, *own != '\0' ? " " : "", word);
        }
    }
    return own;
}

/* If one machine's terms merely add to the other's, both are given whole. */
static const char *spell_change(struct ks_arena *arena, enum ks_condition kind,
                                const struct change *change)
{
    const bool has_terms = kind == KS_ON_MACHINE;
    const char *before = has_terms ? own_terms(arena, change->before, change->after) : "";
    const char *after = has_terms ? own_terms(arena, change->after, change->before) : "";
    const bool is_brief = *before != '\0' && *after != '\0';

    return ks_arena_format(arena, "from '%s' to '%s'", is_brief ? before : change->before,
                           is_brief ? after : change->after);
}

static void note_changes(const struct ks_comparison *comparison, enum ks_condition kind,
                         struct ks_lines *notes)
{
    const char *name = ks_columns[ks_condition_columns[kind]].name;
    struct change changes[MOST_CHANGES + 1] = {{0}};

    for (size_t index = 0; index < comparison->pair_count; index++) {
        const struct ks_pair *pair = &comparison->pairs[index];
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
        const struct change *change = &changes[index];
        const char *cases = ks_arena_format(notes->arena, "%zu %s", change->count,
                                            change->count == 1 ? "case" : "cases");

        ks_lines_add(notes,
                     index < MOST_CHANGES
                         ? ks_arena_format(notes->arena, "Note: %s changed %s (%s).", name,
                                           spell_change(notes->arena, kind, change), cases)
                         : ks_arena_format(notes->arena, "Note: %s changed in other ways too (%s).",
                                           name, cases));
    }
}

/* ---- Sources and builds -------------------------------------------------------------------- */

/* A remark that is made once, and the number of cases that it applies to. */
struct remark {
    const char *text;
    size_t count;
};

struct remarks {
    struct ks_arena *arena;
    struct ks_map by_text;
    struct remark **items;
    size_t count;
};

static void add_remark(struct remarks *remarks, const char *text)
{
    void **slot = ks_map_slot(remarks->arena, &remarks->by_text, text);
    struct remark *remark = *slot;

    if (remark == NULL) {
        *slot = remark = KS_NEW(remarks->arena, struct remark, 1);
        remark->text = text;
        *KS_APPEND(remarks->arena, remarks->items, remarks->count) = remark;
    }
    remark->count++;
}

static const char *term_of(const struct ks_series *series, const char *key)
{
    const char *value = ks_terms_find(series->terms, key);

    return value != NULL ? value : "?";
}

static bool is_rebuilt(const struct ks_pair *pair)
{
    return *pair->before->build != '\0' && *pair->after->build != '\0' &&
           strcasecmp(pair->before->build, pair->after->build) != 0;
}

static void remark_on_change(struct remarks *remarks, const struct ks_pair *pair)
{
    struct ks_arena *arena = remarks->arena;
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
        add_remark(remarks, ks_arena_format(arena, "The build of %s changed", backend));
    }
    if (!is_edited) {
        return;
    }

    const char *how = *before->source == '\0'  ? " from the built-in workload to a kernel file"
                      : *after->source == '\0' ? " from a kernel file to the built-in workload"
                                               : "";

    add_remark(remarks, ks_arena_format(arena, "The source of %s changed%s",
                                        term_of(after, "workload"), how));
}

/* A baseline stands in many pairs, and `seen` makes it count only once. */
static void remark_on_versions(struct remarks *remarks, struct ks_map *seen,
                               const struct ks_series *series, const char *place)
{
    struct ks_arena *arena = remarks->arena;

    if (series == NULL || series->superseded_count == 0) {
        return;
    }

    void **slot = ks_map_slot(arena, seen, ks_arena_format(arena, "%p", (const void *)series));

    if (*slot == NULL) {
        *slot = seen;
        add_remark(remarks,
                   ks_arena_format(arena,
                                   "Note: %s has rounds of %s from different %s; "
                                   "only those of the %s count",
                                   place, term_of(series, "workload"),
                                   series->has_other_source ? "sources" : "builds of its backend",
                                   series->is_undated ? "one given last" : "latest"));
    }
}

static void note_sources(const struct ks_comparison *comparison, struct ks_lines *notes)
{
    struct remarks remarks = {.arena = notes->arena};
    struct ks_map seen = {0};
    const bool is_one_file = comparison->key != NULL;

    for (size_t index = 0; index < comparison->pair_count; index++) {
        const struct ks_pair *pair = &comparison->pairs[index];

        remark_on_change(&remarks, pair);
        remark_on_versions(&remarks, &seen, pair->before,
                           is_one_file ? "the file" : pair->before_label);
        remark_on_versions(&remarks, &seen, pair->after,
                           is_one_file ? "the file" : pair->after_label);
    }

    for (size_t index = 0; index < remarks.count; index++) {
        const struct remark *remark = remarks.items[index];

        ks_lines_add(notes, ks_arena_format(notes->arena, "%s (%zu %s).", remark->text,
                                            remark->count, remark->count == 1 ? "case" : "cases"));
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

static void remark_on_tags(struct remarks *remarks, const struct ks_series *series,
                           const char *label)
{
    if (series != NULL && *series->tags != '\0') {
        add_remark(remarks, ks_arena_format(remarks->arena, "Tags of %s: %s", label, series->tags));
    }
}

static void note_tags(const struct ks_comparison *comparison, struct ks_lines *notes)
{
    struct remarks remarks = {.arena = notes->arena};
    const char *common = comparison->pair_count > 0 ? common_tags(comparison) : "";

    if (common != NULL) {
        if (*common != '\0') {
            ks_lines_add(notes, ks_arena_format(notes->arena, "Tags of both sides: %s", common));
        }
        return;
    }

    for (size_t index = 0; index < comparison->pair_count; index++) {
        const struct ks_pair *pair = &comparison->pairs[index];

        remark_on_tags(&remarks, pair->before, pair->before_label);
        remark_on_tags(&remarks, pair->after, pair->after_label);
    }
    for (size_t index = 0; index < remarks.count && index < MOST_TAGS; index++) {
        ks_lines_add(notes, remarks.items[index]->text);
    }
    if (remarks.count > MOST_TAGS) {
        ks_lines_add(notes, ks_arena_format(notes->arena, "Further tags are not shown (%zu).",
                                            remarks.count - MOST_TAGS));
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

static void note_copy_shift(struct copy_shifts *shifts, struct ks_lines *notes)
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
        ks_lines_add(notes,
                     ks_arena_format(notes->arena, "Note: copy_gb_per_s of %s %s by %.0f%%%s.",
                                     shifts->backend, ratio > 1 ? "rose" : "fell",
                                     100 * fabs(ratio - 1), causes[shifts->builds]));
    }
}

static void note_copy_shifts(const struct ks_comparison *comparison, struct ks_lines *notes)
{
    struct ks_arena *arena = notes->arena;
    struct ks_map by_backend[BUILDS_COUNT] = {{0}};
    struct copy_shifts **backends = NULL;
    size_t backend_count = 0;

    for (size_t index = 0; index < comparison->pair_count; index++) {
        const struct ks_pair *pair = &comparison->pairs[index];
        const double ratio =
            is_matched(pair) ? pair->after->copy_rate / pair->before->copy_rate : NAN;
        const char *backend = isnan(ratio) ? NULL : ks_terms_find(pair->after->terms, "backend");

        if (backend == NULL) {
            continue;
        }

        void **slot = ks_map_slot(arena, &by_backend[builds_of(pair)], backend);
        struct copy_shifts *shifts = *slot;

        if (shifts == NULL) {
            *slot = shifts = KS_NEW(arena, struct copy_shifts, 1);
            shifts->backend = backend;
            shifts->builds = builds_of(pair);
            *KS_APPEND(arena, backends, backend_count) = shifts;
        }
        *KS_APPEND(arena, shifts->ratios, shifts->count) = ratio;
    }

    for (size_t index = 0; index < backend_count; index++) {
        note_copy_shift(backends[index], notes);
    }
}

struct ks_lines ks_circumstances_of(const struct ks_comparison *comparison)
{
    struct ks_lines notes = {.arena = comparison->arena};
    const bool is_two_files = comparison->key == NULL;
    const bool is_by_host = ks_comparison_is_by(comparison, KS_COLUMN_HOST);

    for (size_t index = 0; index < comparison->notes.count; index++) {
        ks_lines_add(&notes, comparison->notes.lines[index]);
    }
    note_tags(comparison, &notes);
    note_sources(comparison, &notes);

    /* The key of --by is expected to differ, and so are the device and toolchain of another
     * backend. */
    if (is_two_files) {
        note_changes(comparison, KS_ON_HOST, &notes);
    }
    if (is_two_files || is_by_host) {
        note_changes(comparison, KS_ON_DEVICE, &notes);
    }
    if (is_two_files || is_by_host || ks_comparison_is_by(comparison, KS_COLUMN_DEVICE)) {
        note_changes(comparison, KS_ON_TOOLCHAIN, &notes);
    }
    if (is_two_files || is_by_host) {
        note_changes(comparison, KS_ON_MACHINE, &notes);
    }
    note_changes(comparison, KS_ON_SETTINGS, &notes);
    if (is_two_files) {
        note_copy_shifts(comparison, &notes);
    }
    return notes;
}
