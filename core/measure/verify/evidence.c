/* Whether a wrong kernel could fail at all against the values that a user's reference gave. */
#include "core/measure/verify/maker.h"
#include "workloads/scalars.h"

#define CANNOT_FAIL "the check cannot fail: "

/* An integer this near to its poison may have come from counting up or down from it. */
enum { NEAR_POISON = 1 << 20 };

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

static void weigh_floats(const struct ks_expectation *pass, const struct ks_array *array,
                         size_t index, struct evidence *found)
{
    const uint32_t bytes = ks_dtype_describe(array->dtype).bytes;
    const uint64_t poison = pass->poison[index];
    const uint64_t signalling = ks_float_traits_of(array->dtype).signalling_nan;
    const void *before = pass->inputs[index];
    const double tolerance = pass->criteria->tolerance[index];
    const double rms = pass->criteria->rms[index];

    /* Arithmetic keeps a NaN's payload, and may change only its sign and the highest bit of that
     * payload. */
    const uint64_t payload = bytes > 2 ? signalling | 0xffff : 0;

    for (uint64_t place = 0; place < array->count; place++) {
        const double value = ks_load_float(array->dtype, pass->outputs[index], place);

        if (isfinite(value)) {
            const double old = before != NULL ? ks_load_float(array->dtype, before, place) : NAN;

            found->written++;
            found->numbers += value != 0;
            found->not_zeros += ks_error_share(tolerance, rms, value, 0) > 1;
            found->not_idle += ks_error_share(tolerance, rms, value, old) > 1;
            continue;
        }

        uint64_t bits = 0;

        memcpy(&bits, (const char *)pass->outputs[index] + place * bytes, bytes);
        if (before != NULL || memcmp(&bits, &poison, bytes) != 0) {
            found->written++;
            found->nans += isnan(value) != 0;
            found->from_poison += payload != 0 && ((bits ^ poison) & payload) == 0;
        }
    }
}

static void weigh_integers(const struct ks_expectation *pass, const struct ks_array *array,
                           size_t index, struct evidence *found)
{
    const ks_integer poison = ks_load_integer(array->dtype, &pass->poison[index], 0);
    const void *before = pass->inputs[index];
    const bool can_tell = before == NULL && ks_dtype_describe(array->dtype).bytes > 2;

    for (uint64_t place = 0; place < array->count; place++) {
        const ks_integer value = ks_load_integer(array->dtype, pass->outputs[index], place);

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

static struct evidence weigh_output(const struct ks_expectation *passes,
                                    const struct ks_array *array, size_t index)
{
    const bool is_float = ks_dtype_describe(array->dtype).kind == 'f';
    struct evidence found = {0};

    for (const struct ks_expectation *pass = passes; pass < passes + KS_PASS_COUNT; pass++) {
        pass->criteria->rms[index] = is_float ? root_mean_square(array, pass->outputs[index]) : 0;
        (is_float ? weigh_floats : weigh_integers)(pass, array, index, &found);
    }

    /* A few integers may lie near the poison by chance, so they count only if most of them do. */
    found.from_poison = is_float || found.from_poison > found.written / 2 ? found.from_poison : 0;
    return found;
}

enum ks_status ks_weigh_evidence(const struct ks_recipe *recipe,
                                 const struct ks_expectation *passes, const char *who,
                                 struct ks_message *error)
{
    bool can_fail = false;
    bool is_idle = true;

    for (size_t index = 0; index < recipe->array_count; index++) {
        const struct ks_array *array = &recipe->arrays[index];

        if (!ks_is_output(array->role)) {
            continue;
        }

        const struct evidence found = weigh_output(passes, array, index);

        if (found.from_poison > 0) {
            return ks_fail(error,
                           CANNOT_FAIL "%s reads %s, which starts as poison; it must be inout", who,
                           array->name);
        }
        if (found.nans > 0 && found.nans == found.written) {
            return ks_fail(error, CANNOT_FAIL "%s writes only NaNs to %s", who, array->name);
        }
        if (found.numbers > 0 && found.not_zeros == 0) {
            return ks_fail(error, CANNOT_FAIL "zeros in %s would meet tolerance = %g", array->name,
                           passes->criteria->tolerance[index]);
        }
        if (found.not_zeros < found.numbers / 10) {
            ks_say(&passes[KS_PASS_LAST].criteria->weakness, KS_OK,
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
    return ks_fail(error, CANNOT_FAIL "%s writes %s", who,
                   is_idle ? "nothing, or only changes within the tolerance" : "only zeros");
}
