/* The workloads that an experiment can name. */
#ifndef KS_PLAN_WORKLOADS_H
#define KS_PLAN_WORKLOADS_H

#include "core/input/experiment/ini.h"

/* Gives `ini` the built-in workloads and each kernel file that it names, whose tunables are keys
 * from then on. A value that names such a file becomes its absolute path. */
enum ks_status ks_workloads_gather(struct ks_ini *ini, struct ks_message *error);

/* Adds `workload = PATH`. The path is a single value, even if it holds commas. */
void ks_section_name_workload(struct ks_arena *arena, struct ks_section *section, const char *path);

#endif
