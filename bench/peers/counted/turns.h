/* Stands in for libgomp. A team's members take turns on the calling thread, each from one barrier to
 * the next, so every member's part of every phase is timed alone, however few cores there are.
 *
 * Work that members claim as they come would all go to the first, and would read as serial. */
#ifndef KS_BENCH_TURNS_H
#define KS_BENCH_TURNS_H

#include <time.h>

#define MEMBERS     64
#define MOST_PHASES 4096

/* The least seconds that each turn has taken in any launch of a kernel. Start with zeros. */
struct turns {
    int phases;
    double seconds[MOST_PHASES][MEMBERS];
};

double seconds_on(clockid_t clock);

/* Keeps the shorter of two times, where 0 means that there is none yet. */
void keep_least(double *least, double seconds);

/* Between these two calls, parallel regions are recorded in `turns`. Time outside a region counts
 * as member 0's, in phase 0. */
void turns_begin(struct turns *turns);
void turns_end(void);

/* The sum of all turns, and the sum of each phase's longest, without the cost of timing them. */
void turns_add_up(const struct turns *turns, double *total, double *span);

/* The member whose turn it is: 0 outside a region. */
int turns_member(void);

#endif
