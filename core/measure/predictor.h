/* Makes a CPU's branch predictor forget the data that it has learnt. */
#ifndef KS_MEASURE_PREDICTOR_H
#define KS_MEASURE_PREDICTOR_H

#include <stdbool.h>

/* About how long that takes on one CPU. */
#define KS_FLUSH_SECONDS 0.4e-3

/* Flushes the caller's CPU, or with `on_all_cpus` each of the first eight that it may use. */
void ks_flush_predictor(bool on_all_cpus);

#endif
