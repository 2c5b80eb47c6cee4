/* Commas that separate values, where they were probably meant to stand within one number. */
#include "core/input/experiment/keys.h"

#include <ctype.h>
#include <stdlib.h>

#include "core/util/text.h"

/* A 64-bit number has no more groups of three digits than this. */
enum { MOST_GROUPS = 6 };

static bool is_bare(const char *text)
{
    return text[strspn(text, KS_DIGITS)] == '\0';
}

static bool is_power_of_two(uint64_t number)
{
    return (number & (number - 1)) == 0;
}

/* `16,5KiB` is a valid list, but the user hardly meant a list. */
static bool has_decimal_comma(const char *before, const char *after)
{
    return is_bare(before) && strlen(before) <= 3 &&
           isalpha((unsigned char)after[strlen(after) - 1]);
}

/* The digits that `text` ends with, as in `1..16` and `8x16`. */
static const char *last_digits(const char *text)
{
    const char *digits = strchr(text, '\0');

    while (digits > text && isdigit((unsigned char)digits[-1])) {
        digits--;
    }
    return digits;
}

/* How many values from `first` on could be the groups of one number. */
static size_t count_groups(const struct ks_value *first, const struct ks_value *end)
{
    const char *head = last_digits(first->text);
    size_t count = 1;

    while (*head > '0' && strlen(head) <= 3 && first + count < end && first[count].is_tight &&
           strspn(first[count].text, KS_DIGITS) == 3 &&
           (count == 1 || is_bare(first[count - 1].text))) {
        count++;
    }
    return count;
}

/* Nobody lists `024`, and a list seldom joins into a multiple of 1024 by chance, as `262,144` does.
 * Without either sign, a list that stands alone is suspect if one value is over ten times the one
 * before, unless both are powers of two. */
static bool is_one_number(const struct ks_value *first, size_t count, const struct ks_value *end)
{
    bool stands_alone = !first->is_tight && is_bare(first->text) &&
                        (first + count == end || !first[count].is_tight);
    uint64_t before = strtoull(last_digits(first->text), NULL, 10);
    uint64_t joined = before;
    bool leaps = false;

    for (size_t index = 1; index < count; index++) {
        const uint64_t group = strtoull(first[index].text, NULL, 10);

        if (first[index].text[0] == '0') {
            return true;
        }
        stands_alone &= is_bare(first[index].text);
        leaps |= group > 10 * before && !(is_power_of_two(before) && is_power_of_two(group));
        joined = 1000 * joined + group;
        before = group;
    }
    return joined % 1024 == 0 || (stands_alone && leaps);
}

static void describe_thousands(const char *key, const struct ks_value *first, size_t count,
                               struct ks_message *warning)
{
    struct ks_label typed = {""};
    struct ks_label joined = {""};

    for (size_t index = 0; index < count; index++) {
        ks_append(typed.text, sizeof typed.text, "%s%s", index > 0 ? "," : "", first[index].text);
        ks_append(joined.text, sizeof joined.text, "%s", first[index].text);
    }
    ks_say_at(warning, first->file, first->line,
              "%s: '%s' is read as %zu values; for one, write %s", key, typed.text, count,
              joined.text);
}

void ks_warn_of_commas(const struct ks_entry *entry, FILE *notes)
{
    const struct ks_value *end = entry->values + entry->value_count;

    for (const struct ks_value *value = entry->values; notes != NULL && value + 1 < end; value++) {
        const size_t count =
            count_groups(value, end - value > MOST_GROUPS ? value + MOST_GROUPS : end);
        struct ks_message warning = {""};

        if (count > 1 && is_one_number(value, count, end)) {
            describe_thousands(entry->key, value, count, &warning);
            value += count - 1;
        } else if (strcmp(entry->key, "size") == 0 &&
                   has_decimal_comma(value->text, value[1].text)) {
            ks_say_at(&warning, value[1].file, value[1].line,
                      "'%s,%s' is read as %s bytes and %s; decimals take a point", value->text,
                      value[1].text, value->text, value[1].text);
        }
        if (warning.text[0] != '\0') {
            fprintf(notes, "runner: warning: %s\n", ks_sanitize_text(warning.text, ""));
        }
    }
}
