#include "core/sweep/run/tally.h"

#include <inttypes.h>

enum { MOST_REASONS = 12 };

struct ks_reason {
    const char *text; /* `BACKEND: MESSAGE` */
    uint64_t count;
};

void ks_tally_count(struct ks_tally *tally, enum ks_outcome outcome, const char *backend,
                    const char *message)
{
    struct ks_message text;

    tally->total++;
    tally->counts[outcome]++;
    if (outcome != KS_OUTCOME_SKIPPED) {
        return;
    }
    ks_say(&text, KS_OK, "%s: %s", backend, message);

    struct ks_reason *reason = KS_FIND_OR_APPEND(tally->arena, &tally->reasons_by_text, text.text,
                                                 tally->reasons, tally->reason_count);

    reason->text = reason->count == 0 ? ks_arena_copy(tally->arena, text.text) : reason->text;
    reason->count++;
}

uint64_t ks_tally_failures(const struct ks_tally *tally)
{
    return tally->total - tally->counts[KS_OUTCOME_OK] - tally->counts[KS_OUTCOME_SKIPPED];
}

void ks_tally_print_reasons(const struct ks_tally *tally, const char *verb)
{
    for (size_t index = 0; index < tally->reason_count && index < MOST_REASONS; index++) {
        printf("%" PRIu64 " %s on %s\n", tally->reasons[index]->count, verb,
               tally->reasons[index]->text);
    }
    if (tally->reason_count > MOST_REASONS) {
        printf("... and %zu more reasons\n", tally->reason_count - MOST_REASONS);
    }
}
