/* The `machine` column: what a row ran on, as terms such as `cores=2 l1=2x32KiB`. */
#ifndef KS_MACHINE_RECORD_H
#define KS_MACHINE_RECORD_H

#include "core/util/text.h"

enum { KS_MOST_NUMA_NODES = 64 };

/* The part of this host that the process may use. Empty where the system tells nothing. */
struct ks_host {
    struct ks_message terms;

    /* The system's numbers of the NUMA nodes: all of them, and those with a CPU for this
     * process. */
    unsigned nodes[KS_MOST_NUMA_NODES];
    size_t node_count;
    unsigned cpu_nodes[KS_MOST_NUMA_NODES];
    size_t cpu_node_count;
};

void ks_host_read(struct ks_host *host);

/* The host's terms, and those of a device that is not its CPU. */
struct ks_message ks_machine_record(const struct ks_host *host,
                                    const struct ks_device_info *device);

#endif
