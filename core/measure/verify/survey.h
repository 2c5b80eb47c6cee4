/* The magnitudes of an array's elements, counted by binade. */
#ifndef KS_VERIFY_SURVEY_H
#define KS_VERIFY_SURVEY_H

#include "workloads/scalars.h"

/* Scalars of one dtype; or one `level` for every element, if `data` is NULL. */
struct ks_numbers {
    enum ks_dtype dtype;
    const void *data;
    double level;
};

/* Work on numbers goes in blocks of this many. */
enum { KS_BLOCK = 512 };

void ks_read_numbers(struct ks_numbers numbers, uint64_t first, uint64_t count, double *block);

/* The `count` elements of `values` minus those of `base`. If `gate` has data, an element counts
 * only where that is at most `ceiling` in size. */
struct ks_subject {
    uint64_t count;
    struct ks_numbers values;
    struct ks_numbers base;
    struct ks_numbers gate;
    double ceiling;
    const uint64_t *poison; /* with which the values started, or NULL */
    bool is_input;          /* so they did not, but might have got it from another array */
};

struct ks_survey {
    uint64_t unwritten; /* the other counts leave these out */
    uint64_t zeros;
    uint64_t numbers; /* that are finite and not zero */
    uint64_t nans;
    uint64_t infinities;
    uint64_t from_poison; /* that seem to have been computed from the poison */
    double largest;

    struct {
        uint64_t count;
        double squares; /* of the significands */
    } binades[KS_BINADES];
};

void ks_survey(const struct ks_subject *subject, struct ks_survey *survey);

/* The root mean square of the zeros and the numbers below `ceiling`, which is rounded down to a
 * power of two. */
double ks_survey_rms(const struct ks_survey *survey, double ceiling);

/* About the size that `rank` numbers do not exceed, from 1; or 0 if `rank` is not above 0. */
double ks_survey_size(const struct ks_survey *survey, double rank);

/* About how many numbers are at most that large. */
uint64_t ks_survey_rank(const struct ks_survey *survey, double size);

/* The size from which numbers stand apart from the ordinary ones, as a mask or a long tail does. */
double ks_survey_ceiling(const struct ks_survey *survey);

#endif
