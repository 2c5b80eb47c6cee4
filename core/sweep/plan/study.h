/* A study is one workload of one section, with every list that is in force for it. */
#ifndef KS_PLAN_STUDY_H
#define KS_PLAN_STUDY_H

#include "core/input/experiment/keys.h"
#include "core/sweep/plan/variants.h"

struct ks_study {
    const struct ks_section *section;
    const char *experiment;
    const struct ks_workload *workload;

    /* Its parameters, if any, are a kernel file's: its shape does not depend on them, but which of
     * their combinations are valid depends on the shape. For a built-in workload it is the reverse. */
    bool has_tunables;

    struct ks_choices dtypes;
    struct ks_choices extents; /* the entry's key is `size`, `elements` or `shape` */
    struct ks_choices caches;
    struct ks_choices parameters[KS_MAX_PARAMETERS];
    struct ks_choices best_of; /* names of parameters, and columns of options */
    struct ks_variants variants;
    struct ks_measuring measuring;
    const char *settings;
};

struct ks_studies {
    struct ks_study *items;
    size_t count;
};

/* Gives `ini` the built-in workloads and each kernel file that it names, whose tunables are keys
 * from then on. A value that names such a file becomes its absolute path. */
enum ks_status ks_workloads_gather(struct ks_ini *ini, struct ks_message *error);

/* Adds a study for each workload of the scope's section. A section that is not chosen adds none, but
 * is still checked, except for its backends. */
enum ks_status ks_studies_add(struct ks_scope *scope, bool is_chosen, struct ks_studies *studies);

/* Refuses a study with too many combinations to walk over. */
enum ks_status ks_study_check_combinations(const struct ks_study *study, struct ks_message *error);

/* A kernel file's own default extent stands in no layer, and its conditions may leave it no case. */
enum ks_status ks_refuse_unused_defaults(const struct ks_studies *studies,
                                         struct ks_message *error);

#endif
