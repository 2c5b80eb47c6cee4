/* A worker on a simulated machine. Its time passes only as the kernels and the clock say, so a test
 * of timing gives the same result on any real one. Its device has one kernel, `copy`. */
#ifndef KS_TESTS_SIMULATION_H
#define KS_TESTS_SIMULATION_H

#include "core/measure/worker/serve.h"

enum timer { NO_TIMER, SOUND, TOO_FAST, TOO_SLOW, ZERO, CONSTANT, LAST_LAUNCH_ONLY };

/* Times are in seconds. A test sets the members of the first block, and reads the others. */
struct simulation {
    double (*run_seconds)(void); /* of the launch that is being made; NULL for 1 ms */
    double write_seconds;
    enum timer timer;
    double
        launch_gap; /* the end of each launch's time, which a timer sees only if another follows */
    uint64_t held_up_batches; /* after these, a bit for each, the host stands still for 0.1 s */
    double (*waiting)(void);  /* the share of a stretch that a thread waited; NULL for none */
    bool takes_turns;  /* two threads wait that long: one after the other, or else side by side */
    double throttling; /* the share of all time that a quota takes */
    bool is_suspended;
    size_t threads;       /* on one CPU */
    void (*forget)(void); /* is called when the branch predictor is flushed; may be NULL */
    bool fails_to_prepare;
    bool skips_copying; /* in the kernels that are prepared meanwhile */
    void (*copy)(unsigned char *to, unsigned char *from, uint64_t bytes); /* NULL for a right one */

    double now;
    double age;            /* since the first launch after `configure` */
    uint64_t launches;     /* since then, before the one that is being made */
    const uint32_t *input; /* of that launch */
    uint64_t writes;       /* into buffers, since the launch before it */
    uint64_t batches;      /* that the device's timer has timed */
    uint64_t stretches;    /* whose accounts have been closed */
    uint64_t evictions;
    uint64_t evicted_bytes;
    int buffers; /* that exist */
    int kernels;

    struct ks_session *session;
    struct ks_order order; /* a small copy with the default settings, until the test changes it */
    struct ks_reply reply;
};

extern struct simulation simulation;

/* cmocka's setup and teardown. The second fails if a buffer or a kernel is left. */
int start_simulation(void **state);
int end_simulation(void **state);

#define SIMULATED(test) cmocka_unit_test_setup_teardown(test, start_simulation, end_simulation)

/* Serves the simulation's order with these tasks. */
const struct ks_result *serve(unsigned tasks);

#endif
