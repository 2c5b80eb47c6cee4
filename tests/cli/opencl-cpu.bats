#!/usr/bin/env bats
# The streaming and stencil kernels under the CPU tuning.
load common
load gpu

@test "opencl, CPU tuning: streaming kernels verify" {
    slow
    check_on_opencl cpu "${STREAMING[@]}" --set container=array --set method=tree
    check_on_opencl cpu --workload reduce --set container=array --set method=atomic --set dtype=f32,i64
}

@test "opencl, CPU tuning: atomic reductions verify in every dtype" {
    slow
    check_on_opencl cpu --workload reduce --set container=array --set method=atomic
}

@test "opencl, CPU tuning: stencil2d verifies" {
    slow
    check_on_opencl cpu --workload stencil2d --set container=array
}

@test "opencl, CPU tuning: fields verify" {
    check_on_opencl cpu --workload saxpy --workload reduce --workload stencil2d --set container=field \
        --set dtype=i64 --set op=add --set method=tree --set mode=gather --set block_local=no \
        --set elements=1030
}

@test "opencl, CPU tuning: fields verify with every method and mode" {
    slow
    check_on_opencl cpu --workload reduce --workload stencil2d --set container=field --set dtype=i64 \
        --set op=add --set block_local=no --set elements=1030
}

@test "opencl, CPU tuning: streaming stores verify" {
    slow
    need_opencl
    measure --set backend=opencl --set opencl.tuning=cpu --set workload=saxpy,stencil2d \
        --set layout=dense,sparse --set dtype=f32 --set size=96MiB
    [[ $(cells rows.csv message) == *stores=streaming* ]] || skip "the device's cache holds 96 MiB"
    equal "$(cells rows.csv status | xargs)" "ok ok ok"

    # Rows that start anywhere in a pack, and rows that end before they reach the next one.
    measure --set backend=opencl --set opencl.tuning=cpu --set workload=stencil2d --set dtype=f32 \
        --set shape=4096x3073,2516583x5
    equal "$(cells rows.csv status message | grep -c '^ok|stores=streaming')" 2
}
