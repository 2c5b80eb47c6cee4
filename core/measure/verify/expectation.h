/* What a verified run starts from, and what it must leave. Staging and comparing read nothing else,
 * so they treat every workload alike. */
#ifndef KS_VERIFY_EXPECTATION_H
#define KS_VERIFY_EXPECTATION_H

#include <math.h>

#include "core/measure/instance.h"

/* A job is verified in two passes, before and after its timed runs. */
enum ks_pass { KS_PASS_FIRST, KS_PASS_LAST, KS_PASS_COUNT };

/* How outputs are compared with the expected values. It lies in the reference cache with them, and
 * so has no pointers. */
struct ks_criteria {
    uint64_t compared[KS_MAX_ARRAYS]; /* how many of an array's elements must match */
    double tolerance[KS_MAX_ARRAYS];  /* 0 is exact */
    double rms[KS_MAX_ARRAYS];        /* of the finite expected values of a float output */
    enum ks_verified verified;
    struct ks_message weakness; /* what such a check could miss, or empty */

    /* The work of a run, where the reference knows it better than the recipe. */
    bool has_work;
    uint64_t bytes_moved;
    uint64_t flops;
};

/* The error as a share of what `tolerance` allows; infinite unless both values are finite. */
static inline double ks_error_share(double tolerance, double rms, double expected, double got)
{
    if (!isfinite(expected) || !isfinite(got)) {
        return INFINITY;
    }
    return got == expected ? 0
                           : fabs(got - expected) / (tolerance * fabs(expected) + tolerance * rms);
}

/* Each list is indexed by array. */
struct ks_expectation {
    void *inputs[KS_MAX_ARRAYS];  /* of `in` and `inout` arrays */
    void *outputs[KS_MAX_ARRAYS]; /* of all but scratch; an `in` array shares its `inputs` */
    struct ks_criteria *criteria;

    /* Each 8 bytes of an `out` or scratch array start as its poison. With `masks_outputs` they are
     * XORed with the expected bytes, so that they start wrong whatever the right value is. Without
     * it, an element that still holds its poison was never written. */
    uint64_t poison[KS_MAX_ARRAYS];
    bool masks_outputs;
};

/* ---- Before a verified run, in this order -------------------------------------------------- */

enum ks_status ks_stage_guards(const struct ks_instance *instance);

/* `earlier` is what the buffers were staged for until now, or NULL. The `in` arrays that it shares
 * with `expectation` are left alone, so that damage done meanwhile shows. */
enum ks_status ks_stage_inputs(const struct ks_instance *instance,
                               const struct ks_expectation *expectation,
                               const struct ks_expectation *earlier);

/* After an earlier staging, scratch that carries over stays as the runs left it. */
enum ks_status ks_stage_poison(const struct ks_instance *instance,
                               const struct ks_expectation *expectation,
                               const struct ks_expectation *earlier);

/* What a guard zone of that array holds. */
unsigned char ks_guard_byte(size_t array, size_t offset);

/* ---- After it ------------------------------------------------------------------------------ */

/* Compares every buffer and guard zone, and raises the figure `max_error`. A mismatch fails, with
 * the result marked `wrong`. */
enum ks_status ks_compare_buffers(const struct ks_instance *instance,
                                  const struct ks_expectation *expectation);

/* Compares only what no run may write: the `in` buffers and the guard zones. */
enum ks_status ks_compare_untouched(const struct ks_instance *instance,
                                    const struct ks_expectation *expectation);

#endif
