#!/usr/bin/env bats
# The streaming and stencil kernels have no race, bad access or missed barrier.
load common
load gpu

@test "oclgrind: streaming kernels, GPU tuning" {
    check_under_oclgrind gpu "${STREAMING[@]}" --set container=array --set elements=1,4099
}

@test "oclgrind: stencil2d, GPU tuning" {
    slow
    check_under_oclgrind gpu --workload stencil2d --set container=array --set shape=7x9,35x68 \
        --set opencl.work_group=64
}

@test "oclgrind: CPU tuning" {
    check_under_oclgrind cpu "${STREAMING[@]}" --set container=array --set "dtype=$(all_if_slow f64)" \
        --set elements=1,1025
    check_under_oclgrind cpu --workload stencil2d --set container=array --set "dtype=$(all_if_slow f64)" \
        --set shape=7x9,9x24,17x259
}

@test "oclgrind: a racy kernel is caught, whatever the exit status" {
    need_backend opencl
    need_program oclgrind
    local reduce='runner check opencl --workload reduce --set opencl.tuning=gpu --set dtype=i32 \
        --set op=add --set method=tree --set container=array --set elements=1000; true'

    under_oclgrind sh -c "$reduce"
    SABOTAGE='-Dbarrier=(void)' run -1 under_oclgrind sh -c "$reduce"
    contains "$output" "data race at local memory"
}
