#include "core/input/experiment/quantity.h"

#include <ctype.h>
#include <math.h>

#include "core/util/text.h"
#include "workloads/recipe.h"

enum { LONGEST_TEXT = 255 };

static const char *const TOO_LARGE = "is too large";

struct scale {
    const char *names;
    long double factor;
};

static const struct scale byte_scales[] = {
    {" b byte bytes", 1}, {"k ki kib", 0x1p10},
    {"m mi mib", 0x1p20}, {"g gi gib", 0x1p30},
    {"t ti tib", 0x1p40}, {"kb", 1e3},
    {"mb", 1e6},          {"gb", 1e9},
    {"tb", 1e12},         {NULL, 0},
};
static const struct scale count_scales[] = {
    {"", 1},        {"k", 1e3},     {"m", 1e6},     {"g", 1e9},     {"t", 1e12},
    {"ki", 0x1p10}, {"mi", 0x1p20}, {"gi", 0x1p30}, {"ti", 0x1p40}, {NULL, 0},
};
static const struct scale second_scales[] = {
    {" s sec", 1}, {"us \u00B5s \u03BCs", 1e-6L}, {"ms", 1e-3L}, {"min", 60}, {"h", 3600},
    {NULL, 0},
};
static const struct scale percent_scales[] = {{"%", 0.01L}, {NULL, 0}};
static const struct scale no_scales[] = {{"", 1}, {NULL, 0}};

struct squeezed {
    char text[LONGEST_TEXT + 1];
};

/* Copies in lower case, without spaces; a text that is too long gives "". A space between two digits
 * stays, and is refused later: `1 2` is a list that lacks its comma, not 12. */
static struct squeezed squeeze(const char *text)
{
    struct squeezed copy;
    size_t length = 0;

    for (; *text != '\0' && length < LONGEST_TEXT; text++) {
        const bool parts_digits = length > 0 && isdigit((unsigned char)copy.text[length - 1]) &&
                                  isdigit((unsigned char)text[1]);

        if (!isspace((unsigned char)*text) || parts_digits) {
            copy.text[length++] = (char)tolower((unsigned char)*text);
        }
    }
    copy.text[*text == '\0' ? length : 0] = '\0';
    return copy;
}

/* Parses a number and a unit of `scales`, from squeezed text. Anything else gives NAN. */
static long double parse_scaled(const char *text, const struct scale *scales)
{
    char *end = NULL;
    long double value = strtold(text, &end);

    /* strtold also takes a sign, `inf`, `nan` and hexadecimal. */
    if (end == text || strspn(text, KS_DIGITS ".") == 0 || strchr(text, 'x') != NULL) {
        return NAN;
    }
    if (end[0] == '^' && isdigit((unsigned char)end[1])) {
        value = powl(value, (long double)strtoull(end + 1, &end, 10));
    }

    for (; scales->names != NULL; scales++) {
        if (ks_word_index(scales->names, ' ', end) >= 0) {
            return value * scales->factor;
        }
    }
    return NAN;
}

const char *ks_parse_amount(const char *text, enum ks_quantity unit, uint64_t *amount)
{
    const struct squeezed copy = squeeze(text);
    const long double value =
        parse_scaled(copy.text, unit == KS_BYTES ? byte_scales : count_scales);

    if (isnan(value)) {
        return unit == KS_BYTES ? "is not a size, such as 4096, 16KiB, 1.5GiB or 2MB"
                                : "is not a count, such as 1000, 2^21, 1e6, 100M or 20Mi";
    }
    if (value >= 0x1p63L) {
        return TOO_LARGE;
    }

    /* Without this check, `1,024` would pass for the list 1, 24, and `1.000` for 1. */
    if ((copy.text[0] == '0' && isdigit((unsigned char)copy.text[1])) ||
        (strchr(copy.text, '.') != NULL && copy.text[strspn(copy.text, KS_DIGITS ".")] == '\0')) {
        return "is not a plain whole number; write it without separators or leading zeros";
    }
    if (unit == KS_COUNTS && fabsl(value - roundl(value)) > 1e-6L) {
        return "is not a whole number";
    }
    *amount = (uint64_t)roundl(value);
    return *amount <= INT64_MAX ? NULL : TOO_LARGE;
}

const char *ks_parse_seconds(const char *text, double *seconds)
{
    const long double value = parse_scaled(squeeze(text).text, second_scales);

    *seconds = (double)value;
    return *seconds >= 1e-6 && value <= 1e9 ? NULL
                                            : "is not a time above 0, such as 0.25s, 50ms or 2min";
}

bool ks_is_no_time(const char *text)
{
    return parse_scaled(squeeze(text).text, second_scales) == 0;
}

const char *ks_parse_percent(const char *text, double *fraction)
{
    const long double value = parse_scaled(squeeze(text).text, percent_scales);

    *fraction = (double)value;
    return *fraction >= 1e-9 && value <= 1
               ? NULL
               : "is not a percentage above 0 and up to 100, such as 1% or 0.5%";
}

const char *ks_parse_shape(const char *text, struct ks_shape *shape)
{
    struct squeezed copy = squeeze(text);
    char *rest = copy.text;

    for (*shape = (struct ks_shape){0}; rest != NULL; shape->rank++) {
        const char *complaint =
            shape->rank == KS_MAX_RANK
                ? ""
                : ks_parse_amount(strsep(&rest, "x"), KS_COUNTS, &shape->extent[shape->rank]);

        if (complaint != NULL) {
            return complaint == TOO_LARGE ? TOO_LARGE : "is not a shape, such as 4096x4096";
        }
    }
    return NULL;
}

enum ks_quantity ks_unit_of(const char *key)
{
    return strcmp(key, "size") == 0 ? KS_BYTES : KS_COUNTS;
}

const char *ks_parse_extent(const char *key, const char *text, struct ks_shape *shape)
{
    *shape = (struct ks_shape){.rank = 1};

    const char *complaint = strcmp(key, "shape") == 0
                                ? ks_parse_shape(text, shape)
                                : ks_parse_amount(text, ks_unit_of(key), shape->extent);

    return complaint == NULL && ks_shape_elements(shape) == 0 ? "is below one element" : complaint;
}

bool ks_is_range(const char *text)
{
    return strstr(text, "..") != NULL;
}

static const char *count_by_step(const char *step, enum ks_quantity unit, struct ks_range *range)
{
    if (ks_parse_amount(step, unit, &range->step) != NULL) {
        return "has a step that is not a whole amount";
    }
    if (range->step == 0) {
        return "is endless: its step must be above 0";
    }
    range->count = (range->last - range->first) / range->step + 1;
    return NULL;
}

static const char *count_by_factor(const char *factor, struct ks_range *range)
{
    range->factor = parse_scaled(factor, no_scales);
    if (!isfinite(range->factor)) {
        return "has a factor that is not a number";
    }
    if (range->factor <= 1 || range->first == 0) {
        return "is endless: its factor must be above 1, and its start above 0";
    }

    /* Adding 0.5 admits a last value that only rounding brings within the range. */
    const long double end = (long double)range->last + 0.5L;
    const long double steps = floorl(logl(end / (long double)range->first) / logl(range->factor));

    range->count = (uint64_t)fminl(steps, 0x1p62L) + 1;
    if (range->count > 1 && ks_range_at(range, range->count - 1) > range->last) {
        range->count--;
    } else if (ks_range_at(range, range->count) <= range->last) {
        range->count++;
    }
    return NULL;
}

const char *ks_parse_range(const char *text, enum ks_quantity unit, struct ks_range *range)
{
    struct squeezed copy = squeeze(text);
    char *dots = strstr(copy.text, "..");
    char *sign = dots != NULL ? strpbrk(dots, "*+") : NULL;

    while (sign != NULL && sign[-1] == 'e' && isdigit((unsigned char)sign[-2])) {
        sign = strpbrk(sign + 1, "*+"); /* skips the sign of an exponent, as in 1e+6 */
    }
    if (sign == NULL) {
        return "needs a step: A..B *FACTOR, or A..B +STEP";
    }
    if (dots[2] == '.') {
        return "has three dots; write A..B";
    }

    const bool multiplies = *sign == '*';

    *dots = *sign = '\0';
    *range = (struct ks_range){0};

    const char *complaint = ks_parse_amount(copy.text, unit, &range->first);

    complaint = complaint != NULL ? complaint : ks_parse_amount(dots + 2, unit, &range->last);
    if (complaint != NULL) {
        return complaint == TOO_LARGE ? "overflows" : "has an end that is not a whole amount";
    }
    if (range->first > range->last) {
        return "is reversed: the smaller end comes first";
    }
    return multiplies ? count_by_factor(sign + 1, range) : count_by_step(sign + 1, unit, range);
}

uint64_t ks_range_at(const struct ks_range *range, uint64_t index)
{
    if (range->step > 0) {
        return range->first + index * range->step;
    }

    const long double value = (long double)range->first * powl(range->factor, (long double)index);

    return (uint64_t)fminl(roundl(value), 0x1p63L);
}
