#include "core/sweep/run/ledger.h"

#include <inttypes.h>
#include <math.h>

enum { MOST_REASONS = 12 };

const enum ks_column ks_kept_columns[KS_KEPT_COUNT] = {
    [KS_KEPT_MICROSECONDS] = KS_COLUMN_MEDIAN_US,  [KS_KEPT_GB_PER_S] = KS_COLUMN_GB_PER_S,
    [KS_KEPT_GFLOP_PER_S] = KS_COLUMN_GFLOP_PER_S, [KS_KEPT_PCT_OF_COPY] = KS_COLUMN_PCT_OF_COPY,
    [KS_KEPT_LATENCY_NS] = KS_COLUMN_LATENCY_NS,   [KS_KEPT_PCT_OF_ROOF] = KS_COLUMN_PCT_OF_ROOF,
    [KS_KEPT_SEARCH_SECONDS] = KS_COLUMN_SEARCH_S,
};

void ks_ledger_init(struct ks_ledger *ledger, struct ks_arena *arena, const struct ks_plan *plan)
{
    *ledger = (struct ks_ledger){.arena = arena, .plan = plan};
    ledger->marks = KS_NEW(arena, struct ks_marks, plan->case_count);
}

struct ks_mark ks_ledger_mark(const struct ks_ledger *ledger, size_t case_index, uint64_t round)
{
    const struct ks_marks *marks = &ledger->marks[case_index];

    return round < marks->count ? marks->items[round] : (struct ks_mark){0};
}

static void count_reason(struct ks_ledger *ledger, const char *backend, const char *message)
{
    struct ks_message text;

    ks_say(&text, KS_OK, "%s: %s", backend, message);

    void **slot = ks_map_slot(ledger->arena, &ledger->reasons_by_text, text.text);
    struct ks_reason *reason = *slot;

    if (reason == NULL) {
        *slot = reason = KS_NEW(ledger->arena, struct ks_reason, 1);
        reason->text = ks_arena_copy(ledger->arena, text.text);
        *KS_APPEND(ledger->arena, ledger->reasons, ledger->reason_count) = reason;
    }
    reason->count++;
}

void ks_ledger_record(struct ks_ledger *ledger, size_t case_index, uint64_t round,
                      struct ks_mark mark, const char *message)
{
    struct ks_marks *marks = &ledger->marks[case_index];

    while (marks->count <= round) {
        *KS_APPEND(ledger->arena, marks->items, marks->count) = (struct ks_mark){0};
    }
    mark.is_done = true;
    marks->items[round] = mark;
    ledger->done++;
    ledger->counts[mark.outcome]++;
    ks_warnings_count(&ledger->warnings, mark.warnings);
    if (mark.outcome == KS_OUTCOME_SKIPPED) {
        count_reason(ledger, ledger->plan->cases[case_index].variant->target->title, message);
    }
}

struct ks_mark ks_ledger_overall(const struct ks_ledger *ledger, size_t case_index)
{
    const struct ks_mark *marks = ledger->marks[case_index].items;
    const size_t rounds = ledger->plan->cases[case_index].point->study->measuring.rounds;
    struct ks_mark overall = marks[0];
    struct ks_arena scratch;

    for (size_t round = 0; round < rounds; round++) {
        if (marks[round].outcome != KS_OUTCOME_OK || rounds == 1) {
            return marks[round];
        }
        overall.warnings |= marks[round].warnings;
    }

    ks_arena_init(&scratch);

    double *values = KS_NEW(&scratch, double, rounds);

    for (size_t figure = 0; figure < KS_KEPT_COUNT; figure++) {
        size_t count = 0;

        for (size_t round = 0; round < rounds; round++) {
            values[count] = marks[round].figures[figure];
            count += !isnan(values[count]);
        }
        overall.figures[figure] = count > 0 ? ks_median(values, count) : NAN;
    }
    ks_arena_free(&scratch);
    return overall;
}

uint64_t ks_ledger_failures(const struct ks_ledger *ledger)
{
    return ledger->done - ledger->counts[KS_OUTCOME_OK] - ledger->counts[KS_OUTCOME_SKIPPED];
}

void ks_ledger_print_reasons(const struct ks_ledger *ledger, const char *verb)
{
    for (size_t index = 0; index < ledger->reason_count && index < MOST_REASONS; index++) {
        printf("%" PRIu64 " %s on %s\n", ledger->reasons[index]->count, verb,
               ledger->reasons[index]->text);
    }
    if (ledger->reason_count > MOST_REASONS) {
        printf("... and %zu more reasons\n", ledger->reason_count - MOST_REASONS);
    }
}
