#include "core/csv/warnings.h"

#include <inttypes.h>
#include <strings.h>

#define WARNING(name, mark, meaning) name, mark, name ": " meaning

const struct ks_warning_info ks_warnings[KS_WARNING_COUNT] = {
    {WARNING("disturbed", "!", "its threads waited for a CPU, so the time may be too long")},
    {WARNING("oversubscribed", "#", "more threads ran than they had CPUs")},
    {WARNING("timer", "@",
             "the device's timer disagrees with the wall clock, whose times these are")},
    {WARNING("drift", "~", "the samples rose or fell by over 10%; try a longer warmup")},
    {WARNING("imprecise", "?",
             "the median's 95% interval is wider than 10%; try a larger repeat or max_time")},
    {WARNING("throttled", "^",
             "the device lowered its clocks, for its power limit or its temperature")},
    {WARNING("weak", "*", "the check could miss a bug; the CSV's message says why")},
    {WARNING("quick", "&", "it was verified on random inputs only")},
    {WARNING("self", "=",
             "there is no reference, and it only agrees with the default configuration")},
};

static bool has(unsigned warnings, size_t index)
{
    return (warnings >> index & 1) != 0;
}

struct ks_label ks_warnings_text(unsigned warnings)
{
    struct ks_label label = {""};

    for (size_t index = 0; index < KS_WARNING_COUNT; index++) {
        if (has(warnings, index)) {
            ks_append(label.text, sizeof label.text, "%s%s", *label.text != '\0' ? " " : "",
                      ks_warnings[index].name);
        }
    }
    return label;
}

struct ks_label ks_warnings_mark(unsigned warnings, const char *figure)
{
    struct ks_label label = {""};

    for (size_t index = 0; index < KS_WARNING_COUNT; index++) {
        if (has(warnings, index)) {
            ks_append(label.text, sizeof label.text, "%s", ks_warnings[index].mark);
        }
    }
    ks_append(label.text, sizeof label.text, "%s%s", warnings != 0 ? " " : "", figure);
    return label;
}

unsigned ks_warnings_parse(const char *cell)
{
    static const char separators[] = " \t,;";
    unsigned warnings = 0;

    for (size_t length = 0; *cell != '\0'; cell += length + strspn(cell + length, separators)) {
        length = strcspn(cell, separators);
        for (size_t index = 0; index < KS_WARNING_COUNT; index++) {
            const char *name = ks_warnings[index].name;

            if (strlen(name) == length && strncasecmp(cell, name, length) == 0) {
                warnings |= 1U << index;
            }
        }
    }
    return warnings;
}

void ks_warnings_explain(unsigned warnings, const char *indent, FILE *stream)
{
    for (size_t index = 0; index < KS_WARNING_COUNT; index++) {
        if (has(warnings, index)) {
            fprintf(stream, "%s%s %s\n", indent, ks_warnings[index].mark,
                    ks_warnings[index].legend);
        }
    }
}

void ks_warnings_count(struct ks_warning_tally *tally, unsigned warnings)
{
    tally->warned += warnings != 0;
    for (size_t index = 0; index < KS_WARNING_COUNT; index++) {
        tally->counts[index] += has(warnings, index);
    }
}

struct ks_message ks_warnings_summary(const struct ks_warning_tally *tally)
{
    struct ks_message list = {""};
    struct ks_message summary = {""};

    for (size_t index = 0; index < KS_WARNING_COUNT; index++) {
        if (tally->counts[index] > 0) {
            ks_append(list.text, sizeof list.text, "%s%" PRIu64 " %s",
                      *list.text != '\0' ? ", " : "", tally->counts[index],
                      ks_warnings[index].name);
        }
    }
    if (tally->warned > 0) {
        ks_say(&summary, KS_OK, "%" PRIu64 " with warnings (%s)", tally->warned, list.text);
    }
    return summary;
}
