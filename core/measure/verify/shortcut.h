/* Timed runs are not verified, so a kernel could leave their work out: by returning early when its
 * output already holds the answer, or by putting the work off until a buffer is read. */
#ifndef KS_VERIFY_SHORTCUT_H
#define KS_VERIFY_SHORTCUT_H

#include "core/measure/verify/input_sets.h"

/* Call this right after the timed runs. Marks the result `wrong` if their work has yet to be done.
 * The check spoils the outputs, which the last pass stages anew. */
enum ks_status ks_refuse_late_work(const struct ks_instance *instance);

/* Marks the result `wrong` if `timed`, the seconds of one timed run, is less than any memory
 * allows. A kernel file's bytes may be mistaken, so its result only loses its rate. */
enum ks_status ks_refuse_impossible_rate(const struct ks_instance *instance, double timed);

/* Call this after the last verified run. Marks the result `wrong` if `timed` is less than a run on
 * fresh data allows. `fresh` is the time of the fastest verified run so far. With
 * `restores`, no run meets what another left in the carried arrays, as no timed run did. */
enum ks_status ks_refuse_shortcuts(struct ks_instance *instance, bool restores, double timed,
                                   double fresh);

enum ks_start {
    KS_START_FRESH,
    KS_START_REWRITTEN, /* every buffer is written with what it holds, so the caches are as cold */
    KS_START_UNTOUCHED, /* for a backend that does the work again after any `write` */
    KS_START_COUNT
};

/* A probe times one run from each kind of start. */
struct ks_probe {
    double seconds[KS_START_COUNT];
    double waited[KS_START_COUNT]; /* for a CPU */
};

/* Whether one probe speaks against a kernel whose arrays hold `bytes`. `timed` and `fresh` are as
 * above. */
bool ks_probe_shows_shortcut(const struct ks_probe *probe, double timed, double fresh,
                             uint64_t bytes);

#endif
