/* The backend's interface to a family of kernels. docs/cpu-kernels.md shows how to add a family. */
#ifndef KS_CPU_OMP_KERNEL_H
#define KS_CPU_OMP_KERNEL_H

#include <ksweep/backend.h>
#include <stdbool.h>

#include "plugins/cpu-omp/device/guest.h"
#include "plugins/cpu-omp/device/isa.h"
#include "plugins/cpu-omp/device/memory.h"
#include "plugins/cpu-omp/device/team.h"
#include "plugins/cpu-omp/rehearsal.h"

#define DTYPE_COUNT  KS_CATALOGUE_DTYPES
#define MOST_BUFFERS 32

/* One thread's part of a launch. */
typedef void task_function(const struct ks_kernel *kernel, struct member member);

/* The `stores` option, in the order of its words. */
enum stores { STORES_AUTO, STORES_CACHED, STORES_STREAMING };

/* When a kernel's tasks are told to use streaming stores. */
enum stream_policy {
    STREAM_NEVER,      /* the kernel has no streaming stores */
    STREAM_ON_REQUEST, /* only with stores = streaming, as the kernel writes what it just read */
    STREAM_PAST_CACHE  /* also with stores = auto, when the footprint is too large to stay cached */
};

struct ks_kernel {
    /* Set before the family's prepare. */
    enum ks_dtype dtype; /* below DTYPE_COUNT */
    enum isa isa;
    struct ks_shape shape;
    uint64_t elements;
    void *buffer[MOST_BUFFERS]; /* in the catalogue's order, aligned to 256 bytes */
    uint64_t buffer_bytes[MOST_BUFFERS];
    int most_threads; /* member.count never exceeds this: size per-thread scratch by it */
    void *state;      /* the family's own: `state_bytes`, zeroed */

    /* Set by the family's prepare. Leaving `task` NULL declines the dtype. */
    task_function *task;
    /* Optional. Runs once after all tasks, with member.index 0 and the tasks' member.count. */
    task_function *finish;
    enum stream_policy stream_policy; /* STREAM_NEVER unless set */
    uint64_t footprint_bytes;         /* the memory that a launch touches; all buffers unless set */
    /* A launch takes as long as streaming this many bytes. The figure sizes the team, and is the
     * footprint unless set. */
    uint64_t work_bytes;

    /* Whether the kernel may be timed before its data are written (rehearsal.h). That requires that
     * any bytes are valid input, and take about as long as the real data. If some input must be
     * well formed, such as a block table, the optional `sketch` makes it up before the timing. */
    bool can_rehearse;
    void (*sketch)(const struct ks_kernel *kernel);

    /* Set after the family's prepare, for its tasks to read. The backend calls stream_fence() at
     * the end of each streaming task. */
    bool streaming;

    /* Private to the backend. */
    const struct team *team; /* NULL: the calling thread alone */
    struct ks_buffer *scratch;
    unsigned buffers_made;
    enum pages pages;
    struct native_program *program; /* a user's own, in place of a family's tasks (source.h) */
    struct runtime runtime;         /* that program's */
};

/* A row of a family's table. The table ends with a row of zeros. */
struct kernel_type {
    const char *name;
    const char *parameters; /* what it accepts, as for ks_accept_parameters */
    size_t state_bytes;

    /* With KS_OK, any text in `message` is added to the CSV row's message: use it to say what an
     * `auto` setting chose. */
    enum ks_status (*prepare)(struct ks_kernel *kernel, const struct ks_request *request,
                              struct ks_message *message);
};

/* For a family's prepare: returns `count` zeroed items, aligned like a buffer. The kernel owns
 * them. Their pages go to the NUMA node of the thread that first uses them. If memory runs out, it
 * returns NULL and sets `message`; the caller should then return KS_DECLINED. */
void *kernel_scratch(struct ks_kernel *kernel, uint64_t count, uint64_t item_bytes,
                     struct ks_message *message);

/* ---- For the device ------------------------------------------------------------------------ */

/* What the current case has done so far. */
struct history {
    uint64_t allocated_bytes;
    bool has_kernels;
    bool has_data;                /* a buffer has been written, so a rehearsal would spoil it */
    struct choice led;            /* the rehearsed kernel's choice; 0 threads if there was none */
    uint64_t led_footprint_bytes; /* that kernel's footprint, if it chose its kind of store */
};

/* The options of the current case. */
struct configuration {
    struct team team;
    enum isa isa;
    bool isa_is_auto;
    enum stores stores;
    enum pages pages;
    struct page_tally page_tally;
    struct history history;
};

/* NULL if no family has that kernel. */
const struct kernel_type *find_kernel_type(const char *name);

enum ks_status kernel_create(struct configuration *configuration, const struct ks_request *request,
                             struct ks_kernel **created, struct ks_message *message);
void kernel_destroy(struct ks_kernel *kernel);

#endif
