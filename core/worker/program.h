/* Hands a recipe's program to a backend, and shows what its compiler says. */
#ifndef KS_WORKER_PROGRAM_H
#define KS_WORKER_PROGRAM_H

#include "core/worker/trial.h"

/* The trial's buffers exist. */
enum ks_status ks_program_prepare(const struct ks_trial *trial, struct ks_kernel **kernel);

/* For a job that has failed with this compile log: gives the message the log's first error, and prints
 * the whole log unless the job says that it has been shown. */
void ks_program_report(const struct ks_job *job, char *log, struct ks_message *message);

#endif
