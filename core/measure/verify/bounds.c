#include "core/measure/verify/bounds.h"

#include <sys/param.h>

#include "core/util/statistics.h"
#include "core/util/text.h"
#include "workloads/data.h"

enum { SAMPLES = 256, FEWEST_SAMPLES = 16 };

/* Values that are no larger than the inputs are no mask. So leaving large ones out lowers the scale
 * at most to this share of the inputs' size. */
static const double LEAST_SCALE = 0.125;

/* A trivial answer must miss the bound by this factor, in a tenth of the elements in which it
 * differs. */
static const double MARGIN = 4;
static const double MOST = 0.9;

/* With the usual tolerance, a change to an input must be right to this part of itself: in 16 bits,
 * and in more. */
static const double COPYS_MARGINS[] = {32, 256};

/* The scale at each end of an output is at most this many times the largest value there. */
static const double END_SCALES = 16;

/* An output that keeps an input's offset, as a temperature does, may be off by this many times the
 * tolerance of its spread alone. */
static const double SPREADS = 16;

/* A pattern is never granted more than this share of an element's size for rounding. A lost spike
 * changes a sum by several times as much. */
static const double MOST_ROUNDING = 1.0 / 64;

/* A formula such as exp(x) - 1 passes through values of the usual size, so a tiny result is granted
 * this many roundings of those. */
static const double TINY_ROUNDINGS = 8;

/* A sum of fewer terms than this is short. */
static const double LONG_SUM = 64;

/* ---- Samples ------------------------------------------------------------------------------- */

struct sample {
    size_t count;
    uint64_t places[SAMPLES];
    double values[SAMPLES];
};

/* Takes one element from each of some equal stretches, unless it is larger than `ceiling`. */
static void take_sample(struct ks_numbers numbers, uint64_t count, double ceiling,
                        struct sample *sample)
{
    const uint64_t stretch = MAX(count / SAMPLES, 1);

    sample->count = 0;
    for (uint64_t index = 0; index < MIN(count, SAMPLES); index++) {
        const uint64_t place = index * stretch + ks_draw_up_to(0, index, stretch - 1);
        double *value = &sample->values[sample->count];

        sample->places[sample->count] = place;
        ks_read_numbers(numbers, place, 1, value);
        sample->count += isfinite(*value) && fabs(*value) <= ceiling;
    }
}

/* The distance from `other` that `share` of the sample keeps within. */
static double distance_of(const struct sample *sample, struct ks_numbers other, double share)
{
    double distances[SAMPLES] = {0};

    for (size_t index = 0; index < sample->count; index++) {
        ks_read_numbers(other, sample->places[index], 1, &distances[index]);
        distances[index] = fmin(fabs(sample->values[index] - distances[index]), INFINITY);
    }
    ks_sort_numbers(distances, MAX(sample->count, 1));
    return distances[(size_t)(share * (double)sample->count)];
}

static struct ks_numbers level_of(struct sample sample)
{
    return (struct ks_numbers){.level =
                                   sample.count > 0 ? ks_median(sample.values, sample.count) : 0};
}

static void sample_input(const struct ks_recipe *recipe, const struct ks_expectation *expectation,
                         size_t index, struct sample *sample)
{
    const struct ks_array *array = &recipe->arrays[index];

    take_sample(ks_input_of(recipe, expectation, index),
                ks_is_input(array->role) ? array->count : 0, INFINITY, sample);
}

/* ---- The scale ----------------------------------------------------------------------------- */

/* The ordinary size of the smallest input that is not all zeros, or else 0. */
static double size_of_inputs(const struct ks_recipe *recipe,
                             const struct ks_expectation *expectation)
{
    double least = 0;

    for (size_t index = 0; index < recipe->array_count; index++) {
        struct sample sample;
        struct ks_survey survey;

        sample_input(recipe, expectation, index, &sample);
        ks_survey(&(struct ks_subject){sample.count, .values = {KS_F64, sample.values, 0}},
                  &survey);

        const double size = ks_survey_rms(&survey, ks_survey_ceiling(&survey));

        least = size > 0 && (least == 0 || size < least) ? size : least;
    }
    return least;
}

struct ks_bound ks_plain_bound(const struct ks_recipe *recipe,
                               const struct ks_expectation *expectation, size_t index,
                               const struct ks_survey *survey)
{
    const struct ks_array *array = &recipe->arrays[index];
    const double ceiling = ks_survey_ceiling(survey);
    const double whole = ks_survey_rms(survey, INFINITY);
    const struct ks_float_traits traits = ks_float_traits_of(array->dtype);
    struct ks_bound bound = {.steps = ks_holds_floats(array) && !array->is_exact
                                          ? traits.smallest_normal * traits.epsilon
                                          : array->tolerance,
                             .scale = ks_survey_rms(survey, ceiling),
                             .share = ks_holds_floats(array) ? array->tolerance : 0,
                             .limit = INFINITY,
                             .largest = survey->largest};

    if (bound.scale < whole) {
        bound.scale =
            fmax(bound.scale, fmin(whole, LEAST_SCALE * size_of_inputs(recipe, expectation)));
    }

    /* The survey's ceiling is where the large values begin. */
    bound.ceiling = fmax(nextafter(ceiling, 0), bound.scale / LEAST_SCALE);
    return bound;
}

/* ---- Tightening ---------------------------------------------------------------------------- */

struct tightening {
    struct ks_subject output;
    const char *name;
    struct ks_bound *bound;
    struct ks_message *weakness;
    struct sample sample;
    bool is_coarse_update; /* the trivial answer is the output's own input, in 16 bits */
};

static void limit_to(struct ks_bound *bound, double limit)
{
    if (limit < ks_allowed_error(bound, bound->scale)) {
        bound->limit = limit;
    }
}

/* A trivial answer that is right to the last place needs no bound: a copy may be the kernel's
 * job. But in 16 bits an ordinary update is that small. It shows in the elements near zero, once it
 * is their scale. */
static void refute(struct tightening *tightening, struct ks_numbers trivial, double margin,
                   const char *what)
{
    struct ks_bound *bound = tightening->bound;
    const double rounding = 2 * bound->least_share * bound->scale;
    struct ks_survey misses;

    if (distance_of(&tightening->sample, trivial, 0.75) >
        margin * ks_allowed_error(bound, bound->scale)) {
        return;
    }
    tightening->output.base = trivial;
    ks_survey(&tightening->output, &misses);

    const double miss = ks_survey_size(&misses, MOST * (double)misses.numbers);

    if (miss > rounding && bound->share > 0) {
        limit_to(bound, miss / margin);
    } else if (miss > 0 && tightening->is_coarse_update) {
        bound->scale = bound->end_scales[0] = bound->end_scales[1] = miss;
        bound->is_of_update = true;
        limit_to(bound, miss / margin);
    } else if (misses.numbers > 0 && misses.largest <= ks_allowed_error(bound, bound->scale)) {
        ks_note(
            tightening->weakness,
            "%s would pass for %s, which differs from that only by rounding: choose inputs that "
            "change it more, or demand its exact result with tolerance.%s = 0",
            what, tightening->name, tightening->name);
    }
}

/* A scan starts small. There it must not borrow the scale of its later sums, which would hide that
 * it is off by one. */
static void scale_ends(struct ks_numbers expected, uint64_t count, double least,
                       struct ks_bound *bound)
{
    const uint64_t length = MIN(count, KS_END_ELEMENTS);
    double values[KS_END_ELEMENTS];

    for (size_t end = 0; end < KS_COUNT(bound->end_scales); end++) {
        double scale = length < KS_END_ELEMENTS ? INFINITY : least;

        ks_read_numbers(expected, end * (count - length), length, values);
        for (uint64_t index = 0; index < length; index++) {
            scale = fmax(scale, END_SCALES * fabs(values[index]));
        }
        bound->end_scales[end] = fmin(scale, bound->scale);
    }
}

void ks_tighten_bound(const struct ks_recipe *recipe, const struct ks_expectation *expectation,
                      size_t index)
{
    const struct ks_array *array = &recipe->arrays[index];
    const struct ks_numbers expected = ks_expected_of(recipe, expectation, index);
    struct ks_bound *bound = &expectation->criteria->bounds[index];
    struct tightening tightening = {
        {array->count, expected, .gate = expected, .ceiling = bound->ceiling},
        array->name,
        bound,
        .weakness = &expectation->criteria->weakness};
    const struct sample *own = &tightening.sample;
    const bool is_coarse = ks_holds_floats(array) && !ks_is_float(array->dtype);
    const bool is_usual = array->tolerance <= ks_float_traits_of(array->dtype).usual_tolerance;

    if (array->tolerance == 0) {
        return;
    }

    /* A kernel rounds 16-bit floats once, and wider ones at each step. */
    bound->least_share = ks_float_traits_of(array->dtype).epsilon * (is_coarse ? 1 : 2);
    scale_ends(expected, array->count, size_of_inputs(recipe, expectation), bound);
    take_sample(expected, array->count, bound->ceiling, &tightening.sample);

    const struct ks_numbers level = level_of(*own);
    const double spread = distance_of(own, level, MOST);

    /* A constant near zero is as good as zeros, which the evidence has to rule out. */
    const bool has_offset = own->count >= FEWEST_SAMPLES && fabs(level.level) > spread;

    if (has_offset) {
        refute(&tightening, level, MARGIN, "a constant");
    }
    for (size_t input = 0; input < recipe->array_count; input++) {
        const struct ks_array *other = &recipe->arrays[input];
        struct sample sample;
        struct ks_label copy;

        sample_input(recipe, expectation, input, &sample);
        if (sample.count > 0 && other->count == array->count) {
            snprintf(copy.text, sizeof copy.text, "%s %s",
                     input == index ? "the unchanged" : "a copy of", other->name);
            tightening.is_coarse_update = is_coarse && input == index;
            refute(&tightening, ks_input_of(recipe, expectation, input),
                   is_usual ? COPYS_MARGINS[ks_is_float(array->dtype)] : MARGIN, copy.text);
        }

        /* This also finds the copy of an input that has a halo. */
        const struct ks_numbers its_level = level_of(sample);
        const double its_spread = distance_of(&sample, its_level, MOST);

        if (has_offset && bound->share > 0 && fabs(level.level - its_level.level) < its_spread &&
            spread > its_spread / MARGIN) {
            limit_to(bound, SPREADS * bound->share * spread);
        }
    }
}

/* ---- Widening ------------------------------------------------------------------------------ */

uint64_t ks_largest_count(const struct ks_recipe *recipe)
{
    uint64_t terms = 0;

    for (const struct ks_array *array = recipe->arrays;
         array < recipe->arrays + recipe->array_count; array++) {
        terms = array->role != KS_SCRATCH ? MAX(terms, array->count) : terms;
    }
    return terms;
}

double ks_worst_rounding(const struct ks_recipe *recipe, size_t index)
{
    return (double)ks_largest_count(recipe) *
           ks_float_traits_of(recipe->arrays[index].dtype).epsilon / 4;
}

static bool has_zero_background(const struct ks_recipe *recipe,
                                const struct ks_expectation *expectation)
{
    bool has = false;

    for (size_t index = 0; index < recipe->array_count; index++) {
        struct sample sample;

        sample_input(recipe, expectation, index, &sample);
        has |= recipe->arrays[index].is_drawn && level_of(sample).level == 0;
    }
    return has && ks_has_spikes(expectation->filling.pattern);
}

/* Equal terms round the same way, so that their errors add up where random ones cancel. Inputs of
 * the usual size leave errors of the usual size, even in a result that cancels; only a background
 * of zeros and tiny values lower the scale. Large and tiny values magnify the differences between
 * two sound formulas, so only a gross error counts there. */
void ks_widen_bound(const struct ks_recipe *recipe, const struct ks_expectation *expectation,
                    size_t index, const struct ks_expectation *random)
{
    const struct ks_bound *usual = &random->criteria->bounds[index];
    struct ks_bound *bound = &expectation->criteria->bounds[index];
    const double terms = (double)ks_largest_count(recipe) / (double)recipe->arrays[index].count;

    const enum ks_pattern pattern = expectation->filling.pattern;
    const bool is_tiny = pattern >= KS_TINY && bound->largest > 0;

    if (bound->share == 0) {
        return;
    }
    bound->scale = fmax(bound->scale, is_tiny || has_zero_background(recipe, expectation)
                                          ? fmin(usual->scale, bound->largest)
                                          : usual->scale);
    if (is_tiny) {
        bound->steps +=
            TINY_ROUNDINGS * ks_float_traits_of(recipe->arrays[index].dtype).epsilon * usual->scale;
    }
    bound->end_scales[0] = bound->end_scales[1] = bound->scale;
    bound->ceiling = fmax(bound->ceiling, bound->scale / LEAST_SCALE);
    if (!random->criteria->only_selects) {
        bound->share =
            fmax(bound->share, pattern >= KS_LARGE
                                   ? MOST_ROUNDING
                                   : fmin(ks_worst_rounding(recipe, index), MOST_ROUNDING));
    }

    /* Such a result is far larger than an input, and its background counts for far more than its
     * spikes. */
    const double allowed = ks_allowed_error(bound, bound->largest);

    if (terms > LONG_SUM && bound->largest * terms > LONG_SUM * usual->largest &&
        allowed > fmax(size_of_inputs(recipe, random), usual->largest / terms)) {
        expectation->criteria->blind |= 1U << index;
    }
}
