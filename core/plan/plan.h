/* The plan: every case of a run, in order. The source's arena owns it. */
#ifndef KS_PLAN_PLAN_H
#define KS_PLAN_PLAN_H

#include "core/plan/shard.h"
#include "core/plan/sweep.h"

/* What the cases of several backends have in common. */
struct ks_point {
    const struct ks_sweep *sweep;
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
    struct ks_sweeps sweeps;
    struct ks_case *cases; /* those of a point stand together */
    size_t case_count;
    uint64_t row_count; /* each case has one for each round of its sweep */
    uint64_t rounds;    /* the most of any sweep */

    /* What the deal to shards rests on. It is the same for every shard, and on every node. */
    uint64_t group_count;
    uint64_t group_digest;
};

struct ks_plan_request {
    const char **sections; /* patterns; none means all */
    size_t section_count;
    struct ks_shard shard;
    FILE *notes; /* may be NULL */
};

/* Refuses anything that is wrong with the source. Backends are described, but nothing runs. */
enum ks_status ks_plan_make(struct ks_source *source, struct ks_supervisor *supervisor,
                            const struct ks_plan_request *request, struct ks_plan *plan,
                            struct ks_message *error);

#endif
