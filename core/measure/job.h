/* A job: a problem and a backend's options, in a form that can be sent to a worker. */
#ifndef KS_MEASURE_JOB_H
#define KS_MEASURE_JOB_H

#include <limits.h>

#include "core/util/arena.h"
#include "core/util/error.h"
#include "workloads/workload.h"

enum { KS_MAX_OPTIONS = 16, KS_NAME_BYTES = 64 };

struct ks_job {
    char workload[PATH_MAX]; /* a name, or the absolute path of a kernel file */
    uint64_t digest;         /* of that file in the backend's language, as the plan found it */
    enum ks_dtype dtype;
    struct ks_shape shape;
    uint64_t seed;
    char parameters[KS_MAX_PARAMETERS][KS_VALUE_BYTES]; /* "" for one that does not apply */

    struct {
        char name[KS_NAME_BYTES];
        char value[KS_VALUE_BYTES];
    } options[KS_MAX_OPTIONS];
    size_t option_count;

    uint64_t inputs; /* the number of sets of inputs, with the seeds from `seed` up */
    bool is_cold;
    bool uses_cache; /* its expectations may replace those in the reference cache */
};

/* Sets the members from `workload` to `parameters`. */
void ks_job_set_problem(struct ks_job *job, const struct ks_problem *problem);

/* The way back, for a backend of this language. The problem points into the job and the arena. */
enum ks_status ks_job_problem(const struct ks_job *job, enum ks_language language,
                              struct ks_arena *arena, struct ks_problem *problem,
                              struct ks_message *error);

#endif
