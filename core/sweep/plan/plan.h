/* The plan: every case of a sweep, in order. The arena of its `ini` owns it. */
#ifndef KS_PLAN_PLAN_H
#define KS_PLAN_PLAN_H

#include "core/sweep/plan/shard.h"
#include "core/sweep/plan/study.h"

/* What the cases of several backends have in common. */
struct ks_point {
    const struct ks_study *study;
    struct ks_problem problem;
    const struct ks_choice *extent; /* as it was asked for */
    uint64_t size_bytes;
    bool is_cold;
};

struct ks_case {
    const struct ks_point *point;
    const struct ks_variant *variant;
};

struct ks_plan {
    struct ks_studies studies;
    struct ks_case *cases; /* the cases of a point are adjacent */
    size_t case_count;
    uint64_t row_count; /* each case has a row for each round of its study */
    uint64_t rounds;    /* the most of any study */

    /* Shards are assigned by these groups, which are the same for every shard and on every node. */
    uint64_t group_count;
    uint64_t group_digest;
};

struct ks_plan_request {
    const char **sections; /* patterns; none means all */
    size_t section_count;
    struct ks_shard shard;
    FILE *notes; /* may be NULL */
};

/* Refuses anything that is wrong with `ini`. Backends are described, but nothing runs. */
enum ks_status ks_plan_make(struct ks_ini *ini, struct ks_supervisor *supervisor,
                            const struct ks_plan_request *request, struct ks_plan *plan,
                            struct ks_message *error);

/* The shape that a valid `size`, `elements` or `shape` gives; of rank 0 if it is too small. */
struct ks_shape ks_shape_of_extent(const struct ks_problem *problem, struct ks_setting extent);

/* Takes machine.ini, and repeats its sections for each device, with sizes for that device's caches.
 * `notes` may be NULL. */
enum ks_status ks_machine_tailor(struct ks_ini *ini, struct ks_supervisor *supervisor, FILE *notes,
                                 struct ks_message *error);

#endif
