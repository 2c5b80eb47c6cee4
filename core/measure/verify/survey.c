#include "core/measure/verify/survey.h"

#include <math.h>
#include <pthread.h>
#include <sys/param.h>

#include "workloads/parts.h"

/* An integer this near to its poison may have come from counting up or down from it. */
static const double NEAR_POISON = 1 << 20;

/* Numbers stand apart if they are 2^TAIL_BINADES times the median, or lie above GAP_BINADES empty
 * binades. The least of some random numbers leave a gap of g above c of them with a chance of about
 * 2^-(c g), so that product must reach GAP_BITS. */
enum { TAIL_BINADES = 6, GAP_BINADES = 5, GAP_BITS = 12, BINADE_OF_ONE = KS_BINADES / 2 - 1 };

void ks_read_numbers(struct ks_numbers numbers, uint64_t first, uint64_t count, double *block)
{
    if (numbers.data != NULL) {
        ks_load_numbers(numbers.dtype, numbers.data, first, count, block);
    }
    for (uint64_t index = 0; numbers.data == NULL && index < count; index++) {
        block[index] = numbers.level;
    }
}

/* ---- Counting ------------------------------------------------------------------------------ */

static double significand_of(double value)
{
    uint64_t bits = 0;

    memcpy(&bits, &value, sizeof bits);
    bits = (bits << 12 >> 12) | (uint64_t)BINADE_OF_ONE << 52;
    memcpy(&value, &bits, sizeof bits);
    return value;
}

/* For an element that is no finite float, or an integer near the poison. Returns whether the
 * element is unwritten. */
static bool weigh_poison(const struct ks_subject *subject, uint64_t element,
                         struct ks_survey *survey)
{
    const struct ks_dtype_info type = ks_dtype_describe(subject->values.dtype);
    uint64_t bits = 0;

    memcpy(&bits, (const char *)subject->values.data + element * type.bytes, type.bytes);
    if (!subject->is_input && memcmp(&bits, subject->poison, type.bytes) == 0) {
        survey->unwritten++;
        return true;
    }

    /* Arithmetic keeps a NaN's payload, and may change only its sign and the highest bit of that
     * payload. Short types have too few bits to tell. */
    const uint64_t payload = ks_float_traits_of(type.scalar).signalling_nan | 0xffff;

    survey->from_poison +=
        type.bytes > 2 &&
        (type.kind == 'f' ? ((bits ^ *subject->poison) & payload) == 0 : !subject->is_input);
    return false;
}

static void count_block(const struct ks_subject *subject, uint64_t first, uint64_t count,
                        struct ks_survey *survey)
{
    const bool is_gated = subject->gate.data != NULL;
    double values[KS_BLOCK];
    double others[KS_BLOCK];
    double poison = NAN;
    double largest = survey->largest;

    if (subject->poison != NULL) {
        ks_load_numbers(subject->values.dtype, subject->poison, 0, 1, &poison);
    }
    ks_read_numbers(subject->values, first, count, values);
    if (subject->base.data != NULL || subject->base.level != 0) {
        ks_read_numbers(subject->base, first, count, others);
        for (uint64_t index = 0; index < count; index++) {
            values[index] -= others[index];
        }
    }
    ks_read_numbers(subject->gate, first, is_gated ? count : 0, others);

    for (uint64_t index = 0; index < count; index++) {
        const double size = fabs(values[index]);
        const bool is_odd = !isfinite(size) || fabs(values[index] - poison) < NEAR_POISON;

        if ((is_gated && !(fabs(others[index]) <= subject->ceiling)) ||
            (is_odd && subject->poison != NULL && weigh_poison(subject, first + index, survey))) {
            continue;
        }
        if (!isfinite(size)) {
            ++*(isnan(size) ? &survey->nans : &survey->infinities);
        } else if (size == 0) {
            survey->zeros++;
        } else {
            survey->binades[ks_binade(size)].count++;
            survey->binades[ks_binade(size)].squares += significand_of(size) * significand_of(size);
            largest = MAX(largest, size);
        }
    }
    survey->largest = largest;
}

static void count_part(struct ks_part part)
{
    static pthread_mutex_t adding = PTHREAD_MUTEX_INITIALIZER;
    struct ks_survey *all = *part.data;
    struct ks_survey own = {0};

    for (uint64_t first = part.begin; first < part.end; first += KS_BLOCK) {
        count_block(part.context, first, MIN(KS_BLOCK, part.end - first), &own);
    }

    pthread_mutex_lock(&adding);
    all->unwritten += own.unwritten;
    all->zeros += own.zeros;
    all->nans += own.nans;
    all->infinities += own.infinities;
    all->from_poison += own.from_poison;
    all->largest = MAX(all->largest, own.largest);
    for (size_t binade = 0; binade < KS_BINADES; binade++) {
        all->numbers += own.binades[binade].count;
        all->binades[binade].count += own.binades[binade].count;
        all->binades[binade].squares += own.binades[binade].squares;
    }
    pthread_mutex_unlock(&adding);
}

void ks_survey(const struct ks_subject *subject, struct ks_survey *survey)
{
    void *data = memset(survey, 0, sizeof *survey);

    ks_in_parts((struct ks_part){.end = subject->count, .data = &data, .context = subject},
                count_part);
}

/* ---- Reading the counts -------------------------------------------------------------------- */

double ks_survey_rms(const struct ks_survey *survey, double ceiling)
{
    uint64_t count = survey->zeros;
    double sum = 0; /* in units of the square of the binade `last` */
    int last = 0;

    for (int binade = 0; binade < ks_binade(ceiling); binade++) {
        if (survey->binades[binade].count > 0) {
            sum = ldexp(sum, 2 * (last - binade)) + survey->binades[binade].squares;
            count += survey->binades[binade].count;
            last = binade;
        }
    }
    return count > 0 ? ldexp(sqrt(sum / (double)count), last - BINADE_OF_ONE) : 0;
}

double ks_survey_size(const struct ks_survey *survey, double rank)
{
    for (int binade = 0; binade < KS_BINADES && rank > 0; binade++) {
        const double count = (double)survey->binades[binade].count;

        if (rank <= count) {
            return ldexp(sqrt(survey->binades[binade].squares / count), binade - BINADE_OF_ONE);
        }
        rank -= count;
    }
    return 0;
}

uint64_t ks_survey_rank(const struct ks_survey *survey, double size)
{
    uint64_t rank = 0;

    for (int binade = 0; binade < ks_binade(size); binade++) {
        rank += survey->binades[binade].count;
    }
    return rank;
}

double ks_survey_ceiling(const struct ks_survey *survey)
{
    const double tail =
        ldexp(ks_survey_size(survey, (double)survey->numbers / 2), TAIL_BINADES + 1);
    uint64_t below = 0;
    uint64_t gap = 0;

    for (int binade = 0; binade < ks_binade(tail); binade++) {
        if (survey->binades[binade].count == 0) {
            gap++;
        } else if (gap >= GAP_BINADES && MIN(below, GAP_BITS) * gap >= GAP_BITS) {
            return ldexp(1, binade - BINADE_OF_ONE);
        } else {
            below += survey->binades[binade].count;
            gap = 0;
        }
    }
    return tail;
}
