/* Whether times differ by more than the noise between rounds. docs/comparing.md gives the method.
 * Everything here works on logarithms of times, so that noise and changes are ratios. */
#ifndef KS_COMPARE_SIGNIFICANCE_H
#define KS_COMPARE_SIGNIFICANCE_H

#include <stddef.h>

enum { KS_LEAST_ROUNDS = 3 };

struct ks_test {
    double shift;    /* of the trimmed mean */
    double variance; /* of one round */
    double weight;   /* the variance of `shift` is `variance * weight` */
    double freedom;  /* degrees of freedom of `variance` */
    double p_value;  /* two-sided, corrected for the number of tests; set by ks_tests_judge */

    /* What ks_tests_judge learnt of the family. */
    double common_variance;
    double common_freedom;
    size_t family_count;
};

/* Each function reorders its values, and needs at least KS_LEAST_ROUNDS of them. */
struct ks_test ks_test_paired(double *differences, size_t count);
struct ks_test ks_test_unpaired(double *before_times, size_t before_count, double *after_times,
                                size_t after_count);

/* Sets the p-values of a family of tests, and reorders the pointers. */
void ks_tests_judge(struct ks_test **tests, size_t count);

/* How far the true shift may lie from the shift of a judged test. All of a family's margins hold at
 * once, except with probability `error_rate`. */
double ks_test_margin(const struct ks_test *test, double error_rate);

/* The probability that Student's t with so many degrees of freedom lies beyond +-`t`. */
double ks_student_tail(double t, double freedom);

#endif
