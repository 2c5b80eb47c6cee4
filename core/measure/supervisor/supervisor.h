/* The backends and devices of a sweep, and their workers. The supervisor never loads a backend
 * (unless `--in-process`). Start with `{.arena = arena}`; end with ks_supervisor_dismiss. */
#ifndef KS_SUPERVISOR_SUPERVISOR_H
#define KS_SUPERVISOR_SUPERVISOR_H

#include "core/measure/supervisor/discovery.h"
#include "core/measure/supervisor/strays.h"
#include "core/measure/supervisor/worker.h"
#include "core/util/map.h"

/* A shared object, as a worker described it. */
struct ks_library {
    const char *name;          /* as the backend declares it, or else as its file's name suggests */
    const char *path;          /* NULL if it is absent */
    enum ks_language language; /* of the sources that it takes */
    struct ks_result verdict;
    struct ks_description description;
    struct ks_option options[KS_MAX_OPTIONS]; /* views of the description's */
};

/* One device of a library, under one label. */
struct ks_target {
    const struct ks_library *library;
    const char *label;
    const char *title; /* the label, with `:INDEX` unless that is 0 */
    uint32_t index;
    uint64_t number;                   /* among the supervisor's targets, from 1 */
    const struct ks_device_info *info; /* all zero if there is no such device */
    struct ks_result verdict;          /* if not ok, every case of this target gets this result */
    struct ks_build_digest build;      /* of the file that its latest worker loaded */
    bool was_opened;
    struct ks_worker worker;
};

struct ks_supervisor {
    struct ks_arena *arena;
    bool in_process;
    struct ks_worker_setup setup; /* of those that start from now on */

    bool has_had_workers;
    struct ks_strays strays;

    bool has_cache;
    int cache; /* the descriptor of the reference cache */

    struct ks_found *found;
    size_t found_count;
    struct ks_map libraries; /* by real path */
    struct ks_target **targets;
    size_t target_count;
    struct ks_target *active; /* the target whose worker is not suspended */

    uint64_t shown_errors[KS_SHOWN_ERRORS]; /* as in struct ks_order; a ring */
    size_t error_count;
};

/* Fills in `found`, once. */
void ks_supervisor_discover(struct ks_supervisor *supervisor);

/* The entry of `found` with this name, or NULL. */
const struct ks_found *ks_supervisor_find(struct ks_supervisor *supervisor, const char *name);

/* Returns the library in that file, which is described on first use. Any fault of the library goes
 * into its verdict: this function and those below fail only on a stop signal or if no worker can be
 * started. */
enum ks_status ks_supervisor_library(struct ks_supervisor *supervisor, const struct ks_found *file,
                                     double timeout, const struct ks_library **library,
                                     struct ks_message *error);

/* A NULL `label` stands for the library's name. */
struct ks_target *ks_supervisor_target(struct ks_supervisor *supervisor,
                                       const struct ks_library *library, const char *label,
                                       uint32_t index);

/* Finds out, once, whether the device opens; the answer is in the target's verdict. */
enum ks_status ks_supervisor_try(struct ks_supervisor *supervisor, struct ks_target *target,
                                 double timeout, struct ks_message *error);

/* Carries out an order, in a new worker if the target's last worker is gone. All other workers are
 * suspended. This sets the order's `shown_errors`, and repeats an order that wants a retry. */
enum ks_status ks_supervisor_run(struct ks_supervisor *supervisor, struct ks_target *target,
                                 struct ks_order *order, double timeout, struct ks_reply *reply,
                                 struct ks_message *error);

/* Whether the job failed while its runs met what earlier runs had left, or while its reference met
 * a pattern. If so, this changes the order to do the job again without that. */
bool ks_wants_retry(struct ks_order *order, const struct ks_reply *reply);

/* The steps of ks_supervisor_run, for a pool. ks_supervisor_activate suspends the other targets'
 * workers and opens this target's, or leaves the reason in its verdict. ks_supervisor_open starts
 * one more worker for the target. If the device refuses, both stop the other targets' workers and
 * try again. */
enum ks_status ks_supervisor_activate(struct ks_supervisor *supervisor, struct ks_target *target,
                                      double timeout, struct ks_message *error);
enum ks_status ks_supervisor_open(struct ks_supervisor *supervisor, const struct ks_target *target,
                                  struct ks_worker *worker, double timeout,
                                  struct ks_result *verdict, struct ks_message *error);
enum ks_status ks_supervisor_order(struct ks_supervisor *supervisor, struct ks_worker *worker,
                                   struct ks_order *order, double timeout, struct ks_reply *reply,
                                   struct ks_message *error);

/* Stops every worker, and every process that they started. Later jobs get new workers. */
void ks_supervisor_stop_workers(struct ks_supervisor *supervisor);

/* Also frees the reference cache. */
void ks_supervisor_dismiss(struct ks_supervisor *supervisor);

#endif
