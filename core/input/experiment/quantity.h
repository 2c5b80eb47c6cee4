/* Sizes, counts, durations, shapes and ranges, in any letter case and with any spaces. Each parser
 * returns NULL, or a constant phrase that says what is wrong with the text. */
#ifndef KS_EXPERIMENT_QUANTITY_H
#define KS_EXPERIMENT_QUANTITY_H

#include <stdbool.h>

#include <ksweep/backend.h>

enum ks_quantity {
    KS_BYTES, /* `4KiB` and `4K` are binary, `4kB` decimal */
    KS_COUNTS /* `4Ki` is binary, `4K` decimal */
};

/* Also takes `2^21` and `1e6`. The result is at most INT64_MAX. */
const char *ks_parse_amount(const char *text, enum ks_quantity unit, uint64_t *amount);

/* Takes `0.25s`, `250ms` or `2min`; a bare number is seconds. The time must be above 0. */
const char *ks_parse_seconds(const char *text, double *seconds);

/* Whether the text is a time of 0, such as `0` or `0ms`. */
bool ks_is_no_time(const char *text);

/* `1%` gives 0.01. */
const char *ks_parse_percent(const char *text, double *fraction);

/* `4096x4096`, or a single count. An extent may be 0. */
const char *ks_parse_shape(const char *text, struct ks_shape *shape);

/* `size` counts bytes, and every other key counts things. */
enum ks_quantity ks_unit_of(const char *key);

/* A value of `size`, `elements` or `shape`. The first two give a shape of rank 1. */
const char *ks_parse_extent(const char *key, const char *text, struct ks_shape *shape);

/* `A..B *F` or `A..B +S`. */
struct ks_range {
    uint64_t first;
    uint64_t last;
    long double factor; /* 0 with a step */
    uint64_t step;
    uint64_t count; /* of values; rounding may make neighbours equal */
};

bool ks_is_range(const char *text);
const char *ks_parse_range(const char *text, enum ks_quantity unit, struct ks_range *range);
uint64_t ks_range_at(const struct ks_range *range, uint64_t index);

#endif
