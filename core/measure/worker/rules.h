/* For `runner check`: a backend must decline what it cannot know. */
#ifndef KS_WORKER_RULES_H
#define KS_WORKER_RULES_H

#include "core/measure/instance.h"

/* Offers each step again with an unknown kernel, dtype, parameter and value, and fails if the
 * backend does anything but decline with a reason. */
enum ks_status ks_check_rules(const struct ks_instance *instance);

#endif
