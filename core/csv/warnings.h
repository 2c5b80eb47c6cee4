/* The words of the `warnings` column: why the times or the check of an `ok` row may not be
 * trusted. */
#ifndef KS_CSV_WARNINGS_H
#define KS_CSV_WARNINGS_H

#include "core/util/text.h"

/* A set of them is an `unsigned` with these bits. */
enum ks_warning {
    KS_DISTURBED = 1 << 0,
    KS_OVERSUBSCRIBED = 1 << 1,
    KS_TIMER = 1 << 2,
    KS_DRIFT = 1 << 3,
    KS_IMPRECISE = 1 << 4,
    KS_THROTTLED = 1 << 5,
    KS_WEAK = 1 << 6,
    KS_QUICK_CHECK = 1 << 7,
    KS_SELF = 1 << 8,

    KS_OF_THE_CHECK = KS_WEAK | KS_QUICK_CHECK | KS_SELF
};

enum { KS_WARNING_COUNT = 9 };

/* In the message of a `wrong` row with no reference, whose result an earlier such row shares. */
#define KS_SUSPECT_THE_DEFAULT "so suspect the default"

struct ks_warning_info {
    const char *name;
    const char *mark;   /* beside a figure */
    const char *legend; /* the name and its meaning */
};

/* In the order of their bits. */
extern const struct ks_warning_info ks_warnings[KS_WARNING_COUNT];

/* `disturbed drift`. */
struct ks_label ks_warnings_text(unsigned warnings);

/* `!~ 12 us`. The marks go first, so that a column of figures stays aligned. */
struct ks_label ks_warnings_mark(unsigned warnings, const char *figure);

/* Reads a cell. Words that it does not know, such as a later release's, are passed over. */
unsigned ks_warnings_parse(const char *cell);

/* Explains the marks, a line each. */
void ks_warnings_explain(unsigned warnings, const char *indent, FILE *stream);

/* Start with zeros. */
struct ks_warning_tally {
    uint64_t warned; /* how many of the counted sets had a warning */
    uint64_t counts[KS_WARNING_COUNT];
};

void ks_warnings_count(struct ks_warning_tally *tally, unsigned warnings);

/* `3 with warnings (2 disturbed, 2 drift)`, or "" if there was none. */
struct ks_message ks_warnings_summary(const struct ks_warning_tally *tally);

#endif
