/* A judged comparison, for the terminal or as a file. */
#ifndef KS_DOCUMENT_COMPARISON_H
#define KS_DOCUMENT_COMPARISON_H

#include "core/analysis/compare/comparison.h"
#include "core/present/document/document.h"

#define KS_COMPARISON_GENERATOR "runner compare"

/* These three give the worst pairs: as many as fit a screen, a comment on GitHub in Markdown, or a
 * page of HTML. */
void ks_comparison_print(const struct ks_comparison *comparison, FILE *stream);
void ks_comparison_write_comment(const struct ks_comparison *comparison, FILE *stream);
void ks_comparison_write_page(const struct ks_comparison *comparison, FILE *stream);

/* These two give every pair, and need the tables that the series came from. */
enum ks_status ks_comparison_write_csv(const struct ks_comparison *comparison,
                                       struct ks_csv_writer *writer, struct ks_message *error);
void ks_comparison_write_json(const struct ks_comparison *comparison, FILE *stream);

/* The rest are words that the forms share. The comparison's arena owns them. */
struct ks_conclusion_words {
    const char *text; /* `No regression` */
    const char *key;  /* for a program: `no_regression` */
    enum ks_element title;
};

struct ks_conclusion_words ks_spell_conclusion(const struct ks_comparison *comparison);

/* What follows the conclusion in its line. */
const char *ks_spell_totals(const struct ks_comparison *comparison);

/* Why a pair has no times, such as `crashed: SIGSEGV`; or "". */
const char *ks_spell_failure(struct ks_arena *arena, const struct ks_pair *pair);

/* What differs besides the times: tags, sources, builds, hosts, devices, toolchains, settings and a
 * copy's rate. The comparison's own notes about its files come first. */
struct ks_notes ks_comparison_notes(const struct ks_comparison *comparison);

/* What is uncertain, and what to do about it. */
struct ks_notes ks_comparison_advice(const struct ks_comparison *comparison);

#endif
