/* Several workers on one device. They compile their jobs at the same time, and when all are ready, each
 * is timed in turn while the others are suspended. */
#ifndef KS_SUPERVISOR_CREW_H
#define KS_SUPERVISOR_CREW_H

#include "core/measure/supervisor/supervisor.h"

enum { KS_MOST_SEATS = 8 };

struct ks_seat {
    struct ks_job job;
    struct ks_worker worker; /* unused in the first seat, which has the target's own worker */
    bool is_done;            /* its job ended before its turn, with this result */
    struct ks_result result;
};

struct ks_crew {
    struct ks_supervisor *supervisor;
    struct ks_target *target;
    double timeout;
    size_t capacity;
    struct ks_seat seats[KS_MOST_SEATS];
};

/* Starts no worker yet. End with ks_crew_dismiss. */
void ks_crew_init(struct ks_crew *crew, struct ks_supervisor *supervisor, struct ks_target *target,
                  double timeout);

/* Starts workers for the first `count` seats. Lowers `count`, down to 1, where the CPUs or the
 * device allow no more. */
enum ks_status ks_crew_muster(struct ks_crew *crew, size_t *count, struct ks_message *error);

/* Lets the first `count` seats compile their jobs. */
enum ks_status ks_crew_prepare(struct ks_crew *crew, size_t count, struct ks_message *error);

/* Finishes a seat's job, whose effort may have changed since ks_crew_prepare. Take the seats in
 * order. After the first seat, the target is free for ks_supervisor_run. */
enum ks_status ks_crew_finish(struct ks_crew *crew, size_t seat, struct ks_result *result,
                              struct ks_message *error);

/* Stops every worker but the target's own. Their unfinished jobs are dropped. */
void ks_crew_dismiss(struct ks_crew *crew);

#endif
