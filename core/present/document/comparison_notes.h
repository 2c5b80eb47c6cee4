/* The sentences that qualify a comparison. Its arena owns them. */
#ifndef KS_DOCUMENT_COMPARISON_NOTES_H
#define KS_DOCUMENT_COMPARISON_NOTES_H

#include "core/analysis/compare/comparison.h"

/* What differs besides the times: tags, sources, builds, hosts, devices, toolchains, settings and a
 * copy's rate. The comparison's own notes about its files come first. */
struct ks_notes ks_comparison_notes(const struct ks_comparison *comparison);

/* What is uncertain, and what to do about it. */
struct ks_notes ks_comparison_advice(const struct ks_comparison *comparison);

#endif
