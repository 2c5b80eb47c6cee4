#include "core/measure/verify/tolerance.h"

#include <math.h>

#include "workloads/scalars.h"

#define CANNOT_FAIL "the check cannot fail: "

/* An integer this near to its poison may have come from counting up or down from it. */
enum { NEAR_POISON = 1 << 20 };

double ks_error_share(double tolerance, double rms, double expected, double got)
{
    if (!isfinite(expected) || !isfinite(got)) {
        return INFINITY;
    }
    return got == expected ? 0
                           : fabs(got - expected) / (tolerance * fabs(expected) + tolerance * rms);
}

bool ks_surely_within(enum ks_dtype scalar, double tolerance, double rms, const void *expected,
                      const void *got, uint64_t bytes, double *worst)
{
    const bool is_single = scalar == KS_F32;
    const uint64_t count = bytes / (is_single ? sizeof(float) : sizeof(double));
    double most = *worst;

    if (!is_single && scalar != KS_F64) {
        return false;
    }
    for (uint64_t index = 0; index < count; index++) {
        const double wanted =
            is_single ? ((const float *)expected)[index] : ((const double *)expected)[index];
        const double found = is_single ? ((const float *)got)[index] : ((const double *)got)[index];

        if (!(fabs(found - wanted) < most * tolerance * (fabs(wanted) + rms))) {
            most = fmax(most, ks_error_share(tolerance, rms, wanted, found));
            if (most > 1) {
                return false;
            }
        }
    }
    *worst = most;
    return true;
}

static double root_mean_square(const struct ks_array *array, const void *values)
{
    long double sum = 0;
    uint64_t count = 0;

    for (uint64_t index = 0; index < array->count; index++) {
        const double value = ks_load_float(array->dtype, values, index);

        if (isfinite(value)) {
            sum += (long double)value * value;
            count++;
        }
    }
    return count > 0 ? (double)sqrtl(sum / count) : 0;
}

/* Counts of one output's expected elements. They cover both passes, since a small output may be
 * zero by chance in one pass. */
struct evidence {
    uint64_t written;
    uint64_t nans;
    uint64_t numbers;     /* that are finite and not zero */
    uint64_t not_zeros;   /* that a zero would fail */
    uint64_t not_idle;    /* that a kernel which does nothing would fail */
    uint64_t from_poison; /* that seem to have been computed from the poison */
};

static void weigh_floats(const struct ks_answer *answer, const struct ks_array *array, size_t index,
                         struct evidence *found)
{
    const uint32_t bytes = ks_dtype_describe(array->dtype).bytes;
    const uint64_t poison = ks_poison(array->dtype, answer->pass);
    const uint64_t signalling = ks_float_traits_of(array->dtype).signalling_nan;
    const void *before = answer->inputs[index];

    /* Arithmetic keeps a NaN's payload, and may change only its sign and the highest bit of that payload. */
    const uint64_t payload = bytes > 2 ? signalling | 0xffff : 0;

    for (uint64_t place = 0; place < array->count; place++) {
        const double value = ks_load_float(array->dtype, answer->expected[index], place);

        if (isfinite(value)) {
            const double old = before != NULL ? ks_load_float(array->dtype, before, place) : NAN;

            found->written++;
            found->numbers += value != 0;
            found->not_zeros += ks_error_share(array->tolerance, answer->rms[index], value, 0) > 1;
            found->not_idle += ks_error_share(array->tolerance, answer->rms[index], value, old) > 1;
            continue;
        }

        uint64_t bits = 0;

        memcpy(&bits, (const char *)answer->expected[index] + place * bytes, bytes);
        if (before != NULL || memcmp(&bits, &poison, bytes) != 0) {
            found->written++;
            found->nans += isnan(value) != 0;
            found->from_poison += payload != 0 && ((bits ^ poison) & payload) == 0;
        }
    }
}

static void weigh_integers(const struct ks_answer *answer, const struct ks_array *array,
                           size_t index, struct evidence *found)
{
    const uint64_t word = ks_poison(array->dtype, answer->pass);
    const ks_integer poison = ks_load_integer(array->dtype, &word, 0);
    const void *before = answer->inputs[index];
    const bool can_tell = before == NULL && ks_dtype_describe(array->dtype).bytes > 2;

    for (uint64_t place = 0; place < array->count; place++) {
        const ks_integer value = ks_load_integer(array->dtype, answer->expected[index], place);

        if (before != NULL || value != poison) {
            found->written++;
            found->not_zeros += value != 0;
            found->not_idle +=
                before == NULL || value != ks_load_integer(array->dtype, before, place);
            found->from_poison +=
                can_tell && value > poison - NEAR_POISON && value < poison + NEAR_POISON;
        }
    }
}

static struct evidence weigh_output(struct ks_answers *answers, const struct ks_array *array,
                                    size_t index)
{
    const bool is_float = ks_dtype_describe(array->dtype).kind == 'f';
    struct evidence found = {0};

    for (struct ks_answer *answer = answers->passes; answer < answers->passes + KS_PASS_COUNT;
         answer++) {
        answer->rms[index] = is_float ? root_mean_square(array, answer->expected[index]) : 0;
        (is_float ? weigh_floats : weigh_integers)(answer, array, index, &found);
    }

    /* A few integers may lie near the poison by chance, so they count only if most of them do. */
    found.from_poison = is_float || found.from_poison > found.written / 2 ? found.from_poison : 0;
    return found;
}

enum ks_status ks_weigh_answers(const struct ks_trial *trial, struct ks_answers *answers)
{
    const char *who = trial->problem.workload->sources->has_reference ? "the reference"
                                                                      : "the default configuration";
    bool can_fail = false;
    bool is_idle = true;

    for (size_t index = 0; index < trial->recipe.array_count; index++) {
        const struct ks_array *array = &trial->recipe.arrays[index];

        if (!ks_is_output(array->role)) {
            continue;
        }

        const struct evidence found = weigh_output(answers, array, index);

        if (found.from_poison > 0) {
            return ks_fail(trial->message,
                           CANNOT_FAIL "%s reads %s, which starts as poison; it must be inout", who,
                           array->name);
        }
        if (found.nans > 0 && found.nans == found.written) {
            return ks_fail(trial->message, CANNOT_FAIL "%s writes only NaNs to %s", who,
                           array->name);
        }
        if (found.numbers > 0 && found.not_zeros == 0) {
            return ks_fail(trial->message, CANNOT_FAIL "zeros in %s would meet tolerance = %g",
                           array->name, array->tolerance);
        }
        if (found.not_zeros < found.numbers / 10) {
            ks_say(&answers->warning, KS_OK,
                   "a few large values in %s let zeros pass for over 90%% of the others; lower the "
                   "tolerance",
                   array->name);
        }
        can_fail |= found.not_zeros > 0 && found.not_idle > 0;
        is_idle &= found.not_idle == 0;
    }

    if (can_fail) {
        return KS_OK;
    }
    return ks_fail(trial->message, CANNOT_FAIL "%s writes %s", who,
                   is_idle ? "nothing, or only changes within the tolerance" : "only zeros");
}
