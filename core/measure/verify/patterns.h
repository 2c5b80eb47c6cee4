/* The expectations of a kernel file's patterns after the two random ones. Each has an entry of its
 * own in the reference cache, and only the first set of inputs has them. */
#ifndef KS_VERIFY_PATTERNS_H
#define KS_VERIFY_PATTERNS_H

#include "core/measure/verify/apart.h"
#include "core/measure/verify/expectation.h"

/* Up to this many arrays get a turn at being the only negative one. */
enum { KS_MOST_SIGNED = 4, KS_MOST_FILLINGS = KS_PATTERN_COUNT + KS_MOST_SIGNED };

struct ks_patterned {
    const struct ks_instance *instance;
    struct ks_expectation expectation;
    struct ks_cache_entry entry;
    pid_t child; /* that is making it, or 0 */
};

struct ks_patterns {
    struct ks_patterned items[KS_SWEPT_PATTERNS];
    size_t count;
};

/* The patterns that would give the job other inputs, whether it is quick or not. */
size_t ks_list_patterns(const struct ks_instance *instance,
                        struct ks_filling fillings[KS_MOST_FILLINGS]);

/* While the passes are made, ks_patterns_begin lets children make the patterns too, where it can.
 * ks_patterns_finish waits for those, and makes any others that the cache can hold. */
void ks_patterns_begin(const struct ks_instance *instance);
enum ks_status ks_patterns_finish(const struct ks_instance *instance);
void ks_patterns_drop(struct ks_patterns *patterns);

/* Finds or makes one pattern, whose criteria say if it is left out. It declines if there is no
 * memory for it. Close it whatever the status. */
enum ks_status ks_pattern_open(struct ks_patterned *own, const struct ks_instance *instance,
                               struct ks_filling filling);
void ks_pattern_close(struct ks_patterned *own);

/* `left out a ramp, where the reference crashes`. */
struct ks_message ks_why_left_out(const struct ks_instance *instance, struct ks_filling filling,
                                  bool is_setups_fault, const char *what_it_does);

/* Adds to the session's error on which inputs the kernel failed. */
void ks_blame_filling(const struct ks_instance *instance, struct ks_filling filling);

/* Refuses a job none of whose expectations prove anything. */
enum ks_status ks_demand_proof(const struct ks_instance *instance);

/* ---- Further runs of the reference --------------------------------------------------------- */

/* Opens an entry for such runs, which `part` tells from the problem's others. Returns false if
 * there is no memory for it. */
bool ks_open_part(const struct ks_instance *instance, uint64_t part, uint64_t bytes,
                  struct ks_cache_entry *entry);
uint64_t ks_part_of(const struct ks_instance *instance, struct ks_filling filling, bool is_doubt);

/* One on the host runs apart, until it has stalled there. Any other runs in the worker, which may
 * die of it. */
bool ks_is_reference_apart(const struct ks_instance *instance);
pid_t ks_start_reference(const struct ks_instance *instance, enum ks_status (*run)(void *context),
                         void *context);
enum ks_ending ks_await_reference(const struct ks_instance *instance, pid_t child);

#endif
