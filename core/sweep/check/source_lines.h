/* Looks things up in a user's source, as text. None of this parses it, so each answer is a guess
 * that only helps people to find a fault. */
#ifndef KS_CHECK_SOURCE_LINES_H
#define KS_CHECK_SOURCE_LINES_H

#include "core/sweep/check/findings.h"

/* Without its indentation; "" if there is no such line. */
const char *ks_source_line(struct ks_arena *arena, const struct ks_place *place);

/* Where the last function that is given this buffer begins, or else the last of all. */
struct ks_place ks_place_of_function(struct ks_arena *arena, const struct ks_program *program,
                                     const char *buffer);

/* The first array on that line which is declared as local or shared memory; or else as a
 * work-item's own. "" if there is none. */
const char *ks_array_at(struct ks_arena *arena, const struct ks_place *place, bool is_local);

/* Whether any of the user's files holds that text. */
bool ks_sources_mention(struct ks_arena *arena, const struct ks_sources *sources, const char *text);

#endif
