/* What a family of kernels sees of the backend. docs/cpu-omp.md shows how to add one. */
#ifndef KS_CPU_OMP_KERNEL_H
#define KS_CPU_OMP_KERNEL_H

#include <ksweep/backend.h>
#include <stdbool.h>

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
    STREAM_NEVER,      /* it has none */
    STREAM_ON_REQUEST, /* only with stores = streaming: it writes what it has just read */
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
    int most_threads; /* no member.count is larger: size per-thread scratch by it */
    void *state;      /* the family's own: `state_bytes`, zeroed */

    /* Set by the family's prepare. Leaving `task` NULL declines the dtype. */
    task_function *task;
    task_function *finish;            /* optional: once, after all tasks, as member 0 of them */
    enum stream_policy stream_policy; /* STREAM_NEVER unless set */
    uint64_t footprint_bytes;         /* the memory that a launch touches; all buffers unless set */
    uint64_t work_bytes; /* the streaming that takes as long as a launch, which sizes the team;
                            the footprint unless set */

    /* Whether it may be timed before its data are there (rehearsal.h): any bytes are valid input,
     * and take about as long. `sketch` is optional, and first makes up what must be valid. */
    bool can_rehearse;
    void (*sketch)(const struct ks_kernel *kernel);

    /* Set after the family's prepare, for its tasks. The fence at the end of a task is supplied. */
    bool streaming;

    /* The backend's own. */
    const struct team *team; /* NULL: the calling thread alone */
    struct ks_buffer *scratch;
    unsigned buffers_made;
    enum pages pages;
    struct native_program *program; /* a user's own, in place of a family's tasks (source.h) */
};

/* A row of a family's table. The table ends with a row of zeros. */
struct kernel_type {
    const char *name;
    const char *parameters; /* what it accepts, as for ks_accept_parameters */
    size_t state_bytes;

    /* With KS_OK, any text in `message` is added to the row's: say what an `auto` chose. */
    enum ks_status (*prepare)(struct ks_kernel *kernel, const struct ks_request *request,
                              struct ks_message *message);
};

/* For a family's prepare: `count` zeroed items, aligned like a buffer, which the kernel owns.
 * Their pages go to the NUMA node of the thread that first uses them.
 * Without the memory it returns NULL and sets `message`: return KS_DECLINED. */
void *kernel_scratch(struct ks_kernel *kernel, uint64_t count, uint64_t item_bytes,
                     struct ks_message *message);

/* ---- For the device ------------------------------------------------------------------------ */

/* What the case in hand has done so far. */
struct history {
    uint64_t allocated_bytes;
    bool has_kernels;
    bool has_data;                /* a buffer has been written, so a rehearsal would spoil it */
    struct choice led;            /* by the kernel that was rehearsed; no threads if none was */
    uint64_t led_footprint_bytes; /* that kernel's, if it chose its stores */
};

/* The options of the case in hand. */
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
