#include "core/run/contest.h"

#include "core/util/statistics.h"

double ks_contender_seconds(const struct ks_contender *contender)
{
    struct ks_contender copy = *contender;

    return ks_median(copy.seconds, KS_HEATS);
}

double ks_contest_margin(const struct ks_contender *leader, const struct ks_contender *other)
{
    double ratios[KS_HEATS];

    for (size_t heat = 0; heat < KS_HEATS; heat++) {
        ratios[heat] = other->seconds[heat] / leader->seconds[heat];
    }
    return ks_median(ratios, KS_HEATS) - 1;
}

bool ks_contest_is_tie(const struct ks_contender *leader, const struct ks_contender *other,
                       double precision)
{
    bool has_lost = false;

    for (size_t heat = 0; heat < KS_HEATS; heat++) {
        has_lost |= other->seconds[heat] <= leader->seconds[heat];
    }
    return has_lost || ks_contest_margin(leader, other) <= precision;
}

void ks_contest_rank(struct ks_contender *contenders, size_t count)
{
    for (size_t place = 0; place < count; place++) {
        for (size_t other = place + 1; other < count; other++) {
            if (ks_contest_margin(&contenders[place], &contenders[other]) < 0) {
                const struct ks_contender faster = contenders[other];

                contenders[other] = contenders[place];
                contenders[place] = faster;
            }
        }
    }
}
