/* The experiment of `runner machine`. */
#ifndef KS_PLAN_MACHINE_H
#define KS_PLAN_MACHINE_H

#include "core/input/experiment/ini.h"
#include "core/measure/supervisor/supervisor.h"

/* Takes machine.ini, and repeats its sections for each device, with sizes for that device's caches.
 * `notes` may be NULL. */
enum ks_status ks_machine_tailor(struct ks_ini *ini, struct ks_supervisor *supervisor, FILE *notes,
                                 struct ks_message *error);

#endif
