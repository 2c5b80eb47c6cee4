KS_WORKLOAD(ks_chain)
KS_WORKLOAD(ks_increments)
KS_WORKLOAD(ks_repeated_fill)
KS_WORKLOAD(ks_autodiff)
