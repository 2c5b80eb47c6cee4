/* A sweep is one workload of one section, with every list that is in force for it. */
#ifndef KS_PLAN_SWEEP_H
#define KS_PLAN_SWEEP_H

#include "core/experiment/keys.h"
#include "core/plan/variants.h"

struct ks_sweep {
    const struct ks_section *section;
    const char *experiment;
    const struct ks_workload *workload;
    struct ks_choices dtypes;
    struct ks_choices extents; /* the entry's key is `size`, `elements` or `shape` */
    struct ks_choices caches;
    struct ks_choices parameters[KS_MAX_PARAMETERS];
    struct ks_choices best_of; /* names of parameters, and columns of options */
    struct ks_variants variants;
    struct ks_measuring measuring;
    const char *settings;
};

struct ks_sweeps {
    struct ks_sweep *items;
    size_t count;
};

/* The language of the source that this variant runs; KS_LANGUAGE_NONE if there is none for it. */
enum ks_language ks_sweep_language(const struct ks_sweep *sweep, const struct ks_variant *variant);

/* Adds the sweeps of one section. One that is not chosen has none, but is still checked, except for
 * its backends. */
enum ks_status ks_sweeps_add(struct ks_source *source, struct ks_target_search *search,
                             const struct ks_section *section, bool is_chosen,
                             bool has_all_sections, struct ks_sweeps *sweeps,
                             struct ks_message *error);

#endif
