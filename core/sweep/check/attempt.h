/* One job of `runner check`: a configuration at one shape, perhaps under a tool. */
#ifndef KS_CHECK_ATTEMPT_H
#define KS_CHECK_ATTEMPT_H

#include "core/sweep/check/findings.h"
#include "core/sweep/check/shapes.h"

/* How a kernel is run. */
struct ks_probe {
    enum ks_tool tool;
    unsigned threads; /* 0: as the case says */
    bool is_extreme;
};

enum ks_attempt_verdict { KS_PASSED, KS_FAULTY, KS_LEFT_OUT, KS_OUT_OF_TIME };

struct ks_attempt {
    struct ks_probe probe;
    struct ks_shape shape;
    enum ks_attempt_verdict verdict;
    struct ks_fault fault;   /* its message also says why a job was left out */
    enum ks_pattern pattern; /* of the fault */
    bool has_hung;
    bool is_trivial; /* it was left out only since the right result there would prove nothing */
    struct ks_message caution; /* if it passed */
};

/* Set the first four members, and leave the rest zero. */
struct ks_attempts {
    struct ks_supervisor *supervisor;
    struct ks_case subject;
    bool is_shape_given; /* by the user, in place of the file's own */
    struct ks_shapes shapes;

    struct ks_attempt **items;
    size_t count;
    size_t hangs;
    double slowest; /* of the jobs with no tool that have ended by themselves; 0 at first */

    /* After a stop signal, or if no worker starts or no program can be written, every later attempt
     * is out of time. */
    enum ks_status status;
    struct ks_message error;
};

/* Runs that job, unless it has been run before. A tool gets about `seconds`; a job with no tool
 * runs to its end. A fault that the reference has too, at that shape alone, is left out. */
const struct ks_attempt *ks_attempt(struct ks_attempts *attempts, struct ks_probe probe,
                                    struct ks_shape shape, double seconds);

/* The variant's option `threads`, or NULL. */
const struct ks_variant_option *ks_threads_option(const struct ks_variant *variant);

#endif
