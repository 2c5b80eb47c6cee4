/* A contest is the cases of a result file that differ only in the keys of `best_of`, with its
 * verdict. The arena of the series owns the contests, and the series' tables must outlive them. */
#ifndef KS_BEST_CONTEST_H
#define KS_BEST_CONTEST_H

#include "core/analysis/best/ranking.h"

struct ks_contest {
    const char *experiment;
    const char *workload;
    const char *label; /* `f32 1 MiB layout=left on cpu-omp` */
    const char **keys; /* those of `best_of`, as the kernel file spells them */
    size_t key_count;

    const struct ks_series **series; /* all, in the order of their first rows */
    size_t count;
    size_t counts[KS_OUTCOME_COUNT];

    struct ks_candidate *ranking;          /* of the candidates that are ok; NULL if none is */
    const struct ks_candidate *by_default; /* the default configuration's, or NULL */

    const char **cautions; /* sentences against trusting the winner */
    size_t caution_count;
};

struct ks_contests {
    struct ks_contest **items;
    size_t count;
};

/* Cases compete if they have the same key, whether they are those of a plan or of a file. It is made
 * of their terms but for `keys`, and of a `scope`, which parts experiments and places. */
static inline char *ks_contest_key(struct ks_arena *arena, const char *scope, struct ks_terms terms,
                                   const char *const *keys, size_t key_count)
{
    return ks_identity(arena, scope, ks_terms_text(arena, terms, keys, key_count));
}

/* The set must be finished. Where the rows of a kernel file name no `best_of`, all its tunables
 * compete. */
struct ks_contests ks_contests_find(const struct ks_series_set *set);

/* The tunables that apply to a kernel file's case, as the kernel file spells them. */
const char **ks_tunables_of(struct ks_arena *arena, const struct ks_series *series, size_t *count);

/* `NAME=value ...` for the contest's keys that apply to one of its candidates. */
const char *ks_contest_configuration(struct ks_arena *arena, const struct ks_contest *contest,
                                     const struct ks_series *series);

#endif
