/* The keys of an experiment: which exist, and how the measuring keys are read. */
#ifndef KS_EXPERIMENT_KEYS_H
#define KS_EXPERIMENT_KEYS_H

#include "core/input/experiment/ini.h"

/* What a search may spend on each verdict. */
struct ks_budget {
    bool is_set;    /* otherwise there is no search: every case is measured in full, in order */
    uint64_t count; /* of configurations, or UINT64_MAX */
    double seconds; /* or INFINITY */
};

struct ks_measuring {
    uint64_t repeat; /* 0: auto */
    bool scale_repeat;
    double precision; /* a fraction */
    double max_time;  /* seconds, like the timeout */
    double timeout;
    uint64_t rounds;
    uint64_t seed;
    double warmup; /* seconds; below 0: auto */
    uint64_t inputs;
    bool are_inputs_auto; /* then there is one set, until the worker finds that it needs more */
    struct ks_budget budget;
    enum { KS_AS_THE_FILE_SAYS, KS_FULL, KS_QUICK } verify;
};

/* Refuses unknown keys, keys without a value and lists where one value belongs, and replaces each
 * range by its values. */
enum ks_status ks_keys_check(struct ks_ini *ini, struct ks_message *error);

/* Refuses `16,384` and `1,5GiB`, which may be one value each, but not `128,256,512`. `ini`
 * tells what its workloads' parameters take, and may be NULL. */
enum ks_status ks_check_commas(const struct ks_ini *ini, const struct ks_entry *entry,
                               struct ks_message *error);

/* `room` is how many more values ranges may give. */
enum ks_status ks_expand_ranges(struct ks_arena *arena, struct ks_entry *entry, uint64_t *room,
                                struct ks_message *error);

/* Reads `full` or `quick`. Returns NULL, or a complaint. */
const char *ks_parse_verify(const char *text, bool *is_quick);

/* Whether a known key is an option of a backend, such as `cpu-omp.threads`, or a parameter of some
 * workload. With no `ini`, the second asks whether a tunable may have that name. */
bool ks_key_is_option(const char *key);
bool ks_key_is_parameter(const struct ks_ini *ini, const char *key);

/* The section's entry for `size`, `elements` or `shape`, or NULL. */
struct ks_entry *ks_section_extent(const struct ks_section *section);

/* Reads the measuring keys that are in force in `section`. */
enum ks_status ks_measuring_read(const struct ks_ini *ini, const struct ks_section *section,
                                 struct ks_measuring *measuring, struct ks_message *error);

/* The `settings` column: the measuring keys that bear on a row's figures. */
const char *ks_measuring_text(struct ks_arena *arena, const struct ks_measuring *measuring);

#endif
