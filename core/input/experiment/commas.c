/* Commas that may separate values, or stand within one number. */
#include "core/input/experiment/keys.h"

#include <ctype.h>
#include <stdlib.h>

#include "core/util/text.h"
#include "workloads/recipe.h"

/* A 64-bit number has no more groups of three digits than this. */
enum { MOST_GROUPS = 7 };

static bool is_bare(const char *text)
{
    return text[strspn(text, KS_DIGITS)] == '\0';
}

static bool is_power_of_two(uint64_t number)
{
    return number != 0 && (number & (number - 1)) == 0;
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

/* Whether no other value touches these, as `8` does in `8,16,100`. */
static bool stands_alone(const struct ks_value *first, size_t count, const struct ks_value *end)
{
    return !first->is_tight && (first + count == end || !first[count].is_tight);
}

/* ---- Thousands ----------------------------------------------------------------------------- */

/* How many values from `first` on could be the groups of one number. `8x8,192x192` is two shapes. */
static size_t count_groups(const struct ks_value *first, const struct ks_value *end)
{
    const char *head = last_digits(first->text);
    size_t count = 1;

    while (*head > '0' && strlen(head) <= 3 && first + count < end && first[count].is_tight &&
           strspn(first[count].text, KS_DIGITS) == 3 &&
           (count == 1 || is_bare(first[count - 1].text)) &&
           (head == first->text || tolower((unsigned char)first[count].text[3]) != 'x')) {
        count++;
    }
    return count;
}

/* Whether people list such a number: a round one, or the neighbour of a power of two. */
static bool is_usual(uint64_t number)
{
    return number % (number < 100 ? 4 : 16) == 0 || number % 10 == 0 || number % 25 == 0 ||
           is_power_of_two(number - 1) || is_power_of_two(number + 1);
}

/* Whether a list would go on like this: `8,512`, `100,250` and `97,101`, but not `16,384`, `2,500`
 * or `123,456`. */
static bool is_plain_step(uint64_t before, uint64_t after)
{
    enum { LARGEST_FACTOR = 10, NEAR = 10 };

    return before != after &&
           ((is_power_of_two(before) && is_power_of_two(after)) ||
            llabs((long long)(after - before)) <= NEAR ||
            (is_usual(before) && is_usual(after) && after <= LARGEST_FACTOR * before));
}

/* Amid a longer list or as part of a value, only a multiple of 1024 is taken for one number, since
 * a list seldom joins into one by chance. In a condition, nothing but a number follows `n < 2,`. */
static bool may_be_one_number(const struct ks_value *first, size_t count,
                              const struct ks_value *end)
{
    const bool is_whole = stands_alone(first, count, end) && is_bare(first[count - 1].text) &&
                          (is_bare(first->text) || strpbrk(first->text, "<>=") != NULL);
    uint64_t before = strtoull(last_digits(first->text), NULL, 10);
    uint64_t joined = before;
    bool is_plain = is_bare(first->text) || !is_whole;

    for (size_t index = 1; index < count; index++) {
        const uint64_t group = strtoull(first[index].text, NULL, 10);

        is_plain &= is_plain_step(before, group);
        joined = (1000 * joined + group) % 1024;
        before = group;
    }
    return !is_plain && (is_whole || joined == 0);
}

/* `percent = 1,100` is a list, since that parameter ends at 100. */
static bool is_out_of_range(const struct ks_ini *ini, const char *key, const char *value)
{
    bool is_parameter = false;

    for (size_t index = 0; ini != NULL && index < ini->workload_count; index++) {
        const struct ks_parameter_info *parameter =
            ks_workload_parameter(ini->workloads[index], key);

        if (parameter != NULL &&
            (parameter->tile_rank > 0 || strtoll(value, NULL, 10) <= parameter->maximum ||
             ks_word_index(parameter->words, ' ', value) >= 0)) {
            return false;
        }
        is_parameter |= parameter != NULL;
    }
    return is_parameter;
}

static enum ks_status check_thousands(const struct ks_ini *ini, const struct ks_entry *entry,
                                      const struct ks_value *first, size_t count,
                                      struct ks_message *error)
{
    const struct ks_value *end = entry->values + entry->value_count;
    bool has_leading_zero = false; /* nobody lists `024` */

    for (size_t index = 1; index < count; index++) {
        has_leading_zero |= first[index].text[0] == '0';
    }
    if (count > MOST_GROUPS || !(has_leading_zero || may_be_one_number(first, count, end))) {
        return KS_OK;
    }

    static const char *const joints[] = {",", "", ", "};
    struct ks_message spelled[KS_COUNT(joints)] = {{""}};

    for (size_t way = 0; way < KS_COUNT(joints); way++) {
        for (size_t index = 0; index < count; index++) {
            ks_append(spelled[way].text, sizeof spelled[way].text, "%s%s",
                      index > 0 ? joints[way] : "", first[index].text);
        }
    }
    if (is_out_of_range(ini, entry->key, spelled[1].text)) {
        return KS_OK;
    }
    if (has_leading_zero) {
        return ks_fail_at(error, first, "%s: a comma separates values, so for '%s' write '%s'",
                          entry->spelling, spelled[0].text, spelled[1].text);
    }
    return ks_fail_at(error, first,
                      "%s: '%s' is ambiguous; write '%s' for one value, or '%s' for a list",
                      entry->spelling, spelled[0].text, spelled[1].text, spelled[2].text);
}

/* ---- Decimals ------------------------------------------------------------------------------ */

/* `1,5GiB` may be one size, but `64,1MiB` is a list. */
static enum ks_status check_decimals(const struct ks_entry *entry, const struct ks_value *first,
                                     struct ks_message *error)
{
    const struct ks_value *end = entry->values + entry->value_count;
    const char *whole = first[0].text;
    const char *rest = first[1].text;

    if (strcmp(entry->key, "size") != 0 || !first[1].is_tight || !stands_alone(first, 2, end) ||
        !is_bare(whole) || strlen(whole) > 3 || is_bare(rest) ||
        !isalpha((unsigned char)rest[strspn(rest, KS_DIGITS " ")]) ||
        (strtoull(whole, NULL, 10) % 4 == 0 && is_power_of_two(strtoull(rest, NULL, 10)))) {
        return KS_OK;
    }
    return ks_fail_at(
        error, first,
        "%s: '%s,%s' is ambiguous; write '%s.%s' for one value, or '%s, %s' for a list",
        entry->spelling, whole, rest, whole, rest, whole, rest);
}

enum ks_status ks_check_commas(const struct ks_ini *ini, const struct ks_entry *entry,
                               struct ks_message *error)
{
    for (size_t index = 0, count = 0; index + 1 < entry->value_count;
         index += count > 1 ? count - 1 : 1) {
        const struct ks_value *first = &entry->values[index];

        count = count_groups(first, entry->values + entry->value_count);
        KS_TRY(count > 1 ? check_thousands(ini, entry, first, count, error)
                         : check_decimals(entry, first, error));
    }
    return KS_OK;
}
