#!/usr/bin/env bats
# The real cuda backend runs the streaming and stencil kernels on the stand-in.
load common
load gpu

@test "cuda on the stand-in: streaming kernels verify" {
    check_on_stand_in "${STREAMING[@]}" --set container=array --set elements=1,7,65,1023,1025,65537
}

@test "cuda on the stand-in: stencil2d verifies" {
    check_on_stand_in --workload stencil2d --set container=array \
        --set shape=1x1,1x67,67x1,7x9,17x34,65x129,65x260
}

@test "cuda on the stand-in: fields verify" {
    check_on_stand_in "${STREAMING[@]}" --workload stencil2d --set container=field --set dtype=f64 \
        --set op=max --set elements=4100
}

@test "cuda on the stand-in: blocks of any size verify" {
    check_on_stand_in --workload reduce --workload stencil2d --set cuda.work_group=1,48,1024 \
        --set dtype=i32 --set op=add --set method=tree --set layout=sparse --set block_local=yes \
        --set container=array --set elements=20011
}

@test "cuda on the stand-in: a grid of one wave is as large as its kernel's occupancy allows" {
    local sums=(--workload reduce --set dtype=i32 --set op=add --set container=array --set elements=65537)
    export KS_STAND_IN_LARGEST_GRID=2

    KS_STAND_IN_BLOCKS=1 check_on_stand_in "${sums[@]}"
    KS_STAND_IN_BLOCKS=2 run ! check_on_stand_in "${sums[@]}"
}
