/* What the streaming workloads and stencil2d share. */
#ifndef KS_WORKLOADS_STREAMING_H
#define KS_WORKLOADS_STREAMING_H

#include "workloads/workload.h"

/* The default size is larger than the last cache of nearly every CPU and GPU. */
#define KS_STREAMING_EXTENT .default_extent = {"size", "256MiB"}

#define KS_CONTAINER_OPTION                                                                        \
    .name = "container", .words = "array field", .default_value = "array", .keeps_answer = true,   \
    .help = "array passes the extents as arguments; field compiles them in"

#endif
