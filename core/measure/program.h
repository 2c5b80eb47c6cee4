/* Hands a recipe's program to a backend, and shows what its compiler says. */
#ifndef KS_MEASURE_PROGRAM_H
#define KS_MEASURE_PROGRAM_H

#include "core/measure/instance.h"

/* The instance's buffers must be open. */
enum ks_status ks_program_prepare(const struct ks_instance *instance, struct ks_kernel **kernel);

/* For a job that has failed with this compile log: appends the log's first error to the message,
 * and prints the whole log unless the order lists that error as shown. */
void ks_program_report(const struct ks_order *order, char *log, struct ks_message *message);

#endif
