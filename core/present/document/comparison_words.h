/* A judged comparison in words, which its documents and its records share. The comparison's arena
 * owns them. */
#ifndef KS_DOCUMENT_COMPARISON_WORDS_H
#define KS_DOCUMENT_COMPARISON_WORDS_H

#include "core/analysis/compare/comparison.h"
#include "core/present/document/document.h"

struct ks_conclusion_words {
    const char *text; /* `No regression` */
    const char *key;  /* for a program: `no_regression` */
    enum ks_element title;
};

struct ks_conclusion_words ks_spell_conclusion(const struct ks_comparison *comparison);

/* What follows the conclusion in its line. */
const char *ks_spell_totals(const struct ks_comparison *comparison);

/* `2 slower, 98 same` */
const char *ks_spell_counts(struct ks_arena *arena, const struct ks_totals *totals);

/* `1.25x`, `12.3 -> 15.1 GFLOP/s` and `0.78 to 0.83`. Each is "" where there are no figures. */
const char *ks_spell_speedup(struct ks_arena *arena, double speedup);
const char *ks_spell_rates(struct ks_arena *arena, const struct ks_pair *pair);
const char *ks_spell_interval(struct ks_arena *arena, struct ks_interval interval);

/* Why a pair has no times, such as `crashed: SIGSEGV`; or "". */
const char *ks_spell_failure(struct ks_arena *arena, const struct ks_pair *pair);

/* The case and any failure, with what its text leaves out: a default value that --by compares, or
 * the host if there are several. */
const char *ks_spell_case(const struct ks_comparison *comparison, const struct ks_pair *pair);

/* What differs besides the times: tags, sources, builds, hosts, devices, toolchains, settings and a
 * copy's rate. The comparison's own notes about its files come first. */
struct ks_notes ks_comparison_notes(const struct ks_comparison *comparison);

/* What is uncertain, and what to do about it. */
struct ks_notes ks_comparison_advice(const struct ks_comparison *comparison);

#endif
