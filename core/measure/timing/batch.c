#include "core/measure/timing/batch.h"

#include "core/util/clock.h"

/* The wall clock also sees the first launch and the last wait, so it reads more than a sound timer. */
static const double LEAST_DEVICE_SHARE = 0.5;
static const double MOST_DEVICE_SHARE = 1.1;
static const double TIMER_TICK_SECONDS = 2e-6;

enum ks_status ks_time_batch(struct ks_rotation *rotation, uint64_t runs, struct ks_span *mean)
{
    const struct ks_trial *first = rotation->trials;
    const bool has_timer = ks_trial_has_timer(first);
    double device = 0;
    const double start = ks_now();

    if (has_timer) {
        KS_TRY(first->backend->start_timer(first->device, first->message));
    }
    for (uint64_t run = 0; run < runs; run++) {
        KS_TRY(ks_trial_launch(&rotation->trials[rotation->next]));
        rotation->next = rotation->next + 1 < rotation->count ? rotation->next + 1 : 0;
    }

    const double held = first->backend->holds_launches ? ks_now() - start : 0;

    if (has_timer) {
        KS_TRY(first->backend->stop_timer(first->device, &device, first->message));
    }
    KS_TRY(ks_trial_wait(first));

    const double wall = ks_now() - start;

    *mean =
        ks_span_times((struct ks_span){wall, has_timer ? device : wall, held}, 1 / (double)runs);
    return KS_OK;
}

enum ks_status ks_time_sample(struct ks_rotation *rotation, uint64_t runs, struct ks_span *mean)
{
    if (!rotation->trials->job->is_cold) {
        return ks_time_batch(rotation, runs, mean);
    }

    *mean = (struct ks_span){0};
    for (uint64_t run = 0; run < runs; run++) {
        struct ks_span single = {0};

        KS_TRY(ks_trial_evict(rotation->trials));
        KS_TRY(ks_time_batch(rotation, 1, &single));
        mean->wall += single.wall / (double)runs;
        mean->device += single.device / (double)runs;
        mean->held += single.held / (double)runs;
    }
    return KS_OK;
}

bool ks_clocks_agree(struct ks_span batch)
{
    const double least =
        batch.wall >= KS_LONG_BATCH_SECONDS ? LEAST_DEVICE_SHARE * (batch.wall - batch.held) : 0;

    return batch.device > least &&
           batch.device <= MOST_DEVICE_SHARE * batch.wall + TIMER_TICK_SECONDS;
}
