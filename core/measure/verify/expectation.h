/* What a verified run starts from, and what it must leave. Staging and comparing read nothing else,
 * so they treat every workload alike. */
#ifndef KS_VERIFY_EXPECTATION_H
#define KS_VERIFY_EXPECTATION_H

#include <math.h>

#include "core/measure/instance.h"
#include "core/measure/verify/cache.h"

/* A job is verified in two passes, before and after its timed runs. For a kernel file those have
 * the first two patterns, and the other patterns follow. */
enum ks_pass { KS_PASS_FIRST, KS_PASS_LAST, KS_PASS_COUNT };

/* How far an output's elements may be from the expected values. Zeros mean exactly. */
struct ks_bound {
    double steps; /* for integers, and one denormal for floats; the rest is for floats alone */

    /* An element's *size* is its own magnitude plus `scale`. Its error may be `share` of that size,
     * but at most `limit`, unless that is less than `least_share` of the size. */
    double scale;
    double share;
    double limit;
    double least_share;

    double end_scales[2]; /* in place of `scale`, for the first and the last KS_END_ELEMENTS */
    double ceiling;       /* larger values, such as a mask, say nothing about the others */
    double largest;       /* of the finite values */
    bool is_of_update;    /* the scale is that of a change to the array's own last places */
};

enum { KS_END_ELEMENTS = 16 };

static inline double ks_allowed_for_size(const struct ks_bound *bound, double size)
{
    const double most = bound->share * size;
    const double least = bound->least_share * size;
    const double limit = bound->limit > least ? bound->limit : least;

    return bound->steps + (most < limit ? most : limit);
}

static inline double ks_allowed_error(const struct ks_bound *bound, double expected)
{
    return ks_allowed_for_size(bound, fabs(expected) + bound->scale);
}

/* How outputs are compared with the expected values. It lies in the reference cache with them, and
 * so has no pointers. */
struct ks_criteria {
    uint64_t compared[KS_MAX_ARRAYS]; /* how many of an array's elements must match */
    struct ks_bound bounds[KS_MAX_ARRAYS];
    enum ks_verified verified;

    /* These are for a kernel file. The sets have a bit for each array. */
    bool proves;                /* neither zeros nor doing nothing would pass */
    struct ks_message weakness; /* what such a check could miss, or empty */
    bool is_left_out;           /* for that reason, or since its inputs are nothing new */
    uint32_t with_nans;
    uint32_t with_infinities;
    uint32_t blind;    /* long sums, in which a spike is within the bound */
    bool is_set_up;    /* so a failure is the reference's */
    bool only_selects; /* the reference rounds nothing, as a maximum or a sort does not */
    double seconds;    /* of CPU time for the first pass's setup and reference, or their length */

    /* The work of a run, where the reference knows it better than the recipe. */
    bool has_work;
    uint64_t bytes_moved;
    uint64_t flops;
};

/* The reference's own error, which is measured at the first mismatch. The lists are by array. */
struct ks_doubt {
    bool is_known;

    /* NULL if there was no memory for it. */
    struct ks_doubt_summary {
        double usual[KS_MAX_ARRAYS]; /* which every element is granted */
        double most[KS_MAX_ARRAYS];
        double of_ties[KS_MAX_ARRAYS]; /* what ties that the pattern made could explain, or 0 */
        bool is_unsound;               /* it overflows or reads out of bounds on wide integers */
        bool lacked_memory;
    } * summary;
    double *errors[KS_MAX_ARRAYS]; /* of each element of an output */
    struct ks_cache_entry entry;
};

/* Each list is indexed by array. */
struct ks_expectation {
    void *inputs[KS_MAX_ARRAYS];  /* of `in` and `inout` arrays */
    void *outputs[KS_MAX_ARRAYS]; /* of all but scratch; an `in` array shares its `inputs` */
    struct ks_criteria *criteria;
    struct ks_filling filling;
    struct ks_doubt doubt;

    /* Each 8 bytes of an `out` or scratch array start as its poison. With `masks_outputs` they are
     * XORed with the expected bytes, so that they start wrong whatever the right value is. Without
     * it, an element that still holds its poison was never written. */
    uint64_t poison[KS_MAX_ARRAYS];
    bool masks_outputs;
};

static inline bool ks_is_random(const struct ks_expectation *expectation)
{
    return expectation->filling.pattern <= KS_OTHER_RANDOM;
}

/* Gives the `bytes` at `*end` of `data`, or NULL if there are no data yet. Moves the end past
 * them. */
void *ks_place(char *data, uint64_t *end, uint64_t bytes);

/* The same for all that an expectation points to. With `is_in_place`, an `inout` array has one
 * place for both its inputs and its outputs. */
void ks_place_expectation(char *data, uint64_t *end, const struct ks_recipe *recipe,
                          bool is_in_place, struct ks_expectation *expectation);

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

/* Makes the program's calls that are made once, unless they have been made for these inputs. What
 * they leave in kept scratch stays, and all other buffers are staged again. */
enum ks_status ks_stage_once(struct ks_instance *instance,
                             const struct ks_expectation *expectation);

/* What a guard zone of that array holds. */
unsigned char ks_guard_byte(const struct ks_instance *instance, size_t array, size_t offset);

/* ---- After it ------------------------------------------------------------------------------ */

/* Compares every guard zone, and every buffer that no check judges. It raises the figure `max_error`. A mismatch fails, with
 * the result marked `wrong`. If `in_doubt` is NULL, the reference's own error is granted where it
 * is known. Otherwise a mismatch that might be the reference's only sets that array's bit there. */
enum ks_status ks_compare_buffers(const struct ks_instance *instance,
                                  const struct ks_expectation *expectation, uint32_t *in_doubt);

/* Compares only what no run may write: the `in` buffers and the guard zones. */
enum ks_status ks_compare_untouched(const struct ks_instance *instance,
                                    const struct ks_expectation *expectation);

#endif
