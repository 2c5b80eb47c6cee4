/* From devices and the keys `BACKEND.OPTION` to variants: each device with each set of options. */
#ifndef KS_PLAN_VARIANTS_H
#define KS_PLAN_VARIANTS_H

#include "core/sweep/plan/targets.h"

struct ks_variant_option {
    const char *name;
    const char *column; /* with the backend's declared name: `cpu-omp.threads` */
    const char *value;
    bool is_default;
    bool varies; /* within the section */
};

struct ks_variant {
    struct ks_target *target;
    struct ks_variant_option *options;
    size_t option_count;
    bool is_named; /* its backend was named, and not only found by `all` */

    /* Of the source that it runs, and of its points (see `struct ks_sources`). Both are
     * KS_LANGUAGE_NONE if its study has no source for it. */
    enum ks_language language;
    enum ks_language point_language;
};

struct ks_variants {
    struct ks_variant *items; /* the variants of one target are adjacent */
    size_t count;
};

enum ks_status ks_variants_choose(const struct ks_scope *scope, struct ks_variants *variants);

/* The option that `key` names if it starts with `owner` and a dot, or NULL. */
const char *ks_option_in(const char *key, const char *owner);

#endif
