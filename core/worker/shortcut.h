/* Timed runs are not verified, so a kernel could leave their work out: by returning early when its
 * output already holds the answer, or by putting the work off until a buffer is read. */
#ifndef KS_WORKER_SHORTCUT_H
#define KS_WORKER_SHORTCUT_H

#include "core/worker/trial.h"

/* Right after the timed runs. Marks the result `wrong` if their work has yet to be done. It spoils the
 * outputs, which the last pass stages anew. */
enum ks_status ks_refuse_late_work(const struct ks_trial *trial);

/* After the last verified run. Marks the result `wrong` if `timed`, the seconds of one timed run, is
 * less than any memory or a run on fresh data allows. `fresh` is the faster verified run so far. */
enum ks_status ks_refuse_shortcuts(struct ks_trial *trial, double timed, double fresh);

#endif
