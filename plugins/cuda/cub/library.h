/* The option `library`: hands primitives to CUB. These are the optional hooks of a gpu_layer. */
#ifndef KSWEEP_CUDA_CUB_LIBRARY_H
#define KSWEEP_CUDA_CUB_LIBRARY_H

#include "plugins/cuda/cuda_layer.h"

void cuda_choose_library(struct gpu_context *context, const struct ks_setting *options,
                         uint64_t option_count);

/* For a primitive, notes which library runs it, and why if that is not the one asked for. */
bool cuda_offer_to_library(struct gpu_context *context, struct gpu_plan *plan);

#endif
