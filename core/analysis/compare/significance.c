#include "core/analysis/compare/significance.h"

#include <math.h>
#include <stdlib.h>

#include "core/util/statistics.h"

enum {
    ROUNDS_PER_TRIM = 8, /* one round in so many is trimmed at each end; more loses power */
    TESTS_PER_BORROWED_DEGREE = 4,
    MOST_BORROWED_DEGREES = 20,
    MOST_FRACTION_TERMS = 300,
    MARGIN_STEPS = 22 /* bisections, enough for five digits */
};

/* Rounds that agree to the last digit show a coarse timer, not a machine without noise. */
static const double least_variance = 0.001 * 0.001;

/* The share of the error rate that goes to judging a case by its own noise alone. */
static const double own_share = 0.1;

/* ---- Student's t --------------------------------------------------------------------------- */

/* The regularised incomplete beta function, by its continued fraction. Converges quickly for x
 * below about a / (a + b). */
static double incomplete_beta(double a, double b, double x)
{
    const double front =
        exp(lgamma(a + b) - lgamma(a) - lgamma(b) + a * log(x) + b * log1p(-x)) / a;
    double fraction = 1;
    double upper = 1;
    double lower = 0;

    for (int index = 1; index <= MOST_FRACTION_TERMS; index++) {
        const double m = floor(index / 2.0);
        const double numerator = index % 2 == 0 ? m * (b - m) : -(a + m) * (a + b + m);
        const double term = numerator * x / ((a + index - 1) * (a + index));

        upper = 1 + term / upper;
        lower = 1 / (1 + term * lower);
        fraction *= upper * lower;
        if (fabs(upper * lower - 1) < 1e-10) {
            break;
        }
    }
    return front / fraction;
}

double ks_student_tail(double t, double freedom)
{
    const double x = freedom / (freedom + t * t);
    const double a = freedom / 2;

    return x < (a + 1) / (a + 2.5) ? incomplete_beta(a, 0.5, x)
                                   : 1 - incomplete_beta(0.5, a, 1 - x);
}

/* ---- One case ------------------------------------------------------------------------------ */

/* The trimmed mean, with its variance from the winsorised values (Tukey and McLaughlin; Yuen). One
 * disturbed round then neither makes a change nor hides one. */
struct ks_test ks_test_paired(double *differences, size_t count)
{
    const size_t trimmed = count / ROUNDS_PER_TRIM;
    const double kept = (double)(count - 2 * trimmed);
    double sum = 0;
    double squares = 0;

    ks_sort_numbers(differences, count);
    for (size_t index = trimmed; index < count - trimmed; index++) {
        sum += differences[index];
    }

    const double lowest = differences[trimmed];
    const double highest = differences[count - 1 - trimmed];
    const double centre = (sum + (double)trimmed * (lowest + highest)) / (double)count;

    for (size_t index = 0; index < count; index++) {
        squares += pow(fmin(fmax(differences[index], lowest), highest) - centre, 2);
    }
    return (struct ks_test){
        .shift = sum / kept,
        .variance = fmax(squares / (kept * (kept - 1)) * (double)count, least_variance),
        .weight = 1 / (double)count,
        .freedom = kept - 1,
    };
}

/* Each side has its own variance (Welch): the two files may come from a quiet and a busy hour. */
struct ks_test ks_test_unpaired(double *before_times, size_t before_count, double *after_times,
                                size_t after_count)
{
    const struct ks_test before = ks_test_paired(before_times, before_count);
    const struct ks_test after = ks_test_paired(after_times, after_count);
    const double before_part = before.variance * before.weight;
    const double after_part = after.variance * after.weight;

    return (struct ks_test){
        .shift = after.shift - before.shift,
        .variance = (before_part + after_part) / (before.weight + after.weight),
        .weight = before.weight + after.weight,
        .freedom = pow(before_part + after_part, 2) / (before_part * before_part / before.freedom +
                                                       after_part * after_part / after.freedom),
    };
}

/* ---- A family of cases --------------------------------------------------------------------- */

/* The noise that the cases have in common, and how many degrees of freedom it is worth. */
struct common_noise {
    double variance;
    double freedom;
};

/* The mean and the variance of log(sample variance / true variance), by series expansion. */
static double log_bias(double freedom)
{
    return -1 / freedom - 1 / (3 * freedom * freedom);
}

static double log_scatter(double freedom)
{
    return 2 / freedom + 2 / pow(freedom, 2) + 4 / (3 * pow(freedom, 3));
}

/* After Smyth's moderated t: the more the cases' variances scatter beyond what chance explains,
 * the less they say about each other. */
static struct common_noise find_common_noise(struct ks_test *const *tests, size_t count)
{
    double mean = 0;
    double excess = 0;

    if (count < TESTS_PER_BORROWED_DEGREE) {
        return (struct common_noise){0};
    }
    for (size_t index = 0; index < count; index++) {
        mean += (log(tests[index]->variance) - log_bias(tests[index]->freedom)) / (double)count;
    }
    for (size_t index = 0; index < count; index++) {
        const struct ks_test *test = tests[index];

        excess +=
            pow(log(test->variance) - log_bias(test->freedom) - mean, 2) / (double)(count - 1);
        excess -= log_scatter(test->freedom) / (double)count;
    }

    const double most = fmin((double)count / TESTS_PER_BORROWED_DEGREE, MOST_BORROWED_DEGREES);

    return (struct common_noise){exp(mean), excess > 2 / most ? 2 / excess : most};
}

/* The uncorrected chance that noise alone gives this shift. */
static double p_value_of(const struct ks_test *test, double shift)
{
    const double own = ks_student_tail(shift / sqrt(test->variance * test->weight), test->freedom);

    if (test->common_freedom == 0) {
        return own;
    }

    /* The other cases may show that a case was quiet by luck, but they never lower its own
     * noise. */
    const double freedom = test->freedom + test->common_freedom;
    const double blend =
        (test->variance * test->freedom + test->common_variance * test->common_freedom) / freedom;
    const double moderated =
        ks_student_tail(shift / sqrt(fmax(blend, test->variance) * test->weight), freedom);

    return fmin(own / own_share, moderated / (1 - own_share));
}

/* The least shift that passes the first and strictest of Holm's steps, by bisection. */
double ks_test_margin(const struct ks_test *test, double error_rate)
{
    double low = sqrt(test->variance * test->weight);
    double high = low * 1e6;

    for (int step = 0; step < MARGIN_STEPS; step++) {
        const double middle = sqrt(low * high);

        if (p_value_of(test, middle) * (double)test->family_count < error_rate) {
            high = middle;
        } else {
            low = middle;
        }
    }
    return high;
}

static int by_p_value(const void *left, const void *right)
{
    const double first = (*(struct ks_test *const *)left)->p_value;
    const double second = (*(struct ks_test *const *)right)->p_value;

    return (first > second) - (first < second);
}

void ks_tests_judge(struct ks_test **tests, size_t count)
{
    const struct common_noise common = find_common_noise(tests, count);
    double corrected = 0;

    for (size_t index = 0; index < count; index++) {
        struct ks_test *test = tests[index];

        test->common_variance = common.variance;
        test->common_freedom = common.freedom;
        test->family_count = count;
        test->p_value = p_value_of(test, test->shift);
    }

    /* Holm's correction. */
    qsort(tests, count, sizeof *tests, by_p_value);
    for (size_t index = 0; index < count; index++) {
        corrected = fmax(corrected, tests[index]->p_value * (double)(count - index));
        tests[index]->p_value = fmin(corrected, 1);
    }
}
