#include "core/measure/verify/mismatch.h"

#include <inttypes.h>
#include <sys/param.h>

/* Fewer elements than this keep a stride by chance. */
enum { FEWEST_IN_STRIDE = 3, FEWEST_IN_LOOSE_STRIDE = 8 };

static uint64_t common_divisor(uint64_t first, uint64_t second)
{
    return second == 0 ? first : common_divisor(second, first % second);
}

static void widen(struct ks_span *span, uint64_t place, bool is_first)
{
    span->first = is_first ? place : MIN(span->first, place);
    span->last = is_first ? place : MAX(span->last, place);
}

static bool has_rows(const struct ks_mismatches *found)
{
    return found->row_length > 1 && found->row_length < found->total &&
           found->total % found->row_length == 0;
}

static void note_gap(struct ks_mismatches *found, uint64_t element)
{
    const uint64_t gap = element - found->elements.last;
    const uint64_t stride = element - 1 - found->last_hole;

    found->stride = found->stride == 1 ? 1 : common_divisor(found->stride, gap);
    if (gap > 2 || (gap == 2 && found->hole_stride > 0 && found->hole_stride != stride)) {
        found->hole_stride = 1;
    } else if (gap == 2) {
        found->hole_stride = found->last_hole > 0 ? stride : 0;
        found->last_hole = element - 1;
    }
}

void ks_mismatches_add(struct ks_mismatches *found, uint64_t element)
{
    const uint64_t width = MAX(found->row_length, 1);
    const uint64_t column = element % width;

    if (found->count > 0) {
        note_gap(found, element);
    }
    widen(&found->elements, element, found->count == 0);
    widen(&found->columns, column, found->count == 0);
    found->inner +=
        column > 0 && column + 1 < width && element >= width && element + width < found->total;
    found->count++;
}

/* ---- In words ------------------------------------------------------------------------------ */

static uint64_t length_of(struct ks_span span)
{
    return span.last - span.first + 1;
}

static struct ks_label ordinal(uint64_t number)
{
    static const char *const endings[] = {"th", "st", "nd", "rd"};
    const bool is_teen = number % 100 / 10 == 1;
    struct ks_label label;

    snprintf(label.text, sizeof label.text, "%" PRIu64 "%s", number,
             endings[number % 10 < 4 && !is_teen ? number % 10 : 0]);
    return label;
}

/* `row 7`, `the last row` or `rows 4 to 7`. */
static void name_lines(struct ks_message *text, const char *line, struct ks_span span,
                       uint64_t count)
{
    if (span.first != span.last) {
        ks_say(text, KS_OK, "in %ss %" PRIu64 " to %" PRIu64 " of %" PRIu64, line, span.first,
               span.last, count);
    } else {
        ks_say(text, KS_OK, "in %s %" PRIu64 "%s", line, span.first,
               span.first + 1 == count ? ", the last" : "");
    }
}

/* Returns false if they keep to no part of the grid. */
static bool place_in_grid(const struct ks_mismatches *found, struct ks_message *text)
{
    const uint64_t width = found->row_length;
    const uint64_t height = found->total / width;
    const struct ks_span rows = {found->elements.first / width, found->elements.last / width};
    const uint64_t columns = length_of(found->columns);
    const bool fills_columns = columns == 1 || found->count == columns * height;

    if (length_of(rows) == 1 || found->count == length_of(rows) * width) {
        name_lines(text, "row", rows, height);
    } else if (!fills_columns && found->inner == 0 && width > 2 && height > 2) {
        ks_say(text, KS_OK, "on the border");
    } else if (fills_columns || 2 * columns <= width) {
        name_lines(text, "column", found->columns, width);
    }
    return text->text[0] != '\0';
}

static struct ks_message place_of(const struct ks_mismatches *found)
{
    const struct ks_span span = found->elements;
    const bool is_solid = found->count == length_of(span);
    const bool is_at_end = span.last + 1 == found->total;
    const bool is_short = found->row_length == 0 || found->count % found->row_length != 0;
    struct ks_message text = {""};

    if (is_solid && (span.first == 0 || is_at_end) && (is_short || !has_rows(found))) {
        ks_say(&text, KS_OK, "the %s", is_at_end ? "last" : "first");
        if (found->count > 1) {
            ks_append(text.text, sizeof text.text, " %" PRIu64, found->count);
        }
    } else if (has_rows(found) && place_in_grid(found, &text)) {
        return text;
    } else if (found->stride > 1 && found->count >= FEWEST_IN_STRIDE &&
               found->count == (span.last - span.first) / found->stride + 1) {
        ks_say(&text, KS_OK, "every %s, from %" PRIu64 " to %" PRIu64, ordinal(found->stride).text,
               span.first, span.last);
    } else if (found->stride > 1 && found->count >= FEWEST_IN_LOOSE_STRIDE) {
        ks_say(&text, KS_OK, "some of every %s, from %" PRIu64 " to %" PRIu64,
               ordinal(found->stride).text, span.first, span.last);
    } else if (found->hole_stride > 1) {
        ks_say(&text, KS_OK, "all but every %s, from %" PRIu64 " to %" PRIu64,
               ordinal(found->hole_stride).text, span.first, span.last);
    } else if (found->count > 1) {
        ks_say(&text, KS_OK, "%s from %" PRIu64 " to %" PRIu64, is_solid ? "all" : "some",
               span.first, span.last);
    }
    return text;
}

struct ks_message ks_mismatches_text(const struct ks_mismatches *found)
{
    const struct ks_message place = place_of(found);
    struct ks_message text = {""};

    if (found->count < found->total) {
        ks_say(&text, KS_OK, "%" PRIu64 " of %" PRIu64 " elements %s wrong%s%s", found->count,
               found->total, found->count == 1 ? "is" : "are", place.text[0] != '\0' ? ": " : "",
               place.text);
    } else if (found->total > 1) {
        ks_say(&text, KS_OK, "all %" PRIu64 " elements are wrong", found->total);
    }
    return text;
}
