/* Sizes, counts, times, shapes and ranges: whatever is accepted keeps its parser's promises. */
#include "core/input/experiment/quantity.h"

#include <ctype.h>
#include <inttypes.h>

#include "core/util/text.h"
#include "tests/fuzz/fuzz.h"

static void try_amount(const char *text, const char *capitals, enum ks_quantity unit)
{
    uint64_t amount = 0;
    uint64_t again = 0;
    char digits[32];

    if (ks_parse_amount(text, unit, &amount) != NULL) {
        EXPECT(ks_parse_amount(capitals, unit, &again) != NULL);
        return;
    }
    EXPECT(amount <= INT64_MAX);
    EXPECT(ks_parse_amount(capitals, unit, &again) == NULL && again == amount);

    snprintf(digits, sizeof digits, "%" PRIu64, amount);
    EXPECT(ks_parse_amount(digits, unit, &again) == NULL && again == amount);
}

static void try_range(const char *text, enum ks_quantity unit)
{
    struct ks_range range;

    if (!ks_is_range(text) || ks_parse_range(text, unit, &range) != NULL) {
        return;
    }
    EXPECT(range.count > 0 && range.first <= range.last && range.last <= INT64_MAX);
    EXPECT(ks_range_at(&range, 0) == range.first);

    /* A longer range is refused because of its count, so it is never expanded. */
    if (range.count <= INT32_MAX) {
        EXPECT(ks_range_at(&range, range.count / 2) <= ks_range_at(&range, range.count - 1));
        EXPECT(ks_range_at(&range, range.count - 1) <= range.last);
        EXPECT(ks_range_at(&range, range.count) > range.last);
    }
}

static void try_others(const char *text)
{
    struct ks_shape shape;
    struct ks_shape again;
    double value = 0;

    if (ks_parse_shape(text, &shape) == NULL) {
        EXPECT(shape.rank >= 1 && shape.rank <= KS_MAX_RANK);
        EXPECT(ks_parse_shape(ks_format_shape(&shape).text, &again) == NULL);
        EXPECT(memcmp(&shape, &again, sizeof shape) == 0);
    }
    EXPECT(ks_parse_seconds(text, &value) != NULL || (value > 0 && value <= INT32_MAX));
    EXPECT(ks_parse_percent(text, &value) != NULL || (value > 0 && value <= 1));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    char *text = strndup((const char *)data, bytes);
    char *capitals = strndup((const char *)data, bytes);

    EXPECT(text != NULL && capitals != NULL);
    for (char *letter = capitals; *letter != '\0'; letter++) {
        *letter = (char)toupper((unsigned char)*letter);
    }

    for (enum ks_quantity unit = KS_BYTES; unit <= KS_COUNTS; unit++) {
        try_amount(text, capitals, unit);
        try_range(text, unit);
    }
    try_others(text);

    free(capitals);
    free(text);
    return 0;
}
