#!/usr/bin/env bats
# stencil3d and pipeline on OpenCL. Each shape of work-group is compiled separately, so the tests try few
# shapes.
load common
load gpu

@test "opencl, CPU tuning: stencil3d and pipeline verify" {
    check_on_opencl cpu --workload stencil3d --set dtype=f32 --set shape=1x1x1,7x5x9,18x9x34
    check_on_opencl cpu --workload pipeline --set stages=3 --set tile=auto,9x11 \
        --set shape=1x1,7x9,17x34,3x4099
}

@test "opencl, CPU tuning: streaming stores verify" {
    check_on_opencl cpu --workload stencil3d --set dtype=f64 --set layout=right \
        --set policy=auto,collapse3 --set shape=131x129x133
}

@test "opencl, GPU tuning: stencil3d and pipeline verify" {
    check_on_opencl gpu --workload stencil3d --set dtype=f64 --set layout=right \
        --set tile=auto,3x5x19 --set shape=1x2x62,37x19x70
    check_on_opencl gpu --workload pipeline --set stages=3 --set schedule=tiled,inline \
        --set tile=auto --set producer_tile=auto --set shape=7x9,65x131
}

@test "opencl: a tile past the device's limits is skipped, and the rest run" {
    need_opencl
    runner run -q -o out.csv --set workload=stencil3d --set backend=opencl --set opencl.tuning=gpu \
        --set shape=1x2x62 --set repeat=1 --set policy=tiled \
        --set tile=64x64x64,2000000000x2000000000x2000000000,auto
    equal "$(cells out.csv status | xargs)" "skipped skipped ok"
    contains "$(cells out.csv message | head -1)" "past the device's limit"

    run -3 runner run -q -o large.csv --set workload=pipeline --set backend=opencl \
        --set opencl.tuning=cpu --set shape=4000x4000 --set tile=4000x4000
    contains "$(cells large.csv message)" "local memory"
}

@test "oclgrind: stencil3d and pipeline, GPU tuning" {
    check_under_oclgrind gpu --workload stencil3d --set dtype=f32 --set layout=left \
        --set tile=auto,2x0x3 --set shape=5x3x2,6x5x9 --set opencl.work_group=auto
    check_under_oclgrind gpu --workload pipeline --set tile=3x5 --set producer_tile=auto,2x3 \
        --set shape=7x9,5x8
}

@test "oclgrind: stencil3d and pipeline, CPU tuning" {
    check_under_oclgrind cpu --workload stencil3d --set dtype=f64 --set shape=3x4x19
    check_under_oclgrind cpu --workload pipeline --set tile=auto,5x47 --set shape=9x35,3x32 \
        --set opencl.work_group=2
}
