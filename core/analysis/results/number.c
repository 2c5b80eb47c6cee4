#include "core/analysis/results/number.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/util/error.h"

enum {
    GROUP_DIGITS = 3,
    LONGEST_NUMBER = 60, /* bytes; leaves room in a ks_label */
    DOUBLE_DIGITS = 15
};

/* No time, rate or count lies beyond these, and no product of two of them overflows. */
static const double smallest = 1e-30;
static const double largest = 1e30;

static size_t count_digits(const char *text)
{
    size_t count = 0;

    while (text[count] >= '0' && text[count] <= '9') {
        count++;
    }
    return count;
}

static char other_mark(char mark)
{
    return mark == '.' ? ',' : '.';
}

char ks_number_proven_mark(const char *text)
{
    const char *first = strpbrk(text, ".,");

    if (first == NULL) {
        return 0;
    }

    const char *second = strpbrk(first + 1, ".,");

    if (second != NULL) {
        return other_mark(*first);
    }

    text += *text == '-' || *text == '+';

    const size_t before = (size_t)(first - text);
    const bool may_group = before >= 1 && before <= GROUP_DIGITS && *text != '0' &&
                           count_digits(first + 1) == GROUP_DIGITS &&
                           first[1 + GROUP_DIGITS] == '\0';

    return (char)(may_group ? 0 : *first);
}

char ks_count_proven_mark(const char *text)
{
    const char proven = ks_number_proven_mark(text);
    const char *mark = strpbrk(text, ".,");

    return (char)(proven == 0 && mark != NULL && strcmp(mark + 1, "000") != 0 ? other_mark(*mark)
                                                                              : proven);
}

/* The length of the separator at `text` if a group of thousands follows it, or 0. */
static size_t group_separator(const char *text, char mark)
{
    static const char *const separators[] = {",", ".", " ", "'", "\u00a0", "\u202f", "\u2019"};

    for (size_t index = 0; *text != '\0' && *text != mark && index < KS_COUNT(separators);
         index++) {
        const size_t length = strlen(separators[index]);

        if (strncmp(text, separators[index], length) == 0 &&
            count_digits(text + length) == GROUP_DIGITS) {
            return length;
        }
    }
    return 0;
}

/* Copies the sign, the whole part and the fraction; returns what follows them, or NULL if there
 * is no digit. */
static const char *copy_mantissa(const char *text, char mark, char *copy)
{
    if (*text == '-') {
        *copy++ = '-';
    }
    text += *text == '-' || *text == '+';

    const size_t leading = count_digits(text);
    size_t separator = 0;

    copy = leading > 0 ? mempcpy(copy, text, leading) : mempcpy(copy, "0", 1);
    text += leading;
    while (leading > 0 && leading <= GROUP_DIGITS && (separator = group_separator(text, mark))) {
        copy = mempcpy(copy, text + separator, GROUP_DIGITS);
        text += separator + GROUP_DIGITS;
    }

    const size_t decimals = *text == mark ? count_digits(++text) : 0;
    size_t kept = decimals;

    while (kept > 0 && text[kept - 1] == '0') {
        kept--;
    }
    if (kept > 0) {
        *copy++ = '.';
        copy = mempcpy(copy, text, kept);
    }
    *copy = '\0';
    return leading + decimals > 0 ? text + decimals : NULL;
}

static bool is_exponent(const char *text)
{
    if (*text != 'e' && *text != 'E') {
        return false;
    }
    text += text[1] == '-' || text[1] == '+' ? 2 : 1;
    return *text != '\0' && text[count_digits(text)] == '\0';
}

enum ks_spelling ks_number_respell(const char *text, char file_mark, struct ks_label *digits)
{
    const char proven = ks_number_proven_mark(text);
    const char mark = (char)(proven != 0 ? proven : file_mark != 0 ? file_mark : '.');
    const size_t length = strlen(text);
    const char *rest = length <= LONGEST_NUMBER ? copy_mantissa(text, mark, digits->text) : NULL;

    if (rest == NULL || (*rest != '\0' && !is_exponent(rest))) {
        return KS_SPELLING_DAMAGED;
    }
    if (proven == 0 && file_mark == 0 && strpbrk(text, ".,") != NULL) {
        return KS_SPELLING_AMBIGUOUS;
    }
    if (*rest == '\0' && length <= DOUBLE_DIGITS) {
        return KS_SPELLING_NUMBER;
    }

    struct ks_label whole = *digits;

    ks_append(whole.text, sizeof whole.text, "%s", rest);

    const double value = strtod(whole.text, NULL);

    if (value != 0 && (fabs(value) < smallest || fabs(value) > largest)) {
        return KS_SPELLING_DAMAGED;
    }
    if (*rest != '\0') {
        *digits = ks_format_number(value, DOUBLE_DIGITS);
    }
    return KS_SPELLING_NUMBER;
}
