/* Hands a recipe's program to a backend, and shows what its compiler says. */
#ifndef KS_VERIFY_PROGRAM_H
#define KS_VERIFY_PROGRAM_H

#include "core/measure/worker/trial.h"

/* The trial's buffers must have been allocated. */
enum ks_status ks_program_prepare(const struct ks_trial *trial, struct ks_kernel **kernel);

/* For a job that has failed with this compile log: appends the log's first error to the message,
 * and prints the whole log unless the job lists that error as shown. */
void ks_program_report(const struct ks_job *job, char *log, struct ks_message *message);

#endif
