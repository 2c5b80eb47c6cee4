/* A judged comparison in words, which the terminal, Markdown and the page each lay out. The
 * comparison's arena owns all of it. */
#ifndef KS_DOCUMENT_COMPARISON_SUMMARY_H
#define KS_DOCUMENT_COMPARISON_SUMMARY_H

#include "core/analysis/compare/comparison.h"

struct ks_lines {
    struct ks_arena *arena;
    const char **items;
    size_t count;
};

/* The text is tamed, since a line may hold a file's name, which can be any bytes. */
static inline void ks_lines_add(struct ks_lines *lines, const char *text)
{
    const char *line = ks_sanitize_text(ks_arena_copy(lines->arena, text), "");

    *KS_APPEND(lines->arena, lines->items, lines->count) = line;
}

/* One value of --by against its baseline. */
struct ks_side {
    const char *label;
    const char *against;
    const char *speedup;
    const char *counts;
};

struct ks_summary {
    const struct ks_comparison *comparison;
    const char *conclusion;     /* `Regression` */
    const char *conclusion_key; /* for a program: `no_regression` */
    const char *totals;         /* the rest of the verdict's line */
    double mean_speedup;        /* geometric; NAN if no pair has times */
    struct ks_lines notes;      /* what differs besides the times */
    struct ks_lines advice;     /* what is in doubt, and what to do about it */

    const char *before_heading; /* `old`, or with --by `baseline` */
    const char *after_heading;
    const struct ks_pair **pairs; /* all, worst first */
    size_t change_count;          /* this many pairs at the start are not `same` */
    struct ks_side *sides;        /* worst first; none between two files */
    size_t side_count;
};

struct ks_summary ks_summarise(const struct ks_comparison *comparison);

/* Tags, and changes of sources, builds, hosts, devices, toolchains, settings and a copy's rate. */
struct ks_lines ks_circumstances_of(const struct ks_comparison *comparison);

/* A pair as a row of a table. */
struct ks_pair_words {
    const char *verdict;
    const char *speedup;
    struct ks_label before; /* the times, behind the marks of their warnings */
    struct ks_label after;
    const char *rates;
    const char *experiment;
    const char *case_text;
    unsigned warnings;
};

struct ks_pair_words ks_spell_pair(const struct ks_comparison *comparison,
                                   const struct ks_pair *pair);

/* `0.78 to 0.83`, or "". */
const char *ks_spell_interval(struct ks_arena *arena, struct ks_interval interval);

#endif
