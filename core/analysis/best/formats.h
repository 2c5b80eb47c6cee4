/* The verdicts of contests, for people and for programs. */
#ifndef KS_BEST_FORMATS_H
#define KS_BEST_FORMATS_H

#include "core/analysis/best/contest.h"

/* Prints each winner with its nearest candidates, its gain and the failures, under
 * `[experiment] workload`. */
void ks_best_print_table(struct ks_arena *arena, struct ks_contests contests, FILE *stream);

/* A line for each winner. */
void ks_best_print_winners(struct ks_arena *arena, struct ks_contests contests, FILE *stream);

/* Prints the heading `[experiment] workload`. */
void ks_print_title(struct ks_arena *arena, const char *experiment, const char *workload,
                    FILE *stream);

/* Prints `: 3 ok, 1 wrong` for the outcomes from `first` on. */
void ks_print_outcomes(const size_t *counts, enum ks_outcome first, FILE *stream);

/* These functions take contests that have winners, and print nothing if they fail. The header and
 * the flags take a single contest. */
enum ks_status ks_best_print_json(struct ks_arena *arena, struct ks_contests contests,
                                  struct ks_message *error);
enum ks_status ks_best_print_header(struct ks_arena *arena, struct ks_contests contests,
                                    struct ks_message *error);
enum ks_status ks_best_print_flags(struct ks_arena *arena, struct ks_contests contests,
                                   struct ks_message *error);

#endif
