KS_WORKLOAD(ks_stencil3d)
KS_WORKLOAD(ks_pipeline)
