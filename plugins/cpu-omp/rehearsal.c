#include "plugins/cpu-omp/rehearsal.h"

#include <math.h>

/* Limits on a thread's share of the work. LEAST_SHARE_BYTES takes as long as a quick barrier, about
 * 100 ns. From AMPLE_SHARE_BYTES on, even several barriers between sockets cost less than the
 * share. */
#define LEAST_SHARE_BYTES (UINT64_C(12) * 1024)
#define AMPLE_SHARE_BYTES (UINT64_C(512) * 1024)

/* After a kernel on one thread, a team also pays for a barrier that a rehearsal does not show. */
#define LEAST_LATER_SHARE_BYTES (UINT64_C(14) * 1024)

/* Either kind of store may win for footprints from 1 / LEAST_PART_OF_CACHE of the cache up to
 * MOST_CACHES times the cache. A virtual machine may get only a small part of the cache that it is
 * shown, and a cache keeps a part of a footprint that exceeds it. */
#define LEAST_PART_OF_CACHE 8
#define MOST_CACHES         2

/* A smaller gain is within the noise, and would make the choice differ from one sweep to the
 * next. */
#define CLEAR_GAIN 1.05

/* A core that was idle is slow for about 3 ms. So a team that loses is timed again up to this many
 * times, which lasts about that long. */
#define TEAM_REMATCHES 10

struct leader {
    struct choice choice;
    double seconds; /* 0 until it is timed */
};

/* Makes `rival` the leader if it is clearly faster. Returns false if either could not be timed. */
static bool challenge(const struct rehearsal *rehearsal, struct leader *leader, struct choice rival,
                      int rematches)
{
    if (leader->seconds == 0) {
        leader->seconds = rehearsal->seconds(rehearsal->context, leader->choice);
    }

    const double seconds =
        isnan(leader->seconds) ? NAN : rehearsal->seconds(rehearsal->context, rival);

    while (seconds * CLEAR_GAIN < leader->seconds && rematches-- > 0) {
        leader->seconds =
            fmin(leader->seconds, rehearsal->seconds(rehearsal->context, leader->choice));
    }
    if (seconds * CLEAR_GAIN < leader->seconds) {
        *leader = (struct leader){rival, seconds};
    }
    return !isnan(seconds);
}

/* The largest team starts as the leader, since a brief disturbance is more likely to slow a large
 * team. */
struct choice rehearse(const struct rehearsal *rehearsal, struct choice estimate)
{
    const uint64_t least_share =
        rehearsal->is_after_others ? LEAST_LATER_SHARE_BYTES : LEAST_SHARE_BYTES;
    struct leader leader = {estimate, 0};
    int threads = rehearsal->most_threads;

    while (threads > 1 && rehearsal->work_bytes / (uint64_t)threads < least_share) {
        threads /= 2;
    }
    if (threads > 0) {
        leader.choice.threads = threads;
    }
    while (threads > 1 && rehearsal->work_bytes / (uint64_t)threads < AMPLE_SHARE_BYTES) {
        threads /= 2;

        const struct choice fewer = {threads, estimate.streaming};

        if (!challenge(rehearsal, &leader, fewer, TEAM_REMATCHES)) {
            return estimate;
        }
    }

    if (rehearsal->footprint_bytes > rehearsal->cache_bytes / LEAST_PART_OF_CACHE &&
        rehearsal->footprint_bytes <= rehearsal->cache_bytes * MOST_CACHES) {
        const struct choice other_stores = {leader.choice.threads, !estimate.streaming};

        (void)challenge(rehearsal, &leader, other_stores, 0);
    }
    return leader.choice;
}
