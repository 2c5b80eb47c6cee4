/* How near a kernel file's floats must be, and whether a wrong kernel could fail its check at all. */
#ifndef KS_WORKER_TOLERANCE_H
#define KS_WORKER_TOLERANCE_H

#include "core/worker/answers.h"

/* The error as a share of what `tolerance` allows; infinite unless both values are finite. */
double ks_error_share(double tolerance, double rms, double expected, double got);

/* Gives the answers their `rms` and their warning. Refuses those that could be met without the work. */
enum ks_status ks_weigh_answers(const struct ks_trial *trial, struct ks_answers *answers);

#endif
